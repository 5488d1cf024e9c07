package wording

import (
	"cmp"
	"fmt"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/logbook/chart"
)

// Ceiling is the time at fio's rates, with its interval.
func Ceiling(c experiment.Ceiling) string { return chart.MedianText(c.Summary, units.Seconds) }

// Passing says that a ceiling was passed, if it was.
func Passing(c experiment.Ceiling) string {
	if c.PassedBy == nil {
		return ""
	}
	return fmt.Sprintf("At fio's rate the bytes take %s, but %s took %s, so that rate is no ceiling for this workload.",
		Ceiling(c), cmp.Or(c.PassedBy.Change, "the baseline"), units.Seconds(c.PassedBy.Seconds))
}

// Goal names a goal that is set.
func Goal(g experiment.Goal) string {
	format := map[units.Dimension]string{
		units.Time: "a %s time of %s", units.Speed: "a %s rate of %s",
		units.Ratio: "a speed-up of %[2]s in the %[1]s time", units.Share: "a %s rate of %s of the ceiling",
	}[g.Dimension]
	return fmt.Sprintf(format, g.Side, g.Word()(g.Value))
}

// GoalStatus says whether the fix meets the goal, or the baseline if fix is nil. It is "" without a goal.
func GoalStatus(g experiment.Goal, fix *compare.Comparison) string {
	if !g.IsSet {
		return ""
	}
	status := map[experiment.Answer]string{
		experiment.Holds: "is met", experiment.Fails: "is not met", experiment.TooClose: "is too close to call",
		experiment.NotMeasured: "cannot be checked, since that figure was not measured",
	}
	if g.AwaitsFio() {
		status[experiment.NotMeasured] = "cannot be checked before fio has run"
	}
	return fmt.Sprintf("The goal, %s, %s.", Goal(g), status[g.MetBy(fix)])
}

// GoalCaveat warns of a goal that the storage does not allow.
func GoalCaveat(g experiment.Goal, baseline evidence.Runs) string {
	ceiling, isAbove := g.IsAboveCeiling(baseline)
	if !isAbove {
		return ""
	}
	return fmt.Sprintf("The goal is above the ceiling: it allows %s, and at fio's rate the bytes alone take %s.",
		units.Seconds(g.Seconds(baseline)), Ceiling(ceiling))
}
