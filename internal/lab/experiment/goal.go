package experiment

import (
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
)

// A Goal is what the user calls good enough. Its Side is the time that it is about.
type Goal struct {
	Claim
	IsSet bool
	view  *View
}

// GoalOf reads the goal of lab.ini.
func GoalOf(v *View) Goal {
	amount, isSet := units.ParseAmount(v.Baseline.Goal)
	side := v.BaselineSample().Timeable(v.GoalSide())
	return Goal{Claim{Amount: amount, Side: side, above: amount.Dimension != units.Time}, isSet, v}
}

// Seconds is the time that meets the goal, given some runs of the baseline; 0 if that is not known.
func (g Goal) Seconds(baseline evidence.Runs) float64 {
	if !g.IsSet || len(baseline) == 0 {
		return 0
	}
	switch g.Dimension {
	case units.Speed:
		return baseline[0].Bytes(g.Side) / g.Value
	case units.Ratio:
		return baseline.Time(g.Side).Median / g.Value
	case units.Share:
		return StorageOf(g.view).CeilingOf(g.Side, baseline[0]).Median / g.Value
	}
	return g.Value
}

// MetBy says whether the fix meets a goal that is set, or the baseline if fix is nil.
func (g Goal) MetBy(fix *compare.Comparison) Answer {
	switch {
	case fix == nil && g.Dimension == units.Ratio:
		return g.answer(stats.Summary{N: 1, Median: 1, Low: 1, High: 1}, nil).Answer
	case fix == nil:
		return g.checkOn(g.view, g.view.BaselineSample().Runs).Answer
	case g.Dimension == units.Ratio:
		gain := fix.Speedup()
		return g.answer(stats.Summary{N: fix.Pairs, Median: gain.Speedup, Low: gain.Low, High: gain.High}, nil).Answer
	}
	return g.checkOn(g.view, fix.After()).Answer
}

// AwaitsFio reports a goal that is a share of the ceiling, while fio has not measured that.
func (g Goal) AwaitsFio() bool {
	return g.Dimension == units.Share && !StorageOf(g.view).Fio.Measured()
}

// IsAboveCeiling reports a goal that the storage does not allow, and returns that ceiling.
func (g Goal) IsAboveCeiling(baseline evidence.Runs) (Ceiling, bool) {
	target := g.Seconds(baseline)
	if target == 0 {
		return Ceiling{}, false
	}
	ceiling := StorageOf(g.view).CeilingOf(g.view.GoalSide(), baseline[0])
	return ceiling, ceiling.Holds() && target < ceiling.Low
}
