package main

import (
	"context"
	"io"
	"os"
	"sync/atomic"
	"time"

	"hdf5lab/reports"
)

// A watchdog ends a command that does not heed a signal by itself, as while it reads a large file. It waits for a run
// that is being wound up, since that ends processes and puts files in order.
type watchdog struct {
	inRun atomic.Bool
	// attends: the run is a real one of the user's program, which has got the signal too and ends in its own time.
	attends atomic.Bool
	// standsDown: the signals are another program's.
	standsDown atomic.Bool
	// halfWritten is the path of a temporary file that must not stay behind.
	halfWritten atomic.Pointer[string]
}

// watch takes the context of the signals, and the function after which the next signal ends the process at once.
func (w *watchdog) watch(signals context.Context, release func(), errs reports.Terminal) {
	const patience = 700 * time.Millisecond
	<-signals.Done()
	if w.standsDown.Load() {
		return
	}
	wasInRun := w.inRun.Load()
	// A supervisor may send one signal to the process and another to its group, so the second counts only later.
	time.Sleep(patience)
	release()
	for waits := 1; wasInRun; waits++ {
		if wasInRun = w.inRun.Load(); wasInRun && waits == 3 && w.attends.Load() {
			errs.Line("Your program has got the signal. Waiting for it to end.")
		} else if wasInRun && waits == 3 {
			errs.Line("Cleaning up after the run. Ctrl-C again ends hdf5lab at once.")
		}
		time.Sleep(patience)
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

// Attending shows what the program prints on stderr, since stdout is for the answer.
func (p progress) Attending(begins bool) io.Writer {
	p.Close()
	p.watchdog.attends.Store(begins)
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
