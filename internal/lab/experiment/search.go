package experiment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/tuner"
	"hdf5lab/internal/logbook/model"
)

// A Search is one attempt of the tuner, as far as it has come.
type Search struct {
	tuner.State
	attempt int
	// Steps has its comparisons in order. counted leaves out those that have to be made again.
	Steps, counted Comparisons
}

// Void reports a step that failed for a reason that says nothing about a candidate.
func (c *Comparison) Void() bool {
	return c.Failed() && (c.Fixed() || c.Fault.OfReference && len(c.From) == 0)
}

// attempt returns the newest search, or the number of a new one if that no longer answers the lab's question.
func (v *View) attempt() (number int, steps Comparisons) {
	all := v.Current().Where((*Comparison).IsStep)
	last := all.Newest()
	if last == nil {
		return 1, nil
	}
	steps = all.Where(func(c *Comparison) bool { return c.Attempt == last.Attempt })
	limits := v.limits()
	forbidden := slices.ContainsFunc(steps, func(c *Comparison) bool {
		return c.Result() != tuner.Lost && !limits.Allows(c.Candidate)
	})
	startedOver := v.Retired(steps[0]) || v.Again && steps[0].Runs[0].Number < v.FirstNew
	if forbidden || startedOver || last.On != v.Baseline.GoalOn {
		return last.Attempt + 1, nil
	}
	return last.Attempt, steps
}

// limits is a search that knows only what the user lets it change.
func (v *View) limits() tuner.Search {
	return tuner.Search{Baseline: v.Baseline, Choices: v.Lab.Search}
}

// isOutgrown reports an inconclusive confirmation that has fewer pairs than lab.ini now asks for. It is made again, on
// fresh runs.
func (v *View) isOutgrown(c *Comparison) bool {
	return c.Stage() == tuner.Confirmation && c.Ended() && c.Pairs < pairsOf(v.Baseline) &&
		v.Verdict(c) == stats.Inconclusive
}

// Search returns the current search. CannotSearch must be empty.
func (v *View) Search() Search {
	var s Search
	s.attempt, s.Steps = v.attempt()
	s.counted = s.Steps.Where(func(c *Comparison) bool { return !c.Void() && !v.isOutgrown(c) })

	baseline, side := v.BaselineSample(), v.GoalSide()
	typical := baseline.Typical()
	t := v.limits()
	t.Library, t.IOComponents, t.FileSystem = v.Site.Library, v.Site.IOComponents, typical.Mount.Type
	t.Style = v.Traits.Search
	t.BaselineS, t.GoalS = baseline.Time(side).Median, v.GoalSeconds(baseline.Runs)
	t.ComputingS = wholeRunS(baseline.Runs) - t.BaselineS
	if ceiling := v.CeilingOf(side, typical); ceiling.Holds() {
		t.CeilingS = ceiling.Low // a noisy ceiling should not end the search early
	}
	if len(v.Advice()) > 0 {
		t.Style.Patience = 0 // the cause has its cure, so guessing is not worth the runs
	}
	t.Veto = func(to config.Case) bool { return v.vetoes(typical, to) }
	t.Leads = func(best config.Case) []map[string]string { return v.leads(s.counted, best) }
	for _, c := range s.counted {
		step := c.step()
		step.From, _ = v.Baseline.WithAll(c.From) // they were read when the comparison was
		step.To, _ = v.Baseline.WithAll(c.To)
		t.Steps = append(t.Steps, step)
	}
	s.State = t.State()
	return s
}

// leads returns the hypotheses that held, best first, then what the findings suggest for the best case so far.
func (v *View) leads(steps Comparisons, best config.Case) (ideas []map[string]string) {
	held := v.Current().Where(func(c *Comparison) bool {
		return c.IsHypothesis() && c.Ended() && v.Verdict(c) == stats.Faster
	})
	speedup := func(c *Comparison) float64 { return v.Speedup(c, c.Side()).Speedup }
	slices.SortStableFunc(held, func(a, b *Comparison) int { return cmp.Compare(speedup(b), speedup(a)) })
	for _, c := range held {
		ideas = append(ideas, c.To)
	}
	// A small symptom goes with its cause, once that has a cure.
	curedS := map[string]float64{}
	for _, a := range v.Advice() {
		// The findings' costs are those of the baseline's runs, and the machine may have had another speed since.
		curedS[a.Rule] = max(curedS[a.Rule], a.SavedS/a.BeforeS*v.BaselineSample().Typical().Seconds(v.GoalSide()))
	}
	for _, f := range v.findingsOf(steps, best) {
		if f.Minor || f.CostS < curedS[f.Cause]/2 {
			continue
		}
		for _, idea := range f.Try {
			ideas = append(ideas, idea.Settings())
		}
	}
	return ideas
}

func (v *View) findingsOf(steps Comparisons, best config.Case) []diagnose.Finding {
	id := best.Identity()
	for _, c := range steps {
		if runs := c.arm(candidateArm); c.candidateID == id && len(runs) > 0 {
			return runs.Typical().Findings()
		}
	}
	return v.Findings()
}

// CannotSearch says why no search can start from the baseline, or returns "".
func (v *View) CannotSearch() string {
	switch baseline := v.BaselineSample(); {
	case baseline.Failed != nil:
		return "The baseline failed, in " + baseline.Failed.Failure()
	case !baseline.Measured():
		return "The baseline has not been measured."
	case len(baseline.Times(v.GoalSide())) == 0:
		return fmt.Sprintf("The baseline has no %s time; change goal-on.", v.Baseline.GoalOn)
	default:
		if verdict := baseline.Fidelity(); verdict.IsUnusable() {
			return "Nothing can be tuned on this replay, since it is not faithful: " + verdict.Why() + "."
		}
		return usertext.Sentence(baseline.OutputDoubt())
	}
}

// PlanSearch returns the baseline's missing runs, or else those of the search's next step.
func (v *View) PlanSearch() []store.Trial {
	if v.ReplaysFirst() {
		return v.planOnReplay()
	}
	if v.FallbackObstacle() != "" {
		return nil
	}
	if trials := v.Missing(v.baselineWant); len(trials) > 0 || v.CannotSearch() != "" {
		return trials
	}
	if trials := v.planCures(); len(trials) > 0 {
		return trials
	}
	s := v.Search()
	c := s.Steps.Newest()
	if s.Next == nil || c != nil && c.Void() && v.ours(c) {
		return nil
	}
	if s.Next.Runs == 0 || c.Void() || c.Result() != tuner.Open {
		series := store.Series{Role: string(s.Next.Stage), Attempt: s.attempt, Step: len(s.Steps) + 1}
		if s.Next.Stage == tuner.Confirmation {
			series.Pairs = pairsOf(v.Baseline)
		}
		c = v.begin(series, s.Next.From, s.Next.To)
	}
	return v.trials(c, s.Next.From, s.Next.To)
}

// EndedSearch returns false while the search has not begun or not ended.
func (v *View) EndedSearch() (Search, bool) {
	if v.CannotSearch() != "" || v.Searching().CannotSearch() != "" {
		return Search{}, false
	}
	s := v.Searching().Search()
	return s, s.Next == nil && len(v.Searching().planCures()) == 0
}

// Found is the result of a search that has ended, unless newer runs of the same settings say otherwise.
func (v *View) Found(s Search) model.Tuned {
	c := s.counted.Newest()
	if c == nil || !c.Fixed() {
		return v.tuned(s, nil)
	}
	return v.tuned(s, v.lastWordOn(c))
}

// lastWordOn returns the comparison that decides on the candidate of another.
func (v *View) lastWordOn(c *Comparison) *Comparison {
	if check := v.FixCheck(); check != nil && check.Own != nil {
		return check.Own
	}
	return cmp.Or(v.Searching().lastWords()[c.candidateID], c)
}

// Tuned is the answer of tune: the lab's fix, even if a hypothesis found it and the search did not.
func (v *View) Tuned(s Search) model.Tuned {
	fix := v.Fix()
	if fix == nil {
		return v.Found(s)
	}
	t := v.tuned(s, fix)
	if check := v.FixCheck(); fix.IsHypothesis() && (check == nil || check.Own != fix) {
		t.Warnings = append(t.Warnings, "These figures are from the test of a hypothesis, not from the search.")
	}
	return t
}

func (v *View) tuned(s Search, deciding *Comparison) model.Tuned {
	t := model.Tuned{
		Candidates: s.Candidates + len(v.Searching().Cures()), Stopped: s.Stopped,
		Advice: append([]model.Advice{}, v.Advice()...),
	}
	if deciding == nil {
		// The baseline is the answer, and is exactly as fast as itself.
		one := new(1.0)
		t.Tested = model.Tested{
			Verdict: stats.Same, Speedup: model.Speedup{Speedup: one, Low: one, High: one}, On: v.Baseline.GoalOn,
			ConfirmedOn: string(v.Searching().Traits.Medium),
			Output:      evidence.NotCompared.String(),
			Settings:    map[string]string{}, Warnings: []string{},
			Summary: "no confirmed gain: no candidate beat the baseline.",
		}
		if leading := diagnose.Leading(v.Findings()); len(t.Advice) > 0 {
			t.Summary = "no confirmed gain from a setting: the cure is a change that you have to make."
			if why := v.NoPrivateRun(); why != "" {
				t.Summary += " " + OnReplayOnly(why)
			}
		} else if clause := s.NegligibleGain(); clause != "" {
			t.Summary = "no confirmed gain: " + clause + "."
		} else if len(leading) > 0 {
			t.Summary += " " + leftToDo(leading[0])
		} else if t.Candidates == 0 {
			t.Summary = "no confirmed gain: there was nothing to try."
		}
	} else {
		t.Tested, t.Confirmed = v.Judge(deciding), v.proves(deciding) || deciding == v.Fix()
		check := v.FixCheck()
		switch isChecked := check != nil && check.Proof == deciding; {
		case isChecked && !check.Stands():
			t.Confirmed = false
			t.Verdict, t.Speedup, t.Summary = check.verdict(), model.Speedup{}, "no confirmed gain: "+v.Rejection()
		case isChecked && check.NoPrivateRun != "":
			t.Confirmed, t.Summary = false, deciding.Change()+" has "+t.Summary
		case t.Confirmed:
			t.Summary = fmt.Sprintf("%s is confirmed: %s", deciding.Change(), t.Summary)
		default:
			t.Summary = fmt.Sprintf("no confirmed gain: on fresh runs, %s is %s: %s", deciding.Change(), t.Verdict, t.Summary)
		}
	}
	t.Runs, t.Warnings = 0, usertext.AppendNew(t.Warnings, v.Searching().untried())
	if why := v.replayFault(); why != "" {
		t.Warnings = append(t.Warnings, "The search ran on the program, since "+why+".")
	} else if verdict := v.Searching().BaselineSample().Fidelity(); len(verdict.Reasons) > 0 {
		t.Warnings = append(t.Warnings, verdict.Sentence())
	}
	for _, c := range s.Steps {
		t.Runs += len(c.Runs)
	}
	for _, cure := range v.Searching().Cures() {
		if cure.Comparison != nil {
			t.Runs += len(cure.Runs)
		}
		if why := cure.HeldBack(); why != "" {
			t.Warnings = usertext.AppendNew(t.Warnings, "No copy is advised: "+why+".")
		}
	}
	return t
}

// NegligibleGain words the last step that looked faster and saves too little of the whole run, or returns "".
func (s Search) NegligibleGain() string {
	for _, c := range slices.Backward(s.Steps) {
		if why := c.Negligible(); why != "" {
			return c.Change() + " looked faster, but " + why
		}
	}
	return ""
}

// leftToDo is for a finding on which no change that was measured has gained.
func leftToDo(f diagnose.Finding) string {
	place := ""
	if len(f.Where) > 0 {
		place = " at " + f.Where[0]
	}
	return fmt.Sprintf("What is left, and was not measured to gain, is %s%s: %s", f.Rule, place, f.Advice)
}

// untried names the ideas that a search has left out because it cannot compare the output, or returns "".
func (v *View) untried() string {
	var ideas []string
	if baseline := v.BaselineSample(); baseline.Measured() {
		for _, f := range baseline.Typical().Findings() {
			for _, idea := range f.Try {
				if to, err := v.Baseline.WithAll(idea.Settings()); err == nil && !f.Minor && v.unprovable(to) {
					ideas = usertext.AppendNew(ideas, idea.String())
				}
			}
		}
	}
	if ideas == nil {
		return ""
	}
	return "Not tried, since it can change data and the output cannot be compared here: " + strings.Join(ideas, "; ") +
		". hdf5lab try measures it all the same."
}

// wholeRunS is the time of the program that some runs are of, or are replays of.
func wholeRunS(runs evidence.Runs) float64 {
	if len(runs) > 0 && runs[0].Metrics[evidence.ProgramS] > 0 {
		return runs[0].Metrics[evidence.ProgramS]
	}
	return runs.Time(evidence.Wall).Median
}
