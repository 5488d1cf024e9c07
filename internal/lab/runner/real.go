package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"hdf5lab/internal/base/host"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/native"
	"hdf5lab/internal/safety/private"
	"hdf5lab/internal/tools"
)

// runReal runs the user's program as they would have run it. Only a time-out that they have set ends it, and its
// background processes are left running. It prints into files, since a pipe would break if hdf5lab were killed.
func (p process) runReal(ctx context.Context, files *protection) (store.Exit, store.Status, error) {
	exit := store.Exit{Name: p.command.Name}
	cmd := exec.Command(p.command.Argv[0], p.command.Argv[1:]...)
	cmd.Dir, cmd.Env = p.dir, p.environment()
	stdout, err := createOutput(filepath.Join(p.outputDir, p.command.Name+".out"))
	stderr, stderrErr := createOutput(filepath.Join(p.outputDir, p.command.Name+".err"))
	defer stdout.Close()
	defer stderr.Close()
	if err := errors.Join(err, stderrErr); err != nil {
		return exit, store.Failed, err
	}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	inputEnded, err := p.connectInput(cmd, files)
	if err != nil {
		exit.Problem = describeFailure(err)
		return exit, store.Failed, nil
	}
	defer inputEnded()
	if ctx.Err() != nil {
		exit.Problem = "was not started: " + context.Cause(ctx).Error()
		return exit, store.Interrupted, nil
	}
	echo := files.runner.Attending(true)
	defer files.runner.Attending(false)
	defer relayOutput(stdout, echo)()
	defer relayOutput(stderr, echo)()

	ended := make(chan struct{})
	defer close(ended)
	go files.real.LeaveRoom(ended)

	var limit *time.Timer
	start := time.Now()
	wasStopped, err := attend(cmd, func() {
		if p.timeout > 0 {
			limit = time.AfterFunc(p.timeout, func() { p.terminate(cmd.Process) })
		}
	})
	exit.Seconds = time.Since(start).Seconds()
	switch timedOut := limit != nil && !limit.Stop(); {
	case timedOut:
		killMarked(commandVariable, p.mark())
		exit.Problem = p.timeoutProblem()
		return exit, store.Timeout, nil
	case wasStopped || err != nil && isToldToStop(ctx):
		exit.Problem = "was stopped by a signal"
		return exit, store.Interrupted, nil
	case err != nil:
		exit.Problem = describeFailure(err)
		return exit, store.Failed, nil
	}
	return exit, store.OK, nil
}

// isToldToStop reports whether hdf5lab was told to stop. It waits a moment, since a signal may end the program before
// hdf5lab has handled the same signal.
func isToldToStop(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return true
	case <-time.After(50 * time.Millisecond):
		return false
	}
}

func (p process) terminate(program *os.Process) {
	_ = program.Signal(syscall.SIGTERM) // it may just have ended
	time.AfterFunc(grace, func() { _ = program.Kill() })
}

// connectInput gives a first run hdf5lab's own standard input, unless its command names a file. The function that it
// returns keeps what the program has read of that, for the later runs.
func (p process) connectInput(cmd *exec.Cmd, files *protection) (ended func(), err error) {
	if p.stdin != "" {
		input, err := usertext.Open(p.stdin)
		cmd.Stdin = input
		return func() { input.Close() }, err
	}
	if files.Kind != store.First {
		return func() {}, nil
	}
	cmd.Stdin = os.Stdin
	switch info, err := os.Stdin.Stat(); {
	case err != nil:
		cmd.Stdin = nil
	case info.Mode().IsRegular():
		start, _ := os.Stdin.Seek(0, io.SeekCurrent) // a plain file has a position
		return func() { files.keepInputFile(start, info.Size()) }, nil
	case info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0:
		return files.relayInput(cmd)
	}
	return func() {}, nil
}

func (p *protection) loseInput() {
	_ = os.Remove(p.real.InputCopy()) // it may never have been made
	p.report.Lost = &private.Entry{Path: private.StandardInput, Was: private.Lost}
}

func (p *protection) keepInputFile(start, size int64) {
	if now, _ := os.Stdin.Seek(0, io.SeekCurrent); now == start {
		return
	}
	free, _ := host.FreeBytes(p.real.Dir) // without an answer there is no room
	if float64(size-start)+p.real.ReserveBytes > free {
		p.loseInput()
		return
	}
	kept, err := os.OpenFile(p.real.InputCopy(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_, err = io.Copy(kept, io.NewSectionReader(os.Stdin, start, size-start))
	}
	if errors.Join(err, kept.Close()) != nil {
		p.loseInput()
	}
}

// relayInput passes standard input on to the program, and keeps a copy. A separate process does that, so that the
// program's input does not end if hdf5lab is killed.
func (p *protection) relayInput(cmd *exec.Cmd) (ended func(), err error) {
	programEnd, relayEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer relayEnd.Close()
	relay := exec.Command(native.Binaries(p.runner.Site.Tools[tools.Preload]).Relay(), p.real.InputCopy(),
		fmt.Sprintf("%.0f", p.real.ReserveBytes))
	relay.Stdin, relay.Stdout, relay.SysProcAttr = os.Stdin, relayEnd, ownSession()
	if err := relay.Start(); err != nil {
		return nil, errors.Join(err, programEnd.Close())
	}
	cmd.Stdin = programEnd
	return func() {
		programEnd.Close()
		done := make(chan struct{})
		go func() {
			_ = relay.Wait() // the relay has failed if its copy is missing
			close(done)
		}()
		select {
		case <-done:
		case <-time.After(time.Second): // a job that the program has left behind still holds the pipe
		}
		if info, err := os.Stat(p.real.InputCopy()); err == nil {
			p.report.PipedBytes = float64(info.Size())
		} else {
			p.loseInput()
		}
	}, nil
}
