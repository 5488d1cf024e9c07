package phases

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/stats"
	"hdf5lab/internal/units"
)

// A pitfall is a variable that nobody set, and what a contest's runs show of it.
type pitfall struct {
	name, text string
	seen       bool
}

func checked(name string, seen bool, ifSeen, otherwise string) pitfall {
	return pitfall{name, either(seen, ifSeen, otherwise), seen}
}

// pitfalls takes a contest that ran to its end.
func (c *contest) pitfalls() []pitfall {
	d, runs := side(c.On), without(c.runs, func(r *run) bool { return r.WarmUp })
	medians := map[string]float64{fromArm: stats.Median(d.times(c.timed(fromArm))), toArm: stats.Median(d.times(c.timed(toArm)))}
	// Each time as a multiple of its own side's median, so that the two sides can be looked at together.
	var relative []float64
	var inPair [2][]float64
	for i, r := range runs {
		relative = append(relative, r.metrics[d.timeMetric()]/medians[r.Arm])
		inPair[i%2] = append(inPair[i%2], relative[i])
	}
	drift, drifted := stats.Shift(relative[:len(relative)/2], relative[len(relative)/2:])
	order, ordered := stats.Shift(inPair[0], inPair[1])
	outliers, last := len(stats.Outliers(relative)), c.runs[len(c.runs)-1]
	return []pitfall{
		checked("Drift over time", drifted,
			fmt.Sprintf("The machine drifted: the later runs took %s as long as the earlier. Interleaving puts that on both sides.", units.Factor(drift)),
			fmt.Sprintf("The later runs took %s as long as the earlier, which is within the noise.", units.Factor(drift))),
		checked("Order", ordered,
			fmt.Sprintf("Order matters here: the second run of a pair took %s as long as the first. The order is random, so it favours neither side.", units.Factor(order)),
			fmt.Sprintf("The second run of a pair took %s as long as the first, which is within the noise.", units.Factor(order))),
		checked("Outliers", outliers > 0,
			fmt.Sprintf("Outliers: %d of %d runs. They are kept; the method ranks the times, so their size has no say.", outliers, len(runs)), "No run is far from its side's median."),
		loadPitfall(runs),
		checked("Oversubscription", last.crowding() != "", last.crowding(), "Each rank had a core."),
		placePitfall(c.runs),
		pausePitfall(c.runs),
	}
}

// loadPitfall allows for the ranks themselves, which the load average still counts when the next run starts.
func loadPitfall(runs []*run) pitfall {
	var loads []float64
	for _, r := range runs {
		if r.Load != nil {
			loads = append(loads, *r.Load)
		}
	}
	if loads == nil {
		return pitfall{name: "Load", text: "This system does not report its load."}
	}
	highest, cores := slices.Max(loads), float64(runs[0].Site.Cores)
	return checked("Load", highest > min(float64(runs[0].Case.Ranks()), cores)+max(1, cores/2),
		fmt.Sprintf("Other work was running: the load reached %s on %s.", units.Number(highest), units.Plural(runs[0].Site.Cores, "core")),
		fmt.Sprintf("The load stayed under %s, which the ranks explain.", units.Number(highest+0.01)))
}

// placePitfall looks at what may differ although the site is the same. Runs on another host or library never share a contest.
func placePitfall(runs []*run) pitfall {
	places := distinct(runs, func(r *run) string {
		return strings.TrimSpace(nodeNames(r.Site.Job) + " " + r.Mount.Type + " " + r.Mount.Source + " " + r.library.HDF5)
	})
	return checked("Host, library and mount", len(places) > 1,
		"The runs compared were not all in one place: "+strings.Join(places, "; ")+".", "All runs had the same host, libraries and file system.")
}

func pausePitfall(runs []*run) pitfall {
	var longest time.Duration
	for i := 1; i < len(runs); i++ {
		longest = max(longest, runs[i].Started.Sub(runs[i-1].Started)-time.Duration(runs[i-1].ElapsedS()*float64(time.Second)))
	}
	return checked("Interruption", longest > 5*time.Minute,
		fmt.Sprintf("The runs were interrupted for %s, and went on with no new warm-up.", longest.Round(time.Minute)), "The runs followed one another.")
}

func newPitfalls(definition) (block, error) {
	return derived{"Unobserved variables", showPitfalls}, nil
}

func showPitfalls(v *view, b *outcome.Block) bool {
	c := v.winner()
	if c == nil {
		c = newest(v.current(func(c *contest) bool { return c.Pairs > 0 && c.ended() && c.fault == nil }))
	}
	if c == nil {
		b.Summary = "They are checked on the runs of a comparison, and there is none."
		if v.searched() {
			b.State = outcome.Skipped
		}
		return false
	}
	table := &outcome.Table{Title: "In the runs of " + c.change(), Columns: []string{"Variable", "Seen", "What the runs show"}}
	var seen []string
	for _, p := range c.pitfalls() {
		if table.Add(ids(c.runs), outcome.Text(p.name), outcome.Text(either(p.seen, "yes", "no")), outcome.Text(p.text)); p.seen {
			seen = append(seen, strings.ToLower(p.name))
		}
	}
	if b.Summary = "None of them shows in the deciding runs."; seen != nil {
		b.Summary = "The deciding runs show: " + strings.Join(seen, "; ") + "."
	}
	b.Add(outcome.Part{Table: table})
	return true
}
