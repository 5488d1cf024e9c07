package phases

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"hdf5lab/internal/evidence"
	"hdf5lab/internal/experiment"
	"hdf5lab/internal/record"
	"hdf5lab/internal/units"
)

// An announcer says, before the first launch, how often a costly subject will run, and how long that will take as soon
// as one run of it is known.
type announcer struct {
	view     *experiment.View
	searches bool
	note     func(string)
	// counted, timed and named: that has been said.
	counted, timed, named bool
}

func (a *announcer) announce(left []record.Trial) {
	if a.timed || !a.view.Traits.Costly {
		return
	}
	least, most := a.starts(left)
	if most == 0 {
		return
	}
	between := func(word func(starts int) string) string {
		return strings.Join(slices.Compact([]string{word(least), word(most)}), " to ")
	}
	if !a.counted {
		a.counted = true
		often := between(func(starts int) string { return units.Count(float64(starts)) }) + " times"
		if most == 1 {
			often = "once"
		}
		a.note("Your program will run " + often + ". Its HDF5 files are put back after each run. Other files are not " +
			"protected; to reset them, set prepare in lab.ini. Ctrl-C stops; the same command goes on.")
	}
	timings := a.view.Runs.Where(func(r *evidence.Run) bool {
		return r.Observation != nil &&
			r.Site.Comparable(a.view.Site)
	})
	if r := timings.Newest(); r != nil {
		a.timed = true
		expected := between(func(starts int) string {
			return time.Duration(float64(starts) * r.ElapsedS() * float64(time.Second)).Round(time.Second).String()
		})
		a.note(fmt.Sprintf("One run takes %s, so expect %s.", units.Seconds(r.ElapsedS()), expected))
	}
}

// nameUnprotected tells, once, which files the runs change for good.
func (a *announcer) nameUnprotected(r *evidence.Run) {
	if a.named || r.Observation == nil {
		return
	}
	if text := evidence.UnprotectedText(r.Observation.Unprotected()); text != "" {
		a.named = true
		a.note(text)
	}
}

func (a *announcer) starts(left []record.Trial) (least, most int) {
	// A search takes a few short steps and a confirmation, or up to about twenty steps.
	const shortSearch, longSearch = 25, 120
	planned := 0
	for _, t := range left {
		if t.Costly {
			planned++
		}
	}
	if a.searches {
		return planned + shortSearch, planned + longSearch
	}
	return planned, planned
}
