package blocks

import (
	"cmp"
	"fmt"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
)

// answer fills in the first screen's verdict and chart, from as much as is known.
func answer(s search.Search, fix *compare.Comparison, blocks []model.Block, o *model.Overview) {
	v, baseline := s.Lab, s.Lab.BaselineSample()
	baseline.Runs = v.Unfixed(fix)
	caveats := baseline.Caveats().Texts()
	var sweep *model.Block
	for i, b := range blocks {
		// A fix makes a ranking old news.
		if b.Lead != "" && fix == nil && len(o.Leads) < 2 {
			sweep, o.Leads = cmp.Or(sweep, &blocks[i]), append(o.Leads, b.Lead+" "+b.LeadDetail)
		}
	}
	switch {
	case fix != nil:
		confirmedAnswer(s, fix, o)
		if adviceLeads(s, fix) {
			o.Leads = append(o.Leads, "Without an edit: "+o.Headline)
			adviceAnswer(s, o, "")
		}
		caveats = baseline.Caveats().Texts(evidence.FewRepeats) // a comparison has its own size
	case len(baseline.Times(v.GoalSide())) > 0:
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
	if verdict := s.On.BaselineSample().Fidelity(); len(verdict.Reasons) > 0 {
		caveats = append(caveats, verdict.Sentence())
	}
	goal := experiment.GoalOf(v)
	o.Detail = usertext.Sentences(o.Detail, wording.GoalStatus(goal, fix))
	o.Caveats = usertext.AppendNew(o.Caveats, append(caveats, wording.GoalCaveat(goal, baseline.Runs))...)
	markCeiling(v, baseline.Runs, fix, o.Chart)
	if seconds := goal.Seconds(baseline.Runs); seconds > 0 {
		chart.AddMark(o.Chart, "goal", chart.SecondsCell(seconds))
	}
}

func confirmedAnswer(s search.Search, fix *compare.Comparison, o *model.Overview) {
	var lines []string
	for _, key := range fix.Candidate.Differences(fix.Reference) {
		lines = append(lines, fix.Candidate.Assignment(key))
		setting, _ := config.Lookup(key) // a case holds known keys only
		o.Fix = append(o.Fix, model.Fact{Name: key, Value: setting.Brief() + "."})
	}
	side, before, after := fix.Side(), fix.Before(), fix.After()
	speedup := fix.Speedup()
	o.Headline = fmt.Sprintf("The %s is %s faster with %s.",
		side.Activity(), units.Factor(speedup.Speedup), strings.Join(lines, ", "))
	o.Detail = fmt.Sprintf("The median goes from %s to %s, in %d fresh %s of each that took turns. The 95%% interval of "+
		"the speed-up is %s.", units.Seconds(speedup.BeforeS), units.Seconds(speedup.AfterS), len(after), wording.Runs(fix),
		chart.Span(speedup.Low, speedup.High, units.Factor))
	o.Detail = usertext.Sentences(o.Detail, wording.Scaled(fix))
	if whole, differs := fix.WholeRun(); differs {
		doubt := ""
		if whole.Verdict != stats.Faster {
			doubt = ", which is not sure"
		}
		o.Detail += fmt.Sprintf(" The whole run gains %s%s.", chart.SpeedupText(whole), doubt)
	}
	if check := s.Check(); check != nil && check.Proof == fix {
		o.Detail = usertext.Sentences(o.Detail, wording.Check(check))
		if check.NoPrivateRun != nil {
			o.Headline = "On a replay, t" + o.Headline[1:]
		}
	}
	tested, isOutputEqual := wording.Tested(s, fix), s.OutputOf(fix).State == evidence.Equal
	if isOutputEqual && s.Lab.Traits.RunsProgram {
		o.Detail += " The output has the same data as before."
	}
	o.Detail = usertext.Sentences(o.Detail, wording.Consequences(fix))
	// "Not compared" is the first reason to distrust a fix.
	first := []string{}
	if !isOutputEqual && len(tested.Warnings) > 0 {
		first = tested.Warnings[:1:1]
	}
	o.Caveats = usertext.AppendNew(first, append(o.Caveats, tested.Warnings...)...)
	rows := []chart.Row{chart.TimeRow("baseline", before, side), chart.TimeRow("with the fix", after, side)}
	o.Chart = chart.Dots("Time of the "+side.Activity(), chart.Time, rows)
}

func baselineAnswer(s search.Search, baseline evidence.Sample, o *model.Overview) {
	side, r := baseline.Timeable(s.Lab.GoalSide()), baseline.Typical()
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
	if tuning, ended := s.Ended(); ended {
		found, basis := wording.Tuned(s, s.Found(tuning)), " Median "+median+"."
		if len(baseline.Runs) == 1 {
			basis = " That is from one run."
		}
		o.Detail = fmt.Sprintf("%s%s The search stopped after %s: %s.",
			o.Headline, basis, units.Plural(found.Candidates, "candidate"), found.Stopped)
		o.Headline = "No confirmed gain: keep the baseline."
		if found.RepeatsNeeded > 0 {
			o.Detail += " Its winner may gain, but fresh runs did not settle that. " +
				wording.RunsNeeded(found.RepeatsNeeded)
		} else if step := tuning.NegligibleGain(); step != nil {
			o.Detail += " The setting " + wording.NegligibleGain(step) + "."
		}
	}
	if len(o.Advice) > 0 {
		adviceAnswer(s, o, ", and no setting was confirmed to gain")
		return
	}
	o.Chart = chart.Dots("Time of the "+side.Activity(), chart.Time,
		[]chart.Row{chart.TimeRow("baseline", baseline.Runs, side)})
}

// adviceLeads reports a change of the code that saves clearly more than the fix does.
func adviceLeads(s search.Search, fix *compare.Comparison) bool {
	advice := wording.Advice(s)
	return len(advice) > 0 && advice[0].Kind == model.CodeAdvice &&
		1 - 1 / *advice[0].Speedup.Speedup > clearlyMore*fix.SavedShare()
}

// clearlyMore is how many times as much one cure has to save, to lead before an easier one.
const clearlyMore = 1.25

func adviceAnswer(s search.Search, o *model.Overview, besides string) {
	best, cure := o.Advice[0], s.Cures().Best()
	side := cure.Side()
	o.Headline = fmt.Sprintf("On a replay, the %s is %s faster if you %s.", side.Activity(),
		units.Factor(*best.Speedup.Speedup), best.Change)
	o.Detail = fmt.Sprintf("The median goes from %s to %s. The program has not run with this change%s.",
		units.Seconds(best.BeforeS), units.Seconds(best.AfterS), besides)
	o.Chart = chart.Dots("Time of the "+side.Activity(), chart.Time, []chart.Row{
		chart.TimeRow("replay as it is", cure.Before(), side), chart.TimeRow("with the change", cure.After(), side)})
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
