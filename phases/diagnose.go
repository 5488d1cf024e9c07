package phases

import (
	"context"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/logbook/explain"
	"hdf5lab/internal/logbook/model"
)

// Diagnose explains the outputs of other tools, with no lab. The logbook holds them all, for a page. A file that cannot
// be read is in the error, and the others are still explained. If there are no others, the logbook is nil.
func Diagnose(paths []string, ranksPerNode int) (all []model.Diagnosis, book *model.Logbook, err error) {
	sources, err := explain.Identify(paths)
	faults := []error{err}
	for _, source := range sources {
		source.RanksPerNode = ranksPerNode
		source.Describer = func(path string) (string, error) { return runner.Describe(context.Background(), path) }
		if d, err := source.Explain(); err != nil {
			faults = append(faults, err)
		} else {
			all = append(all, d)
		}
	}
	if len(all) > 0 {
		book = explain.Page(all)
	}
	return all, book, usertext.Join(faults...)
}
