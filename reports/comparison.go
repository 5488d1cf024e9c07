package reports

import (
	"cmp"
	"fmt"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/logbook/model"
)

// Comparison prints the cases of two labs side by side, then what differs in their environments.
func (t Terminal) Comparison(c model.Comparison) {
	if c.TraceChanges != nil {
		t.traceChanges(c)
		return
	}
	rows := [][]string{{"case", "A", "B", "B/A (95% interval)", "write", "read", ""}}
	for _, one := range c.Cases {
		after := ""
		if one.BS > 0 {
			after = units.Seconds(one.BS)
		}
		verdict := t.paint(plain, string(one.Verdict))
		if one.Regression {
			verdict = t.paint(red, string(one.Verdict)+", regression")
		}
		row := cells(one.Label, units.Seconds(one.AS), after,
			ratioText(one.Ratio), ratioText(one.Write), ratioText(one.Read))
		rows = append(rows, append(row, verdict))
	}
	t.columns(rows)
	if len(c.Environment) == 0 {
		t.Line("\nNothing that was recorded differs in the environment.")
	} else {
		t.Line("\nThe environment differs in:")
	}
	rows = nil
	for _, d := range c.Environment {
		rows = append(rows, cells(d.Name, cmp.Or(d.A, "(none)"), "->", cmp.Or(d.B, "(none)")))
	}
	t.columns(rows)
	const named = 5
	for i, labels := range [][]string{c.OnlyInA, c.OnlyInB} {
		if len(labels) > 0 {
			examples := strings.Join(labels[:min(named, len(labels))], "; ")
			t.Line("Not compared, in %c: %s, such as %s.", 'A'+i, units.Plural(len(labels), "case"), examples)
		}
	}
	fmt.Fprintf(t.out, "\n%s\n", t.paint(bold, c.Summary))
	t.Warnings(c.Warnings)
}

func (t Terminal) traceChanges(c model.Comparison) {
	fmt.Fprintln(t.out, t.paint(bold, c.Headline))
	t.Line("%s", c.Detail)
	t.Warnings(c.Warnings)
	for _, change := range c.Counts {
		if change.Regression {
			fmt.Fprintln(t.out, t.paint(red, "  Regression: "+change.Sentence))
		}
	}
	for _, table := range c.Tables {
		t.Table(table)
	}
	if len(c.NewFindings) > 0 {
		t.Line("\nNew findings in B:")
		t.Findings(c.NewFindings, false)
	}
	for _, f := range c.GoneFindings {
		t.Line("\nGone in B: %s (%s).", f.Title, f.Rule)
	}
}

func ratioText(r model.Ratio) string {
	switch {
	case r.Ratio == nil:
		return ""
	case r.Low == nil:
		return units.Factor(*r.Ratio)
	}
	return fmt.Sprintf("%s (%s to %s)", units.Factor(*r.Ratio), units.Number(*r.Low), units.Number(*r.High))
}
