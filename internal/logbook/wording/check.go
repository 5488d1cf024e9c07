package wording

import (
	"fmt"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
)

func addCheck(t *model.Tested, check *search.Check) {
	t.Output = check.Output.State.String()
	t.Warnings = append(CheckWarnings(check), t.Warnings...)
	if side := check.Side(); check.Run != nil {
		t.Wall = &model.Speedup{Speedup: new(check.Gain(evidence.Wall)),
			BeforeS: check.Before.Time(evidence.Wall).Median, AfterS: check.Run.Seconds(evidence.Wall)}
		t.Checked = &model.Checked{On: string(side),
			BeforeS: check.Before.Time(side).Median, AfterS: check.Run.Seconds(side), Speedup: check.Gain(side)}
	}
	t.Summary += " " + Check(check)
}

// CheckWarnings are the reasons to distrust the program's run with a fix.
func CheckWarnings(check *search.Check) []string {
	warnings := []string{}
	if check != nil && check.Output.State == evidence.NotCompared {
		warnings = append(warnings, notCompared(check.Output))
	}
	if check != nil && check.Run != nil && check.IsSlowedByRecording() {
		warnings = append(warnings, "Both runs of the program were recorded, which slows one with so many calls. "+
			"What the fix gains under exec was not measured; that takes 3 runs.")
	}
	return warnings
}

// Check says what the program's run with a fix has shown.
func Check(c *search.Check) string {
	switch {
	case c.NoPrivateRun != nil:
		return OnReplayOnly(c.NoPrivateRun)
	case c.Run == nil:
		return "The program has not run with it."
	}
	whole := fmt.Sprintf("the whole run went from %s to %s", units.Seconds(c.Before.Time(evidence.Wall).Median),
		units.Seconds(c.Run.Seconds(evidence.Wall)))
	const noInterval = "That is one run with the fix, so it has no interval."
	if c.Unrecorded {
		return fmt.Sprintf("In the program, run plainly and then as exec runs it, %s: %s. %s", whole,
			units.Factor(c.Gain(evidence.Wall)), noInterval)
	}
	side := c.Side()
	return fmt.Sprintf("In the program, the %s gained %s (from %s to %s), and %s. %s", side.Activity(),
		units.Factor(c.Gain(side)), units.Seconds(c.Before.Time(side).Median), units.Seconds(c.Run.Seconds(side)), whole,
		noInterval)
}

func objection(c *search.Check) string {
	switch c.Objection {
	case search.ProgramFailed:
		return "with it the program failed, in " + c.Failed.Failure()
	case search.DataChanged:
		return compare.ChangedOutput(c.Run, c.References).Reason
	case search.OutputUnproven:
		return c.Unproven().String()
	case search.NoSureGainUnderExec:
		return fmt.Sprintf("as exec would run it, the whole program took %s, and a plain run %s, which is no sure gain",
			units.Seconds(c.Run.Seconds(evidence.Wall)), units.Seconds(c.Before.Time(evidence.Wall).Median))
	case search.GainFallsShort:
		return fmt.Sprintf("the program's one run with it gained %s, where the replay predicted %s",
			units.Factor(c.Gain(c.Side())), units.Factor(c.Proof.Speedup().Speedup))
	case search.WholeRunSlower:
		return "the program's whole run took " + units.Factor(1/c.Gain(evidence.Wall)) + " as long with it"
	}
	return ""
}

// Rejection says why a fix from the replay is not the lab's.
func Rejection(c *search.Check) string {
	if c == nil {
		return ""
	}
	why := usertext.Sentences(objection(c)+".", OnReplayOnly(c.NoPrivateRun))
	if c.Own != nil {
		why = "on the program it is " + newerVerdict(c.Own)
	}
	return fmt.Sprintf("%s gains %s on the replay, but is not recommended: %s", c.Proof.Change(),
		chart.SpeedupText(c.Proof.Speedup()), why)
}

// Reversal says what became of the newest change that was proven once and is not now, if there is one.
func Reversal(s search.Search) string {
	if rejected := s.Rejected(); rejected != nil && len(s.Cures().Advised()) > 0 {
		return "By itself, " + Rejection(rejected) // the advice may have it too
	} else if rejected != nil {
		return Rejection(rejected)
	}
	r := s.Reversal()
	if r == nil {
		return ""
	}
	once := fmt.Sprintf("%s was confirmed earlier, at %s", r.Once.Change(), chart.SpeedupText(r.Once.Speedup()))
	if r.Now != nil {
		return fmt.Sprintf("%s, but newer runs do not bear that out: %s", once, newerVerdict(r.Now))
	}
	return fmt.Sprintf("%s, but that was before the baseline was measured again, so it no longer counts. "+
		"To test it again: hdf5lab try %s", once, r.Once.Change())
}

func newerVerdict(c *compare.Comparison) string {
	if c.Fixed() || c.Fault != nil {
		t := verdict(c)
		return fmt.Sprintf("%s: %s", t.Verdict, t.Summary)
	}
	return fmt.Sprintf("step %d of the search dropped it, at %s.", c.Step, chart.SpeedupText(c.Alone()))
}
