package phases

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/blocks"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/safety/privacy"
	"hdf5lab/internal/trace"
)

// Sharing protects the private content of a lab. It decides who may read the runs and the page, and what a redacted
// page leaves out.
type Sharing struct {
	store  *store.Store
	runs   evidence.Runs
	config config.Lab
}

// Sharing returns the Sharing for the runs that the lab has now.
func (l *Lab) Sharing() Sharing { return Sharing{l.store, l.record.Runs, l.config} }

// Unseal lets others read the new runs of a program, as far as they can read the program and its files. It leaves the
// lab alone while another command measures in it.
func (s Sharing) Unseal() (err error) {
	if len(s.store.Runs) == 0 || store.Holder(s.store.Lab) != "" {
		return nil
	}
	s.store.KeepOutOfGit()
	byWorkload := map[[3]string]*privacy.Readers{}
	for _, r := range s.runs {
		if !r.IsSealed() {
			continue
		}
		workload := [3]string{r.Case.Command, r.Case.Directory, r.Case.Trace}
		readers, isKnown := byWorkload[workload]
		if !isKnown {
			readers = s.readersOf(r.Case)
			byWorkload[workload] = readers
		}
		if readers != nil {
			err = errors.Join(err, r.Unseal(*readers))
		}
	}
	return err
}

// readersOf returns the users who can read every file that the case's runs come from: the program's files, or the
// replayed trace. It returns nil while no trace names the program's HDF5 files.
func (s Sharing) readersOf(c config.Case) *privacy.Readers {
	if c.Trace != "" {
		dir := runner.InLab(s.store.Lab, c.Trace)
		return new(privacy.ReadersOf(s.store.Lab, append(privacy.Contents(dir), dir)...))
	}
	var origins []string
	isTraced, mayUseHDF5 := false, false
	for _, r := range s.runs {
		if r.Case.Command != c.Command || r.Case.Directory != c.Directory || r.Case.Trace != "" {
			continue
		}
		origins = slices.Concat(origins, s.namedBy(r.Case), s.patchedBy(r))
		mayUseHDF5 = mayUseHDF5 || r.Status == store.Interrupted || len(r.Files(profile.ObservedFile+"*")) > 0
		if t, err := trace.Open(r.Dir); err == nil {
			origins, isTraced = append(origins, t.Origins()...), true
		}
	}
	if mayUseHDF5 && !isTraced {
		return nil
	}
	return new(privacy.ReadersOf(s.store.Lab, slices.Compact(slices.Sorted(slices.Values(origins)))...))
}

// namedBy returns the files that a case's command and its lines of shell name.
func (s Sharing) namedBy(c config.Case) []string {
	shell := strings.Fields(c.Prepare + " " + c.Check + " " + c.Cleanup)
	words := slices.Concat(c.Program().Argv(), []string{c.Program().Stdin()}, shell)
	return privacy.NamedBy(runner.InLab(s.store.Lab, c.Directory), words...)
}

// Quoted returns the files that the logbook quotes or is made from. The permissions of a run's directory reflect those
// of the program's files only if the run began sealed, so the program's files are listed too.
func (s Sharing) Quoted() []string {
	files := privacy.Existing(s.store.Lab, blocks.ININame, blocks.NotebookName)
	for _, r := range s.runs {
		files = append(files, filepath.Join(s.store.Lab, store.DirName, r.ID))
		if r.Case.Command != "" {
			files = append(append(files, s.namedBy(r.Case)...), sourcesOf(r)...)
			files = append(files, s.patchedBy(r)...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

// patchedBy returns the files of which a run keeps a patched copy.
func (s Sharing) patchedBy(r *evidence.Run) (files []string) {
	if r.Kind != evidence.ProposalKind {
		return nil
	}
	proposals, _ := subject.ProposalsOf(r) // a run with no proposals keeps no patched copy
	for _, proposal := range proposals.All {
		files = append(files, slices.Collect(maps.Keys(proposal.Contents()))...)
	}
	return privacy.Existing(runner.InLab(s.store.Lab, r.Case.Directory), files...)
}

func sourcesOf(r *evidence.Run) []string {
	t, err := trace.OpenHeader(r.Dir)
	if err != nil {
		return nil
	}
	return trace.SourcesOf(t.Directory, t.Excerpts())
}
