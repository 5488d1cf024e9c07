// Package search looks for the fastest settings, and says which change is the lab's fix. It has four stages:
//
//  1. Recording: the subject runs once, and its replay stands in for it if that is faithful.
//  2. Cures: the changes to the source that the findings propose are measured.
//  3. Tuning: package tuner screens settings, trims the winner, and has it confirmed on fresh runs.
//  4. Check: a fix from a replay is run in the program itself.
//
// Each stage is a pure function of the record, so a search resumes wherever it was cut off. Results are values: this
// package words none of them.
package search

import (
	"cmp"

	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/store"
)

// LeastRuns is what a search on the subject itself takes, with a few short steps and a confirmation.
// MostRuns is with about twenty steps.
const LeastRuns, MostRuns = 25, 120

// A Search is the stages as far as they have come. It holds only until the next run is added.
type Search struct {
	// Lab is the view of the lab's own subject. On is where candidates are measured: the replay's view, or Lab.
	Lab, On   *experiment.View
	Recording Recording
}

// Of finds where the search of a lab runs.
func Of(v *experiment.View) Search {
	s := Search{Lab: v, On: v, Recording: recordingOf(v)}
	if s.Recording.Serves && s.Recording.replay != nil {
		s.On = s.Recording.replay
	}
	return s
}

// IsOnReplay reports that candidates are measured on a replay of the lab's subject.
func (s Search) IsOnReplay() bool { return s.On != s.Lab }

// Plan returns the next runs of the first stage that has not ended.
func (s Search) Plan() []store.Trial {
	if s.NoFallback() != nil {
		return nil
	}
	if s.Recording.Serves {
		if trials := s.Recording.plan(); len(trials) > 0 || FlawOf(s.Lab) != nil {
			return trials
		}
	}
	trials := s.On.Missing(s.On.BaselineWant)
	if len(trials) == 0 && FlawOf(s.On) == nil {
		if trials = s.Cures().plan(); len(trials) == 0 {
			trials = s.Tuning().plan()
		}
	}
	if len(trials) == 0 {
		trials = s.Check().plan()
	}
	return trials
}

// Flaw is that of the lab's baseline, or else that of its replay. It is nil if the search can start.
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
