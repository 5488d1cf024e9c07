package search

import (
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/advice"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/tuner"
)

// A Step is a comparison as the tuner sees it.
type Step struct{ *compare.Comparison }

// Stage is what the step is for.
func (s Step) Stage() tuner.Stage { return tuner.Stage(s.Role) }

// Result is how the candidate did.
func (s Step) Result() tuner.Result {
	step := s.forTuner()
	if s.StopsEarly && s.Ended() {
		step.Pairs = len(step.ToS)
	}
	return step.Result()
}

func (s Step) hasEnded() bool { return s.Result() != tuner.Open }

// IsVoid reports a step whose failure says nothing about its candidate, so that it has to be made again.
func (s Step) IsVoid() bool {
	return s.Failed() && (s.Fixed() || s.Fault.OfReference && len(s.From) == 0)
}

// LeastShare is how much of the whole run a fix has to save.
const LeastShare = 0.01

// IsNegligible reports a step that looks faster, and was lost since it saves less than LeastShare.
func (s Step) IsNegligible() bool { return s.forTuner().IsNegligible() }

func (s Step) forTuner() tuner.Step {
	step := tuner.Step{Stage: s.Stage(), From: s.Reference, To: s.Candidate, Pairs: s.Pairs, Runs: len(s.Runs)}
	step.FromS, step.ToS = s.Times(s.Side())
	if before := s.Before(); s.Traits.RunsProgram || len(before) > 0 && before[0].Metrics[evidence.ProgramS] > 0 {
		step.LeastS = LeastShare * before.WholeRunS()
	}
	step.ToBroken = s.Stage() == tuner.Screening && (s.Unproven() != nil || s.Drawback() != nil)
	if s.Fault != nil {
		step.FromBroken, step.ToBroken = s.Fault.OfReference, !s.Fault.OfReference
	}
	for _, r := range s.Runs {
		step.Elapsed += units.Duration(r.ElapsedS())
	}
	return step
}

// ChangesFilters reports a case that compresses in another way.
func ChangesFilters(from, to config.Case) bool {
	return slices.ContainsFunc(to.Differences(from), isFilter)
}

func isFilter(key string) bool { return strings.HasPrefix(key, "compression") }

// A Drawback is why the search does not choose a filter for the user, however fast it is. It has one field set.
type Drawback struct {
	// Growth is the new size of the files divided by their old size. Plugin is the filter plugin that their readers
	// would need.
	Growth float64
	Plugin string
}

// Drawback is nil if the candidate has none, and until two pairs have run, so that the candidate has a time to show.
func (s Step) Drawback() *Drawback {
	if min(len(s.Before()), len(s.After())) < 2 {
		return nil
	}
	return drawbackOf(s.Reference, s.Candidate, s.Before(), s.After())
}

func drawbackOf(from, to config.Case, before, after evidence.Runs) *Drawback {
	const mostGrowth = 1.1
	if !ChangesFilters(from, to) {
		return nil
	}
	if growth := after.FileBytes() / before.FileBytes(); growth > mostGrowth {
		return &Drawback{Growth: growth}
	}
	for _, key := range to.Differences(from) {
		if plugin := advice.PluginOf(to.Text(key)); plugin != "" && isFilter(key) {
			return &Drawback{Plugin: plugin}
		}
	}
	return nil
}
