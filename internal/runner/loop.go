// Package runner starts processes; no other package does. It holds the one loop, "plan, run, append",
// and neither chooses trials nor reads their output.
package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"hdf5lab/internal/host"
	"hdf5lab/internal/record"
)

// A Runner adds runs to a store, whose lock the caller holds.
type Runner struct {
	Store *record.Store
	Site  record.Site
	// Plan returns the trials that are left, next first.
	Plan func() []record.Trial
	// Starting gets the plan before each run, and Finished the run after it.
	Starting func(left []record.Trial)
	Finished func(*record.Run)
}

// Loop runs trials until the plan is empty or it is told to stop. The record stays consistent after a stop.
// A run that fails is recorded as evidence, and is not an error.
func (r Runner) Loop(ctx context.Context) error {
	for _, run := range r.Store.Runs {
		if run.Status == record.Interrupted {
			cleanUpAfter(r.Store.Lab, run)
		}
	}
	ctx, cancel := beforeTimeLimit(ctx, r.Site)
	defer cancel()
	finished := false
	for left := r.Plan(); len(left) > 0; left = r.Plan() {
		if ctx.Err() != nil {
			return stopped(context.Cause(ctx), finished)
		}
		r.Starting(left)
		run, err := r.execute(ctx, left[0])
		if run != nil {
			r.Finished(run)
			finished = finished || run.Status != record.Interrupted
		}
		if err != nil {
			return err
		}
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

func (r Runner) execute(ctx context.Context, trial record.Trial) (*record.Run, error) {
	scratch := newScratch(r.Store.Lab, trial.Case.Scratch)
	start := record.Start{
		Block: trial.Block, Label: trial.Label, Purpose: trial.Purpose,
		Site: r.Site, Lab: r.Store.Lab, Scratch: scratch.recorded,
		Mount: host.MountOf(scratch.parent()), Load: host.Load(), Started: time.Now().UTC().Truncate(time.Millisecond),
	}
	_, start.Environment = host.Variables()
	for _, command := range trial.Commands {
		start.Commands = append(start.Commands, launch(command, trial.Case, r.Site))
	}
	files := map[string]string{"command.sh": script(start.Commands, trial.Inputs)}
	maps.Copy(files, trial.Inputs)

	// The run is recorded first, so that its processes and scratch data can be found if hdf5lab is killed.
	run, err := r.Store.Begin(start, trial.Case, files)
	if err != nil {
		return nil, err
	}
	var end record.End
	if err := scratch.create(trial.Inputs); err != nil {
		end = record.End{Status: record.Failed, Message: fmt.Sprintf("cannot prepare the scratch directory: %v", err)}
	} else {
		end, err = r.runCommands(ctx, run, scratch)
		err = errors.Join(err, scratch.keep(trial.Keep, run))
		if err != nil {
			return run, errors.Join(fmt.Errorf("cannot keep the output of run %s: %w", run.ID, err), scratch.remove())
		}
	}
	removeErr := scratch.remove()
	return run, errors.Join(run.Finish(end), removeErr)
}

// runCommands runs the commands in order. After a failure, it runs only those marked Always.
// It returns an error only if their output cannot be kept.
func (r Runner) runCommands(ctx context.Context, run *record.Run, scratch scratch) (record.End, error) {
	end := record.End{Status: record.OK}
	for _, command := range run.Commands {
		if end.Status != record.OK && !command.Always {
			continue
		}
		dir := scratch.path
		if command.Dir != "" {
			dir = InLab(r.Store.Lab, command.Dir)
		}
		commandCtx := ctx
		if end.Status == record.Interrupted {
			commandCtx = context.WithoutCancel(ctx)
		}
		exit, status, err := process{command, dir, run.Dir, scratch, run.Case.Timeout}.run(commandCtx)
		if err != nil {
			return end, err
		}
		end.Exits = append(end.Exits, exit)
		if end.Status != record.OK || status == record.OK || command.Optional && status != record.Interrupted {
			continue
		}
		end.Status = status
		end.Message = command.Name + " " + exit.Problem
		if status == record.Failed && scratch.full() {
			end.Message += "; the disk under " + scratch.parent() + " is full"
		}
	}
	return end, nil
}
