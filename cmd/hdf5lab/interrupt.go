package main

import (
	"context"
	"io"
	"os"
	"sync/atomic"
	"time"

	"hdf5lab/reports"
)

// A watchdog ends a command that does not react to a signal by itself, for example while it reads a large file. If a
// run is in progress, the watchdog waits for its clean-up, which ends processes and puts files in order.
type watchdog struct {
	inRun atomic.Bool
	// inRealRun is set during a real run of the user's program, which gets the signal too and may take long to end.
	inRealRun atomic.Bool
	// disabled is set by record, which leaves the signals to the recorded program.
	disabled atomic.Bool
	// halfWritten is the path of a temporary file that must not stay behind.
	halfWritten atomic.Pointer[string]
}

// watch waits for the signals context to be cancelled, and then ends the process. release restores the default handling
// of signals, so that the next signal ends the process at once.
func (w *watchdog) watch(signals context.Context, release func(), errs reports.Terminal) {
	const gracePeriod = 700 * time.Millisecond
	<-signals.Done()
	if w.disabled.Load() {
		return
	}
	wasInRun := w.inRun.Load()
	// A supervisor may send one signal to the process and another to its group. So a second signal is ignored at first.
	time.Sleep(gracePeriod)
	release()
	for waits := 1; wasInRun; waits++ {
		if wasInRun = w.inRun.Load(); wasInRun && waits == 3 && w.inRealRun.Load() {
			errs.Line("Your program has got the signal. Waiting for it to end.")
		} else if wasInRun && waits == 3 {
			errs.Line("Cleaning up after the run. Ctrl-C again ends hdf5lab at once.")
		}
		time.Sleep(gracePeriod)
	}
	if path := w.halfWritten.Load(); path != nil {
		_ = os.Remove(*path) // it may just have got its final name
	}
	errs.Line("hdf5lab: interrupted (%v); the same command goes on from here", context.Cause(signals))
	os.Exit(statusFailed)
}

// A progress shows the launches, and tells the watchdog of them.
type progress struct {
	*reports.Progress
	watchdog *watchdog
	stderr   io.Writer
}

func (a *app) newProgress() progress {
	return progress{reports.NewProgress(a.out.stderr), &a.watchdog, a.out.stderr}
}

// Attending is called when a real run of the user's program begins and ends. The program's output goes to stderr, since
// stdout is for the command's answer.
func (p progress) Attending(begins bool) io.Writer {
	p.Close()
	p.watchdog.inRealRun.Store(begins)
	return p.stderr
}

func (p progress) Starting(what string, left int) {
	p.watchdog.inRun.Store(true)
	p.Progress.Starting(what, left)
}

func (p progress) Finished(id, summary string, ok bool) {
	p.Progress.Finished(id, summary, ok)
	p.watchdog.inRun.Store(false)
}
