//go:build !linux

package runner

import "syscall"

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// These two are for a user's program, which runs on Linux alone.
func awaitExit(int)       {}
func keepOwnDescriptors() {}

// killMarked does nothing without /proc. On these systems, only the signal to the process group ends a run.
func killMarked(string, string) bool { return false }

func killedWithParent() *syscall.SysProcAttr { return nil }
