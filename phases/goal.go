package phases

import (
	"fmt"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/stats"
	"hdf5lab/internal/units"
)

// A goal is what the user calls good enough.
type goal struct {
	units.Amount
	on side
}

// goal returns false if none is set.
func (v *view) goal() (goal, bool) {
	amount, ok := units.ParseAmount(v.baseline.Goal)
	return goal{amount, side(v.baseline.GoalOn)}, ok
}

func (g goal) String() string {
	format := map[units.Dimension]string{
		units.Time: "a %s time of %s", units.Speed: "a %s rate of %s", units.Ratio: "a speed-up of %[2]s in the %[1]s time", units.Share: "a %s rate of %s of the ceiling",
	}[g.Dimension]
	return fmt.Sprintf(format, g.on, g.Word()(g.Value))
}

// goalSeconds is the time that meets the goal, given some runs of the baseline; 0 if that is not known.
func (v *view) goalSeconds(baseline []*run) float64 {
	g, ok := v.goal()
	if !ok || len(baseline) == 0 {
		return 0
	}
	ceiling, _ := v.ceilingOf(g.on, baseline[0])
	return map[units.Dimension]float64{
		units.Time: g.Value, units.Speed: g.on.bytes(baseline[0]) / g.Value, units.Ratio: stats.Median(g.on.times(baseline)) / g.Value, units.Share: ceiling / g.Value,
	}[g.Dimension]
}

// goalStatus says whether the winner meets the goal, or the baseline if there is no winner. It is "" without a goal.
func (v *view) goalStatus(baseline []*run, winner *contest) string {
	g, ok := v.goal()
	if !ok {
		return ""
	}
	runs := baseline
	if winner != nil {
		runs = winner.timed(toArm)
	}
	answer := claim{above: g.Dimension != units.Time, Amount: g.Amount}.judge(v.figures(g.on, g.Dimension, runs))
	if g.Dimension == units.Ratio {
		compared := stats.Comparison{Low: 1, High: 1}
		if winner != nil {
			compared = v.compare(winner, g.on)
		}
		answer = claim{above: true, Amount: g.Amount}.judge([]float64{compared.Low, compared.High})
	}
	return fmt.Sprintf("The goal, %s, %s.", g, [...]string{"is met", "is not met", "is too close to call", "cannot be checked before fio has run"}[answer])
}

func newGoal(definition) (block, error) { return onBaseline("Goal", showGoal), nil }

func showGoal(v *view, baseline sample, b *outcome.Block) {
	g, ok := v.goal()
	seconds, target := baseline.time(g.on).Median, v.goalSeconds(baseline.runs)
	ceiling, hasCeiling := v.ceilingOf(g.on, baseline.typical())
	switch {
	case !ok:
		b.Summary = "None is set, so the search goes on while it gains. To set one, put a line such as goal = 2x in lab.ini."
	case target == 0 || seconds == 0:
		b.Summary = fmt.Sprintf("The goal is %s. It cannot be put in seconds before fio has run and the baseline has a %s time.", g, g.on)
	case seconds <= target:
		b.Summary = fmt.Sprintf("The goal is %s, or %s; the baseline's median of %s is there already.", g, units.Seconds(target), units.Seconds(seconds))
	default:
		b.Summary = fmt.Sprintf("The goal is %s: from %s to %s, which takes %s.", g, units.Seconds(seconds), units.Seconds(target), units.Factor(seconds/target))
	}
	if hasCeiling && seconds > ceiling {
		b.Add(outcome.Part{Text: fmt.Sprintf("At the ceiling the %s time would be %s, so tuning can gain %s at most.", g.on, units.Seconds(ceiling), units.Factor(seconds/ceiling))})
	}
	warn(b, v.goalCaveats(baseline.runs)...)
}

func (v *view) goalCaveats(baseline []*run) []string {
	if target := v.goalSeconds(baseline); target > 0 {
		if ceiling, _ := v.ceilingOf(side(v.baseline.GoalOn), baseline[0]); target < ceiling {
			return []string{fmt.Sprintf("The goal is above the ceiling: it allows %s, and at fio's rate the bytes alone take %s.", units.Seconds(target), units.Seconds(ceiling))}
		}
	}
	return nil
}
