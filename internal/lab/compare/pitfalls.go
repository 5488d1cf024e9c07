package compare

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
)

// A Pitfall is an outside influence on the times, such as drift or load, and what a comparison's runs show of it.
type Pitfall struct {
	Name, Text string
	Seen       bool
}

// Pitfalls looks for each pitfall in a comparison that ran to its end.
func Pitfalls(c *Comparison) []Pitfall {
	side, timed := c.Side(), c.Runs.Where(isTimed)
	medians := map[string]float64{ReferenceArm: c.Before().Time(side).Median, CandidateArm: c.After().Time(side).Median}
	// The candidate's times are scaled to the reference's median, so that the two cases can be looked at together.
	var scaled []float64
	for _, r := range timed {
		scaled = append(scaled, r.Seconds(side)*medians[ReferenceArm]/medians[r.Arm])
	}
	return []Pitfall{
		drift(scaled), order(scaled), outliers(scaled),
		Load(timed), crowding(c.Runs.Newest()), places(c.Runs), pauses(c.Runs),
	}
}

func shiftOf(first, second string, a, b []float64) (text string, notable bool) {
	return fmt.Sprintf("%s took %s and the %s %s (scaled to the baseline)",
		first, units.Seconds(stats.Median(a)), second, units.Seconds(stats.Median(b))), stats.Shifted(a, b)
}

func drift(times []float64) Pitfall {
	const name = "Drift over time"
	shift, notable := shiftOf("earlier runs", "later", times[:len(times)/2], times[len(times)/2:])
	if notable {
		return Pitfall{name, "The machine drifted: the " + shift + ". Interleaving puts that on both sides.", true}
	}
	return Pitfall{name, "The " + shift + ", which is within the noise.", false}
}

func order(times []float64) Pitfall {
	const name = "Order"
	var byPlace [2][]float64
	for i, t := range times {
		byPlace[i%2] = append(byPlace[i%2], t)
	}
	shift, notable := shiftOf("first run of a pair", "second", byPlace[0], byPlace[1])
	if notable {
		return Pitfall{name, "Order matters here: the " + shift + ". The order is random, so it favours neither side.", true}
	}
	return Pitfall{name, "The " + shift + ", which is within the noise.", false}
}

func outliers(times []float64) Pitfall {
	const name = "Outliers"
	if count := len(stats.Outliers(times)); count > 0 {
		return Pitfall{name, fmt.Sprintf("Outliers: %d of %d runs. They are kept; only the order of the times "+
			"counts, and not their size.", count, len(times)), true}
	}
	return Pitfall{name, "No run is far from its side's median.", false}
}

// Load looks for other work on the machine. It allows for the ranks themselves, which the load average still counts
// when the next run starts.
func Load(runs evidence.Runs) Pitfall {
	const name = "Load"
	var loads []float64
	for _, r := range runs {
		if r.Load != nil {
			loads = append(loads, *r.Load)
		}
	}
	if loads == nil {
		return Pitfall{name, "This system does not report its load.", false}
	}
	highest, cores := slices.Max(loads), runs[0].Site.Cores
	if explained := float64(min(runs[0].Case.Ranks(), cores)); highest > explained+max(1, float64(cores)/2) {
		return Pitfall{name, fmt.Sprintf("Other work was running: the load reached %s on %s.",
			units.Number(highest), units.Plural(cores, "core")), true}
	}
	return Pitfall{name, fmt.Sprintf("The load stayed under %s, which the runs explain.", units.Number(highest+0.01)),
		false}
}

func crowding(r *evidence.Run) Pitfall {
	const name = "Oversubscription"
	if text := r.Crowding(); text != "" {
		return Pitfall{name, text, true}
	}
	return Pitfall{name, "Each process had a core.", false}
}

// places looks at what may differ within a site. Runs on another host or library never share a comparison.
func places(runs evidence.Runs) Pitfall {
	const name = "Host, library and mount"
	comparesLibraries := slices.ContainsFunc(runs, func(r *evidence.Run) bool { return r.Case.HDF5Library != "" })
	all := runs.Distinct(func(r *evidence.Run) string {
		parts := []string{evidence.NodeNames(r.Site.Job), r.Mount.Type, r.Mount.Source}
		if !comparesLibraries {
			parts = append(parts, r.Library.HDF5)
		}
		return strings.TrimSpace(strings.Join(parts, " "))
	})
	if len(all) > 1 {
		return Pitfall{name, "The runs compared were not all in one place: " + strings.Join(all, "; ") + ".", true}
	}
	if comparesLibraries {
		return Pitfall{name, "All runs had the same host and file system.", false}
	}
	return Pitfall{name, "All runs had the same host, libraries and file system.", false}
}

func pauses(runs evidence.Runs) Pitfall {
	const name = "Interruption"
	var longest time.Duration
	for i := 1; i < len(runs); i++ {
		longest = max(longest, runs[i].Started.Sub(runs[i-1].Started)-units.Duration(runs[i-1].ElapsedS()))
	}
	if longest > 5*time.Minute {
		return Pitfall{name, fmt.Sprintf("The runs were interrupted for %s, and went on with no new warm-up.",
			longest.Round(time.Minute)), true}
	}
	return Pitfall{name, "The runs followed one another.", false}
}
