package blocks

import (
	"fmt"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/chart"
	"hdf5lab/internal/evidence"
	"hdf5lab/internal/experiment"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/units"
)

// answer fills in the first screen's verdict and chart, from as much as is known.
func answer(v *experiment.View, fix *experiment.Comparison, o *outcome.Overview) {
	baseline := v.BaselineSample()
	baseline.Runs = v.Unfixed(fix)
	caveats := baseline.Caveats().Texts()
	switch {
	case fix != nil:
		confirmedAnswer(v, fix, o)
		caveats = baseline.Caveats().Texts(evidence.FewRepeats) // a comparison has its own size
	case len(baseline.Times(v.GoalSide())) > 0:
		baselineAnswer(v, baseline, o)
	case v.Changed != "":
		o.Headline = "The results are stale: " + v.Changed + " changed after they were measured."
		o.Detail = "To renew them, type " + runCommand(v, "all") + ", or hdf5lab tune for the fix alone."
		return
	default:
		o.Headline = "The baseline has not been measured yet."
		o.Detail = "Phase 1 measures the storage and the workload; the later phases look for a fix and test it."
		return
	}
	o.Detail = sentences(o.Detail, v.GoalStatus(fix))
	o.Caveats = outcome.AppendNew(o.Caveats, append(caveats, v.GoalCaveat(baseline.Runs))...)
	markCeiling(v, baseline.Runs, fix, o.Chart)
	if seconds := v.GoalSeconds(baseline.Runs); seconds > 0 {
		o.Chart.Marks = append(o.Chart.Marks, outcome.Mark{Name: "goal", X: seconds})
	}
}

func confirmedAnswer(v *experiment.View, fix *experiment.Comparison, o *outcome.Overview) {
	var lines []string
	for _, key := range fix.Candidate.Differences(fix.Reference) {
		lines = append(lines, fix.Candidate.Assignment(key))
		setting, _ := config.Lookup(key) // a case holds known keys only
		meaning, _, _ := strings.Cut(setting.Help, ". ")
		o.Fix = append(o.Fix, outcome.Fact{Name: key, Value: strings.TrimSuffix(meaning, ".") + "."})
	}
	side, before, after := fix.Side(), fix.Before(), fix.After()
	speedup := v.Speedup(fix, side)
	o.Headline = fmt.Sprintf("The %s is %s faster with %s.",
		side.Activity(), units.Factor(speedup.Speedup), strings.Join(lines, ", "))
	o.Detail = fmt.Sprintf("From %s to %s; the 95%% interval of the speed-up is %s, from %d fresh %s of each, "+
		"interleaved.", units.Seconds(before.Time(side).Median), units.Seconds(after.Time(side).Median),
		chart.Span(speedup.Low, speedup.High, units.Factor), fix.Pairs, fix.RunsWord())
	if whole, differs := v.WholeRun(fix); differs {
		doubt := ""
		if whole.Verdict != outcome.Faster {
			doubt = ", which is not sure"
		}
		o.Detail += fmt.Sprintf(" The whole run gains %s%s.", chart.SpeedupText(whole), doubt)
	}
	if check := v.FixCheck(); check != nil && check.Proof == fix {
		o.Detail = sentences(o.Detail, check.Sentence())
	}
	o.Detail = sentences(o.Detail, fix.Consequences())
	// "Not compared" is the first reason to distrust a fix.
	first, tested := []string{}, v.Judge(fix)
	if tested.Output != evidence.Equal.String() && len(tested.Warnings) > 0 {
		first = tested.Warnings[:1:1]
	}
	o.Caveats = outcome.AppendNew(first, append(o.Caveats, tested.Warnings...)...)
	rows := []chart.Row{before.TimeRow("baseline", side), after.TimeRow("with the fix", side)}
	o.Chart = chart.Dots("Time of the "+side.Activity(), chart.Time, rows)
}

func baselineAnswer(v *experiment.View, baseline evidence.Sample, o *outcome.Overview) {
	side, r := baseline.Timeable(v.GoalSide()), baseline.Typical()
	seconds := baseline.Time(side)
	median := chart.MedianText(seconds, units.Seconds)
	o.Headline = fmt.Sprintf("The baseline's %s takes %s, for %s.", side.Activity(), units.Seconds(seconds.Median),
		r.Moved(side))
	o.Detail = fmt.Sprintf("Median %s; %s. No change has been confirmed yet.", median, r.Policy)
	if side == evidence.Wall {
		o.Headline = fmt.Sprintf("The baseline's whole run takes %s; no HDF5 call was seen in it.",
			units.Seconds(seconds.Median))
		o.Detail = fmt.Sprintf("Median %s. No change has been confirmed yet.", median)
	}
	if s, ended := v.EndedSearch(); ended {
		o.Detail = fmt.Sprintf("%s Median %s. The search stopped after %s: %s.",
			o.Headline, median, units.Plural(s.Candidates, "candidate"), s.Stopped)
		o.Headline = "No confirmed gain: keep the baseline."
	}
	if len(o.Advice) > 0 {
		best := o.Advice[0]
		o.Headline = fmt.Sprintf("On a replay, the %s is %s faster if you %s.", side.Activity(),
			units.Factor(*best.Speedup.Speedup), best.Change)
		o.Detail = "No setting was confirmed to gain, and the program has not run with this change."
	}
	o.Chart = chart.Dots("Time of the "+side.Activity(), chart.Time, []chart.Row{baseline.TimeRow("baseline", side)})
}

// markCeiling also gives the chart its reading.
func markCeiling(v *experiment.View, baseline evidence.Runs, fix *experiment.Comparison, c *outcome.Chart) {
	side := v.GoalSide()
	ceiling := v.CeilingOf(side, baseline[0])
	if !ceiling.Known() {
		c.Reading = "Each dot is one launch, timed by its slowest rank."
		return
	}
	if !ceiling.Holds() {
		c.Marks, c.Reading = append(c.Marks, outcome.Mark{Name: "fio", X: ceiling.Median}), ceiling.Passing()
		return
	}
	share := func(runs evidence.Runs) string { return units.Percent(v.Share(side, runs).Median) }
	c.Marks = append(c.Marks, outcome.Mark{Name: "ceiling", X: ceiling.Median})
	c.Reading = fmt.Sprintf("At the ceiling, the rate at which fio streams to this storage, the bytes take %s. "+
		"The baseline reaches %s of that rate", ceiling.Text(), share(baseline))
	if fix != nil {
		c.Reading += ", and the fix " + share(fix.After())
	}
	c.Reading += "."
}
