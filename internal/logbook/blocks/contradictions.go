package blocks

import (
	"fmt"

	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/logbook/model"
)

func newContradictions(d definition) (block, error) {
	return onBaseline("Contradictions", func(v *experiment.View, _ evidence.Sample, b *model.Block) {
		showContradictions(v, d.in.Entries, b)
	}), nil
}

func showContradictions(v *experiment.View, entries Entries, b *model.Block) {
	table, answered := claimTable("What did not turn out as written"), 0
	for _, e := range entries {
		c, hasClaims := e.block.(*claims)
		if !hasClaims {
			continue
		}
		for _, claim := range c.list {
			checked := claim.Check(v)
			if checked.Answer != experiment.NotMeasured {
				answered++
			}
			if checked.Answer == experiment.Fails {
				c.addRow(table, claim, checked)
			}
		}
	}
	b.Summary = fmt.Sprintf("Of the %d expectations and symptoms that could be checked, the measurements contradict %d.",
		answered, len(table.Rows))
	addTable(b, table)
}
