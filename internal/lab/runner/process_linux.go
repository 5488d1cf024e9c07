package runner

import (
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// ownGroup keeps the terminal's Ctrl-C from reaching the child, and ends the child if hdf5lab is killed.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}

// ownSession keeps a child alive when hdf5lab's process group or terminal is ended.
func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// killMarked kills this node's processes whose environment has a variable with a value, and waits a moment until they
// are gone. Launchers move ranks out of their process group, so that variable is all that a run's processes share.
func killMarked(variable, value string) {
	const rounds, pause = 100, 10 * time.Millisecond
	for range rounds {
		alive := false
		processes, _ := procfs.AllProcs() // without /proc there is nothing to find
		for _, p := range processes {
			if env, _ := p.Environ(); p.PID != os.Getpid() && slices.Contains(env, variable+"="+value) {
				alive = true
				_ = syscall.Kill(p.PID, syscall.SIGKILL) // it may have ended meanwhile
			}
		}
		if !alive {
			break
		}
		time.Sleep(pause)
	}
}

func killedWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

// awaitExit returns when a child has ended, and leaves its status to be collected.
func awaitExit(pid int) {
	for unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil) == unix.EINTR {
		continue
	}
}

// closeInheritedOnExec keeps later children from inheriting the descriptors that hdf5lab has inherited, as by 3>>log. A
// write to one of those could not be made private.
func closeInheritedOnExec() {
	entries, _ := os.ReadDir("/proc/self/fd") // without /proc no run can be private
	for _, e := range entries {
		if descriptor, _ := strconv.Atoi(e.Name()); descriptor > 2 {
			syscall.CloseOnExec(descriptor)
		}
	}
}

// punchHole frees a part of a file, if its file system can.
func punchHole(file *os.File, offset, length int64) {
	_ = unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, offset, length)
}
