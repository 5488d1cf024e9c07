package experiment

import (
	"fmt"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
)

// A Goal is what the user calls good enough.
type Goal struct{ claim Claim }

// Goal returns false if none is set.
func (v *View) Goal() (Goal, bool) {
	amount, ok := units.ParseAmount(v.Baseline.Goal)
	side := v.BaselineSample().Timeable(v.GoalSide())
	return Goal{Claim{Amount: amount, side: side, above: amount.Dimension != units.Time}}, ok
}

func (g Goal) String() string {
	format := map[units.Dimension]string{
		units.Time: "a %s time of %s", units.Speed: "a %s rate of %s",
		units.Ratio: "a speed-up of %[2]s in the %[1]s time", units.Share: "a %s rate of %s of the ceiling",
	}[g.claim.Dimension]
	return fmt.Sprintf(format, g.claim.side, g.claim.Word()(g.claim.Value))
}

// GoalSeconds is the time that meets the goal, given some runs of the baseline; 0 if that is not known.
func (v *View) GoalSeconds(baseline evidence.Runs) float64 {
	g, ok := v.Goal()
	if !ok || len(baseline) == 0 {
		return 0
	}
	side, value := g.claim.side, g.claim.Value
	switch g.claim.Dimension {
	case units.Speed:
		return baseline[0].Bytes(side) / value
	case units.Ratio:
		return baseline.Time(side).Median / value
	case units.Share:
		return v.CeilingOf(side, baseline[0]).Median / value
	}
	return value
}

// GoalStatus says whether the fix meets the goal, or the baseline if fix is nil. It is "" without a goal.
func (v *View) GoalStatus(fix *Comparison) string {
	g, ok := v.Goal()
	if !ok {
		return ""
	}
	status := map[Answer]string{
		Holds: "is met", Fails: "is not met", TooClose: "is too close to call",
		NotMeasured: "cannot be checked, since that figure was not measured",
	}
	if g.claim.Dimension == units.Share && !v.Sample(v.FioWant()).Measured() {
		status[NotMeasured] = "cannot be checked before fio has run"
	}
	return fmt.Sprintf("The goal, %s, %s.", g, status[v.checkGoal(g.claim, fix).Answer])
}

func (v *View) checkGoal(goal Claim, fix *Comparison) Checked {
	switch {
	case fix == nil && goal.Dimension == units.Ratio:
		return goal.answer(stats.Summary{N: 1, Median: 1, Low: 1, High: 1}, nil)
	case fix == nil:
		return v.checkOn(goal, v.BaselineSample().Runs)
	case goal.Dimension == units.Ratio:
		speedup := v.Speedup(fix, fix.Side())
		return goal.answer(stats.Summary{N: fix.Pairs, Median: speedup.Speedup, Low: speedup.Low, High: speedup.High}, nil)
	}
	return v.checkOn(goal, fix.After())
}

// GoalCaveat warns of a goal that the storage does not allow, or returns "".
func (v *View) GoalCaveat(baseline evidence.Runs) string {
	target := v.GoalSeconds(baseline)
	if target == 0 {
		return ""
	}
	if ceiling := v.CeilingOf(v.GoalSide(), baseline[0]); ceiling.Holds() && target < ceiling.Low {
		return fmt.Sprintf("The goal is above the ceiling: it allows %s, and at fio's rate the bytes alone take %s.",
			units.Seconds(target), ceiling.Text())
	}
	return ""
}
