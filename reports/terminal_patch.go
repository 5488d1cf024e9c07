package reports

import (
	"cmp"
	"fmt"
	"strings"

	"hdf5lab/internal/logbook/model"
)

// patches prints the edits and the diff, or why there are none.
func (t Terminal) patches(all model.Patches) {
	if p := all.Handed(); p != nil {
		fmt.Fprintf(t.out, "\n%s\n", t.paint(bold, p.File+":"))
		if all.Untested != nil {
			t.Warnings([]string{p.Summary, "Price: " + p.Price})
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
