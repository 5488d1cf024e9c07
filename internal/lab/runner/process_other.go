//go:build !linux

package runner

import (
	"os"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// These are for a user's program, which runs on Linux alone.
func awaitExit(int)                    {}
func closeInheritedOnExec()            {}
func punchHole(*os.File, int64, int64) {}

// killMarked does nothing without /proc. On these systems, only the signal to the process group ends a run.
func killMarked(string, string) {}

func killedWithParent() *syscall.SysProcAttr { return nil }
