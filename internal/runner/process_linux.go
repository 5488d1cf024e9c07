package runner

import (
	"os"
	"slices"
	"syscall"

	"github.com/prometheus/procfs"
)

// ownGroup keeps the terminal's Ctrl-C from reaching the child, and ends the child if hdf5lab is killed.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}

// killMarked ends this node's processes of one run. Launchers move ranks out of their own
// process group, so the mark in the environment is the only thing that they all share.
func killMarked(scratchPath string) {
	mark := scratchVariable + "=" + scratchPath
	processes, _ := procfs.AllProcs() // without /proc there is nothing to find
	for _, p := range processes {
		if env, err := p.Environ(); err == nil && p.PID != os.Getpid() && slices.Contains(env, mark) {
			_ = syscall.Kill(p.PID, syscall.SIGKILL) // it may have ended meanwhile
		}
	}
}
