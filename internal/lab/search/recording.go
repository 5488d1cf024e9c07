package search

import (
	"slices"
	"strings"

	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
)

// A Recording is the first stage: one run of the subject, whose replay the later stages can use in its place.
type Recording struct {
	// Serves: the search will try, or is using, a replay.
	Serves bool
	// NoReplay is set if the search cannot use the replay that it would have used.
	NoReplay *NoReplay
	// ReplayFault is what is wrong with the replays that have been made, whether or not the search still wants them.
	ReplayFault *NoReplay

	view, replay *experiment.View
}

// NoReplay is why there is no replay to search on.
type NoReplay struct {
	Kind NoReplayKind
	// Program is the program that cannot be recorded, and Replays are the replays that went wrong.
	Program store.Program
	Replays evidence.Sample
}

// A NoReplayKind is a cause of NoReplay.
type NoReplayKind int

// The kinds.
const (
	// StaticHDF5 is known from the executable, before the program has run.
	StaticHDF5 NoReplayKind = iota
	NoCallSeen
	NoTrace
	ReplayFailed
	ReplayNotFaithful
)

func recordingOf(v *experiment.View) Recording {
	r := Recording{view: v, replay: v.Replay()}
	if r.replay != nil {
		r.replay = forScreening(r.replay)
		if replays := r.replay.BaselineSample(); replays.Failed != nil {
			r.ReplayFault = &NoReplay{Kind: ReplayFailed, Replays: replays}
		} else if replays.Fidelity().IsUnusable() {
			r.ReplayFault = &NoReplay{Kind: ReplayNotFaithful, Replays: replays}
		}
	}
	if r.isWanted() {
		r.NoReplay = r.obstacle()
		r.Serves = r.NoReplay == nil
	}
	return r
}

// isWanted reports that the search is to begin with a recording.
func (r Recording) isWanted() bool {
	v := r.view
	// A replay does not read the program's own variables.
	listsVariable := slices.ContainsFunc(v.Lab.Search.OwnKeys(),
		func(key string) bool { return strings.HasPrefix(key, "env.") })
	if !subject.IsRecordable(v.Subject) || v.Baseline.SearchOn == "program" ||
		listsVariable && v.Baseline.SearchOn == "auto" {
		return false
	}
	_, ownSteps := currentAttempt(v)
	return len(ownSteps) == 0 || v.Baseline.SearchOn == "replay"
}

func (r Recording) obstacle() *NoReplay {
	switch runs, program := r.view.KeptBaseline(), r.view.Site.Program; {
	case r.replay != nil:
		return r.ReplayFault
	case program.Linking == store.StaticHDF5:
		return &NoReplay{Kind: StaticHDF5, Program: program}
	case len(runs) == 0:
		return nil
	case runs[0].Policy.WholeRun:
		return &NoReplay{Kind: NoCallSeen, Program: runs[0].Site.Program}
	}
	return &NoReplay{Kind: NoTrace}
}

func (r Recording) plan() []store.Trial {
	want := r.view.BaselineWant
	want.Count = min(1, want.Count)
	return r.view.Missing(want)
}
