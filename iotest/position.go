package iotest

import (
	"fmt"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
)

// Places in a phase other than a step.
const (
	openingFile = -1 - iota
	closingFile
)

// A position is a rank's current phase and step. It is printed when the job is ended, to show where a hang was.
type position struct {
	started, writing atomic.Bool
	step             atomic.Int64
}

func (p *position) set(writing bool, step int64) {
	p.started.Store(true)
	p.writing.Store(writing)
	p.step.Store(step)
}

func (p *position) String() string {
	phase := "read"
	if p.writing.Load() {
		phase = "write"
	}
	switch step := p.step.Load(); {
	case !p.started.Load():
		return "before the first case"
	case step == openingFile:
		return "in the " + phase + " phase, opening the file"
	case step == closingFile:
		return "at the end of the " + phase + " phase"
	default:
		return fmt.Sprintf("in the %s phase, step %d", phase, step)
	}
}

// reportOnTermination prints the position when the rank is told to end, and then ends by that signal.
func (p *position) reportOnTermination(rank int) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM)
	go func() {
		<-signals
		fmt.Fprintf(os.Stderr, "hdf5_iotest: rank %d was ended %s\n", rank, p)
		signal.Reset(syscall.SIGTERM)
		_ = syscall.Kill(os.Getpid(), syscall.SIGTERM) // signalling oneself cannot fail
	}()
}
