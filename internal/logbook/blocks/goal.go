package blocks

import (
	"fmt"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
)

func newGoal(definition) (block, error) { return onBaseline("Goal", showGoal), nil }

func showGoal(v *experiment.View, _ evidence.Sample, b *model.Block) {
	goal := experiment.GoalOf(v)
	baseline := v.BaselineRunsFor(search.Of(v).Fix())
	side := baseline.Timeable(v.GoalSide())
	seconds, target := baseline.Time(side).Median, goal.Seconds(baseline)
	switch {
	case !goal.IsSet:
		b.Summary = "None is set, so the search goes on while it gains. To set one, put a line such as goal = 2x in lab.ini."
	case target == 0 || seconds == 0:
		b.Summary = wording.GoalStatus(goal, nil)
	case seconds <= target:
		b.Summary = fmt.Sprintf("The goal is %s, or %s; the baseline's median of %s is there already.",
			wording.Goal(goal), units.Seconds(target), units.Seconds(seconds))
	default:
		b.Summary = fmt.Sprintf("The goal is %s: from %s to %s, which takes %s.",
			wording.Goal(goal), units.Seconds(seconds), units.Seconds(target), units.Factor(seconds/target))
	}
	b.Warn(wording.GoalCaveat(goal, baseline))
	switch ceiling := experiment.StorageOf(v).CeilingOf(side, baseline[0]); {
	case !ceiling.Known() || seconds == 0:
	case !ceiling.Holds():
		b.Add(model.Part{Text: wording.Passing(ceiling)})
	default:
		b.Add(model.Part{Text: fmt.Sprintf("At the ceiling the %s time would be %s. From the baseline's %s, "+
			"reaching it would gain %s.", side, wording.Ceiling(ceiling), units.Seconds(seconds),
			chart.Span(seconds/ceiling.High, seconds/ceiling.Low, units.Factor))})
	}
}
