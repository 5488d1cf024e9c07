package runner

import (
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// ownGroup keeps the terminal's Ctrl-C from reaching the child, and ends the child if hdf5lab is killed.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}

// ownSession keeps a child alive when hdf5lab's process group or terminal is ended.
func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// killMarked ends this node's processes of one run, waits a moment until they are gone, and reports whether there were
// any. Launchers move ranks out of their own process group, so the mark in the environment is all that they share.
func killMarked(variable, scratchPath string) (found bool) {
	const rounds, pause = 100, 10 * time.Millisecond
	for range rounds {
		alive := false
		processes, _ := procfs.AllProcs() // without /proc there is nothing to find
		for _, p := range processes {
			if env, _ := p.Environ(); p.PID != os.Getpid() && slices.Contains(env, variable+"="+scratchPath) {
				alive = true
				_ = syscall.Kill(p.PID, syscall.SIGKILL) // it may have ended meanwhile
			}
		}
		if !alive {
			break
		}
		found = true
		time.Sleep(pause)
	}
	return found
}

func killedWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
