package blocks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/advice"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
)

func newConclusion(definition) (block, error) { return derived{"Conclusion", showConclusion}, nil }

// sentences joins those that are not empty.
func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), " ")
}

func showConclusion(v *experiment.View, b *model.Block) (model.State, string) {
	b.Warn(v.Reversal())
	fix := v.Fix()
	if fix == nil {
		s, ended := v.EndedSearch()
		if !ended {
			return model.Pending, "It follows once a change is confirmed, or the search has ended."
		}
		addAdvice(v, b)
		showChangedAccess(v, b)
		addTable(b, inVain(v, false))
		return model.Done, sentences("Keep the baseline; there is "+v.Found(s).Summary, v.GoalStatus(nil))
	}
	b.Add(model.Part{Table: beforeAndAfter(v, fix)}, model.Part{Table: contributions(v, fix)})
	showChangedAccess(v, b)
	addTable(b, inVain(v, true))
	change := handoverOf(v, fix)
	b.Add(model.Part{Heading: "Side effects"}, model.Part{Text: fileSizeEffect(fix)})
	for _, effect := range change.SideEffects() {
		b.Add(model.Part{Text: effect})
	}
	if heldBack := v.HeldBack(fix); heldBack != "" {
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
	addAdvice(v, b)
	return model.Done, sentences("Use "+fix.Change()+": "+v.Judge(fix).Summary, v.GoalStatus(fix))
}

func handoverOf(v *experiment.View, fix *experiment.Comparison) advice.Change {
	change := v.Handover(fix.Reference, fix.Candidate)
	change.Interface = fix.Before()[0].Observation.Adoption().Interface
	return change
}

func addAdvice(v *experiment.View, b *model.Block) {
	if advice := v.Advice(); len(advice) > 0 {
		b.Add(model.Part{Heading: "Changes that only you can make", Anchor: "advice"}, model.Part{Advice: advice})
	}
}

func beforeAndAfter(v *experiment.View, fix *experiment.Comparison) *model.Table {
	table := &model.Table{
		Title:   "Before and after",
		Columns: []string{"Time", "Before", "After", "Speed-up", "Of the ceiling, before", "Of the ceiling, after"},
	}
	for _, side := range fix.Sides() {
		before, after := fix.Before().Time(side), fix.After().Time(side)
		table.Add(fix.Runs.IDs(), model.Text(side.String()),
			chart.MedianCell(before, units.Seconds), chart.MedianCell(after, units.Seconds),
			chart.SpeedupCells(v.Speedup(fix, side))[0], shareCell(v, side, fix.Before()), shareCell(v, side, fix.After()))
	}
	return table
}

// shareCell shows the rate of some runs as a share of the ceiling, where there is one.
func shareCell(v *experiment.View, side evidence.Side, runs evidence.Runs) model.Cell {
	if len(runs) == 0 {
		return model.Text("")
	}
	switch ceiling := v.CeilingOf(side, runs[0]); {
	case !ceiling.Known():
		return model.Text("")
	case !ceiling.Holds():
		return model.Cell{Text: "no ceiling", Note: "fio's rate was passed"}
	}
	return chart.MedianCell(v.Share(side, runs), units.Percent)
}

// contributions gives each setting the speed-up that the razor measured for it: the fix over the fix without it.
func contributions(v *experiment.View, fix *experiment.Comparison) *model.Table {
	table := chart.SpeedupTable("What each setting adds to the others", []string{"Setting"}, "Effort")
	keys := fix.Candidate.Differences(fix.Reference)
	for _, key := range keys {
		var speedup stats.Comparison
		var runs []string
		if len(keys) == 1 {
			speedup, runs = v.Speedup(fix, fix.Side()), fix.Runs.IDs()
		} else if step := v.Trimming(fix, key); step != nil {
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

func inVain(v *experiment.View, folded bool) *model.Table {
	table := chart.SpeedupTable("", []string{"Change", "On top of"}, "Outcome")
	for _, c := range v.InVain() {
		speedup, verdict := c.Alone(), stepOutcome(c)
		if c.Fixed() {
			verdict = string(v.Verdict(c))
		}
		if c.Fixed() && c.Fault == nil {
			speedup = v.Speedup(c, c.Side())
		}
		chart.AddSpeedup(table, c.Runs.IDs(), []string{c.Change(), comparedWith(v, c)}, speedup, verdict)
	}
	table.Title, table.Folded = "Tried in vain: "+units.Plural(len(table.Rows), "change"), folded
	return table
}

func comparedWith(v *experiment.View, c *experiment.Comparison) string {
	settings, _ := v.Baseline.WithAll(c.From) // they were read when the comparison was
	return cmp.Or(settings.Change(v.Baseline), "the baseline")
}

func fileSizeEffect(fix *experiment.Comparison) string {
	switch before, after := experiment.FileBytes(fix.Before()), experiment.FileBytes(fix.After()); {
	case before == 0 || after == 0:
		return "No file was seen to be written."
	case units.Bytes(before) == units.Bytes(after):
		return fmt.Sprintf("The file size stays at %s.", units.Bytes(after))
	default:
		return fmt.Sprintf("The file size goes from %s to %s.", units.Bytes(before), units.Bytes(after))
	}
}
