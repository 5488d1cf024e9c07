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

// A Tuning is the fourth stage: one attempt of the tuner, as far as it has come.
type Tuning struct {
	tuner.State
	// Steps has its comparisons in order. counted leaves out those that have to be made again.
	Steps, counted compare.Comparisons

	attempt    int
	isScreened bool
	screening  *Screening
	view       *experiment.View
}

// currentAttempt returns the number and the steps of the newest tuning. If lab.ini or --again has made that tuning
// invalid, it returns the next number and no steps.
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
	t := Tuning{view: s.On, screening: s.Screening()}
	t.attempt, t.Steps = currentAttempt(s.On)
	t.counted = t.Steps.Where(func(c *compare.Comparison) bool { return !Step{c}.IsVoid() && !t.needsMorePairs(Step{c}) })
	if t.isScreened = usesScreening(s.On); t.isScreened {
		t.State = t.afterScreening(t.screening)
	} else {
		t.State = t.tuner(s.Cures().Advised()).State()
	}
	return t
}

// afterScreening returns the state in which the best settings are confirmed, or the next best if the first are not
// faster.
func (t Tuning) afterScreening(screening *Screening) tuner.State {
	baseline := t.view.Baseline
	state := tuner.State{Best: baseline}
	if screening == nil || screening.next != nil {
		state.Next = &tuner.Step{Stage: tuner.Screening}
	}
	if screening == nil {
		return state
	}
	if state.Candidates, state.Stopped = len(screening.Candidates), screening.Stopped; state.Next != nil {
		return state
	}
	ranked := screening.ranking(func(c *Candidate) bool { return !c.IsAdvice() })
	for _, c := range ranked[:min(len(ranked), mostConfirmations)] {
		id := c.Case.Identity()
		made := t.counted.Where(func(step *compare.Comparison) bool { return step.CandidateID == id }).Newest()
		if state.Best = c.Case; made == nil || !made.Ended() {
			state.Next = &tuner.Step{Stage: tuner.Confirmation, From: baseline, To: c.Case}
			if made != nil {
				state.Next.Runs = len(made.Runs)
			}
			return state
		}
		if made.Verdict() == stats.Faster {
			break
		}
	}
	return state
}

// limitsOf returns a tuner that knows the site, the subject and the goal, but has no steps.
func limitsOf(v *experiment.View) tuner.Search {
	baseline := v.BaselineSample()
	known := v.Limits()
	known.Library, known.IOComponents = v.Site.Library, v.Site.IOComponents
	known.FileSystem = baseline.Typical().Mount.Type
	known.Style, known.GoalS = v.Traits.Search, experiment.GoalOf(v).Seconds(baseline.Runs)
	return known
}

// needsMorePairs reports an inconclusive confirmation that has fewer pairs than lab.ini now asks for. It is made
// again, on fresh runs.
func (t Tuning) needsMorePairs(s Step) bool {
	return s.Stage() == tuner.Confirmation && s.Ended() && s.Pairs < experiment.PairsOf(t.view.Baseline) &&
		s.Verdict() == stats.Inconclusive && len(s.Runs) >= 2*s.Pairs
}

// tuner gathers all that the choice of the next step depends on.
func (t Tuning) tuner(advised []Cure) tuner.Search {
	v := t.view
	baseline, side := v.BaselineSample(), v.GoalSide()
	typical := baseline.Typical()
	known := limitsOf(v)
	known.BaselineS = baseline.Time(side).Median
	known.ComputingS = baseline.WholeRunS() - known.BaselineS
	if ceiling := experiment.StorageOf(v).CeilingOf(side, typical); ceiling.Holds() {
		known.CeilingS = ceiling.Low // a noisy ceiling should not end the search early
	}
	if len(advised) > 0 {
		known.Style.Patience = 0 // a cure has been found, so guessing settings is not worth the runs
	}
	known.Veto = experiment.VetoOf(v).Forbids
	known.Leads = func(best config.Case) []map[string]string {
		return append(fasterHypotheses(v), t.ideasFor(best, advised)...)
	}
	for _, c := range t.counted {
		step := Step{c}.forTuner()
		step.From, _ = v.Baseline.WithAll(c.From) // these settings were parsed when the comparison was loaded
		step.To, _ = v.Baseline.WithAll(c.To)
		known.Steps = append(known.Steps, step)
	}
	return known
}

// fasterHypotheses returns the settings of the hypotheses that were faster, best first.
func fasterHypotheses(v *experiment.View) (ideas []map[string]string) {
	held := v.Current().Where(func(c *compare.Comparison) bool {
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

// ideasFor returns what the findings suggest for a case. It skips a finding with a small cost if the finding that
// causes it has a cure.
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
	if t.Next == nil || t.isScreened && t.Next.Stage == tuner.Screening ||
		last.Comparison != nil && last.IsVoid() && v.AddedTo(last.Comparison) {
		return nil
	}
	isWhole := t.screening.confirmsOnWhole(t.Next.To)
	if t.Next.Runs > 0 && !last.IsVoid() && !last.hasEnded() {
		return experiment.Resume(v, last.Comparison, t.Next.From, t.Next.To).Whole(isWhole).Trials()
	}
	series := store.Series{Role: string(t.Next.Stage), Attempt: t.attempt, Step: len(t.Steps) + 1}
	if t.Next.Stage == tuner.Confirmation {
		series.Pairs, series.StopsEarly = experiment.PairsOf(v.Baseline), t.isScreened
	}
	return experiment.Begin(v, series, t.Next.From, t.Next.To).Whole(isWhole).Trials()
}

// NegligibleGain returns the last step that looked faster and saves too little of the whole run, or nil.
func (t Tuning) NegligibleGain() *compare.Comparison {
	return t.Steps.Where(func(c *compare.Comparison) bool { return Step{c}.IsNegligible() }).Newest()
}

// Untried returns the ideas of the findings that were left out, since they can change data and the output cannot be
// compared.
func (t Tuning) Untried() (ideas []string) {
	v, isUnprovable := t.view, experiment.VetoOf(t.view).IsUnprovable
	if t.isScreened {
		isUnprovable = func(to config.Case) bool { return isUnchecked(v, to) }
	}
	for _, f := range v.BaselineSample().Typical().Findings() {
		for _, idea := range f.Try {
			if to, err := v.Baseline.WithAll(idea.Settings()); err == nil && !f.Minor && isUnprovable(to) {
				ideas = usertext.AppendNew(ideas, idea.String())
			}
		}
	}
	return ideas
}
