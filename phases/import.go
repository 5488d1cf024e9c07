package phases

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"hdf5lab/config"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/logbook/explain"
)

// maxImportBytes bounds what one import copies into the lab.
const maxImportBytes = 1 << 30

// Import copies the outputs of other tools into the lab, each as a run, and returns the ids of those runs. One that the
// lab holds already is left as it is. A file that cannot be read is in the error, and the others are still added.
func (l *Lab) Import(ctx context.Context, paths []string, note func(string)) (ids []string, err error) {
	sources, err := explain.Identify(paths)
	faults := []error{err}
	sources = slices.DeleteFunc(sources, func(source explain.Source) bool {
		err := checkImport(source)
		faults = append(faults, err)
		return err != nil
	})
	if len(sources) == 0 {
		return nil, usertext.Join(faults...)
	}
	_, unlock, err := l.lock(ctx, note)
	if err != nil {
		return nil, err
	}
	defer unlock()
	for _, source := range sources {
		r, err := l.importOne(source)
		if err != nil {
			return ids, err
		}
		ids = append(ids, r.ID)
	}
	return ids, usertext.Join(faults...)
}

func checkImport(source explain.Source) error {
	if source.Format == explain.TraceFormat {
		return usertext.Errorf("%s is a trace, which gets a lab of its own: hdf5lab init DIR --trace %[1]s", source.Name)
	}
	if source.Format == explain.LogsFormat {
		return usertext.Errorf("%s is a directory; name the files to add, or rank its logs with hdf5lab diagnose",
			source.Name)
	}
	var size int64
	for _, path := range source.Files {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	if size > maxImportBytes {
		return usertext.Errorf("%s is past the limit of %s for an import; `hdf5lab diagnose` reads it in place",
			source.Name, units.Bytes(maxImportBytes))
	}
	_, err := source.Explain()
	return err
}

func (l *Lab) importOne(source explain.Source) (*evidence.Run, error) {
	files, digest := map[string]string{}, sha256.New()
	for i, path := range source.Files {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files[fmt.Sprint(explain.ImportedPrefix, i)] = string(data)
		digest.Write(data)
	}
	params := map[string]string{"format": source.Format, "sha256": fmt.Sprintf("%x", digest.Sum(nil))}
	for _, r := range l.record.Runs {
		if r.Kind == evidence.ImportKind && r.OK() && maps.Equal(r.Params, params) {
			return r, nil
		}
	}
	recorded, err := l.store.Begin(store.Start{
		Block: "imports", Label: filepath.Base(source.Name), Started: time.Now().UTC().Truncate(time.Millisecond),
		Purpose: store.Purpose{Kind: evidence.ImportKind, Params: params},
	}, config.Default(), files)
	if err == nil {
		err = recorded.Finish(store.End{Status: store.OK})
	}
	if err != nil {
		return nil, err
	}
	return l.record.Add(recorded), nil
}
