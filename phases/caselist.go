package phases

import (
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/units"
)

// A caseList measures several cases of the benchmark, and lists those that cannot run as skipped.
type caseList struct {
	measuring
	all func(v *view) []want
}

func newCaseList(title string, all func(*view) []want, show func(*view, []sample, *outcome.Block)) caseList {
	list := caseList{all: all}
	list.measuring = measuring{title: title, needs: benchmarkNeeds, show: show, wants: func(v *view) []want {
		runnable, _ := list.sort(v)
		return runnable
	}}
	return list
}

// sort also skips a case that measures the same as an earlier one, such as two chunk shapes of a contiguous layout.
func (l caseList) sort(v *view) (runnable []want, skipped *outcome.Table) {
	skipped = &outcome.Table{Columns: []string{"Case", "Why it was skipped"}, Folded: true}
	seen := map[string]string{}
	for _, w := range l.all(v) {
		identity := w.Case.Identity()
		if refusals := w.Case.Refusals(v.site.Library); len(refusals) > 0 {
			skipped.Add(nil, outcome.Text(w.Label), outcome.Text(refusals[0].Reason))
		} else if twin, ok := seen[identity]; ok {
			skipped.Add(nil, outcome.Text(w.Label), outcome.Text("it differs from "+twin+" only in settings that have no effect"))
		} else {
			seen[identity], runnable = w.Label, append(runnable, w)
		}
	}
	skipped.Title = units.Plural(len(skipped.Rows), "case") + " skipped"
	return runnable, skipped
}

func (l caseList) Assess(v *view) outcome.Block {
	b := l.measuring.Assess(v)
	if runnable, skipped := l.sort(v); len(skipped.Rows) > 0 {
		b.Add(outcome.Part{Table: skipped})
		warn(&b, skipped.Title+", such as "+skipped.Rows[0].Cells[0].Text+": "+skipped.Rows[0].Cells[1].Text+".")
		if len(runnable) == 0 {
			b.State, b.Summary = outcome.Skipped, "None of its cases can run."
		}
	}
	return b
}
