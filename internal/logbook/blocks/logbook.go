package blocks

import (
	"io/fs"

	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
)

// assess says what each entry shows. Blocks that read the same are assessed once.
func (es Entries) assess(v *experiment.View) []model.Block {
	all := []model.Block{}
	known := map[[2]string]model.Block{}
	for _, e := range es {
		key := [2]string{e.kind, e.argument}
		b, assessed := known[key]
		if !assessed {
			b = e.assess(v)
		}
		if k, _ := kindNamed(e.kind); !k.hasBody {
			known[key] = b
		}
		b.Name, b.Phase = e.Name, e.phase
		all = append(all, b)
	}
	return all
}

// Logbook returns all that the lab shows. damaged has a sentence for each run that could not be loaded, and files has
// the pictures that the prose may use.
func (n *Notebook) Logbook(v *experiment.View, damaged []string, files fs.FS) (*model.Logbook, error) {
	book := &model.Logbook{Blocks: n.Entries.assess(v)}
	done := map[string]bool{}
	for i := range book.Blocks {
		b := &book.Blocks[i]
		if b.State == model.Pending && b.Left > 0 && v.Record.HasMeasured(b.Name) {
			b.State, b.Summary = model.Stale, whyStale(v)
		}
		done[b.Name] = b.State == model.Done
	}
	book.Overview = firstScreen(v, book.Blocks, damaged)
	var err error
	book.Prose, err = n.text.Render(files, func(name string) bool { return done[blockName(name)] })
	return book, err
}

func whyStale(v *experiment.View) string {
	if v.Changed != nil {
		return "Its runs were made before " + wording.Changed(v) + " changed."
	}
	return "Its runs were made with other settings, on another host or build, or before the baseline was measured again."
}
