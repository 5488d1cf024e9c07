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
	"strings"
	"syscall"
	"time"

	"hdf5lab/internal/record"
	"hdf5lab/internal/usertext"
)

// scratchVariable gives every process of a run the path of its scratch directory.
// It also lets killMarked find those processes.
const scratchVariable = "HDF5LAB_SCRATCH"

// A launcher gets this long to end its ranks before all are killed. After Ctrl-C, someone is waiting.
const grace, graceOnInterrupt = 5 * time.Second, 1200 * time.Millisecond

type process struct {
	command        record.Command
	dir, outputDir string
	scratch        scratch
	timeout        time.Duration
	// stdin is the path of its input, and guarded the protection of the files that it changes; either may be absent.
	stdin   string
	guarded *protection
}

// run returns an error only if the output cannot be kept. A failure of the command is reported in the exit.
func (p process) run(ctx context.Context) (record.Exit, record.Status, error) {
	limited, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	stdout := &cappedFile{path: filepath.Join(p.outputDir, p.command.Name+".out")}
	stderr := &cappedFile{path: filepath.Join(p.outputDir, p.command.Name+".err")}
	cmd := exec.CommandContext(limited, p.command.Argv[0], p.command.Argv[1:]...)
	cmd.Dir = p.dir
	cmd.Stdout, cmd.Stderr = stdout, stderr
	cmd.Env = append(append(cmd.Environ(), assignments(p.command.Env)...), scratchVariable+"="+p.scratch.path)
	cmd.SysProcAttr = ownGroup()
	var killLater *time.Timer
	cmd.Cancel = func() error {
		if ctx.Err() != nil {
			killLater = time.AfterFunc(graceOnInterrupt, func() {
				_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // the group may be empty
				killMarked(scratchVariable, p.scratch.path)
			})
		}
		return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
	}
	cmd.WaitDelay = grace

	// The kernel sends the parent-death signal when the thread that started the child ends, not the process.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	start := time.Now()
	err := p.startAndWait(cmd)
	exit := record.Exit{Name: p.command.Name, Seconds: time.Since(start).Seconds()}
	if killLater != nil {
		killLater.Stop()
	}
	if err != nil {
		killMarked(scratchVariable, p.scratch.path)
	}
	status := record.Failed
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		status = record.OK
	case ctx.Err() != nil:
		status = record.Interrupted
		exit.Problem = "was stopped: " + context.Cause(ctx).Error()
	case limited.Err() != nil:
		status = record.Timeout
		exit.Problem = fmt.Sprintf("did not end within timeout = %s", p.timeout)
	default:
		exit.Problem = describeFailure(err)
	}
	return exit, status, errors.Join(stdout.Close(), stderr.Close())
}

func (p process) startAndWait(cmd *exec.Cmd) error {
	if p.stdin != "" {
		input, err := usertext.Open(p.stdin)
		if err != nil {
			return err
		}
		defer input.Close()
		cmd.Stdin = input
	}
	if p.guarded == nil {
		return cmd.Run()
	}
	cmd.Env = append(cmd.Env, guardedVariable+"="+p.scratch.path)
	if err := cmd.Start(); err != nil {
		return err
	}
	defer p.guarded.watch(cmd.Process.Pid)()
	return cmd.Wait()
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
func Output(ctx context.Context, argv ...string) (string, error) {
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return output(exec.CommandContext(ctx, argv[0], argv[1:]...))
}

func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %s", cmd.Args[0], describeFailure(err), strings.TrimSpace(stderr.String()))
	}
	return string(out), nil
}

// A cappedFile keeps the start and the end of a stream of any length. It makes no file for an empty one.
type cappedFile struct {
	path          string
	file          *os.File
	tail          []byte
	kept, dropped int64
	err           error
}

const headBytes, tailBytes = 8 << 20, 64 << 10

// Write never fails, so that the process is not disturbed. Close reports any error.
func (c *cappedFile) Write(data []byte) (int, error) {
	if c.file == nil && c.err == nil {
		c.file, c.err = os.Create(c.path)
	}
	head := data[:min(int64(len(data)), headBytes-c.kept)]
	c.kept += int64(len(head))
	if c.err == nil && len(head) > 0 {
		_, c.err = c.file.Write(head)
	}
	c.tail = append(c.tail, data[len(head):]...)
	if excess := len(c.tail) - tailBytes; excess > tailBytes {
		c.dropped += int64(excess)
		c.tail = append(c.tail[:0], c.tail[excess:]...)
	}
	return len(data), nil
}

func (c *cappedFile) Close() error {
	if c.file == nil {
		return c.err
	}
	if c.dropped > 0 {
		c.tail = append(fmt.Appendf(nil, "\n[... %d bytes were not kept ...]\n", c.dropped), c.tail...)
	}
	_, err := c.file.Write(c.tail)
	return errors.Join(c.err, err, c.file.Sync(), c.file.Close())
}
