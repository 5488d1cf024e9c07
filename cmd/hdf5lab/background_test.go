package main

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"

	"hdf5lab/internal/testing/testbed"
)

// A background command runs while the test does something to it.
type background struct {
	*exec.Cmd
	output *bytes.Buffer
}

func (l lab) start(args ...string) background {
	b := background{exec.CommandContext(l.Context(), "hdf5lab", args...), new(bytes.Buffer)}
	b.Dir, b.Stdout, b.Stderr, b.SysProcAttr = l.dir, b.output, b.output, &syscall.SysProcAttr{Setpgid: true}
	if err := b.Start(); err != nil {
		l.Fatal(err)
	}
	return b
}

// end sends a signal, unless it is nil, and waits.
func (b background) end(signal os.Signal) testbed.Exit {
	if signal != nil {
		_ = b.Process.Signal(signal) // it may have ended by itself
	}
	_ = b.Wait() // the status says how
	return testbed.Exit{Status: b.ProcessState.ExitCode(), Stdout: b.output.String()}
}

func (l lab) await(what string, happened func() bool) {
	l.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			l.Fatalf("waited in vain for %s", what)
		}
	}
}

// processes returns those that runs of this lab have started.
func (l lab) processes() procfs.Procs {
	all, _ := procfs.AllProcs()
	prefix := "HDF5LAB_SCRATCH=" + filepath.Dir(l.dir)
	return slices.DeleteFunc(all, func(p procfs.Proc) bool {
		env, _ := p.Environ()
		return !slices.ContainsFunc(env, func(entry string) bool { return strings.HasPrefix(entry, prefix) })
	})
}

func (l lab) ranks() procfs.Procs {
	return slices.DeleteFunc(l.processes(), func(p procfs.Proc) bool {
		name, _ := p.Comm()
		return name != "hdf5_iotest"
	})
}

// awaitWriting returns once the benchmark is under way.
func (l lab) awaitWriting() {
	l.await("the benchmark's file", func() bool {
		files, _ := fs.Glob(os.DirFS(l.dir), "hdf5lab-scratch-*/*.h5")
		return len(files) > 0
	})
}

func (l lab) expectClean() {
	l.Helper()
	l.await("every process of the lab to end", func() bool { return len(l.processes()) == 0 })
	l.expectNoScratch()
}

// finished returns the content of every file of the runs that have ended.
func (l lab) finished() map[string]string {
	files := map[string]string{}
	ends, _ := fs.Glob(os.DirFS(l.dir), "runs/*/end.json")
	for _, end := range ends {
		names, _ := fs.Glob(os.DirFS(l.dir), filepath.Dir(end)+"/*")
		for _, name := range names {
			files[name] = l.read(name)
		}
	}
	return files
}

func (l lab) expectKept(before map[string]string) {
	l.Helper()
	now := l.finished()
	for name, text := range before {
		if kept, there := now[name]; !there || kept != text {
			l.Errorf("%s was changed or lost", name)
		}
	}
}

// expectGoodRuns fails if a launch is missing or was made twice.
func (l lab) expectGoodRuns(want int) {
	l.Helper()
	good := 0
	for _, r := range l.runs() {
		if r.Status == "ok" {
			good++
		}
	}
	if good != want {
		l.Errorf("%d runs are good, want %d", good, want)
	}
}
