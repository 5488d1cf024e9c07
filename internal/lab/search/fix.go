package search

import (
	"slices"

	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/tuner"
)

// Fix returns the comparison that proves the best change of knobs, or nil. All code that names the lab's fix gets it
// from here.
func (s Search) Fix() *compare.Comparison {
	fix := proofsOf(s.Lab).best()
	// A fix from the replay has run only once in the program. So it replaces a fix that was proven on the program only
	// if its whole interval is higher.
	if check := s.Check(); check.Stands() && (fix == nil || check.Proof.Speedup().Low > fix.Speedup().High) {
		return check.Proof
	}
	return fix
}

// OutputOf is how the output compares under a fix. For a fix from the replay, only the check can tell.
func (s Search) OutputOf(fix *compare.Comparison) evidence.OutputComparison {
	if check := s.Check(); check != nil && check.Proof == fix {
		return check.Output
	}
	return fix.Output()
}

// Rejected returns the check of a fix from the replay that the program has not confirmed, or nil.
func (s Search) Rejected() *Check {
	if c := s.Check(); c != nil && !c.Stands() && !proofsOf(s.Lab).proves(c.Own) {
		return c
	}
	return nil
}

// A Reversal is a change that was proven Once, and is not Now. Now is nil if the baseline was measured again since.
type Reversal struct{ Once, Now *compare.Comparison }

// Reversal returns the newest reversal, or nil.
func (s Search) Reversal() *Reversal {
	p := proofsOf(s.Lab)
	for _, c := range slices.Backward(s.Lab.Current()) {
		if now := p.deciding[c.CandidateID]; p.proves(c) && !p.proves(now) && (now != nil || s.Fix() == nil) {
			return &Reversal{c, now}
		}
	}
	return nil
}

// Trimming returns the step that measured a fix with and without one of its settings, or nil.
func (s Search) Trimming(fix *compare.Comparison, key string) *compare.Comparison {
	return s.Lab.Record.Comparisons.Where(func(c *compare.Comparison) bool {
		earlier := fix.IsStep() && c.BaselineID == fix.BaselineID && c.Site.Comparable(fix.Site) &&
			c.Attempt == fix.Attempt && c.Step < fix.Step
		return earlier && Step{c}.Stage() == tuner.Razor && c.Fault == nil &&
			slices.Contains(c.Candidate.Differences(c.Reference), key)
	}).Newest()
}

// IsCured reports a finding of the baseline that is gone under a fix, or has lost nearly all of its cost.
func IsCured(f diagnose.Finding, fix *compare.Comparison) bool {
	isIt := func(own diagnose.Finding) bool { return own.Rule == f.Rule && !own.Minor }
	before, after := fix.Before().Typical().Findings(), fix.After().Typical().Findings()
	i := slices.IndexFunc(before, isIt)
	// The cost is compared in seconds: a small cost can still be a large share of a run that has become short.
	const leastShareLeft = 0.1
	return i >= 0 && !slices.ContainsFunc(after, func(own diagnose.Finding) bool {
		return isIt(own) && own.CostS > leastShareLeft*before[i].CostS
	})
}
