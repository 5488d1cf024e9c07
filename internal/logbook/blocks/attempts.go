package blocks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
)

// A trying block tests each of its hypotheses once.
type trying struct {
	title string
	list  func(v *experiment.View) []experiment.Hypothesis
	// afterBaseline: the list comes from the baseline's runs.
	afterBaseline bool
	// repeatEnded: an attempt that ended before this command is not enough.
	repeatEnded bool
	// others returns more attempts to show, if it is not nil.
	others func(v *experiment.View) compare.Comparisons
	// none is the summary when there is nothing to show.
	none string
}

func (t trying) missingBaseline(v *experiment.View) []store.Trial {
	if !t.afterBaseline {
		return nil
	}
	return v.Missing(v.BaselineWant)
}

func (t trying) plan(v *experiment.View) []store.Trial {
	if v.SubjectLacks() != nil {
		return nil
	}
	if trials := t.missingBaseline(v); len(trials) > 0 {
		return trials
	}
	return experiment.TestsOf(v, t.list(v)...).Plan(t.repeatEnded)
}

func (t trying) assess(v *experiment.View) model.Block {
	b, tests := model.Block{Title: t.title}, experiment.TestsOf(v, t.list(v)...)
	if v.SubjectLacks() == nil {
		b.Left = cmp.Or(len(t.missingBaseline(v)), tests.Left())
	}
	var shown []attempt
	var failed evidence.Runs
	isShown := map[*compare.Comparison]bool{}
	for _, test := range tests {
		if test.Refusal != nil {
			b.Warnings = append(b.Warnings, fmt.Sprintf("%s was skipped: %s.", test.Name, test.Refusal.Reason))
		} else if test.Standing != nil {
			for _, c := range test.Attempts {
				shown, isShown[c] = append(shown, attempt{c, test.Name}), true
			}
			if test.Standing.Failed() {
				failed = append(failed, test.Standing.Fault.Run)
			}
		}
	}
	b.State = progress(b.Left, len(shown) > 0)
	if t.others != nil {
		for _, c := range t.others(v).Where(func(c *compare.Comparison) bool { return !isShown[c] }) {
			shown = append(shown, attempt{c, c.Change()})
		}
	}
	if len(shown) > 0 {
		showAttempts(v, shown, &b)
	} else if b.Left == 0 {
		b.State, b.Summary = model.Skipped, cmp.Or(wording.Lacking(v.SubjectLacks()), t.none, "None of its cases can run.")
	}
	showFailures(&b, failed)
	return b
}

// An attempt is a comparison of fixed size, under the name of what it tests.
type attempt struct {
	*compare.Comparison
	name string
}

// These stand for the verdict of an attempt that has not ended, and of one that no longer counts.
const unfinished, retired stats.Verdict = "unfinished", "retired"

func (a attempt) label() string {
	if a.Attempt > 1 {
		return fmt.Sprintf("%s (attempt %d)", a.name, a.Attempt)
	}
	return a.name
}

func attemptTable(title string) *model.Table {
	return chart.SpeedupTable(title, []string{"Hypothesis", "Verdict"}, "Remarks")
}

// addRow also returns what the row says.
func (a attempt) addRow(v *experiment.View, table *model.Table) model.Tested {
	tested, speedup := model.Tested{Verdict: unfinished}, stats.Comparison{}
	remarks := []string{fmt.Sprintf("%d of %d runs.", len(a.Runs), a.Schedule().Size())}
	if a.Ended() {
		tested = wording.Tested(search.Of(v), a.Comparison)
		remarks = slices.Clone(tested.Warnings)
	}
	if a.Fault != nil {
		remarks = append(remarks, tested.Summary)
	} else if a.Ended() {
		speedup = a.Speedup()
	}
	if tested.RepeatsNeeded > 0 {
		remarks = append(remarks, wording.RunsNeeded(tested.RepeatsNeeded))
	}
	if v.Retired(a.Comparison) {
		remarks = append(remarks, retiredRemark)
	}
	chart.AddSpeedup(table, a.Runs.IDs(), []string{a.label(), string(tested.Verdict)}, speedup, strings.Join(remarks, " "))
	return tested
}

const retiredRemark = "It no longer counts: the baseline was measured again since."

func showAttempts(v *experiment.View, attempts []attempt, b *model.Block) {
	table, counts := attemptTable("Verdicts"), map[stats.Verdict]int{}
	var rows []chart.SpeedupRow
	for _, a := range attempts {
		tested := a.addRow(v, table)
		if v.Retired(a.Comparison) {
			tested = model.Tested{Verdict: retired}
		}
		counts[tested.Verdict]++
		if tested.Speedup.Speedup != nil {
			speedup := a.Speedup()
			rows = append(rows, chart.SpeedupRow{Label: a.label(), Comparison: speedup, Runs: a.Runs.IDs()})
		}
		if len(attempts) == 1 && tested.Summary != "" {
			b.Summary = fmt.Sprintf("%s: %s: %s", a.name, tested.Verdict, tested.Summary)
		}
	}
	var tally []string
	for _, verdict := range []stats.Verdict{
		stats.Faster, stats.Slower, stats.Same, stats.Inconclusive,
		compare.NotInEffect, compare.Unsafe, compare.Failed, unfinished, retired,
	} {
		if counts[verdict] > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", counts[verdict], verdict))
		}
	}
	b.Summary = cmp.Or(b.Summary, fmt.Sprintf("%s: %s.", units.Plural(len(attempts), "attempt"),
		strings.Join(tally, ", ")))
	b.Add(model.Part{Table: table})
	if len(rows) > 0 {
		b.Add(model.Part{Chart: chart.Speedups("Speed-up over the baseline", rows)})
	}
}

// showEarlier folds attempts away that answer another question than today's.
func showEarlier(v *experiment.View, title string, earlier compare.Comparisons, b *model.Block) {
	table := attemptTable(title)
	table.Folded = true
	for _, c := range earlier {
		attempt{c, c.Change()}.addRow(v, table)
	}
	addTable(b, table)
}
