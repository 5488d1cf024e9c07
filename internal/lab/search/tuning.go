package search

import (
	"cmp"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/tuner"
)

// A Tuning is the third stage: one attempt of the tuner, as far as it has come.
type Tuning struct {
	tuner.State
	// Steps has its comparisons in order. counted leaves out those that have to be made again.
	Steps, counted compare.Comparisons

	attempt int
	view    *experiment.View
}

// currentAttempt returns the newest tuning, or the number of a new one if that no longer answers the lab's question.
func currentAttempt(v *experiment.View) (number int, steps compare.Comparisons) {
	all := v.Current().Where((*compare.Comparison).IsStep)
	last := all.Newest()
	if last == nil {
		return 1, nil
	}
	steps = all.Where(func(c *compare.Comparison) bool { return c.Attempt == last.Attempt })
	limits := v.Limits()
	forbidden := slices.ContainsFunc(steps, func(c *compare.Comparison) bool {
		return Step{c}.Result() != tuner.Lost && !limits.Allows(c.Candidate)
	})
	startedOver := v.Retired(steps[0]) || v.Again && steps[0].Runs[0].Number < v.FirstNew
	if forbidden || startedOver || last.On != v.Baseline.GoalOn {
		return last.Attempt + 1, nil
	}
	return last.Attempt, steps
}

// Tuning returns the current attempt. The search must have no Flaw.
func (s Search) Tuning() Tuning {
	t := Tuning{view: s.On}
	t.attempt, t.Steps = currentAttempt(s.On)
	t.counted = t.Steps.Where(func(c *compare.Comparison) bool { return !Step{c}.IsVoid() && !t.isOutgrown(Step{c}) })
	t.State = t.tuner(s.Cures().Advised()).State()
	return t
}

// isOutgrown reports an inconclusive confirmation that has fewer pairs than lab.ini now asks for. It is made again, on
// fresh runs.
func (t Tuning) isOutgrown(s Step) bool {
	return s.Stage() == tuner.Confirmation && s.Ended() && s.Pairs < experiment.PairsOf(t.view.Baseline) &&
		s.Verdict() == stats.Inconclusive
}

// tuner gathers all that the choice of the next step depends on.
func (t Tuning) tuner(advised []Cure) tuner.Search {
	v := t.view
	baseline, side := v.BaselineSample(), v.GoalSide()
	typical := baseline.Typical()
	known := v.Limits()
	known.Library, known.IOComponents, known.FileSystem = v.Site.Library, v.Site.IOComponents, typical.Mount.Type
	known.Style = v.Traits.Search
	known.BaselineS, known.GoalS = baseline.Time(side).Median, experiment.GoalOf(v).Seconds(baseline.Runs)
	known.ComputingS = baseline.WholeRunS() - known.BaselineS
	if ceiling := experiment.StorageOf(v).CeilingOf(side, typical); ceiling.Holds() {
		known.CeilingS = ceiling.Low // a noisy ceiling should not end the search early
	}
	if len(advised) > 0 {
		known.Style.Patience = 0 // the cause has its cure, so guessing is not worth the runs
	}
	known.Veto = experiment.VetoOf(v).Forbids
	known.Leads = func(best config.Case) []map[string]string {
		return append(t.heldHypotheses(), t.ideasFor(best, advised)...)
	}
	for _, c := range t.counted {
		step := Step{c}.forTuner()
		step.From, _ = v.Baseline.WithAll(c.From) // they were read when the comparison was
		step.To, _ = v.Baseline.WithAll(c.To)
		known.Steps = append(known.Steps, step)
	}
	return known
}

// heldHypotheses returns the settings of those that were faster, best first.
func (t Tuning) heldHypotheses() (ideas []map[string]string) {
	held := t.view.Current().Where(func(c *compare.Comparison) bool {
		return c.IsHypothesis() && c.Ended() && c.Verdict() == stats.Faster
	})
	slices.SortStableFunc(held, bySpeedup)
	for _, c := range held {
		ideas = append(ideas, c.To)
	}
	return ideas
}

// bySpeedup puts the largest first.
func bySpeedup(a, b *compare.Comparison) int {
	return cmp.Compare(b.Speedup().Speedup, a.Speedup().Speedup)
}

// ideasFor returns what the findings suggest for a case. A small symptom goes with its cause, once that has a cure.
func (t Tuning) ideasFor(best config.Case, advised []Cure) (ideas []map[string]string) {
	// The findings' costs are those of the baseline's runs, and the machine may have had another speed since.
	baselineS, curedS := t.view.BaselineSample().Typical().Seconds(t.view.GoalSide()), map[string]float64{}
	for _, cure := range advised {
		speedup, rule := cure.Speedup(), cure.Finding.Rule
		curedS[rule] = max(curedS[rule], (speedup.BeforeS-speedup.AfterS)/speedup.BeforeS*baselineS)
	}
	for _, f := range t.findingsOf(best) {
		if f.Minor || f.CostS < curedS[f.Cause]/2 {
			continue
		}
		for _, idea := range f.Try {
			ideas = append(ideas, idea.Settings())
		}
	}
	return ideas
}

func (t Tuning) findingsOf(best config.Case) []diagnose.Finding {
	id := best.Identity()
	for _, c := range t.counted {
		if runs := c.Arm(compare.CandidateArm); c.CandidateID == id && len(runs) > 0 {
			return runs.Typical().Findings()
		}
	}
	return experiment.DiagnosisOf(t.view).Findings()
}

func (t Tuning) plan() []store.Trial {
	v, last := t.view, Step{t.Steps.Newest()}
	if t.Next == nil || last.Comparison != nil && last.IsVoid() && v.AddedTo(last.Comparison) {
		return nil
	}
	if t.Next.Runs > 0 && !last.IsVoid() && last.Result() == tuner.Open {
		return experiment.Resume(v, last.Comparison, t.Next.From, t.Next.To).Trials()
	}
	series := store.Series{Role: string(t.Next.Stage), Attempt: t.attempt, Step: len(t.Steps) + 1}
	if t.Next.Stage == tuner.Confirmation {
		series.Pairs = experiment.PairsOf(v.Baseline)
	}
	return experiment.Begin(v, series, t.Next.From, t.Next.To).Trials()
}

// NegligibleGain returns the last step that looked faster and saves too little of the whole run, or nil.
func (t Tuning) NegligibleGain() *compare.Comparison {
	return t.Steps.Where(func(c *compare.Comparison) bool { return Step{c}.IsNegligible() }).Newest()
}

// Untried returns the ideas of the findings that were left out, since they can change data and the output cannot be
// compared.
func (t Tuning) Untried() (ideas []string) {
	v, veto := t.view, experiment.VetoOf(t.view)
	for _, f := range v.BaselineSample().Typical().Findings() {
		for _, idea := range f.Try {
			if to, err := v.Baseline.WithAll(idea.Settings()); err == nil && !f.Minor && veto.IsUnprovable(to) {
				ideas = usertext.AppendNew(ideas, idea.String())
			}
		}
	}
	return ideas
}
