// Package wording puts the results of comparisons and searches into the sentences and the JSON that users get. It
// decides nothing, and no logic reads what it returns. A function that is given nil returns an empty text.
package wording

import (
	"cmp"
	"fmt"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/tools"
)

// Lacking says that a tool is absent, and how to get it.
func Lacking(tool *tools.Tool) string {
	if tool == nil {
		return ""
	}
	return tool.Name + " was not found: " + tool.Remedy + "."
}

// Changed names the files of the subject that were edited after its newest run.
func Changed(v *experiment.View) string { return strings.Join(v.Changed, " and ") }

// NoPrivateRun is a clause about the program.
func NoPrivateRun(why *experiment.NoPrivateRun) string {
	switch {
	case why == nil:
		return ""
	case why.Failed != nil:
		return "it fails in a private run even with no setting, in " + why.Failed.Failure()
	}
	return why.Obstacle
}

// OnReplayOnly qualifies a result for which there can be no private run.
func OnReplayOnly(why *experiment.NoPrivateRun) string {
	if why == nil {
		return ""
	}
	return "This was measured on a replay, not confirmed on the program. There can be no private run, since " +
		NoPrivateRun(why) + "."
}

// NoReplay is a clause that says why a search has none.
func NoReplay(why *search.NoReplay) string {
	if why == nil {
		return ""
	}
	switch why.Kind {
	case search.StaticHDF5:
		return why.Program.WhyUnseen()
	case search.NoCallSeen:
		return "no HDF5 call was seen: " + why.Program.WhyUnseen()
	case search.ReplayFailed:
		return "the replay failed, in " + why.Replays.Failed.Failure()
	case search.ReplayNotFaithful:
		return "the replay is not faithful: " + why.Replays.Fidelity().Why()
	}
	return "the baseline's runs have no trace; tune --again records one"
}

// NoFallback says why a search does not go on with the subject itself.
func NoFallback(why *search.NoFallback) string {
	switch {
	case why == nil:
		return ""
	case why.MaxRuns == 0:
		return "search-on = replay, but " + NoReplay(why.NoReplay) + "."
	}
	return fmt.Sprintf("The search cannot use a replay, since %s. On the program itself it takes at least %d runs, "+
		"and --max-runs allows %d.", cmp.Or(NoReplay(why.NoReplay), "lab.ini rules that out"), search.LeastRuns, why.MaxRuns)
}

// Flaw says why no search can start from a baseline.
func Flaw(flaw *search.Flaw) string {
	if flaw == nil {
		return ""
	}
	switch baseline := flaw.Baseline; flaw.Kind {
	case search.BaselineFailed:
		return "The baseline failed, in " + baseline.Failed.Failure()
	case search.NoTime:
		return fmt.Sprintf("The baseline has no %s time; change goal-on.", baseline.Case.GoalOn)
	case search.NotFaithful:
		return "Nothing can be tuned on this replay, since it is not faithful: " + baseline.Fidelity().Why() + "."
	case search.OutputInDoubt:
		return usertext.Sentence(baseline.OutputDoubt().String())
	}
	return "The baseline has not been measured."
}

// Dropped is a clause that says why the tuner does not take a candidate, whatever its speed. It is "" if the times
// alone decide.
func Dropped(step search.Step) string {
	if unproven := step.Unproven(); unproven != nil {
		return unproven.String()
	}
	if drawback := step.Drawback(); drawback != nil {
		return Drawback(drawback)
	}
	if step.IsNegligible() {
		return savesTooLittle(step.Comparison)
	}
	return ""
}

// Drawback is a clause about what a candidate would cost the user.
func Drawback(drawback *search.Drawback) string {
	if drawback.Plugin != "" {
		return "readers would need " + drawback.Plugin
	}
	return "the files grow by " + units.Percent(drawback.Growth-1)
}

func savesTooLittle(c *compare.Comparison) string {
	return fmt.Sprintf("it saves under %s of the program's whole run of %s", units.Percent(search.LeastShare),
		units.Seconds(c.Before().WholeRunS()))
}

// NegligibleGain is a clause about a step that saves too little of the whole run.
func NegligibleGain(c *compare.Comparison) string {
	if c == nil {
		return ""
	}
	return c.Change() + " looked faster, but " + savesTooLittle(c)
}

// Unchecked warns of the cases of a sweep whose reference has no good run.
func Unchecked(reference *evidence.Sample) string {
	const start = "The output of these cases was not compared, since the baseline "
	switch {
	case reference == nil:
		return ""
	case reference.Failed != nil:
		return start + "failed, in " + reference.Failed.Failure() + "."
	}
	return start + "has not been measured."
}
