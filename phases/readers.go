package phases

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/logbook/blocks"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/safety/privacy"
	"hdf5lab/internal/trace"
)

// Unseal lets others read the new runs of a program, as far as they can read the program and its files. It leaves the
// lab alone while another command measures in it.
func (l *Lab) Unseal() (err error) {
	if len(l.store.Runs) == 0 || l.MeasuredOn() != "" {
		return nil
	}
	l.store.KeepOutOfGit()
	byWorkload := map[[3]string]*privacy.Readers{}
	for _, r := range l.record.Runs {
		if !r.IsSealed() {
			continue
		}
		workload := [3]string{r.Case.Command, r.Case.Directory, r.Case.Trace}
		readers, isKnown := byWorkload[workload]
		if !isKnown {
			readers = l.readersOf(r.Case)
			byWorkload[workload] = readers
		}
		if readers != nil {
			err = errors.Join(err, r.Unseal(*readers))
		}
	}
	return err
}

// readersOf returns who can read all that the runs of a program, or the replays of a trace, come from. It returns
// nil while no trace names the program's HDF5 files.
func (l *Lab) readersOf(c config.Case) *privacy.Readers {
	if c.Trace != "" {
		dir := runner.InLab(l.dir, c.Trace)
		return new(privacy.ReadersOf(l.dir, append(privacy.Contents(dir), dir)...))
	}
	var origins []string
	isTraced, mayUseHDF5 := false, false
	for _, r := range l.record.Runs {
		if r.Case.Command != c.Command || r.Case.Directory != c.Directory || r.Case.Trace != "" {
			continue
		}
		origins = append(origins, l.namedBy(r.Case)...)
		mayUseHDF5 = mayUseHDF5 || r.Status == store.Interrupted || len(r.Files(profile.ObservedFile+"*")) > 0
		if t, err := trace.Open(r.Dir); err == nil {
			origins, isTraced = append(origins, t.Origins()...), true
		}
	}
	if mayUseHDF5 && !isTraced {
		return nil
	}
	return new(privacy.ReadersOf(l.dir, slices.Compact(slices.Sorted(slices.Values(origins)))...))
}

// namedBy returns the files that a case's command and its lines of shell name.
func (l *Lab) namedBy(c config.Case) []string {
	words := slices.Concat(c.Argv(), []string{c.Stdin()}, strings.Fields(c.Prepare+" "+c.Check+" "+c.Cleanup))
	return privacy.NamedBy(runner.InLab(l.dir, c.Directory), words...)
}

// Quoted returns the files that the logbook quotes or is made from. A run's directory stands for the origins of the
// run, except in a lab of an earlier release, so the program's own files are listed too.
func (l *Lab) Quoted() []string {
	files := privacy.Existing(l.dir, blocks.ININame, blocks.NotebookName)
	for _, r := range l.record.Runs {
		files = append(files, filepath.Join(l.dir, store.DirName, r.ID))
		if r.Case.Command != "" {
			files = append(append(files, l.namedBy(r.Case)...), sourcesOf(r)...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

func sourcesOf(r *evidence.Run) []string {
	t, err := trace.OpenHeader(r.Dir)
	if err != nil {
		return nil
	}
	return trace.SourcesOf(t.Directory, t.Excerpts())
}
