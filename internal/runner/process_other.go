//go:build !linux

package runner

import "syscall"

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// killMarked needs /proc. Here, the signal to the process group has to do.
func killMarked(string) {}
