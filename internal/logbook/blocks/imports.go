package blocks

import (
	"fmt"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/logbook/explain"
	"hdf5lab/internal/logbook/model"
)

// The imports block shows what the user has added to the record. A plan has nothing to say of that.
type imports struct{ derived }

func newImports(definition) (block, error) {
	return imports{derived{"Imported files", showImports}}, nil
}

func (imports) note(*experiment.View, model.Block) string { return "" }

func showImports(v *experiment.View, b *model.Block) (model.State, string) {
	runs := v.Record.Runs.Where(func(r *evidence.Run) bool { return r.Kind == evidence.ImportKind && r.OK() })
	if len(runs) == 0 {
		return model.Skipped, "Nothing has been imported."
	}
	for _, r := range runs {
		d, err := explain.Imported(r).Explain()
		if err != nil {
			b.Warn(fmt.Sprintf("Run %s is damaged: %v", r.ID, err))
			continue
		}
		b.Add(model.Part{Heading: r.Label}, model.Part{Text: d.Summary})
		for _, note := range d.Notes {
			b.Add(model.Part{Text: note})
		}
		b.Add(d.Block.Parts...)
	}
	return model.Done, units.Plural(len(runs), "import") +
		". Note that hdf5lab try measures this lab's baseline, not the job behind an import."
}
