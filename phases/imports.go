package phases

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"hdf5lab/config"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/units"
	"hdf5lab/internal/usertext"
)

const importKind = "import"

// maxImportBytes bounds what one import copies into the lab.
const maxImportBytes = 1 << 30

// Import copies the outputs of other tools into the lab, each as a run. It adds none unless it can read all.
// One that the lab holds already is left as it is. It returns the ids of their runs.
func (l *Lab) Import(ctx context.Context, paths []string, note func(string)) ([]string, error) {
	if _, _, err := Diagnose(paths); err != nil {
		return nil, err
	}
	sources, err := identify(paths)
	if err != nil {
		return nil, err
	}
	_, unlock, err := l.lock(ctx, note)
	if err != nil {
		return nil, err
	}
	defer unlock()
	var added []string
	for _, o := range sources {
		r, err := l.importOne(o)
		if err != nil {
			return added, err
		}
		added = append(added, r.ID)
	}
	return added, nil
}

func (l *Lab) importOne(o outside) (*run, error) {
	files, digest, size := map[string]string{}, sha256.New(), int64(0)
	for i, path := range o.files {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
		if size > maxImportBytes {
			return nil, usertext.Errorf("%s is past the limit of %s for an import; `hdf5lab diagnose` reads it in place", o.name, units.Bytes(maxImportBytes))
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files[fmt.Sprint("imported-", i)] = string(data)
		_, _ = io.WriteString(digest, files[fmt.Sprint("imported-", i)]) // a hash cannot fail
	}
	purpose := record.Purpose{Kind: importKind, Params: map[string]string{"format": o.format, "sha256": fmt.Sprintf("%x", digest.Sum(nil))}}
	earlier := l.evidence.byKey[record.Key(purpose, config.Default())]
	if i := slices.IndexFunc(earlier, func(r *run) bool { return r.Status == record.OK }); i >= 0 {
		return earlier[i], nil
	}
	start := record.Start{Block: "imports", Label: filepath.Base(o.name), Purpose: purpose, Started: time.Now().UTC().Truncate(time.Millisecond)}
	recorded, err := l.store.Begin(start, config.Default(), files)
	if err == nil {
		err = recorded.Finish(record.End{Status: record.OK})
	}
	if err != nil {
		return nil, err
	}
	return l.evidence.add(recorded), nil
}

func newImports(definition) (block, error) { return derived{"Imported files", showImports}, nil }

func showImports(v *view, b *outcome.Block) bool {
	imports := without(v.runs, func(r *run) bool { return r.Kind != importKind || r.Status != record.OK })
	for _, r := range imports {
		d, err := outside{r.Params["format"], r.Label, r.Files("imported-*"), r.Open, []*run{r}}.explain()
		if err != nil {
			warn(b, fmt.Sprintf("Run %s is damaged: %v", r.ID, err))
			continue
		}
		b.Add(outcome.Part{Heading: r.Label}, outcome.Part{Text: d.Summary})
		for _, note := range d.Notes {
			b.Add(outcome.Part{Text: note})
		}
		b.Add(d.Block.Parts...)
	}
	b.Summary = units.Plural(len(imports), "import") + ". Note that hdf5lab try measures this lab's baseline, not the job behind an import."
	if len(imports) == 0 {
		b.State, b.Summary = outcome.Skipped, "Nothing has been imported."
	}
	return true
}
