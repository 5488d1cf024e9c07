package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/store"
)

// scratchVariable gives every process of a run the path of its scratch directory.
// It also lets killMarked find those processes.
// commandVariable marks the processes of one of its commands.
const scratchVariable, commandVariable = "HDF5LAB_SCRATCH", "HDF5LAB_COMMAND"

// A launcher gets this long to end its ranks before all are killed. After Ctrl-C, someone is waiting.
const grace, graceOnInterrupt = 5 * time.Second, 1200 * time.Millisecond

type process struct {
	command        store.Command
	dir, outputDir string
	scratch        scratch
	timeout        time.Duration
	// stdin is the path of its input, or "".
	stdin string
	// sparesOthers: the run's other processes are the user's own, and are not killed if this one fails. killsChildren:
	// the processes that it starts are killed when it ends, or when hdf5lab is killed.
	sparesOthers, killsChildren bool
}

func (p process) mark() string { return filepath.Join(p.scratch.path, p.command.Name) }

func (p process) environment() []string {
	return slices.Concat(os.Environ(), []string{"PWD=" + p.dir}, assignments(p.command.Env),
		[]string{scratchVariable + "=" + p.scratch.path, commandVariable + "=" + p.mark()})
}

func (p process) killRest() {
	if p.sparesOthers {
		killMarked(commandVariable, p.mark())
	} else {
		killMarked(scratchVariable, p.scratch.path)
	}
}

// run returns an error only if the output cannot be kept. A failure of the command is reported in the exit.
func (p process) run(ctx context.Context) (store.Exit, store.Status, error) {
	limited, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	stdout := &cappedFile{path: filepath.Join(p.outputDir, p.command.Name+".out")}
	stderr := &cappedFile{path: filepath.Join(p.outputDir, p.command.Name+".err")}
	cmd := exec.CommandContext(limited, p.command.Argv[0], p.command.Argv[1:]...)
	cmd.Dir = p.dir
	cmd.Stdout, cmd.Stderr = stdout, stderr
	cmd.Env = p.environment()
	cmd.SysProcAttr = ownGroup()
	var killLater *time.Timer
	cmd.Cancel = func() error {
		if ctx.Err() != nil {
			killLater = time.AfterFunc(graceOnInterrupt, func() {
				_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // the group may be empty
				p.killRest()
			})
		}
		return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
	}
	cmd.WaitDelay = grace
	if !p.sparesOthers {
		defer runIfKilled(killMarkedCommand(commandVariable, p.mark()))()
	}

	// The kernel sends the parent-death signal when the thread that started the child ends, not the process.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	start := time.Now()
	ended, err := p.startAndWait(cmd)
	exit := store.Exit{Name: p.command.Name, Seconds: ended.Sub(start).Seconds()}
	if killLater != nil {
		killLater.Stop()
	}
	if err != nil {
		p.killRest()
	}
	status := store.Failed
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		status = store.OK
	case ctx.Err() != nil:
		status = store.Interrupted
		exit.Problem = "was stopped: " + context.Cause(ctx).Error()
	case limited.Err() != nil:
		status = store.Timeout
		exit.Problem = p.timeoutProblem()
	default:
		exit.Problem = describeFailure(err)
	}
	return exit, status, errors.Join(stdout.Close(), stderr.Close())
}

func (p process) startAndWait(cmd *exec.Cmd) (ended time.Time, err error) {
	if p.stdin != "" {
		input, err := usertext.Open(p.stdin)
		if err != nil {
			return time.Now(), err
		}
		defer input.Close()
		cmd.Stdin = input
	}
	if !p.killsChildren {
		err = cmd.Run()
		return time.Now(), err
	}
	if err := cmd.Start(); err != nil {
		return time.Now(), err
	}
	defer runIfKilled(killGroupCommand(cmd.Process.Pid))()
	// A job in the background holds the output open, and Wait would count its time too.
	exited := make(chan time.Time, 1)
	go func() {
		awaitExit(cmd.Process.Pid)
		exited <- time.Now()
		killMarked(commandVariable, p.mark())
	}()
	err = cmd.Wait()
	return <-exited, err
}

func (p process) timeoutProblem() string {
	return fmt.Sprintf("did not end within timeout = %s", p.timeout)
}

func describeFailure(err error) string {
	var exit *exec.ExitError
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "is not installed"
	case !errors.As(err, &exit):
		return fmt.Sprintf("could not start: %v", err)
	case exit.Exited():
		return fmt.Sprintf("exited with status %d", exit.ExitCode())
	}
	return "was ended by a " + exit.String()
}

// Output runs a short query, such as for a version. It measures nothing and records no run.
func Output(ctx context.Context, argv ...string) (string, error) { return OutputIn(ctx, "", argv...) }

// OutputIn is Output in another directory.
func OutputIn(ctx context.Context, dir string, argv ...string) (string, error) {
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = dir
	return output(cmd)
}

func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		return "", &commandError{cmd.Args[0], err, strings.TrimSpace(stderr.String())}
	}
	return string(out), nil
}

// A commandError is the failure of a helper program, with what that has said on stderr.
type commandError struct {
	program   string
	cause     error
	complaint string
}

func (e *commandError) Error() string {
	return fmt.Sprintf("%s %s: %s", e.program, describeFailure(e.cause), e.complaint)
}

// isRefusal reports a program that has given up by itself, with status 1.
func (e *commandError) isRefusal() bool {
	exit, hasExited := errors.AsType[*exec.ExitError](e.cause)
	return hasExited && exit.ExitCode() == 1
}
