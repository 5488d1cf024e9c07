package blocks

import (
	"cmp"
	"fmt"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
	"hdf5lab/internal/replay"
)

// answer fills in the first screen's verdict and chart, from as much as is known.
func answer(s search.Search, fix *compare.Comparison, blocks []model.Block, o *model.Overview) {
	v, baseline := s.Lab, s.Lab.BaselineSample()
	baseline.Runs = v.BaselineRunsFor(fix)
	var sweep *model.Block
	for i, b := range blocks {
		// The ranking of a sweep is shown only until there is a fix.
		if b.Lead != "" && fix == nil && len(o.Leads) < 2 {
			sweep, o.Leads = cmp.Or(sweep, &blocks[i]), append(o.Leads, b.Lead+" "+b.LeadDetail)
		}
	}
	switch isMeasured := len(baseline.Times(v.GoalSide())) > 0; {
	case isMeasured && isProgram(v):
		programAnswer(s, fix, o)
	case fix != nil:
		confirmedAnswer(fix, o)
	case isMeasured:
		baselineAnswer(s, baseline, o)
	case v.Changed != nil:
		o.Headline = "The results are stale: " + wording.Changed(v) + " changed after they were measured."
		o.Detail = "To renew them, type " + runCommand(v, "all") + ", or hdf5lab tune for the fix alone."
		return
	case sweep != nil:
		o.Headline, o.Detail, o.Chart = sweep.Summary, "A ranking is a lead. hdf5lab try tests one.", sweep.LeadChart
		o.Leads[0] = sweep.LeadDetail
		o.Caveats = usertext.AppendNew(o.Caveats, sweep.Warnings[:min(3, len(sweep.Warnings))]...)
		return
	default:
		o.Headline = "The baseline has not been measured yet."
		o.Detail = "Phase 1 measures the storage and the workload; the later phases look for a fix and test it."
		return
	}
	caveats := caveatsOf(s, fix, baseline, o.WholeRun)
	o.Chart = timesChart(s, fix, baseline)
	goal := experiment.GoalOf(v)
	o.Detail = usertext.Sentences(o.Detail, wording.GoalStatus(goal, fix))
	o.Caveats = usertext.AppendNew(o.Caveats, append(caveats, wording.GoalCaveat(goal, baseline.Runs))...)
	markCeiling(v, baseline.Runs, fix, o.Chart)
	if seconds := goal.Seconds(baseline.Runs); seconds > 0 {
		chart.AddMark(o.Chart, "goal", chart.SecondsCell(seconds))
	}
}

// caveatsOf leaves out the noise of the replays once the program itself has run with the cure.
func caveatsOf(s search.Search, fix *compare.Comparison, baseline evidence.Sample, whole *model.WholeRun) []string {
	var all []string
	hasRunWithCure := whole != nil && whole.AfterS > 0
	switch {
	case fix == nil:
		all = baseline.Caveats().Texts()
	case hasRunWithCure && wording.IsOnReplay(fix):
		all = append(wording.CheckWarnings(s.Check()), s.Lab.BaselineSample().Caveats().Texts(evidence.FewRepeats)...)
	default: // a comparison has its own size
		all = slices.Concat(wording.Tested(s, fix).Warnings, baseline.Caveats().Texts(evidence.FewRepeats))
	}
	// A comparison on the program has said this already.
	if whole != nil && (fix == nil || hasRunWithCure && wording.IsOnReplay(fix)) {
		ids := slices.Concat(whole.BeforeRuns, whole.AfterRuns)
		runs := s.Lab.Record.Runs.Where(func(r *evidence.Run) bool { return slices.Contains(ids, r.ID) })
		if load := compare.Load(runs); load.Seen {
			all = append(all, load.Text)
		}
	}
	screening, verdict := s.Screening(), s.On.BaselineSample().Fidelity()
	restsOnReplay := !hasRunWithCure && (screening == nil || len(screening.Candidates) > 0)
	if verdict.State == replay.NotFaithful || restsOnReplay && len(verdict.Reasons) > 0 {
		all = append(all, verdict.Sentence())
	}
	return all
}

func describeFix(fix *compare.Comparison) (facts []model.Fact) {
	for _, key := range fix.Candidate.Differences(fix.Reference) {
		setting, _ := config.Lookup(key) // a case holds known keys only
		facts = append(facts, model.Fact{Name: key, Value: setting.Brief() + "."})
	}
	return facts
}

func confirmedAnswer(fix *compare.Comparison, o *model.Overview) {
	speedup := fix.Speedup()
	o.Fix = describeFix(fix)
	o.Headline = fmt.Sprintf("The %s is %s faster with %s.", fix.Side().Activity(), units.Factor(speedup.Speedup),
		wording.Assignments(fix))
	o.Detail = fmt.Sprintf("The median goes from %s to %s, in %d fresh runs of each that took turns. "+
		"The 95%% interval of the speed-up is %s.", units.Seconds(speedup.BeforeS), units.Seconds(speedup.AfterS),
		len(fix.After()), chart.Span(speedup.Low, speedup.High, units.Factor))
	o.Detail = usertext.Sentences(o.Detail, wording.Consequences(fix))
}

func baselineAnswer(s search.Search, baseline evidence.Sample, o *model.Overview) {
	side, r := baseline.Timeable(s.Lab.GoalSide()), baseline.Typical()
	seconds := baseline.Time(side)
	median := chart.MedianText(seconds, units.Seconds)
	o.Headline = fmt.Sprintf("The baseline's %s takes %s, for %s.", side.Activity(), units.Seconds(seconds.Median),
		r.Moved(side))
	o.Detail = fmt.Sprintf("Median %s; %s. No change has been confirmed yet.", median, r.Policy)
	if tuning, ended := s.Ended(); ended {
		o.Detail = usertext.Sentences(o.Headline, "Median "+median+".", wording.WhyNoGain(s, s.Found(tuning)))
		o.Headline = "No confirmed gain: keep the baseline."
	}
}

// timesChart has a dot for each run of the baseline, and of the fix if there is one.
func timesChart(s search.Search, fix *compare.Comparison, baseline evidence.Sample) *model.Chart {
	side := baseline.Timeable(s.Lab.GoalSide())
	rows := []chart.Row{chart.TimeRow("baseline", baseline.Runs, side)}
	isReplay := isProgram(s.Lab) && !s.Lab.Traits.RunsProgram
	if fix != nil {
		rows, isReplay = append(rows, chart.TimeRow("with the fix", fix.After(), side)), wording.IsOnReplay(fix)
	}
	return chart.Dots("Time of the "+side.Activity()+whoseTimes(isReplay), chart.Time, rows)
}

// markCeiling also gives the chart its reading.
func markCeiling(v *experiment.View, baseline evidence.Runs, fix *compare.Comparison, c *model.Chart) {
	side, storage := v.GoalSide(), experiment.StorageOf(v)
	ceiling := storage.CeilingOf(side, baseline[0])
	if !ceiling.Known() {
		c.Reading = "Each dot is one run."
		return
	}
	if !ceiling.Holds() {
		chart.AddMark(c, "fio", chart.MedianCell(ceiling.Summary, units.Seconds))
		c.Reading = wording.Passing(ceiling)
		return
	}
	share := func(runs evidence.Runs) string { return units.Percent(storage.Share(side, runs).Median) }
	chart.AddMark(c, "ceiling", chart.MedianCell(ceiling.Summary, units.Seconds))
	c.Reading = fmt.Sprintf("The ceiling is the least time that this storage needs for the bytes, "+
		"as fio measures it: %s. The baseline reaches %s of that speed", units.Seconds(ceiling.Median), share(baseline))
	if fix != nil {
		c.Reading += ", and the fix " + share(fix.After())
	}
	c.Reading += "."
}
