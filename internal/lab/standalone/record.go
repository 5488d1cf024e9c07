// Package standalone has the commands that run something and need no lab: record, replay, and the launch of doctor.
package standalone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"hdf5lab/config"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/native"
	"hdf5lab/internal/safety/privacy"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/trace"
)

// A Recording says what Record does.
type Recording struct {
	Command []string
	// Dir gets the trace. Ranks above 0 start the command through the launcher.
	Dir      string
	Ranks    int64
	NoSample bool
	Note     func(string)
}

// LauncherRank is this process's rank if a launcher has started it, and otherwise 0.
func LauncherRank() int {
	for _, name := range strings.Fields(trace.RankVariables) {
		if rank, err := strconv.Atoi(os.Getenv(name)); err == nil {
			return rank
		}
	}
	return 0
}

// Record runs a program as it is, and ends this process as the program ends. It returns only if that cannot start.
//
// Inside the user's own launcher, every rank comes here. Rank 0 looks after the trace, and the others become the
// program.
func Record(ctx context.Context, r Recording) error {
	dir, err := filepath.Abs(r.Dir)
	if err != nil {
		return err
	}
	rank := LauncherRank()
	if rank > 0 {
		native.AwaitBuild(ctx)
	}
	site, err := runner.SurveyRecording(ctx, r.Command, r.Ranks > 0)
	if err != nil {
		return err
	}
	if err := checkFree(dir, rank); err != nil {
		return err
	}
	binaries := native.Binaries(site.Tools[tools.Preload])
	command := store.Command{Argv: binaries.KeptIn(r.Command), Ranks: r.Ranks}
	command.Env = native.Recording(binaries, dir, r.NoSample)
	header := trace.Header{Command: r.Command, Started: time.Now().UTC()}
	header.Directory, _ = os.Getwd() // without it, no path is shortened
	header.Directory, _ = filepath.EvalSymlinks(header.Directory)
	// The trace matters less than the run, which may have waited for days.
	if err := os.MkdirAll(dir, 0o777); rank == 0 {
		if err = cmp.Or(err, header.Write(dir)); err != nil {
			r.Note(fmt.Sprintf("nothing is recorded, since the trace cannot be written: %v. The program goes on.", err))
			command.Argv, command.Env = r.Command, nil
		} else if err := privacy.Ignore(dir, trace.CopiedFiles...); err != nil {
			r.Note(fmt.Sprintf("git will not ignore the samples of your data and source: %v.", err))
		}
	}
	if rank == 0 && site.Program.Linking == store.StaticHDF5 {
		r.Note("the trace will be empty, since " + site.Program.WhyUnseen() + ". The program goes on.")
	}
	if rank > 0 || command.Env == nil {
		return runner.Exec(command, config.Default(), site)
	}
	status, err := runner.Attend(command, config.Default(), site)
	if err != nil {
		return errors.Join(err, os.Remove(filepath.Join(dir, trace.HeaderFile)))
	}
	header.Seconds, header.Failed = time.Since(header.Started).Seconds(), status != 0
	r.finish(dir, header, site)
	runner.EndAs(status)
	return nil
}

// checkFree refuses a directory that already holds a trace or other files. The ranks of one job call it at the same
// time, so each looks only for a trace of its own rank.
func checkFree(dir string, rank int) error {
	t, err := trace.OpenHeader(dir)
	isTaken := err == nil && t.Seconds > 0
	// Thousands of ranks should not all read the directory, so most look closer only if it was begun a while ago.
	if rank < trace.OwnFileRanks || err == nil && time.Since(t.Started) > time.Minute {
		entries, _ := os.ReadDir(dir) // it need not exist
		processes, _ := trace.Processes(dir)
		isForeign := func(e os.DirEntry) bool {
			return e.Name() != privacy.IgnoreFile && !slices.Contains(trace.Endings, filepath.Ext(e.Name()))
		}
		isTaken = rank == 0 && slices.ContainsFunc(entries, isForeign) ||
			slices.ContainsFunc(processes, func(p trace.Process) bool { return p.Rank == rank })
	}
	if isTaken {
		return usertext.Errorf("%s is not empty, and hdf5lab overwrites nothing; remove it, or name another with -o", dir)
	}
	return nil
}

func (r Recording) finish(dir string, header trace.Header, site store.Site) {
	t, err := finishTrace(dir, header, nil, !r.NoSample)
	switch {
	case t == nil: // the preload library has printed the reason
	case len(t.Processes) == 0:
		r.Note("no HDF5 call was seen: " + site.Program.WhyUnseen() + ".")
	default:
		if err != nil {
			r.Note(fmt.Sprintf("cannot set who may read the trace: %v.", err))
		}
		r.Note(strings.TrimSpace("the trace is in " + r.Dir + "; hdf5lab diagnose explains it. " + t.SharingNote()))
	}
}
