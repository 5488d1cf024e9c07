package blocks

import (
	"cmp"
	"fmt"

	"hdf5lab/config"
	"hdf5lab/internal/advice"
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

func newConclusion(definition) (block, error) { return derived{"Conclusion", showConclusion}, nil }

func showConclusion(v *experiment.View, b *model.Block) (model.State, string) {
	s, goal := search.Of(v), experiment.GoalOf(v)
	b.Warn(wording.Reversal(s))
	fix, patch := s.Fix(), wording.Patches(s).Patch
	if fix == nil {
		tuning, ended := s.Ended()
		if !ended {
			return model.Pending, "It follows once a change is confirmed, or the search has ended."
		}
		addAdvice(s, b)
		showChangedAccess(s, b)
		addTable(b, inVain(s, false))
		found := wording.Tuned(s, s.Found(tuning))
		if patch != nil {
			return model.Done, usertext.Sentences(wording.WithPatch(s, patch).Headline, "Apply it with "+patch.Apply+".")
		}
		return model.Done, usertext.Sentences("Keep the baseline; there is "+found.Summary, wording.GoalStatus(goal, nil))
	}
	b.Add(model.Part{Table: beforeAndAfter(v, fix)}, model.Part{Table: contributions(s, fix)})
	showChangedAccess(s, b)
	addTable(b, inVain(s, true))
	change := handoverOf(v, fix)
	b.Add(model.Part{Heading: "Side effects"}, model.Part{Text: fileSizeEffect(fix)})
	for _, effect := range change.SideEffects() {
		b.Add(model.Part{Text: effect})
	}
	if heldBack := wording.HeldBack(fix); heldBack != "" && v.Traits.ExecLine != "" {
		b.Add(model.Part{Text: heldBack})
	}
	b.Add(model.Part{Heading: "The fix, ready to paste", Anchor: "apply"})
	for _, code := range change.Codes() {
		b.Add(model.Part{Code: &code})
	}
	if v.Traits.ExecLine != "" {
		b.Add(model.Part{Code: &advice.Code{Title: "With no change to the program", Text: v.Traits.ExecLine,
			Note: "It replaces the command that starts the program. Type it in the lab's directory."}})
	}
	addAdvice(s, b)
	use := "Use "
	if patch != nil {
		use = wording.WithPatch(s, patch).Headline + " Without an edit, use "
	}
	use += fix.Change() + ": " + wording.Tested(s, fix).Summary
	return model.Done, usertext.Sentences(use, wording.GoalStatus(goal, fix))
}

func handoverOf(v *experiment.View, fix *compare.Comparison) advice.Change {
	return wording.Handover(v, fix.Reference, fix.Candidate, fix.Before()[0].Observation.Adoption().Interface)
}

func addAdvice(s search.Search, b *model.Block) {
	if advice := wording.Advice(s); len(advice) > 0 {
		b.Add(model.Part{Heading: "Changes that only you can make", Anchor: "advice"}, model.Part{Advice: advice})
	}
}

// whoseTimes ends the title of a table or a chart.
func whoseTimes(isReplay bool) string {
	if isReplay {
		return ", on the replay"
	}
	return ""
}

func beforeAndAfter(v *experiment.View, fix *compare.Comparison) *model.Table {
	table := &model.Table{
		Title:   "Before and after" + whoseTimes(wording.IsOnReplay(fix)),
		Columns: []string{"Time", "Before", "After", "Speed-up", "Of the ceiling, before", "Of the ceiling, after"},
	}
	for _, side := range fix.Sides() {
		before, after := scaledUp(fix.Before().Time(side), fix), scaledUp(fix.After().Time(side), fix)
		table.Add(fix.Runs.IDs(), model.Text(side.String()),
			chart.MedianCell(before, units.Seconds), chart.MedianCell(after, units.Seconds),
			chart.SpeedupCells(fix.SpeedupOn(side))[0], shareCell(v, side, fix.Before()), shareCell(v, side, fix.After()))
	}
	return table
}

// scaledUp gives the time of a slice for the whole trace, as a speed-up does.
func scaledUp(s stats.Summary, c *compare.Comparison) stats.Summary {
	s.Median, s.Low, s.High = s.Median/c.Share(), s.Low/c.Share(), s.High/c.Share()
	return s
}

// shareCell shows the rate of some runs as a share of the ceiling, where there is one.
func shareCell(v *experiment.View, side evidence.Side, runs evidence.Runs) model.Cell {
	if len(runs) == 0 {
		return model.Text("")
	}
	switch ceiling := experiment.StorageOf(v).CeilingOf(side, runs[0]); {
	case !ceiling.Known():
		return model.Text("")
	case !ceiling.Holds():
		return model.Cell{Text: "no ceiling", Note: "fio's rate was passed"}
	}
	return chart.MedianCell(experiment.StorageOf(v).Share(side, runs), units.Percent)
}

// contributions gives each setting its own speed-up: the fix over the fix without it.
func contributions(s search.Search, fix *compare.Comparison) *model.Table {
	table := chart.SpeedupTable("What each setting adds to the others"+whoseTimes(wording.IsOnReplay(fix)),
		[]string{"Setting"}, "Effort")
	keys := fix.Candidate.Differences(fix.Reference)
	for _, key := range keys {
		var speedup stats.Comparison
		var runs []string
		if len(keys) == 1 {
			speedup, runs = fix.Speedup(), fix.Runs.IDs()
		} else if step := s.Trimming(fix, key); step != nil {
			speedup, runs = step.Alone(), step.Runs.IDs()
		}
		setting, _ := config.Lookup(key) // a case holds known keys only
		chart.AddSpeedup(table, runs, []string{fix.Candidate.Assignment(key)}, speedup, setting.Effort.String())
		if runs == nil {
			table.Rows[len(table.Rows)-1].Cells[1] = model.Text("not measured by itself")
		}
	}
	return table
}

func inVain(s search.Search, folded bool) *model.Table {
	table := chart.SpeedupTable("", []string{"Change", "On top of"}, "Outcome")
	for _, c := range s.InVain() {
		speedup, verdict := c.Alone(), stepOutcome(c)
		if c.Fixed() {
			verdict = string(c.Verdict())
		}
		if c.Fixed() && c.Fault == nil {
			speedup = c.Speedup()
		}
		chart.AddSpeedup(table, c.Runs.IDs(), []string{c.Change(), comparedWith(s.Lab, c)}, speedup, verdict)
	}
	table.Title, table.Folded = "Tried in vain: "+units.Plural(len(table.Rows), "change"), folded
	if s.IsOnReplay() {
		table.Title += ", with the times of the replay"
	}
	return table
}

func comparedWith(v *experiment.View, c *compare.Comparison) string {
	settings, _ := v.Baseline.WithAll(c.From) // they were read when the comparison was
	return cmp.Or(settings.Change(v.Baseline), "the baseline")
}

func fileSizeEffect(fix *compare.Comparison) string {
	switch before, after := fix.Before().FileBytes(), fix.After().FileBytes(); {
	case before == 0 || after == 0:
		return "No file was seen to be written."
	case fix.Share() < 1:
		return fmt.Sprintf("On a slice of the trace, the files have %s of their size with it.", units.Percent(after/before))
	case units.Bytes(before) == units.Bytes(after):
		return fmt.Sprintf("The file size stays at %s.", units.Bytes(after))
	default:
		return fmt.Sprintf("The file size goes from %s to %s.", units.Bytes(before), units.Bytes(after))
	}
}
