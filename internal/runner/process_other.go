//go:build !linux

package runner

import "syscall"

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// killMarked does nothing without /proc. On these systems, only the signal to the process group ends a run.
func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func killMarked(string, string) bool { return false }

func killedWithParent() *syscall.SysProcAttr { return nil }
