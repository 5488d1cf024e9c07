// Package search looks for the fastest settings, and says which change is the lab's fix. Its stages are:
//
//  1. Recording: the subject runs once, and its replay stands in for it if that is faithful.
//  2. Screening: on a slice of the replay, every change that applies is tried once.
//  3. Cures: the best changes to the source are confirmed on fresh runs.
//  4. Tuning: so are the best settings. Without a replay, package tuner screens and trims them first, in pairs of runs.
//  5. Patching: a copy of the source is changed, and run.
//  6. Check: a fix from a replay is run in the program itself.
//
// Each stage is a pure function of the record, so a search resumes wherever it was cut off. Results are values: this
// package words none of them.
package search

import (
	"cmp"
	"slices"
	"sync"

	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/replay"
)

// LeastRuns is how many runs a search on the subject itself takes, with a few short steps and a confirmation. MostRuns
// is how many it takes with about twenty steps.
const LeastRuns, MostRuns = 25, 120

// A Search is the state of all stages. It is valid only until the next run is added.
type Search struct {
	// Lab is the view of the lab's own subject. On is where candidates are measured: the replay's view, or Lab.
	Lab, On   *experiment.View
	Recording Recording
	screening func() *Screening
	patching  func() *Patching
}

// Of finds where the search of a lab runs.
func Of(v *experiment.View) Search {
	s := Search{Lab: v, On: v, Recording: recordingOf(v)}
	if s.IsOnReplay() {
		s.On = s.Recording.replay
	} else {
		s.On = forScreening(v)
	}
	s.screening = sync.OnceValue(func() *Screening {
		if !usesScreening(s.On) || s.Flaw() != nil || len(s.baselinePlan()) > 0 {
			return nil
		}
		return screen(s.On, v.BaselineSample().Typical())
	})
	s.patching = sync.OnceValue(s.findPatching)
	return s
}

// usesScreening is false for a subject that is no replay, and for a search that the tuner has begun in pairs of runs.
func usesScreening(v *experiment.View) bool {
	isInPairs := func(c *compare.Comparison) bool { return !c.IsHypothesis() && !c.StopsEarly }
	return v.Traits.TakesAdvice && !slices.ContainsFunc(v.Live(), isInPairs)
}

// forScreening returns the view of a slice, or of the whole trace if the slice has gone wrong.
func forScreening(v *experiment.View) *experiment.View {
	if !usesScreening(v) {
		return v
	}
	sliced := v.ForSearch(true)
	if own := sliced.BaselineSample(); own.Failed != nil || own.Fidelity().IsUnusable() && own.ReplayedShare() < 1 {
		return v.ForSearch(false)
	}
	return sliced
}

// Screening is nil where the search has none, or cannot begin it yet.
func (s Search) Screening() *Screening { return s.screening() }

// IsOnReplay reports that candidates are measured on a replay of the lab's subject.
func (s Search) IsOnReplay() bool { return s.Recording.Serves && s.Recording.replay != nil }

// baselinePlan returns the missing runs of the baseline. For a screening, a slow replay gets one run and a quick one
// two.
func (s Search) baselinePlan() []store.Trial {
	const slowS = 0.7
	want := s.On.BaselineWant
	// A replay that seems unfaithful keeps its full number of runs, to tell whether it really is.
	if usesScreening(s.On) && s.On.BaselineSample().Fidelity().State != replay.NotFaithful {
		want.Count = 2
		if runs := s.On.KeptBaseline(); len(runs) == 0 || runs[0].Seconds(evidence.Total) > slowS {
			want.Count = 1
		}
	}
	return s.On.Missing(want)
}

// Plan returns the next runs of the first stage that has not ended.
func (s Search) Plan() []store.Trial {
	// A patch needs no replay, and far fewer runs than a search on the program.
	if !s.IsOnReplay() && s.Recording.NoReplay != nil && !s.Patching().HasEnded() {
		return s.Patching().plan()
	}
	if s.NoFallback() != nil {
		return nil
	}
	if s.Recording.Serves || s.On != s.Lab {
		if trials := s.Recording.plan(); len(trials) > 0 || FlawOf(s.Lab) != nil {
			return trials
		}
	}
	trials := s.baselinePlan()
	if len(trials) == 0 && FlawOf(s.On) == nil {
		trials = s.candidatesPlan(s.Tuning())
	}
	if len(trials) == 0 {
		trials = s.programPlan()
	}
	return trials
}

// programPlan orders the check and the patch, which both start the program. The one that is likely to gain more runs
// first, since the user may allow only one more start. That is the patch if a cure has gained on the replay. A user who
// has written a build line wants the patch, so then it comes first too.
func (s Search) programPlan() []store.Trial {
	check, patching := s.Check(), s.Patching()
	if check != nil && check.Run == nil && len(s.Cures().Advised()) == 0 && s.Lab.Baseline.Build == "" {
		if trials := check.plan(false); len(trials) > 0 {
			return trials
		}
	}
	if !patching.HasEnded() {
		return patching.plan()
	}
	return check.plan(!patching.HasProof())
}

func (s Search) candidatesPlan(t Tuning) []store.Trial {
	if screening := s.Screening(); screening != nil && screening.next != nil {
		return screening.next
	}
	if trials := s.Cures().plan(); len(trials) > 0 {
		return trials
	}
	return t.plan()
}

// Flaw returns the flaw of the lab's baseline, or else that of its replay. It is nil if the search can start.
func (s Search) Flaw() *Flaw { return cmp.Or(FlawOf(s.Lab), FlawOf(s.On)) }

// A Flaw is why no search can start from a baseline.
type Flaw struct {
	Kind     FlawKind
	Baseline evidence.Sample
}

// A FlawKind is what is wrong with a baseline.
type FlawKind int

// The kinds.
const (
	BaselineFailed FlawKind = iota
	NotMeasured
	// NoTime: its runs do not have the time that goal-on names.
	NoTime
	NotFaithful
	// OutputInDoubt: its runs give no output to compare a candidate's with.
	OutputInDoubt
)

// FlawOf returns nil for a baseline that a search can start from.
func FlawOf(v *experiment.View) *Flaw {
	switch baseline := v.BaselineSample(); {
	case baseline.Failed != nil:
		return &Flaw{BaselineFailed, baseline}
	case !baseline.Measured():
		return &Flaw{NotMeasured, baseline}
	case len(baseline.Times(v.GoalSide())) == 0:
		return &Flaw{NoTime, baseline}
	case baseline.Fidelity().IsUnusable():
		return &Flaw{NotFaithful, baseline}
	case baseline.OutputDoubt() != nil:
		return &Flaw{OutputInDoubt, baseline}
	}
	return nil
}

// NoFallback is why a search that has no replay does not go on with the subject itself.
type NoFallback struct {
	// NoReplay is nil if lab.ini rules a replay out.
	NoReplay *NoReplay
	// MaxRuns is the cap that is too low. It is 0 where lab.ini insists on a replay.
	MaxRuns int
}

// NoFallback is nil if the search has somewhere to run.
func (s Search) NoFallback() *NoFallback {
	switch v, why := s.Lab, s.Recording.NoReplay; {
	case why != nil && v.Baseline.SearchOn == "replay":
		return &NoFallback{NoReplay: why}
	case v.Traits.RunsProgram && !s.Recording.Serves && !v.Allows(LeastRuns):
		return &NoFallback{why, v.MaxRuns}
	}
	return nil
}
