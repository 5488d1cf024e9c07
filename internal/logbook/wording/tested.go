package wording

import (
	"fmt"
	"strings"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
)

// Figures returns a speed-up as JSON has it.
func Figures(c stats.Comparison) (s model.Speedup) {
	if c.Speedup > 0 {
		s.Speedup, s.BeforeS, s.AfterS = &c.Speedup, c.BeforeS, c.AfterS
	}
	if c.Bounded {
		s.Low, s.High = &c.Low, &c.High
	}
	return s
}

// Tested gives the verdict of a comparison with its figures, and with what the check has shown of a fix from a replay.
func Tested(s search.Search, c *compare.Comparison) model.Tested {
	t := verdict(c)
	if check := s.Check(); check != nil && check.Proof == c {
		addCheck(&t, check)
	}
	return t
}

func verdict(c *compare.Comparison) model.Tested {
	t := model.Tested{
		Verdict: c.Verdict(), On: c.On, ConfirmedOn: string(c.Traits.Medium), Settings: c.Candidate.Over(c.Reference),
		Runs: len(c.Runs), Output: c.Output().State.String(), Warnings: usertext.AppendNew([]string{}, outputWarning(c)),
	}
	for _, effect := range c.Unheeded {
		t.Warnings = append(t.Warnings, compare.EffectClause(c.Candidate, effect)+".")
	}
	if c.Fault != nil {
		t.Summary = c.Fault.Reason + "."
		return t
	}
	compared := c.Speedup()
	t.Speedup, t.Summary = Figures(compared), speedupSentence(c, compared)
	if c.Traits.RunsProgram {
		t.Wall = new(Figures(c.SpeedupOn(evidence.Wall)))
	}
	if whole, differs := c.WholeRun(); differs {
		t.Summary += fmt.Sprintf(" For the whole run it is %s.", chart.SpeedupText(whole))
	}
	switch {
	case t.Verdict != compared.Verdict:
		t.Summary += " The time has only moved out of HDF5."
	case t.Verdict == stats.Same:
		t.Summary += fmt.Sprintf(" That is within %s either way.", units.Percent(stats.Band-1))
	case t.Verdict == stats.Inconclusive:
		t.RepeatsNeeded = compared.PairsNeeded
		t.Summary = usertext.Sentences(t.Summary, RunsNeeded(t.RepeatsNeeded))
	}
	t.Summary = usertext.Sentences(t.Summary, Consequences(c))
	t.Warnings = append(t.Warnings, qualifications(c)...)
	return t
}

// RunsNeeded tells how to decide an inconclusive comparison. It is "" where no number of pairs is known.
func RunsNeeded(pairs int) string {
	if pairs == 0 {
		return ""
	}
	return fmt.Sprintf("About %d runs would decide it: repeats = %d.", 2*pairs, pairs)
}

func speedupSentence(c *compare.Comparison, compared stats.Comparison) string {
	what := "the " + c.On + " time"
	if c.Side() == evidence.Wall {
		what = "the time of the whole run"
	}
	text := fmt.Sprintf("a speed-up of %s in %s, from %d interleaved pairs of %s",
		chart.SpeedupText(compared), what, len(c.After()), Runs(c))
	if family := c.Family(); family > 1 {
		text += fmt.Sprintf(", corrected for %d comparisons", family)
	}
	return text + "."
}

// Scaled says so if the times of a comparison were not measured as they are given.
func Scaled(c *compare.Comparison) string {
	if c.Share() >= 1 {
		return ""
	}
	return "The times are scaled up from a slice with " + units.Percent(c.Share()) + " of the time in HDF5."
}

// IsOnReplay reports a comparison whose times are those of a replay.
func IsOnReplay(c *compare.Comparison) bool { return c.Traits.Medium == subject.OnReplay }

// Runs is the noun for the runs of a comparison, so that a reader knows what a figure was measured on.
func Runs(c *compare.Comparison) string {
	if IsOnReplay(c) {
		return "replays"
	}
	return "runs"
}

// Consequences says what differs between the runs of the two cases besides their settings, if anything does.
func Consequences(c *compare.Comparison) string {
	var clauses []string
	for _, change := range c.Consequences() {
		clauses = append(clauses, fmt.Sprintf("%s from %s to %s", change.Name, change.From, change.To))
	}
	if clauses == nil {
		return ""
	}
	return "It also changes " + strings.Join(clauses, ", and ") + "."
}

func outputWarning(c *compare.Comparison) string {
	if unproven := c.Unproven(); unproven != nil {
		return "It is not recommended: " + unproven.String() + "."
	}
	if output := c.Output(); c.Fault == nil && !c.Traits.CheckedLater && output.State != evidence.Equal {
		return notCompared(output)
	}
	return ""
}

func notCompared(output evidence.OutputComparison) string {
	if output.FilesEqual {
		return "The HDF5 files have the same data as before. The rest of the output was not compared, since " +
			output.Reason + "."
	}
	return "The output was not compared, since " + output.Reason + "."
}

// qualifications are what a reader of the speed-up has to know.
func qualifications(c *compare.Comparison) (warnings []string) {
	if c.IsSameWork() && !c.KnobsOnly {
		warnings = append(warnings, "Only you can make this change, so it is no fix for exec.")
	} else if !c.KnobsOnly {
		warnings = append(warnings, "This changes the workload or the way it is measured, so it is no fix for the baseline.")
	}
	if ratio := c.PayloadRatio(c.Side()); ratio != 1 {
		warnings = append(warnings,
			fmt.Sprintf("It moves %s the baseline's bytes, so the speed-up is per byte.", units.Factor(ratio)))
	}
	for _, p := range compare.Pitfalls(c) {
		if p.Seen {
			warnings = append(warnings, p.Text)
		}
	}
	return warnings
}
