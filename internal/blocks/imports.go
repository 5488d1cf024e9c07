package blocks

import (
	"fmt"

	"hdf5lab/internal/evidence"
	"hdf5lab/internal/experiment"
	"hdf5lab/internal/explain"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/units"
)

// The imports block shows what the user has added to the record. A plan has nothing to say of that.
type imports struct{ derived }

func newImports(definition) (block, error) {
	return imports{derived{"Imported files", showImports}}, nil
}

func (imports) note(*experiment.View, outcome.Block) string { return "" }

func showImports(v *experiment.View, b *outcome.Block) (outcome.State, string) {
	runs := v.Runs.Where(func(r *evidence.Run) bool { return r.Kind == evidence.ImportKind && r.OK() })
	if len(runs) == 0 {
		return outcome.Skipped, "Nothing has been imported."
	}
	for _, r := range runs {
		d, err := explain.Imported(r).Explain()
		if err != nil {
			b.Warn(fmt.Sprintf("Run %s is damaged: %v", r.ID, err))
			continue
		}
		b.Add(outcome.Part{Heading: r.Label}, outcome.Part{Text: d.Summary})
		for _, note := range d.Notes {
			b.Add(outcome.Part{Text: note})
		}
		b.Add(d.Block.Parts...)
	}
	return outcome.Done, units.Plural(len(runs), "import") +
		". Note that hdf5lab try measures this lab's baseline, not the job behind an import."
}
