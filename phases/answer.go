package phases

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/units"
)

// answer fills in the first screen's verdict and chart, from as much as is known.
func answer(v *view, baseline sample, o *outcome.Overview) {
	d, winner := side(v.baseline.GoalOn), v.winner()
	switch {
	case winner != nil:
		baseline.runs = winner.timed(fromArm)
		confirmedAnswer(v, winner, o)
	case baseline.time(d).N > 0:
		baselineAnswer(v, baseline, o)
	default:
		o.Headline, o.Detail = "The baseline has not been measured yet.", "Phase 1 measures the storage and the workload; the later phases look for a fix and test it."
		return
	}
	o.Detail = strings.TrimSpace(o.Detail + " " + v.goalStatus(baseline.runs, winner))
	for _, caveat := range append(baseline.caveats(), v.goalCaveats(baseline.runs)...) {
		// A comparison has its own size, whatever repeats says.
		if !slices.Contains(o.Caveats, caveat) && (winner == nil || !strings.HasPrefix(caveat, "repeats")) {
			o.Caveats = append(o.Caveats, caveat)
		}
	}
	o.Chart.Reading = "Each dot is one launch, timed by its slowest rank."
	if ideal, ok := v.ceilingOf(d, baseline.runs[0]); ok {
		o.Chart.Marks = append(o.Chart.Marks, outcome.Mark{Name: "ceiling", X: ideal})
		o.Chart.Reading = fmt.Sprintf("The baseline reaches %s of the ceiling, the rate at which fio streams to this storage", units.Percent(ideal/baseline.time(d).Median))
		if winner != nil {
			o.Chart.Reading += fmt.Sprintf("; the fix reaches %s", units.Percent(ideal/sample{runs: winner.timed(toArm)}.time(d).Median))
		}
		o.Chart.Reading += "."
	}
	if seconds := v.goalSeconds(baseline.runs); seconds > 0 {
		o.Chart.Marks = append(o.Chart.Marks, outcome.Mark{Name: "goal", X: seconds})
	}
}

// doing words what a side's time is spent on.
func (d side) doing() string {
	return map[side]string{writing: "writing", reading: "reading", total: "I/O"}[d]
}

func confirmedAnswer(v *view, c *contest, o *outcome.Overview) {
	d := side(c.On)
	compared := v.compare(c, d)
	var lines []string
	for _, key := range c.to.Differences(c.from) {
		lines = append(lines, c.to.Assignment(key))
		setting, _ := config.Lookup(key)
		meaning, _, _ := strings.Cut(setting.Help, ". ")
		o.Fix = append(o.Fix, outcome.Fact{Name: key, Value: strings.TrimSuffix(meaning, ".") + "."})
	}
	o.Headline = fmt.Sprintf("The %s is %s faster with %s.", d.doing(), units.Factor(compared.Speedup), strings.Join(lines, ", "))
	o.Detail = fmt.Sprintf("From %s to %s; the 95%% interval of the speed-up is %s, from %d fresh runs of each, interleaved.",
		units.Seconds(sample{runs: c.timed(fromArm)}.time(d).Median), units.Seconds(sample{runs: c.timed(toArm)}.time(d).Median), span(compared.Low, compared.High, units.Factor), c.Pairs)
	if whole := v.compare(c, wall); c.from.Command != "" {
		o.Detail += fmt.Sprintf(" The whole run gains %s%s.", speedupText(whole), only(whole.Verdict != outcome.Faster, ", which is not sure"))
	}
	o.Caveats = append(o.Caveats, v.judge(c).Warnings...)
	o.Chart = c.beforeAndAfter("Time of the "+d.doing(), "with the fix")
}

func baselineAnswer(v *view, baseline sample, o *outcome.Overview) {
	d, r := side(v.baseline.GoalOn), baseline.typical()
	seconds := baseline.time(d)
	o.Headline = fmt.Sprintf("The baseline's %s takes %s, for %s.", d.doing(), units.Seconds(seconds.Median), r.moved(d))
	o.Detail = fmt.Sprintf("Median %s; %s. No change has been confirmed yet.", medianText(seconds, units.Seconds), r.policy)
	if s, ended := v.endedSearch(); ended {
		o.Detail = fmt.Sprintf("%s Median %s. The search stopped after %s: %s.", o.Headline, medianText(seconds, units.Seconds), units.Plural(s.Candidates, "candidate"), s.Stopped)
		o.Headline = "No confirmed gain: keep the baseline."
	}
	o.Chart = dotChart("Time of the "+d.doing(), timeAxis, []dotRow{baseline.timeRow("baseline", d)})
}

// moved words the bytes of one side of a run.
func (r *run) moved(d side) string {
	var parts []string
	if d != reading && writing.bytes(r) > 0 {
		parts = append(parts, units.Bytes(writing.bytes(r))+" written")
	}
	if d != writing && reading.bytes(r) > 0 {
		parts = append(parts, units.Bytes(reading.bytes(r))+" read")
	}
	return cmp.Or(strings.Join(parts, " and "), "no data that was seen")
}
