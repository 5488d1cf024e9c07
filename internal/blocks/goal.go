package blocks

import (
	"fmt"

	"hdf5lab/internal/evidence"
	"hdf5lab/internal/experiment"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/units"
)

func newGoal(definition) (block, error) { return onBaseline("Goal", showGoal), nil }

func showGoal(v *experiment.View, baseline evidence.Sample, b *outcome.Block) {
	goal, isSet := v.Goal()
	side := v.GoalSide()
	seconds, target := baseline.Time(side).Median, v.GoalSeconds(baseline.Runs)
	switch {
	case !isSet:
		b.Summary = "None is set, so the search goes on while it gains. To set one, put a line such as goal = 2x in lab.ini."
	case target == 0 || seconds == 0:
		b.Summary = fmt.Sprintf("The goal is %s. It cannot be put in seconds before fio has run "+
			"and the baseline has a %s time.", goal, side)
	case seconds <= target:
		b.Summary = fmt.Sprintf("The goal is %s, or %s; the baseline's median of %s is there already.",
			goal, units.Seconds(target), units.Seconds(seconds))
	default:
		b.Summary = fmt.Sprintf("The goal is %s: from %s to %s, which takes %s.",
			goal, units.Seconds(seconds), units.Seconds(target), units.Factor(seconds/target))
	}
	if ceiling := v.CeilingOf(side, baseline.Typical()); ceiling.Known() && seconds > ceiling.Median {
		b.Add(outcome.Part{Text: fmt.Sprintf("At the ceiling the %s time would be %s, so tuning can gain %s at most.",
			side, units.Seconds(ceiling.Median), units.Factor(seconds/ceiling.Median))})
	}
	b.Warn(v.GoalCaveat(baseline.Runs))
}
