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

// The directory of a real run's copies has the first name under scratch, and the second once it lies among the runs.
const copiesPrefix, settledPrefix = ".hdf5lab-earlier-", ".earlier-"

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
	// from is the state of the first run, for a later one.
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
	keepOwnDescriptors()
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
	p.watcher, p.release = p.real, afterDeath(p.runner.Recover)
	return errors.Join(pointer.Write(filepath.Join(lab, private.PointerFile)), p.real.PrintsInto(runDir))
}

// programStarts is called right before the guarded command.
func (p *protection) programStarts() error {
	if p.Kind == store.First {
		p.survey = private.NewSurvey(p.report.Directory, p.Arguments)
	}
	return p.watcher.ProgramStarts()
}

// programEnded is called right after it. It lists the outputs for the commands that follow.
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

// explain says what a private run that has failed may have been refused, or returns "".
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
		err = p.settle(run)
	}
	if !endedWell || err != nil {
		if backErr := private.HandBack(p.real.Dir, p.report.Directory); backErr != nil {
			return errors.Join(err, backErr)
		}
		p.runner.Note(CopiesNote(p.report.Directory))
	}
	return errors.Join(err, host.IgnoreMissing(os.Remove(filepath.Join(p.runner.Store.Lab, private.PointerFile))))
}

// settle keeps the earlier state of a first run, in place of that of the one before.
func (p *protection) settle(run *store.Run) error {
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
	name := strings.Replace(filepath.Base(p.real.Dir), copiesPrefix, settledPrefix, 1)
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
		_ = os.RemoveAll(filepath.Join(filepath.Dir(run.Dir), settledPrefix+id)) // tried again after the next first run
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
