package search

import (
	"slices"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/tuner"
)

// proofs weighs the comparisons of one view against each other. A case counts only if its newest evidence proves it.
type proofs struct {
	view *experiment.View
	// deciding has, by the identity of a case, the newest comparison that decides it.
	deciding map[string]*compare.Comparison
}

func proofsOf(v *experiment.View) proofs {
	p := proofs{v, map[string]*compare.Comparison{}}
	for _, c := range v.Live().Where(p.decides) {
		p.deciding[c.CandidateID] = c
	}
	return p
}

// decides reports whether a comparison settles if its candidate is faster. A newer comparison may overrule it.
func (p proofs) decides(c *compare.Comparison) bool {
	switch {
	case c.Fault != nil:
		return !c.Fault.OfReference
	case len(c.From) > 0 || c.On != p.view.Baseline.GoalOn:
		return false
	case c.Fixed():
		return c.Ended()
	}
	// A step that was won only picks a candidate. It proves nothing, and leaves an earlier proof standing.
	return Step{c}.Result() == tuner.Lost
}

// proves reports whether a comparison shows a change of knobs to be faster than the baseline.
func (p proofs) proves(c *compare.Comparison) bool {
	return c != nil && c.Fixed() && p.decides(c) && c.KnobsOnly && c.CandidateID != p.view.BaselineID &&
		c.Verdict() == stats.Faster && c.Unproven() == nil
}

// best returns the comparison that proves the best change of knobs, or nil. The tuner's result has no needless
// settings, so another case takes its place only if that is surely better.
func (p proofs) best() (best *compare.Comparison) {
	_, steps := currentAttempt(p.view)
	bar := 1.0
	if confirmed := steps.Where((*compare.Comparison).Fixed).Where(p.decides).Newest(); confirmed != nil {
		if c := p.deciding[confirmed.CandidateID]; p.proves(c) {
			best, bar = c, c.Speedup().High
		}
	}
	for _, c := range slices.Backward(p.view.Current()) {
		counts := p.deciding[c.CandidateID] == c && (c.IsHypothesis() || slices.Contains(steps, c))
		if !counts || !p.proves(c) {
			continue
		}
		if low := c.Speedup().Low; low > bar {
			best, bar = c, low
		}
	}
	return best
}

// lostComparisons returns the comparisons of changes that did not gain. Of the tests of one hypothesis, only the last
// counts.
func lostComparisons(v *experiment.View) compare.Comparisons {
	live, newest := v.Live(), map[string]*compare.Comparison{}
	for _, c := range live.Where((*compare.Comparison).IsHypothesis) {
		newest[c.CandidateID] = c
	}
	return live.Where(func(c *compare.Comparison) bool {
		switch {
		case len(c.To) == 0, c.IsHypothesis() && newest[c.CandidateID] != c:
			return false
		case c.Fixed():
			return c.Ended() && c.Verdict() != stats.Faster
		}
		return Step{c}.Result() == tuner.Lost
	})
}

// InVain returns the comparisons of changes that did not gain: those on the replay, then those on the lab's subject.
func (s Search) InVain() compare.Comparisons {
	if s.IsOnReplay() {
		return append(lostComparisons(s.On), lostComparisons(s.Lab)...)
	}
	return lostComparisons(s.Lab)
}

// Refuted reports an idea of a finding that was tried and did not gain: alone, or on top of other settings.
func (s Search) Refuted(idea cure.Cure) bool {
	if screening := s.Screening(); screening != nil {
		to, _ := screening.limits.Move(s.On.Baseline, idea.Settings())
		hasLost := func(c *Candidate) bool { return !c.Wins && c.Case.Identity() == to.Identity() }
		if slices.ContainsFunc(screening.Candidates, hasLost) {
			return true
		}
	}
	return slices.ContainsFunc(s.InVain(), func(c *compare.Comparison) bool {
		to, err := c.Reference.WithAll(idea.Settings())
		return err == nil && len(to.Differences(c.Candidate)) == 0
	})
}
