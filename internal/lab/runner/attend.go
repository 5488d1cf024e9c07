package runner

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"hdf5lab/config"
	"hdf5lab/internal/lab/store"
)

// Attend starts a command as Exec does, but as a child, so that this process can finish the trace afterwards. The
// command gets this process's input, output and signals. Its status is as the kernel gives it.
func Attend(command store.Command, c config.Case, site store.Site) (syscall.WaitStatus, error) {
	command = launch(command, c, site)
	cmd := exec.Command(command.Argv[0], command.Argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), assignments(command.Env)...)
	if _, err := attend(cmd, func() {}); err != nil && !errors.As(err, new(*exec.ExitError)) {
		return 0, err
	}
	return cmd.ProcessState.Sys().(syscall.WaitStatus), nil
}

// attend runs a command as if it had been started in place of this process: in the same process group, and with each
// signal that this process gets, exactly once. It reports whether one of those asked it to stop.
func attend(cmd *exec.Cmd, started func()) (wasStopped bool, err error) {
	signals := make(chan os.Signal, 16)
	for _, s := range []os.Signal{
		syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM,
		syscall.SIGXCPU, syscall.SIGPIPE,
	} {
		if !signal.Ignored(s) { // as under nohup, which the command is to inherit
			signal.Notify(signals, s)
		}
	}
	defer close(signals)
	defer signal.Stop(signals)
	// The kernel sends the parent-death signal when the thread that started the child ends, not the process.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = killedWithParent()
	if err := cmd.Start(); err != nil {
		return false, err
	}
	var stopped atomic.Bool
	go forward(signals, startWitness(), cmd.Process, &stopped)
	started()
	err = cmd.Wait()
	return stopped.Load(), err
}

// forward passes on the signals that were sent to this process alone. A signal that a terminal, a batch system or kill
// has sent to the whole group has reached the command already, and a second one could interrupt its clean-up.
func forward(signals chan os.Signal, w witness, to *os.Process, stopped *atomic.Bool) {
	const spread = 100 * time.Millisecond // the longest time between a signal to this process and that to the others
	for s := range signals {
		if s == syscall.SIGPIPE {
			continue // it is about hdf5lab's own output
		}
		stopped.Store(stopped.Load() || s == syscall.SIGINT || s == syscall.SIGTERM || s == syscall.SIGHUP)
		time.Sleep(spread)
		pending := map[os.Signal]bool{s: true}
		for len(signals) > 0 {
			pending[<-signals] = true
		}
		select {
		case seen := <-w.endedBy:
			delete(pending, seen)
			w.input.Close() //nolint:errcheck // it has ended
			w = startWitness()
		default:
		}
		delete(pending, syscall.SIGPIPE)
		for s := range pending {
			_ = to.Signal(s) // it may have ended
		}
	}
	w.input.Close() //nolint:errcheck // the end of its input ends the witness
}

// A witness is an idle process in this process group. The first signal that it gets ends it, which shows that the
// signal was sent to the whole group.
type witness struct {
	input   io.Closer
	endedBy chan os.Signal
}

func startWitness() witness {
	cmd := exec.Command("sh", "-c", "ulimit -c 0; exec cat")
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return witness{input: io.NopCloser(nil)} // every signal is then passed on
	}
	w := witness{input, make(chan os.Signal, 1)}
	go func() {
		_ = cmd.Wait() // the signal is read from its status
		w.endedBy <- cmd.ProcessState.Sys().(syscall.WaitStatus).Signal()
	}()
	return w
}

// EndAs ends this process with the exit status, or by the signal, that another process has ended with.
func EndAs(status syscall.WaitStatus) {
	if status.Signaled() {
		// Go's runtime always catches some signals, so this process becomes a shell, which sends the signal to itself.
		_ = syscall.Exec("/bin/sh", []string{"sh", "-c", `ulimit -c 0; kill -"$0" $$`, strconv.Itoa(int(status.Signal()))},
			nil)
		os.Exit(128 + int(status.Signal()))
	}
	os.Exit(status.ExitStatus())
}
