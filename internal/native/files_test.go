package native_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hdf5lab/internal/base/host"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/safety/private"
	"hdf5lab/internal/testing/testbed"
)

// A guardedJob has had its first run in dir.
type guardedJob struct {
	*testing.T
	dir     string
	argv    []string
	first   testbed.Exit
	report  private.Report
	outputs []string
	earlier private.Earlier
}

func (j guardedJob) start(scratch string) testbed.Exit {
	binaries, err := runner.NativeBinaries(j.Context())
	testbed.Check(j, err)
	return testbed.Run(j, scratch, append([]string{binaries.Starter(), "-C", j.dir, "--"}, j.argv...)...)
}

func runFirst(t *testing.T, dir string, argv ...string) guardedJob {
	j, scratch := guardedJob{T: t, dir: dir, argv: argv}, t.TempDir()
	files, err := private.BeginReal(filepath.Join(t.TempDir(), "copies"), scratch)
	testbed.Check(t, err)
	j.first = j.start(scratch)
	j.outputs, err = files.Changes(&j.report)
	testbed.Check(t, err)
	j.earlier, err = files.Earlier()
	testbed.Check(t, err)
	return j
}

// runPrivately fails the test if the run has touched a file of the user's.
func (j guardedJob) runPrivately(landlock bool) (exit testbed.Exit, report private.Report) {
	scratch, before := j.TempDir(), testbed.Tree(j, j.dir, true)
	files, err := private.BeginPrivate(scratch, j.earlier, private.Confinement{On: landlock})
	testbed.Check(j, err)
	exit = j.start(scratch)
	if diff := cmp.Diff(before, testbed.Tree(j, j.dir, true)); diff != "" {
		j.Errorf("a private run has changed the user's files:\n%s", diff)
	}
	outputs, err := files.Changes(&report)
	testbed.Check(j, err)
	if diff := cmp.Diff(j.outputs, outputs); diff != "" && exit.Status == 0 {
		j.Errorf("it has other outputs than the first run:\n%s", diff)
	}
	return exit, report
}

// The kernel is the oracle: each call of a private run must end as it does on real files.
func TestFirstAndPrivateRunsSeeWhatAPlainRunSees(t *testing.T) {
	script, _ := filepath.Abs("testdata/file_calls.py")
	// With 23 and 25, a link takes the place of a directory in which files were changed.
	for seed := range 6 * *testbed.MoreSeeds {
		seed += 20
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			plainDir, dir, argv := t.TempDir(), t.TempDir(), []string{testbed.Python, "-S", script, fmt.Sprint(seed)}
			testbed.Run(t, plainDir, append(argv, "make")...).Expect(t, 0)
			testbed.Run(t, dir, append(argv, "make")...).Expect(t, 0)
			plain := testbed.Run(t, plainDir, append(argv, "run")...).Expect(t, 0)
			job := runFirst(t, dir, append(argv, "run")...)
			if diff := cmp.Diff(plain, job.first) +
				cmp.Diff(testbed.Tree(t, plainDir, false), testbed.Tree(t, dir, false)); diff != "" {
				t.Fatalf("the first run is no plain one:\n%s", diff)
			}
			if obstacle := job.report.Obstacle(false); obstacle != nil {
				t.Errorf("it could not be repeated, since %s", obstacle)
			}
			private, report := job.runPrivately(seed%2 == 0 && host.HasLandlock())
			if diff := cmp.Diff(plain, private) + cmp.Diff(job.report.Others, report.Others); diff != "" {
				t.Errorf("the private run has seen or left something else:\n%s", diff)
			}
		})
	}
}

func TestWhatPassesTheHooksIsNoticedAndThenRefused(t *testing.T) {
	t.Parallel()
	dynamic := testbed.CompilePlainC(t, "testdata/escapes.c", "-ldl")
	static := testbed.CompilePlainC(t, "testdata/escapes.c", "-static", "-DSTATIC")
	for _, argv := range [][]string{
		{dynamic, "unlink"}, {dynamic, "truncate"}, {dynamic, "rename"}, {dynamic, "append"}, {static, "truncate"},
		{"env", "-i", static, "truncate"},
	} {
		dir := t.TempDir()
		testbed.Write(t, dir, "precious", "data")
		job := runFirst(t, dir, argv...)
		if job.first.Status != 0 || job.report.Obstacle(false) == nil || job.report.Obstacle(true) != nil {
			t.Errorf("%q: %+v", argv, job)
		}
		testbed.NeedLandlock(t)
		testbed.Write(t, dir, "precious", "data")
		if exit, _ := job.runPrivately(true); exit.Status != 1 {
			t.Errorf("%q: %+v", argv, exit)
		}
	}
}

func TestWithoutLandlockAPrivateRunStartsNothingThatItCannotSee(t *testing.T) {
	t.Parallel()
	job := guardedJob{T: t, dir: t.TempDir()}
	testbed.Write(t, job.dir, "precious", "data")
	job.argv = []string{"env", testbed.CompilePlainC(t, "testdata/escapes.c", "-static", "-DSTATIC"), "truncate"}
	exit, _ := job.runPrivately(false)
	exit.Expect(t, 126, "Permission denied")
	job.argv = []string{testbed.CompilePlainC(t, "testdata/escapes.c", "-ldl"), "syscall"}
	exit, _ = job.runPrivately(false)
	exit.Expect(t, 0)
}

func TestAFileIsCopiedOnceAndOnlyIfItChanges(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testbed.Run(t, dir, testbed.H5py(t), "-c", `import h5py
for name in "read", "written", "removed": h5py.File(name + ".h5", "w")["x"] = range(100000)`).Expect(t, 0)
	written, _ := os.Stat(filepath.Join(dir, "written.h5"))
	removed, _ := os.Stat(filepath.Join(dir, "removed.h5"))
	job := runFirst(t, dir, testbed.H5py(t), "-c", `import h5py, os
for i in range(3):
    with h5py.File("read.h5", "a") as f, h5py.File("written.h5", "a") as g:
        g["x"][0] += f["x"][7]
        print(h5py.File("written.h5")["x"][0])
os.remove("removed.h5")`)
	job.first.Expect(t, 0, "7\n14\n21\n")
	entries := job.earlier.Entries
	if len(entries) != 2 || entries[0].Path != dir+"/removed.h5" || entries[1].Path != dir+"/written.h5" {
		t.Fatalf("%+v", entries)
	}
	kept, _ := os.Stat(job.earlier.CopyOf(entries[0]))
	if now, _ := os.Stat(entries[1].Path); !os.SameFile(now, written) || !os.SameFile(kept, removed) {
		t.Error("a file was replaced, or one that was only removed was copied")
	}
	exit, report := job.runPrivately(host.HasLandlock())
	if exit.Expect(t, 0, "7\n14\n21\n"); report.WrittenBytes > 1.1*float64(written.Size()) {
		t.Errorf("the private run has %v bytes of its own", report.WrittenBytes)
	}
}
