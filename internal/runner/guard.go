package runner

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hdf5lab/internal/guard"
	"hdf5lab/internal/inject"
	"hdf5lab/internal/record"
)

// The directory of a real run's copies has the first name under scratch, and the second once it lies among the runs.
const copiesPrefix, settledPrefix = ".hdf5lab-earlier-", ".earlier-"

// A watcher follows the changes of a real or a private run.
type watcher interface {
	HideLab(lab string, names ...string) error
	ProgramStarts() error
	CopyingTime() time.Duration
	Changes(*guard.Report) ([]string, error)
}

// A protection is the guarding of one run's files, from begin to finish.
type protection struct {
	record.Guard
	runner  Runner
	scratch scratch

	// One of real and private is set, and watcher is that one.
	real    *guard.Real
	private *guard.Private
	watcher watcher
	// from is the state of the first run, for a later one.
	from    guard.Earlier
	survey  guard.Survey
	report  guard.Report
	outputs []string
	release func()
}

// StateOf returns what a first run has shown, and the state of the files that it found.
func StateOf(first *record.Run) (report guard.Report, earlier guard.Earlier, err error) {
	data, _ := first.Read(guard.ReportFile) // without it, the state below is missing too
	if first.Guard != record.First {
		report, earlier = guard.OfOldRun(data)
		return report, earlier, nil
	}
	if earlier, err = guard.ReadEarlier(first.Dir); err != nil {
		return report, earlier, err
	}
	return guard.ParseReport(data), earlier, nil
}

// begin is called before the run's first command.
func (p *protection) begin(run *record.Run) (err error) {
	if p.Kind == "" {
		return nil
	}
	scratch, err := filepath.EvalSymlinks(p.scratch.path)
	if err != nil {
		return err
	}
	if p.Kind == record.Confined {
		_, err = guard.BeginPrivate(scratch, guard.Earlier{}, guard.Confinement{On: p.runner.Site.Landlock, Optional: true})
		return err
	}
	if p.report.Directory, err = filepath.EvalSymlinks(InLab(p.runner.Store.Lab, p.Directory)); err != nil {
		return err
	}
	var first guard.Report
	if p.From != nil {
		if first, p.from, err = StateOf(p.From); err != nil {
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
		keepOwnDescriptors()
		p.private, err = guard.BeginPrivate(scratch, p.from, first.Confinement(p.runner.Site.Landlock, p.Launches))
		p.watcher = p.private
	}
	if err != nil {
		return err
	}
	names := []string{"lab.ini", "doit.md", "logbook.html"}
	if p.runner.Store.HoldsOnlyRuns() {
		names = append(names, record.DirName)
	}
	return p.watcher.HideLab(lab, names...)
}

func (p *protection) beginReal(lab, scratch string, run *record.Run) error {
	runDir, err := filepath.EvalSymlinks(run.Dir)
	if err != nil {
		return err
	}
	// The copies are not in the scratch directory, since that is removed whatever has happened.
	name := strings.Replace(filepath.Base(scratch), scratchPrefix, copiesPrefix, 1)
	pointer := guard.Pointer{Lab: lab, Copies: filepath.Join(filepath.Dir(p.scratch.recorded), name),
		Directory: p.report.Directory, Scratch: scratch}
	if p.real, err = guard.BeginReal(filepath.Join(filepath.Dir(scratch), name), scratch); err != nil {
		return err
	}
	p.watcher, p.release = p.real, afterDeath(p.runner.Recover)
	return errors.Join(pointer.Write(filepath.Join(lab, guard.PointerFile)), p.real.PrintsInto(runDir))
}

// programStarts is called right before the guarded command.
func (p *protection) programStarts() error {
	if p.Kind == record.First {
		p.survey = guard.NewSurvey(p.report.Directory, p.Arguments)
	}
	return p.watcher.ProgramStarts()
}

// programEnded is called right after it. It lists the outputs for the commands that follow.
func (p *protection) programEnded(exit *record.Exit) (err error) {
	exit.CopyingS = p.watcher.CopyingTime().Seconds()
	p.outputs, err = p.watcher.Changes(&p.report)
	if p.Kind == record.First {
		earlier, earlierErr := p.real.Earlier()
		p.report.Unexplained, err = p.survey.Unexplained(earlier, os.Stdout, os.Stderr), errors.Join(err, earlierErr)
	}
	var list strings.Builder
	for _, path := range p.outputs {
		list.WriteString(path + "\x00")
	}
	return errors.Join(err, os.WriteFile(filepath.Join(p.scratch.path, inject.WrittenFile), []byte(list.String()), 0o666))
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
func (p *protection) finish(run *record.Run, endedWell bool) error {
	if p.real == nil {
		if p.private == nil {
			return nil
		}
		return run.KeepJSON(guard.ReportFile, p.report)
	}
	defer p.release()
	err := ignoreMissing(os.Remove(filepath.Join(p.scratch.path, guard.RealLink)))
	if endedWell && err == nil {
		err = p.settle(run)
	}
	if !endedWell || err != nil {
		if backErr := guard.HandBack(p.real.Dir, p.report.Directory); backErr != nil {
			return errors.Join(err, backErr)
		}
		p.runner.Note(CopiesNote(p.report.Directory))
	}
	return errors.Join(err, ignoreMissing(os.Remove(filepath.Join(p.runner.Store.Lab, guard.PointerFile))))
}

// settle keeps the earlier state of a first run, in place of that of the one before.
func (p *protection) settle(run *record.Run) error {
	if p.Kind != record.First {
		return errors.Join(run.KeepJSON(guard.ReportFile, p.report), os.RemoveAll(p.real.Dir))
	}
	earlier, err := p.real.Earlier()
	if err != nil {
		return err
	}
	p.real.Assess(&p.report, earlier, p.outputs)
	if err := run.KeepJSON(guard.ReportFile, p.report); err != nil {
		return err
	}
	name := strings.Replace(filepath.Base(p.real.Dir), copiesPrefix, settledPrefix, 1)
	lasting := filepath.Join(filepath.Dir(run.Dir), name)
	if earlier.Copies, err = p.real.Settle(earlier, lasting); earlier.Copies == lasting {
		earlier.Copies = filepath.Join("..", name)
	}
	earlier.Directory = p.report.Directory
	if err = errors.Join(err, run.KeepJSON(guard.EarlierFile, earlier)); err != nil {
		return fmt.Errorf("cannot keep the earlier state of your files: %w", err)
	}
	p.removeOlderCopies(run)
	return nil
}

// removeOlderCopies touches only a directory that is named in hdf5lab's own pattern after the run that made it, and
// none that a copy of this lab may still need.
func (p *protection) removeOlderCopies(newest *record.Run) {
	for _, run := range p.runner.Store.Runs {
		if run == newest || run.Guard != record.First || !scratchName.MatchString(filepath.Base(run.Scratch)) {
			continue
		}
		id := strings.TrimPrefix(filepath.Base(run.Scratch), scratchPrefix)
		_ = os.RemoveAll(filepath.Join(filepath.Dir(run.Dir), settledPrefix+id)) // tried again after the next first run
		if run.Status == record.OK && (!filepath.IsAbs(run.Scratch) || sameDirectory(run.Lab, p.runner.Store.Lab)) {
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

func ignoreMissing(err error) error {
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return err
}
