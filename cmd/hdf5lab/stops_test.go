package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hdf5lab/internal/testbed"
)

// changedFiles are all that changer.c touches.
var changedFiles = []string{
	"appended.h5", "updated", "overwritten.h5", "rotated.h5", "rotated.h5.1", "removed.h5", "created.h5", "next.tmp",
}

// describeFiles is a line of shell. For each file it prints the name, a checksum of its bytes, and one of its content
// and layout; or only the name, if it is missing.
var describeFiles = "for f in " + strings.Join(changedFiles, " ") + `; do printf %s $f; if [ -e $f ]; ` +
	`then printf ' %s %s' $(md5sum < $f | cut -c-32) $(h5dump -p $f 2>&1 | md5sum | cut -c-32); fi; echo; done`

// A promise holds the two states that each file may be in.
type promise struct{ before, plain []string }

func (p promise) expect(t *testing.T, described, after string) {
	t.Helper()
	for i, line := range strings.Split(strings.TrimSpace(described), "\n") {
		now, plain := strings.Fields(line), strings.Fields(p.plain[i])
		if line != p.before[i] && now[len(now)-1] != plain[len(plain)-1] {
			t.Fatalf("after %s: %s\nwas %s\nand a plain run leaves %s", after, line, p.before[i], p.plain[i])
		}
	}
}

// newPromise makes the files by a function that runs lines of shell in their directory.
func newPromise(t *testing.T, shell func(line string) string, program string, launch ...string) promise {
	shell("'" + program + "' make")
	plainDir := t.TempDir()
	testbed.Run(t, plainDir, program, "make").Expect(t, 0)
	testbed.Run(t, plainDir, launch...).Expect(t, 0)
	plain := testbed.Run(t, plainDir, "sh", "-c", describeFiles).Expect(t, 0).Stdout
	return promise{strings.Split(shell(describeFiles), "\n"), strings.Split(plain, "\n")}
}

func (l lab) shell(line string) string { return l.run("sh", "-c", line) }

// changerLab has a baseline that never ends, and a candidate whose files can be told from a plain run's.
func changerLab(t *testing.T, program, mode string) (lab, promise) {
	launch, args := []string{program, mode}, []string{"--", program, mode}
	if mode == "mpi" {
		launch = append([]string{testbed.Site.Tools["mpiexec"], "-n", "2"}, launch...)
		args = append([]string{"-n", "2"}, args...)
	}
	l := programLab(t, args...)
	l.edit("lab.ini", "repeats = 2", "repeats = 1000")
	return l, newPromise(t, l.shell, program, launch...)
}

func (l lab) isGuarding() bool { return l.has("runs/.guard") }

func (l lab) hasSetAside() bool {
	found, _ := fs.Glob(os.DirFS(l.dir), ".hdf5lab-originals-*/*.inode")
	return len(found) > 0
}

func TestFilesSurviveRandomStops(t *testing.T) {
	t.Parallel()
	program := testbed.CompileC(t, fixture("inject/testdata/changer.c"))
	for seed, mode := range []string{"serial", "mpi"} {
		t.Run(mode, func(t *testing.T) {
			l, files := changerLab(t, program, mode)
			random, repairs := rand.New(rand.NewPCG(uint64(seed), 0)), 0
			for stop := range 21 {
				delay := time.Duration(1+random.IntN(500*(1+seed))) * time.Millisecond
				args := [][]string{{"run", "baseline"}, {"try", "alignment-increment=4096"}}[random.IntN(2)]
				if stop%3 == 0 {
					// Each step of the program sleeps, so it needs more than that.
					l.edit("lab.ini", "timeout = ", fmt.Sprintf("timeout = %s\n# ", delay%(120*time.Millisecond)+time.Millisecond))
					l.hdf5lab(args...).Expect(t, 1, "did not end within")
					l.edit("lab.ini", "timeout = ", "timeout = 20s\n# ")
				} else {
					command := l.start(args...)
					l.await("a run to begin", l.isGuarding)
					time.Sleep(delay)
					if stop%2 == 0 { // most of a short run is its start, so half of the stops wait for its work
						l.await("a file to be changed", l.hasSetAside)
						time.Sleep(delay % (100 * time.Millisecond))
					}
					command.end([]os.Signal{os.Interrupt, os.Kill}[stop%3-1])
				}
				if stop%3 == 2 {
					repairs += strings.Count(l.ok("status").Stderr, "as they were before")
				}
				files.expect(t, l.shell(describeFiles), fmt.Sprintf("stop %d, %s into %s", stop, delay, args))
			}
			if repairs == 0 {
				t.Error("no kill came while files were changed")
			}
		})
	}
}

func TestFilesSurviveAFullDisk(t *testing.T) {
	t.Parallel()
	program := testbed.CompileC(t, fixture("inject/testdata/changer.c"))
	dir := t.TempDir()
	inside := smallDisk(t, dir+"/small")
	shell := func(line string) string { return inside("cd small && "+line).Expect(t, 0).Stdout }
	files := newPromise(t, shell, program, program, "serial")
	shell("hdf5lab init ../lab -- '" + program + "' serial")
	lab{t, dir + "/lab"}.edit("lab.ini", "repeats = 6", "repeats = 1")
	random, refusals := rand.New(rand.NewPCG(1, 0)), 0
	for stop := range 8 {
		// The program needs 1.6 MiB more, and the copies of its files 130 KiB.
		freeKiB := 40 + random.IntN(1400)>>(stop%2*4)
		shell(fmt.Sprintf("rm -f created.h5 filler; head -c %dk /dev/zero > spare; cat /dev/zero > filler; rm spare",
			freeKiB))
		exit := inside("hdf5lab -C lab run baseline").Expect(t, 1)
		refusals += strings.Count(exit.Stderr, "stopped before the file was changed")
		files.expect(t, shell(describeFiles), fmt.Sprintf("a run with %d KiB free:\n%s", freeKiB, exit.Stderr))
	}
	if refusals == 0 || refusals == 8 {
		t.Errorf("the disk was too full for the copies %d times in 8", refusals)
	}
}

func TestARepairKeepsWhatTheUserDidSince(t *testing.T) {
	t.Parallel()
	l := programLab(t, "--", "sh", "-c", "echo run >> in.h5; echo run >> other.h5; echo run > new.h5; sleep 600")
	l.write("in.h5", "old\n")
	l.write("other.h5", "old\n")
	command := l.start("run", "baseline")
	l.await("the program's files", func() bool { return l.has("new.h5") })
	command.end(os.Kill)
	l.await("the program to be ended", func() bool { return len(l.processes()) == 0 })

	copied := lab{t, filepath.Join(t.TempDir(), "copy")}
	l.run("cp", "-a", l.dir, copied.dir)
	copied.hdf5lab("status").Expect(t, 0, "This lab was copied")
	time.Sleep(5 * time.Second) // past the margin after the run's last sign of life
	l.write("in.h5", "later\n")
	moved := lab{t, l.dir + " moved"}
	testbed.Check(t, os.Rename(l.dir, moved.dir))
	moved.hdf5lab("status").Expect(t, 0, "in.h5 was changed after hdf5lab had been killed", "as they were before")
	if got := moved.shell("cat in.h5 in.h5.before-hdf5lab other.h5"); got != "later\nold\nold\n" || moved.has("new.h5") {
		t.Errorf("the files hold %q", got)
	}
}
