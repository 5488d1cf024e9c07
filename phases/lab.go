// Package phases implements the commands on a lab directory. It reads the files, holds the lock and drives the one run
// loop. Other packages decide what to run and what the runs mean.
package phases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/blocks"
	"hdf5lab/internal/logbook/notebook"
)

// A Lab is an open lab directory.
type Lab struct {
	dir      string
	subjects subject.Chooser
	config   config.Lab
	notebook *blocks.Notebook
	store    *store.Store
	record   *compare.Record
}

// Exists reports whether a directory has a lab's files, or at least one of them.
func Exists(dir string) bool {
	for _, name := range []string{blocks.ININame, blocks.NotebookName} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return true
		}
	}
	return false
}

// Open reads a lab, and reports every fault of its two files at once. It starts no process.
func Open(dir string) (*Lab, error) { return open(dir, subject.Of) }

func open(dir string, subjects subject.Chooser) (*Lab, error) {
	if !Exists(dir) {
		return nil, usertext.Errorf("there is no lab in %s; make one with `hdf5lab init`, or pick one with -C", dir)
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	l := &Lab{dir: absolute, subjects: subjects}
	iniFile, notebookFile := filepath.Join(dir, blocks.ININame), filepath.Join(dir, blocks.NotebookName)
	iniText, iniErr := readOwnFile(iniFile, config.MaxFileBytes)
	markdown, notebookErr := readOwnFile(notebookFile, notebook.MaxBytes)
	if err := usertext.Join(iniErr, notebookErr); err != nil {
		return nil, err
	}
	l.config, iniErr = config.ParseLab(iniFile, iniText)
	if err := checkSize(l.config); err != nil {
		return nil, usertext.Join(iniErr, err)
	}
	l.notebook, notebookErr = blocks.Parse(notebookFile, markdown, l.config, subjects)
	if err := usertext.Join(iniErr, notebookErr, l.preflight().checkSections(config.Library{})); err != nil {
		// If a newer release wrote the lab, report that instead of the keys and blocks that this release does not know.
		_, newer := store.Load(absolute)
		return nil, cmp.Or(newer, err)
	}
	return l, l.load()
}

func readOwnFile(path string, limit int64) (string, error) {
	text, err := usertext.Read(path, limit)
	if errors.Is(err, os.ErrNotExist) {
		return "", fmt.Errorf("%s is missing; `hdf5lab init` writes it, and leaves the rest of the lab alone", path)
	}
	return text, err
}

func (l *Lab) load() (err error) {
	if l.store, err = store.Load(l.dir); err != nil {
		return err
	}
	l.record = compare.NewRecord(l.subjects, l.store.Runs)
	l.notebook.Cover(l.record)
	return nil
}

// loadRuns loads only the stored runs. If there are any, it needs neither lab.ini nor doit.md.
func loadRuns(dir string) (*store.Store, error) {
	store, err := store.Load(dir)
	if err == nil && len(store.Runs) == 0 && !Exists(dir) {
		_, err = Open(dir)
	}
	return store, err
}

// lock loads the runs again, since another command may have added some between opening and locking.
func (l *Lab) lock(ctx context.Context, note func(string)) (held context.Context, unlock func(), err error) {
	held, unlock, err = store.Lock(ctx, l.dir, func(holder string) {
		note("Waiting a few seconds, to be sure that the hdf5lab which locked this lab on " +
			cmp.Or(holder, "another host") + " is dead.")
	})
	if err != nil {
		return nil, nil, err
	}
	if err := l.load(); err != nil {
		unlock()
		return nil, nil, err
	}
	return held, unlock, nil
}

// MeasuredOn names the host on which runs are being added to the lab now, or returns "".
func (l *Lab) MeasuredOn() string { return store.Holder(l.dir) }

func (l *Lab) baseline() config.Case { return l.config.Baseline.First() }

// survey returns the site that runs would be made on now.
func (l *Lab) survey(ctx context.Context) (store.Site, error) {
	c := l.baseline()
	site, err := l.subjects(c).Survey(ctx, c, l.dir, l.toolPaths())
	runner.SurveyStorage(ctx, &site, c, l.dir)
	if first := l.selfChangingRun(); first != nil && first.ProgramAfter.Digest == site.Program.Digest {
		site.Program = first.Site.Program
	}
	return site, err
}

// selfChangingRun returns the newest first run if that has changed the program's own files, and otherwise nil. The
// later runs see those files as they were before it.
func (l *Lab) selfChangingRun() *store.Run {
	for _, run := range slices.Backward(l.runs()) {
		if run.Guard == store.First {
			if run.ProgramAfter == nil || run.Status != store.OK {
				break
			}
			return run
		}
	}
	return nil
}

// runs returns nil if no lab is open, as can happen in Doctor.
func (l *Lab) runs() []*store.Run {
	if l.store == nil {
		return nil
	}
	return l.store.Runs
}

func (l *Lab) toolPaths() map[string]string {
	paths := l.baseline().Family("tool.")
	for name, path := range paths {
		paths[name] = runner.InLab(l.dir, path)
	}
	return paths
}

func (l *Lab) viewFrom(site store.Site) *experiment.View {
	return experiment.NewView(l.record, l.config, subject.Place{LabDir: l.dir, Site: site})
}

// view is for a command that measures nothing. It takes the site of the newest run, so that the lab reads the same on
// any machine, unless the files that were run have been edited since.
func (l *Lab) view() *experiment.View {
	newest := l.record.Measured().Newest()
	if newest == nil {
		return l.viewFrom(store.Site{})
	}
	site, program := newest.Site, newest.Site.Program
	if first := l.selfChangingRun(); first != nil && first.Site.Program.Digest == program.Digest {
		program = *first.ProgramAfter
	}
	changed := runner.ChangedSince(newest.Run, program, l.dir, l.baseline())
	if changed != nil {
		site.Program = store.Program{} // no run was made with today's files
	}
	v := l.viewFrom(site)
	v.Changed, v.Verified = changed, l.verifiedRun()
	return v
}

// CopiesNotes returns notes on the earlier copies of the user's files that a run has left behind. It looks in dir, in
// the working directory, and in the program's directory if dir has a lab.
func CopiesNotes(dir string) (notes []string) {
	dirs := []string{dir, "."}
	if text, err := usertext.Read(filepath.Join(dir, blocks.ININame), config.MaxFileBytes); err == nil {
		lab, _ := config.ParseLab(blocks.ININame, text) // its faults are reported when it is opened
		dirs = append(dirs, runner.InLab(dir, lab.Baseline.First().Directory))
	}
	for _, dir := range dirs {
		if absolute, err := filepath.Abs(dir); err == nil {
			place, _ := filepath.EvalSymlinks(absolute) // a missing directory has no copies
			notes = usertext.AppendNew(notes, runner.CopiesNote(cmp.Or(place, absolute)))
		}
	}
	return notes
}
