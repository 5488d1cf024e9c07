package runner

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hdf5lab/internal/base/host"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/native"
	"hdf5lab/internal/patch"
	"hdf5lab/internal/safety/private"
)

// These begin the name of the directory with the copies of the files that a real run changes: copiesPrefix while it is
// under scratch, and keptCopiesPrefix once it has moved into the directory of the runs.
const copiesPrefix, keptCopiesPrefix = ".hdf5lab-earlier-", ".earlier-"

// A watcher follows the changes of a real or a private run.
type watcher interface {
	HideLab(lab string, names ...string) error
	ProgramStarts() error
	CopyingTime() time.Duration
	Changes(*private.Report) ([]string, error)
}

// A protection is the guarding of one run's files, from begin to finish.
type protection struct {
	store.Guard
	runner  Runner
	scratch scratch

	// One of real and private is set, and watcher is that one.
	real    *private.Real
	private *private.Private
	watcher watcher
	// from is the state of the files before the first run. Only a later run has it.
	from    private.Earlier
	survey  private.Survey
	report  private.Report
	outputs []string
	release func()
}

// begin is called before the run's first command.
func (p *protection) begin(run *store.Run) (err error) {
	if p.Kind == "" {
		return nil
	}
	scratch, err := filepath.EvalSymlinks(p.scratch.path)
	if err != nil {
		return err
	}
	if p.Kind == store.Confined {
		confinement := private.Confinement{On: p.runner.Site.Landlock, Optional: true}
		_, err = private.BeginPrivate(scratch, private.Earlier{}, confinement)
		return err
	}
	if p.report.Directory, err = filepath.EvalSymlinks(InLab(p.runner.Store.Lab, p.Directory)); err != nil {
		return err
	}
	var first private.Report
	if p.From != nil {
		if first, p.from, err = p.From.State(); err != nil {
			return err
		}
		home, _ := filepath.EvalSymlinks(InLab(p.runner.Store.Lab, p.From.Case.Directory)) // this run's may be another
		p.from = p.from.In(home)
	}
	lab, err := filepath.EvalSymlinks(p.runner.Store.Lab)
	if err != nil {
		return err
	}
	if p.Kind.IsReal() {
		err = p.beginReal(lab, scratch, run)
	} else {
		err = p.beginPrivate(scratch, first)
	}
	if err != nil {
		return err
	}
	names := []string{"lab.ini", "doit.md", "logbook.html"}
	for _, name := range patch.FileNames {
		if patch.IsOwnFile(filepath.Join(lab, name)) {
			names = append(names, name)
		}
	}
	if p.runner.Store.HoldsOnlyRuns() {
		names = append(names, store.DirName)
	}
	return p.watcher.HideLab(lab, names...)
}

func (p *protection) beginPrivate(scratch string, first private.Report) (err error) {
	closeInheritedOnExec()
	p.private, err = private.BeginPrivate(scratch, p.from, first.Confinement(p.runner.Site.Landlock, p.Launches))
	if p.watcher = p.private; err != nil {
		return err
	}
	for i, name := range slices.Sorted(maps.Keys(p.Replaced)) {
		path, standIn := filepath.Join(p.report.Directory, name), filepath.Join(scratch, fmt.Sprint("patched-", i+1))
		info, err := os.Stat(path)
		if err == nil {
			err = errors.Join(os.WriteFile(standIn, p.Replaced[name], info.Mode()), p.private.Replace(path, standIn))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *protection) beginReal(lab, scratch string, run *store.Run) error {
	if p.Replaced != nil {
		return errors.New("a patch can only be run in private")
	}
	runDir, err := filepath.EvalSymlinks(run.Dir)
	if err != nil {
		return err
	}
	// The copies are not in the scratch directory, since that is removed whatever has happened.
	name := strings.Replace(filepath.Base(scratch), scratchPrefix, copiesPrefix, 1)
	pointer := private.Pointer{Lab: lab, Copies: filepath.Join(filepath.Dir(p.scratch.recorded), name),
		Directory: p.report.Directory, Scratch: scratch}
	if p.real, err = private.BeginReal(filepath.Join(filepath.Dir(scratch), name), scratch); err != nil {
		return err
	}
	p.watcher, p.release = p.real, runIfKilled(p.runner.Recover)
	return errors.Join(pointer.Write(filepath.Join(lab, private.PointerFile)), p.real.PrintsInto(runDir))
}

// programStarts is called right before the guarded command.
func (p *protection) programStarts() error {
	if p.Kind == store.First {
		p.survey = private.NewSurvey(p.report.Directory, p.Arguments)
	}
	return p.watcher.ProgramStarts()
}

// programEnded is called right after the guarded command. It lists the outputs for the commands that follow.
func (p *protection) programEnded(exit *store.Exit) (err error) {
	exit.CopyingS = p.watcher.CopyingTime().Seconds()
	p.outputs, err = p.watcher.Changes(&p.report)
	if p.Kind == store.First {
		earlier, earlierErr := p.real.Earlier()
		p.report.Unexplained, err = p.survey.Unexplained(earlier, os.Stdout, os.Stderr), errors.Join(err, earlierErr)
	}
	var list strings.Builder
	for _, path := range p.outputs {
		list.WriteString(path + "\x00")
	}
	return errors.Join(err, os.WriteFile(filepath.Join(p.scratch.path, native.WrittenFile), []byte(list.String()), 0o666))
}

// explain returns a clause on what a failed private run may not have been allowed to do, or "".
func (p *protection) explain() string {
	if p.private == nil {
		return ""
	}
	if facts := slices.Concat(p.report.Contacts, p.report.Unseen); len(facts) > 0 {
		return "; " + facts[0].Clause() + ", and a private run refuses what that would change"
	}
	return ""
}

// finish is called however the run has ended.
func (p *protection) finish(run *store.Run, endedWell bool) error {
	if p.real == nil {
		if p.private == nil {
			return nil
		}
		return run.KeepJSON(private.ReportFile, p.report)
	}
	defer p.release()
	err := host.IgnoreMissing(os.Remove(filepath.Join(p.scratch.path, private.RealLink)))
	if endedWell && err == nil {
		err = p.keepEarlierState(run)
	}
	if !endedWell || err != nil {
		if backErr := private.HandBack(p.real.Dir, p.report.Directory); backErr != nil {
			return errors.Join(err, backErr)
		}
		p.runner.Note(CopiesNote(p.report.Directory))
	}
	return errors.Join(err, host.IgnoreMissing(os.Remove(filepath.Join(p.runner.Store.Lab, private.PointerFile))))
}

// keepEarlierState stores the report of a real run. For a first run it also keeps the state that the files had before,
// and removes the copies of older first runs.
func (p *protection) keepEarlierState(run *store.Run) error {
	if p.Kind != store.First {
		return errors.Join(run.KeepJSON(private.ReportFile, p.report), os.RemoveAll(p.real.Dir))
	}
	earlier, err := p.real.Earlier()
	if err != nil {
		return err
	}
	p.real.Assess(&p.report, earlier, p.outputs)
	if err := run.KeepJSON(private.ReportFile, p.report); err != nil {
		return err
	}
	name := strings.Replace(filepath.Base(p.real.Dir), copiesPrefix, keptCopiesPrefix, 1)
	lasting := filepath.Join(filepath.Dir(run.Dir), name)
	if earlier.Copies, err = p.real.Settle(earlier, lasting); earlier.Copies == lasting {
		earlier.Copies = filepath.Join("..", name)
	}
	earlier.Directory = p.report.Directory
	if err = errors.Join(err, run.KeepJSON(private.EarlierFile, earlier)); err != nil {
		return fmt.Errorf("cannot keep the earlier state of your files: %w", err)
	}
	p.removeOlderCopies(run)
	return nil
}

// removeOlderCopies touches only a directory that is named in hdf5lab's own pattern after the run that made it, and
// none that a copy of this lab may still need.
func (p *protection) removeOlderCopies(newest *store.Run) {
	for _, run := range p.runner.Store.Runs {
		if run == newest || run.Guard != store.First || !scratchName.MatchString(filepath.Base(run.Scratch)) {
			continue
		}
		id := strings.TrimPrefix(filepath.Base(run.Scratch), scratchPrefix)
		// A removal that fails is tried again after the next first run.
		_ = os.RemoveAll(filepath.Join(filepath.Dir(run.Dir), keptCopiesPrefix+id))
		if run.Status == store.OK && (!filepath.IsAbs(run.Scratch) || sameDirectory(run.Lab, p.runner.Store.Lab)) {
			_ = os.RemoveAll(filepath.Join(filepath.Dir(InLab(p.runner.Store.Lab, run.Scratch)), copiesPrefix+id))
		}
	}
}

// inputOf returns the file that the guarded command reads as its standard input, given the one that it names.
func (p *protection) inputOf(named string) string {
	if named == "" {
		return p.from.InputCopy()
	}
	if resolved, err := filepath.EvalSymlinks(named); err == nil {
		named = resolved
	} else if dir, err := filepath.EvalSymlinks(filepath.Dir(named)); err == nil {
		named = filepath.Join(dir, filepath.Base(named))
	}
	if p.private != nil && p.private.Content(named) != "" {
		return p.private.Content(named)
	}
	return named
}
