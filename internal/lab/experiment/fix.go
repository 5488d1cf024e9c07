package experiment

import (
	"fmt"
	"slices"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/tuner"
	"hdf5lab/internal/logbook/chart"
)

// decides reports whether a comparison has the last word on its candidate, until a newer one does.
func (v *View) decides(c *Comparison) bool {
	switch {
	case c.Fault != nil:
		return !c.Fault.OfReference
	case len(c.From) > 0 || c.On != v.Baseline.GoalOn:
		return false
	case c.Fixed():
		return c.Ended()
	}
	// A step that was won only picks a candidate. It proves nothing, and leaves an earlier proof standing.
	return c.Result() == tuner.Lost
}

// lastWords returns, by the identity of a case, the newest comparison that decides it.
func (v *View) lastWords() map[string]*Comparison {
	words := map[string]*Comparison{}
	for _, c := range v.Live().Where(v.decides) {
		words[c.candidateID] = c
	}
	return words
}

// proves reports whether a comparison shows a change of knobs to be faster than the baseline.
func (v *View) proves(c *Comparison) bool {
	return c != nil && c.Fixed() && v.decides(c) && c.KnobsOnly && c.candidateID != v.baselineID &&
		v.Verdict(c) == stats.Faster && c.Unproven() == ""
}

// Fix returns the comparison that proves the best change of knobs, or nil. Everything that names a fix asks here.
//
// A case counts only if its newest evidence proves it. The search's result has been trimmed, so another case takes its
// place only if that is surely better.
func (v *View) Fix() (fix *Comparison) {
	words := v.lastWords()
	_, steps := v.attempt()
	bar := 1.0
	if confirmed := steps.Where((*Comparison).Fixed).Where(v.decides).Newest(); confirmed != nil {
		if c := words[confirmed.candidateID]; v.proves(c) {
			fix, bar = c, v.Speedup(c, c.Side()).High
		}
	}
	for _, c := range slices.Backward(v.Current()) {
		counts := words[c.candidateID] == c && (c.IsHypothesis() || slices.Contains(steps, c))
		if !counts || !v.proves(c) {
			continue
		}
		if low := v.Speedup(c, c.Side()).Low; low > bar {
			fix, bar = c, low
		}
	}
	// A fix from the replay has had one run of the program, so it has to be surely better than one that has had many.
	if check := v.FixCheck(); check.Stands() {
		if fix == nil || v.Speedup(check.Proof, check.Proof.Side()).Low > v.Speedup(fix, fix.Side()).High {
			return check.Proof
		}
	}
	return fix
}

// Reversal says what became of the newest change that was proven once and is not now, or returns "".
func (v *View) Reversal() string {
	if rejection := v.Rejection(); rejection != "" {
		return rejection
	}
	words, hasFix := v.lastWords(), v.Fix() != nil
	for _, c := range slices.Backward(v.Current()) {
		now := words[c.candidateID]
		if !v.proves(c) || v.proves(now) {
			continue
		}
		once := fmt.Sprintf("%s was confirmed earlier, at %s", c.Change(), chart.SpeedupText(v.Speedup(c, c.Side())))
		switch {
		case now != nil:
			return fmt.Sprintf("%s, but newer runs do not bear that out: %s", once, v.overturning(now))
		case !hasFix:
			return fmt.Sprintf("%s, but that was before the baseline was measured again, so it no longer counts. "+
				"To test it again: hdf5lab try %s", once, c.Change())
		}
	}
	return ""
}

func (v *View) overturning(c *Comparison) string {
	if c.Fixed() || c.Fault != nil {
		t := v.Judge(c)
		return fmt.Sprintf("%s: %s", t.Verdict, t.Summary)
	}
	return fmt.Sprintf("step %d of the search dropped it, at %s.", c.Step, chart.SpeedupText(c.Alone()))
}

// InVain returns the comparisons of changes that did not pay. Of the tests of one hypothesis, only the last counts.
func (v *View) InVain() Comparisons {
	if r := v.Searching(); r != v {
		return append(r.inVain(), v.inVain()...)
	}
	return v.inVain()
}

func (v *View) inVain() Comparisons {
	newest := map[string]*Comparison{}
	for _, c := range v.Live().Where((*Comparison).IsHypothesis) {
		newest[c.candidateID] = c
	}
	return v.Live().Where(func(c *Comparison) bool {
		switch {
		case len(c.To) == 0, c.IsHypothesis() && newest[c.candidateID] != c:
			return false
		case c.Fixed():
			return c.Ended() && v.Verdict(c) != stats.Faster
		}
		return c.Result() == tuner.Lost
	})
}

// Trimming returns the step of the razor that measured one setting of a search's fix, or nil.
func (v *View) Trimming(fix *Comparison, key string) *Comparison {
	return v.Comparisons.Where(func(c *Comparison) bool {
		earlier := fix.IsStep() && c.baselineID == fix.baselineID && c.site.Comparable(fix.site) &&
			c.Attempt == fix.Attempt && c.Step < fix.Step
		return earlier && c.Stage() == tuner.Razor && c.Fault == nil &&
			slices.Contains(c.Candidate.Differences(c.Reference), key)
	}).Newest()
}

// Refuted reports an idea of a finding that was tried in vain: alone, or on top of other settings.
func (v *View) Refuted(idea cure.Cure) bool {
	settings := idea.Settings()
	return slices.ContainsFunc(v.InVain(), func(c *Comparison) bool {
		to, err := c.Reference.WithAll(settings)
		return err == nil && len(to.Differences(c.Candidate)) == 0
	})
}

// IsCured reports a finding of the baseline that loses at least half of its cost under a fix.
func (v *View) IsCured(fix *Comparison, f diagnose.Finding) bool {
	costUnder := func(runs evidence.Runs) float64 {
		findings := runs.Typical().Findings()
		if i := slices.IndexFunc(findings, func(own diagnose.Finding) bool { return own.Rule == f.Rule }); i >= 0 {
			return findings[i].CostS
		}
		return 0
	}
	return costUnder(fix.After()) < costUnder(fix.Before())/2
}

// Unfixed returns the runs that stand for the baseline: those that the fix was measured against, if there is one.
func (v *View) Unfixed(fix *Comparison) evidence.Runs {
	if fix != nil {
		return fix.Before()
	}
	return v.BaselineSample().Runs
}
