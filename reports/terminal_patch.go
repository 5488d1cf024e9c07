package reports

import (
	"cmp"
	"fmt"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/logbook/model"
)

// patches prints the edits and the diff, or why there are none.
func (t Terminal) patches(all model.Patches) {
	if p := all.Handed(); p != nil {
		fmt.Fprintf(t.out, "\n%s\n", t.paint(bold, p.File+":"))
		if all.Untested != nil {
			t.warnings([]string{p.Summary, "Price: " + p.Price})
		}
		for _, edit := range p.Edits {
			t.Line("   %s: %s.", edit.Where, edit.What)
		}
		t.Line("")
		for line := range strings.Lines(p.Abridged()) {
			colour := map[byte]string{'+': green, '-': red}[line[0]]
			fmt.Fprintln(t.out, "   "+t.paint(cmp.Or(colour, plain), strings.TrimRight(line, "\n")))
		}
	}
	for i, why := range all.NoPatch {
		t.Line("%s%s", strings.Repeat("\n", 1-min(i, 1)), why)
	}
}

// verified prints the slow lines before and after the user's edit.
func (t Terminal) verified(v *model.Verified) {
	if v == nil || len(v.Lines) == 0 {
		return
	}
	rows := [][]string{{"line", "before", "after", "calls before", "after", "now at"}}
	for _, l := range v.Lines {
		rows = append(rows, cells(
			cmp.Or(l.Where, "(new)"),
			units.Seconds(l.BeforeS),
			units.Seconds(l.AfterS),
			units.Count(
				l.BeforeCalls,
			),
			units.Count(l.AfterCalls),
			cmp.Or(strings.Join(l.Now[:min(3, len(l.Now))], ", "), "(gone)"),
		))
	}
	t.Line("")
	t.columns(rows)
}
