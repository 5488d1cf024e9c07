package wording

import (
	"cmp"
	"fmt"
	"strings"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/lab/tuner"
	"hdf5lab/internal/logbook/model"
)

// Tuned gives the result of a search, with its advice.
func Tuned(s search.Search, r search.Result) model.Tuned {
	t := model.Tuned{
		Confirmed: r.Confirmed, Candidates: r.Candidates, Stopped: string(r.Tuning.Stopped),
		Advice: append([]model.Advice{}, Advice(s)...),
	}
	if r.Candidates == 0 && r.Tuning.Stopped == tuner.DiminishingReturns {
		t.Stopped = "nothing to try"
	}
	if r.Deciding == nil {
		// The baseline is the answer, and is exactly as fast as itself.
		one := new(1.0)
		t.Tested = model.Tested{
			Verdict: stats.Same, Speedup: model.Speedup{Speedup: one, Low: one, High: one}, On: s.Lab.Baseline.GoalOn,
			ConfirmedOn: string(s.On.Traits.Medium), Output: evidence.NotCompared.String(),
			Settings: map[string]string{}, Warnings: []string{}, Summary: noGain(s, r, len(t.Advice) > 0),
		}
	} else {
		t.Tested = decided(s, r)
	}
	t.Runs = r.Runs
	t.Notify(searchWarnings(s, r)...)
	if verdict := s.On.BaselineSample().Fidelity(); s.Recording.ReplayFault == nil && len(verdict.Reasons) > 0 {
		t.Warnings = append(t.Warnings, verdict.Sentence())
	}
	return t
}

func decided(s search.Search, r search.Result) model.Tested {
	t, change := Tested(s, r.Deciding), r.Deciding.Change()
	switch {
	case r.Check != nil && !r.Check.Stands():
		t.Verdict, t.Speedup, t.Summary = r.Check.Verdict(), model.Speedup{}, "no confirmed gain: "+Rejection(s.Rejected())
	case r.Check != nil && r.Check.NoPrivateRun != nil:
		t.Summary = change + " has " + t.Summary
	case r.Confirmed:
		t.Summary = fmt.Sprintf("%s is confirmed: %s", change, t.Summary)
	default:
		t.Summary = fmt.Sprintf("no confirmed gain: on fresh runs, %s is %s: %s", change, t.Verdict, t.Summary)
	}
	return t
}

func noGain(s search.Search, r search.Result, hasAdvice bool) string {
	if hasAdvice {
		return usertext.Sentences("no confirmed gain from a setting: the cure is a change that you have to make.",
			OnReplayOnly(experiment.StartsOf(s.Lab).NoPrivateRun()))
	}
	return usertext.Sentences("no confirmed gain: "+triedInVain(s, r)+".", whatIsLeft(s))
}

// WhyNoGain says what a search has tried that has ended without a fix, and what is left.
func WhyNoGain(s search.Search, r search.Result) string {
	if r.Deciding == nil {
		return usertext.Sentences(usertext.Sentence(triedInVain(s, r)), whatIsLeft(s))
	}
	tested := Tested(s, r.Deciding)
	text := fmt.Sprintf("The best of %s was %s, and fresh runs did not confirm it.",
		units.Plural(r.Candidates, "candidate"), r.Deciding.Change())
	if tested.RepeatsNeeded > 0 {
		text += " It may still gain. " + RunsNeeded(tested.RepeatsNeeded)
	}
	return usertext.Sentences(text, whatIsLeft(s))
}

// triedInVain is a clause.
func triedInVain(s search.Search, r search.Result) string {
	if r.Candidates == 0 {
		return "no change was tried, since none applies that could save enough"
	}
	tried := "the search tried " + units.Plural(r.Candidates, "candidate")
	if s.IsOnReplay() {
		tried += " on a replay"
	}
	if negligible := r.Tuning.NegligibleGain(); negligible != nil {
		return tried + "; " + NegligibleGain(negligible)
	} else if c := s.Screening().Negligible(); c != nil {
		return fmt.Sprintf("%s; %s looked faster, but it saves only %s of the program's whole run of %s", tried,
			c.Case.Change(s.On.Baseline), units.Seconds(c.SavedS), units.Seconds(c.Runs.WholeRunS()))
	}
	return tried + ", and found none that surely gains"
}

func whatIsLeft(s search.Search) string {
	diagnosis := experiment.DiagnosisOf(s.Lab)
	if leading := diagnose.Leading(diagnosis.Findings()); len(leading) > 0 {
		return leftToDo(leading[0])
	}
	lines, _ := diagnosis.Lines()
	return diagnose.Lead(lines)
}

// Stopped says how far a search has gone. It has no full stop.
func Stopped(t model.Tuned) string {
	if t.Candidates == 0 {
		return "The search has tried nothing"
	}
	why := cmp.Or(map[tuner.Stop]string{
		tuner.GoalMet: "the goal was met", tuner.NearCeiling: "it was close to the ceiling",
		tuner.DiminishingReturns: "no other idea promised more", tuner.BudgetSpent: "its budget was spent",
	}[tuner.Stop(t.Stopped)], t.Stopped)
	return fmt.Sprintf("The search stopped after %s, since %s", units.Plural(t.Candidates, "candidate"), why)
}

// leftToDo is for a finding on which no change that was measured has gained.
func leftToDo(f diagnose.Finding) string {
	place := ""
	if len(f.Where) > 0 {
		place = " at " + f.Where[0]
	}
	return fmt.Sprintf("What is left, and was not measured to gain, is %s%s: %s", f.Rule, place, f.Advice)
}

func searchWarnings(s search.Search, r search.Result) (warnings []string) {
	if ideas := r.Tuning.Untried(); ideas != nil {
		warnings = append(warnings, "Not tried, since it can change data and the output cannot be compared here: "+
			strings.Join(ideas, "; ")+". hdf5lab try measures it all the same.")
	}
	if fault := s.Recording.ReplayFault; fault != nil {
		warnings = append(warnings, "The search ran on the program, since "+NoReplay(fault)+".")
	}
	if screening := s.Screening(); screening != nil {
		for _, c := range screening.Candidates {
			if why := c.HeldBack(); why != "" {
				warnings = usertext.AppendNew(warnings, "No copy is advised: "+why+".")
			}
		}
	}
	if r.IsFromHypothesis {
		warnings = append(warnings, "These figures are from the test of a hypothesis, not from the search.")
	}
	return warnings
}
