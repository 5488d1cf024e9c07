// Package runner starts processes; no other package does. It holds the one loop, "plan, run, append",
// and neither chooses trials nor reads their output.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"hdf5lab/internal/base/host"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/safety/private"
)

// A Runner adds runs to a store, whose lock the caller holds.
type Runner struct {
	Store *store.Store
	Site  store.Site
	// Plan returns the trials that are left, next first.
	Plan func() []store.Trial
	// Starting gets the plan before each run, and Finished the run after it.
	Starting func(left []store.Trial)
	Finished func(*store.Run)
	// Note is given what the user should know about their files. It may be given "", which means nothing to report.
	Note func(string)
	// Attending is called when a real run of the user's program begins (true) and ends (false). It returns the writer
	// that shows the program's output.
	Attending func(bool) io.Writer
	// Recover is the command that calls Recover for this lab. It runs if hdf5lab is killed in a real run.
	Recover []string
}

// Loop runs trials until the plan is empty or it is told to stop. The record stays consistent after a stop.
// A run that fails is recorded as evidence, and is not an error.
func (r Runner) Loop(ctx context.Context) error {
	if err := recoverIdleLab(ctx, r.Store.Lab, r.Note); err != nil {
		return err
	}
	for _, run := range r.Store.Runs {
		if run.Status == store.Interrupted {
			cleanUpAfter(r.Store.Lab, run)
		}
	}
	removeSharedDirs(r.Store)
	defer removeSharedDirs(r.Store)
	ctx, cancel := beforeTimeLimit(ctx, r.Site)
	defer cancel()
	finished := false
	for left := r.Plan(); len(left) > 0; left = r.Plan() {
		if ctx.Err() != nil {
			return stopped(context.Cause(ctx), finished)
		}
		if err := r.checkRoom(left[0]); err != nil {
			return err
		}
		r.Starting(left)
		run, err := r.execute(ctx, left[0])
		if run != nil {
			r.Finished(run)
			finished = finished || run.Status != store.Interrupted
		}
		if err != nil {
			return err
		}
		if run.Status == store.Interrupted {
			return stopped(cmp.Or(context.Cause(ctx), errors.New(run.Message)), finished)
		}
	}
	return nil
}

// checkRoom keeps hdf5lab's runs from filling a disk that the user's other jobs need. The user's own first run has no
// estimate of its size, and so is never stopped.
func (r Runner) checkRoom(t store.Trial) error {
	dir := InLab(r.Store.Lab, t.Case.Scratch)
	needed, _ := t.Disk()
	if free, err := host.FreeBytes(dir); err == nil && t.Guard.Kind != "" && needed > free {
		return fmt.Errorf("stopped before the next run, which writes %s under %s, where %s are free; make room, or set "+
			"scratch in lab.ini, and the same command goes on", units.Bytes(needed), dir, units.Bytes(free))
	}
	return nil
}

func stopped(cause error, anyFinished bool) error {
	switch {
	case !errors.Is(cause, errTimeLimit):
		return fmt.Errorf("interrupted (%w); the same command goes on from here", cause)
	case anyFinished:
		return fmt.Errorf("stopped, since %w; submit it again to go on from here", cause)
	}
	return fmt.Errorf("stopped before one launch could end, since %w; raise time in lab.ini, and submit it again", cause)
}

func (r Runner) execute(ctx context.Context, trial store.Trial) (*store.Run, error) {
	scratch := newScratch(r.Store.Lab, trial.Case.Scratch)
	start := store.Start{
		Block: trial.Block, Label: trial.Label, Purpose: trial.Purpose,
		Guard: trial.Guard.Kind, NoSample: trial.NoSample, Site: r.Site, Lab: r.Store.Lab, Scratch: scratch.recorded,
		Mount: host.MountOf(scratch.parent()), Load: host.Load(), Started: time.Now().UTC().Truncate(time.Millisecond),
	}
	if trial.Guard.From != nil {
		start.From = trial.Guard.From.ID
	}
	_, start.Environment = host.Variables()
	for _, command := range trial.Commands {
		start.Commands = append(start.Commands, launch(command, trial.Case, r.Site))
	}
	texts := map[string]string{"command.sh": script(start.Commands, trial)}
	if maps.Copy(texts, trial.Inputs); start.From != "" {
		texts[private.FromFile] = start.From
	}

	// The run is recorded first, so that its processes and scratch data can be found if hdf5lab is killed.
	run, err := r.Store.Begin(start, trial.Case, texts)
	if err != nil {
		return nil, err
	}
	if err = scratch.create(trial.Inputs); err == nil && trial.Prepare != nil {
		err = trial.Prepare(scratch.path, sharedDirBeside(r.Store.Lab, scratch.recorded))
	}
	files := &protection{Guard: trial.Guard, runner: r, scratch: scratch}
	if err == nil {
		err = files.begin(run)
	}
	if err != nil {
		end := store.End{Status: store.Failed, Message: fmt.Sprintf("cannot prepare the scratch directory: %v", err)}
		return run, errors.Join(files.finish(run, false), scratch.remove(), run.Finish(end))
	}
	end, err := r.runCommands(ctx, run, trial, files)
	if c := trial.Case; trial.Guard.Kind == store.First && c.Command != "" {
		after := inspectProgram(c.Program().Argv(), c.Program().Stdin(), InLab(r.Store.Lab, c.Directory))
		if after.Digest != r.Site.Program.Digest {
			end.ProgramAfter = &after
		}
	}
	if trial.Guard.Kind == store.Private {
		killMarked(scratchVariable, scratch.path)
	}
	if trial.Repeat == 0 && trial.Series.Role == "" && trial.Params == nil && end.Status == store.OK {
		trial.Keep = slices.Concat(trial.Keep, trial.Recording)
	}
	if guardErr := files.finish(run, end.Status == store.OK && err == nil); guardErr != nil {
		// If a file server is down, these calls fail too, and their errors would hide the one that matters.
		_, _ = scratch.remove(), run.Finish(store.End{Status: store.Interrupted, Message: "its files were not in order"})
		return run, guardErr
	}
	if err = errors.Join(err, scratch.keep(trial.Keep, run)); err != nil {
		return run, errors.Join(fmt.Errorf("cannot keep the output of run %s: %w", run.ID, err), scratch.remove())
	}
	removeErr := scratch.remove()
	return run, errors.Join(run.Finish(end), removeErr)
}

// runCommands runs the commands in order. After a failure, it runs only those marked Always.
// It returns an error only if their output cannot be kept.
func (r Runner) runCommands(
	ctx context.Context, run *store.Run, trial store.Trial, files *protection,
) (store.End, error) {
	end, scratch := store.End{Status: store.OK}, files.scratch
	for _, command := range run.Commands {
		if end.Status != store.OK && !command.Always {
			continue
		}
		commandCtx := ctx
		if end.Status == store.Interrupted {
			commandCtx = context.WithoutCancel(ctx)
		}
		started := time.Now()
		exit, status, err := r.runCommand(commandCtx, command, run, files)
		if command.Name == trial.Observed && status != store.Interrupted {
			err = errors.Join(err, trial.Collect(scratch.path, started, exit))
		}
		if err != nil && status == store.OK {
			return end, err
		}
		end.Exits = append(end.Exits, exit)
		if end.Status != store.OK || status == store.OK || command.Optional && status != store.Interrupted {
			continue
		}
		end.Status, end.Message = status, command.Name+" "+exit.Problem
		if status == store.Failed && scratch.full() {
			end.Message += "; the disk under " + scratch.parent() + " is full"
		} else if status == store.Failed {
			end.Message += files.explain()
		}
	}
	return end, nil
}

func (r Runner) runCommand(
	ctx context.Context, command store.Command, run *store.Run, files *protection,
) (exit store.Exit, status store.Status, err error) {
	p := r.processOf(command, run, files.scratch)
	if p.sparesOthers = files.Kind.IsReal(); command.Name != files.Command {
		return p.run(ctx)
	}
	if err := files.programStarts(); err != nil {
		return store.Exit{Name: command.Name, Problem: describeFailure(err)}, store.Failed, err
	}
	if p.stdin = files.inputOf(p.stdin); files.Kind == store.First && !run.Case.Names("timeout") {
		p.timeout = 0
	}
	if p.killsChildren = !p.sparesOthers; p.killsChildren {
		exit, status, err = p.run(ctx)
	} else {
		exit, status, err = p.runReal(ctx, files)
	}
	err = errors.Join(err, files.programEnded(&exit))
	return exit, status, err
}

func (r Runner) processOf(command store.Command, run *store.Run, scratch scratch) process {
	p := process{command: command, dir: scratch.path, outputDir: run.Dir, scratch: scratch, timeout: run.Case.Timeout}
	if command.Dir != "" {
		p.dir = InLab(r.Store.Lab, command.Dir)
	}
	if command.Stdin != "" {
		p.stdin = InLab(r.Store.Lab, command.Stdin)
	}
	return p
}
