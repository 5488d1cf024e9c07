package wording

import (
	"fmt"
	"strings"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/logbook/model"
)

// Tuned gives the result of a search, with its advice.
func Tuned(s search.Search, r search.Result) model.Tuned {
	t := model.Tuned{
		Confirmed: r.Confirmed, Candidates: r.Candidates, Stopped: string(r.Tuning.Stopped),
		Advice: append([]model.Advice{}, Advice(s)...),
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
	t.Runs, t.Warnings = r.Runs, append(t.Warnings, searchWarnings(s, r)...)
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
	const noCandidate = "no confirmed gain: no candidate beat the baseline."
	if hasAdvice {
		return usertext.Sentences("no confirmed gain from a setting: the cure is a change that you have to make.",
			OnReplayOnly(experiment.StartsOf(s.Lab).NoPrivateRun()))
	}
	if negligible := r.Tuning.NegligibleGain(); negligible != nil {
		return "no confirmed gain: " + NegligibleGain(negligible) + "."
	}
	if c := s.Screening().Negligible(); c != nil {
		return fmt.Sprintf("no confirmed gain: %s looked faster, but it saves only %s of the program's whole run of %s.",
			c.Case.Change(s.On.Baseline), units.Seconds(c.SavedS), units.Seconds(c.Runs.WholeRunS()))
	}
	if leading := diagnose.Leading(experiment.DiagnosisOf(s.Lab).Findings()); len(leading) > 0 {
		return noCandidate + " " + leftToDo(leading[0])
	}
	lines, _ := experiment.DiagnosisOf(s.Lab).Lines()
	if r.Candidates == 0 {
		return usertext.Sentences("no confirmed gain: no change applies that could save enough.", diagnose.Lead(lines))
	}
	return usertext.Sentences(noCandidate, diagnose.Lead(lines))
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
	} else if verdict := s.On.BaselineSample().Fidelity(); len(verdict.Reasons) > 0 {
		warnings = append(warnings, verdict.Sentence())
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
