package experiment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
)

// A search has a subject to screen on and a subject to check on. Where the lab's subject can be recorded, the search
// runs on the replay of one run of it, in a view of its own, and the subject runs once more to check the result.

// CheapS is the longest run of a cheap program, whose whole comparison takes under a minute. Such a one gets more runs
// where they decide something.
const CheapS = 2

// LeastSearchRuns is what a search on the subject itself takes, with a few short steps and a confirmation.
// MostSearchRuns is with about twenty steps.
const LeastSearchRuns, MostSearchRuns = 25, 120

// mayReplay reports that the search is to begin with a recording.
func (v *View) mayReplay() bool {
	// A replay does not read the program's own variables.
	listsVariable := slices.ContainsFunc(v.Lab.Search.OwnKeys(),
		func(key string) bool { return strings.HasPrefix(key, "env.") })
	if !subject.IsRecordable(v.Subject) || v.Baseline.SearchOn == "program" || listsVariable && v.Baseline.SearchOn == "auto" {
		return false
	}
	_, ownSteps := v.attempt()
	return len(ownSteps) == 0 || v.Baseline.SearchOn == "replay"
}

// ownBaseline returns the baseline's runs that this command has not set aside.
func (v *View) ownBaseline() evidence.Runs {
	runs, _ := v.Repeats(v.baselineWant, v.Site)
	return runs.Where(func(r *evidence.Run) bool { return r.OK() && (!v.Again || r.Number >= v.FirstNew) })
}

// replayView returns that of the baseline's recording, or nil.
func (v *View) replayView() *View {
	recordable, is := v.Subject.(subject.Recordable)
	if !is {
		return nil
	}
	for _, r := range v.ownBaseline() {
		if c, recorded := recordable.Replayed(v.Baseline, r); recorded {
			if v.replayOf != r {
				v.replayOf, v.replay = r, newView(v.Record, v.Lab, v.Place, c)
			}
			v.replay.FirstNew = v.FirstNew
			return v.replay
		}
	}
	return nil
}

// Unreplayable says why the search cannot use the replay that it would have used, or returns "".
func (v *View) Unreplayable() string {
	runs, r := v.ownBaseline(), v.replayView()
	switch {
	case !v.mayReplay():
		return ""
	case r == nil && v.Site.Program.Linking == store.StaticHDF5:
		return v.Site.Program.WhyUnseen() // known before a run is spent on it
	case len(runs) == 0:
		return ""
	case r == nil && runs[0].Policy.WholeRun:
		return "no HDF5 call was seen: " + runs[0].Site.Program.WhyUnseen()
	case r == nil:
		return "the baseline's runs have no trace; tune --again records one"
	}
	return v.replayFault()
}

// replayFault says what is wrong with the replays that have been made, or returns "".
func (v *View) replayFault() string {
	r := v.replayView()
	if r == nil {
		return ""
	}
	replays := r.BaselineSample()
	if replays.Failed != nil {
		return "the replay failed, in " + replays.Failed.Failure()
	}
	if verdict := replays.Fidelity(); verdict.IsUnusable() {
		return "the replay is not faithful: " + verdict.Why()
	}
	return ""
}

// Searching returns the view in which the search runs: the replay's, or this one.
func (v *View) Searching() *View {
	if r := v.replayView(); r != nil && v.ReplaysFirst() {
		return r
	}
	return v
}

// ReplaysFirst reports that the search will try, or is using, a replay.
func (v *View) ReplaysFirst() bool { return v.mayReplay() && v.Unreplayable() == "" }

func (v *View) mayRun(times int) bool { return v.MaxRuns == 0 || v.MaxRuns >= times }

func (v *View) isCheap() bool {
	runs := v.ownBaseline()
	return len(runs) > 0 && runs[0].Seconds(evidence.Wall) <= CheapS
}

func (v *View) missingBaselineRuns(count int) []store.Trial {
	want := v.baselineWant
	want.Count = min(count, want.Count)
	return v.Missing(want)
}

// planOnReplay returns the next runs of a search that ReplaysFirst.
func (v *View) planOnReplay() []store.Trial {
	if trials := v.missingBaselineRuns(1); len(trials) > 0 || v.CannotSearch() != "" {
		return trials
	}
	if trials := v.Searching().PlanSearch(); len(trials) > 0 {
		return trials
	}
	return v.planCheck()
}

// FallbackObstacle says why the search does not go on with the subject itself after a replay was of no use, or
// returns "".
func (v *View) FallbackObstacle() string {
	switch why := v.Unreplayable(); {
	case why != "" && v.Baseline.SearchOn == "replay":
		return "search-on = replay, but " + why + "."
	case v.Traits.RunsProgram && !v.ReplaysFirst() && !v.mayRun(LeastSearchRuns):
		return fmt.Sprintf("The search cannot use a replay, since %s. On the program itself it takes at least %d runs, "+
			"and --max-runs allows %d.", cmp.Or(why, "lab.ini rules that out"), LeastSearchRuns, v.MaxRuns)
	}
	return ""
}
