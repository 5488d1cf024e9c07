package runner

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"hdf5lab/config"
	"hdf5lab/internal/record"
)

// Attend starts a command as Become does, but stays, so that there is someone to finish its trace. The command gets
// this process's input, output and signals. Its status is as the kernel gives it.
func Attend(command record.Command, c config.Case, site record.Site) (syscall.WaitStatus, error) {
	command = launch(command, c, site)
	cmd := exec.Command(command.Argv[0], command.Argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env, cmd.SysProcAttr = append(os.Environ(), assignments(command.Env)...), killedWithParent()
	signals := make(chan os.Signal, 16)
	for _, s := range []os.Signal{
		syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM,
		syscall.SIGXCPU,
	} {
		if !signal.Ignored(s) { // as under nohup, which the command is to inherit
			signal.Notify(signals, s)
		}
	}
	// The kernel sends the parent-death signal when the thread that started the child ends, not the process.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	go func() {
		for s := range signals {
			if s != syscall.SIGINT && s != syscall.SIGQUIT || !isInForeground() {
				_ = cmd.Process.Signal(s) // it may have ended
			}
		}
	}()
	if err := cmd.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		return 0, err
	}
	return cmd.ProcessState.Sys().(syscall.WaitStatus), nil
}

// isInForeground reports that the terminal sends its signals to the command as well.
func isInForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}

// EndAs ends this process as another has ended.
func EndAs(status syscall.WaitStatus) {
	if status.Signaled() {
		// Go's runtime catches some signals for good, so a shell takes the signal in its place.
		_ = syscall.Exec("/bin/sh", []string{"sh", "-c", `ulimit -c 0; kill -"$0" $$`, strconv.Itoa(int(status.Signal()))},
			nil)
		os.Exit(128 + int(status.Signal()))
	}
	os.Exit(status.ExitStatus())
}
