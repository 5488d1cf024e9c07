// Package standalone has the commands that run something and need no lab: record, replay, and the launch of doctor.
package standalone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"hdf5lab/config"
	"hdf5lab/internal/base/host"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/native"
	"hdf5lab/internal/safety/privacy"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/source"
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
	command := store.Command{Argv: r.Command, Ranks: r.Ranks,
		Env: native.Recording(native.Kit(site.Tools[tools.Preload]), dir, r.NoSample)}
	header := trace.Header{Command: r.Command, Started: time.Now().UTC()}
	header.Directory, _ = os.Getwd() // without it, no path is shortened
	header.Directory, _ = filepath.EvalSymlinks(header.Directory)
	// The trace matters less than the run, which may have waited for days.
	if err := os.MkdirAll(dir, 0o777); rank == 0 {
		if err = cmp.Or(err, header.Write(dir)); err != nil {
			r.Note(fmt.Sprintf("nothing is recorded, since the trace cannot be written: %v. The program goes on.", err))
			command.Env = nil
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
	header.Seconds = time.Since(header.Started).Seconds()
	r.finish(dir, header, site)
	runner.EndAs(status)
	return nil
}

// checkFree keeps a new trace out of an old one. The ranks of one job come here at the same time, so each looks only at
// what is its own.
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

// finish names the lines of the source while the program's files are at hand.
func (r Recording) finish(dir string, header trace.Header, site store.Site) {
	header.Rates = host.MeasureRates(dir)
	_ = header.Write(dir) // the first one is good enough
	t, err := trace.Open(dir)
	if err != nil {
		return // the library has said why
	}
	if len(t.Processes) == 0 {
		r.Note("no HDF5 call was seen: " + site.Program.WhyUnseen() + ".")
		return
	}
	openedFiles := make(chan map[string]bool, 1)
	go func() { openedFiles <- t.OpenedFiles() }()
	// The ranks of a large job make the same calls, and the job is waiting.
	const mostProcesses = 16
	lines, ns := source.LinesOf(t), map[string]*int64{}
	for i := 0; i < len(t.Processes); i += max(1, len(t.Processes)/mostProcesses) {
		placeNS := map[*trace.Site]*int64{}
		add := func(site *trace.Site, call source.Call, own int64) {
			sum := placeNS[site]
			if sum == nil {
				place := lines.Place(site, call)
				lines.Callers(site)
				sum = cmp.Or(ns[place], new(int64))
				ns[place], placeNS[site] = sum, sum
			}
			*sum += own
		}
		// An error is no news: another rank may still be writing.
		_, _ = t.Processes[i].Read(trace.Visitor{Detail: trace.Skim, Event: func(e *trace.Event) {
			if header.FileSystem == "" && e.Opening != nil && !e.Failed() {
				header.FileSystem = cmp.Or(host.MountOf(filepath.Dir(e.Opening.Path)).Type, "unknown")
			}
			if add(e.Site, source.CallOf(e), e.NS); e.SelectingSite != nil {
				add(e.SelectingSite, source.Call{Activity: trace.Selecting}, e.SelectingNS)
			}
		}})
	}
	_, _ = lines.Store(), header.Write(dir) // diagnose looks the lines up again
	if !r.NoSample {
		places := slices.SortedFunc(maps.Keys(ns), func(a, b string) int { return cmp.Compare(*ns[b], *ns[a]) })
		_, _ = t.KeepExcerpts(places) // the lines are shown without their text
	}
	if err := t.LimitReaders(<-openedFiles); err != nil {
		r.Note(fmt.Sprintf("cannot set who may read the trace: %v.", err))
	}
	r.Note(strings.TrimSpace("the trace is in " + r.Dir + "; hdf5lab diagnose explains it. " + t.SharingNote()))
}
