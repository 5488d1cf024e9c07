package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

// compiled has the path of each program that many tests run, and that none of them changes.
var compiled = struct {
	sync.Mutex
	paths map[string]string
}{paths: map[string]string{}}

func compiledOnce(t *testing.T, name string) string {
	compiled.Lock()
	defer compiled.Unlock()
	if compiled.paths[name] == "" {
		built, lasting := testbed.CompileC(t, fixture("native/testdata/"+name+".c")), testbed.Bin+"/compiled/"+name
		testbed.Check(t, errors.Join(os.MkdirAll(filepath.Dir(lasting), 0o777), os.Rename(built, lasting)))
		compiled.paths[name] = lasting
	}
	return compiled.paths[name]
}

func hazardsInC(t *testing.T) string { return compiledOnce(t, "hazards") }

func inPython(t *testing.T, args ...string) []string {
	return append([]string{testbed.H5py(t), fixture("native/testdata/hazards.py")}, args...)
}

func pythonLab(t *testing.T, args ...string) lab {
	return programLab(t, append([]string{"--"}, inPython(t, args...)...)...)
}

// run starts a program in the lab's directory, without hdf5lab.
func (l lab) run(argv ...string) string {
	l.Helper()
	return testbed.Run(l, l.dir, argv...).Expect(l, 0).Stdout
}

func (l lab) has(name string) bool {
	_, err := os.Lstat(filepath.Join(l.dir, name))
	return err == nil
}

func TestAnInterruptedAppendLeavesTheEarlierCopy(t *testing.T) {
	t.Parallel()
	l := pythonLab(t, "add_results")
	l.run(inPython(t, "make_archive")...)
	before := l.read("archive.h5")
	command := l.start("run", "baseline")
	l.await("the program to be under way", func() bool { return l.has("under-way") })
	command.end(os.Interrupt).Expect(t, 1, "interrupted", "archive.h5.before-hdf5lab")
	if l.read("archive.h5.before-hdf5lab") != before {
		t.Error("the copy is not the file from before Ctrl-C")
	}
	l.write("archive.h5", before)
	l.edit("lab.ini", "timeout = 20s", "timeout = 2s")
	l.hdf5lab("run", "baseline").Expect(t, 1, "did not end within")
	if l.read("archive.h5.before-hdf5lab") != before {
		t.Error("an earlier copy was replaced")
	}
}

func TestAnInputIsUpdatedOnceByTuning(t *testing.T) {
	t.Parallel()
	l, plain := pythonLab(t, "double"), lab{t, t.TempDir()}
	l.run(inPython(t, "make_archive")...)
	plain.run(inPython(t, "make_archive")...)
	plain.run(inPython(t, "double")...)
	l.ok("tune")
	l.ok("run", "baseline")
	if l.run("h5dump", "archive.h5") != plain.run("h5dump", "archive.h5") {
		t.Error("the input is not as one plain run leaves it")
	}
}

func TestALossyChangeIsSeenHoweverTheResultLeavesTheProgram(t *testing.T) {
	t.Parallel()
	for way, evidence := range map[string]string{
		"plain": "out.h5:/t differs", "rename": "out.h5:/t differs", "pool": "out.h5:/t differs",
		"fileobj": "out.h5:/t differs", "stdout": "it prints", "text": "result.txt differs",
	} {
		t.Run(way, func(t *testing.T) {
			l := pythonLab(t, "lossy", way)
			tested := l.try(1, "chunk=400x1")
			if tested.Verdict != compare.Unsafe || tested.Output != "different" || !strings.Contains(tested.Summary, evidence) {
				t.Errorf("%+v", tested)
			}
			if written := l.runs()[0].Metrics["payload_bytes"]; written != 400*100*8 {
				t.Errorf("%v bytes were seen to be written", written)
			}
			if !strings.HasPrefix(evidence, "out.h5") {
				return
			}
			left := l.run(inPython(t, "show_lossy")...)
			l.run(inPython(t, "lossy", way)...)
			if plain := l.run(inPython(t, "show_lossy")...); left != plain {
				t.Errorf("the file that was left sums to %s, and that of a plain run to %s", left, plain)
			}
		})
	}
}

func TestNoOutputIsNotEqualOutput(t *testing.T) {
	t.Parallel()
	tested := pythonLab(t, "lossy", "nothing").try(0, "chunk=400x1")
	if tested.Output != "not-compared" || !strings.Contains(tested.Warnings[0],
		"It is not recommended: chunk can change") {
		t.Errorf("%+v", tested)
	}
}

func TestANameWithAPrefixIsFollowed(t *testing.T) {
	t.Parallel()
	// Only ROMIO knows such prefixes. To OMPIO, one is part of the name.
	for _, layer := range []string{"^ompio", "ompio"} {
		l := programLab(t, "-n", "1", "--", hazardsInC(t), "named", "ufs:out.h5")
		if testbed.Site.Library.IsOpenMPI() {
			l.edit("lab.ini", "[baseline]", "[baseline]\nmca.io = "+layer)
		}
		l.hdf5lab("try", "chunk-cache=2MiB").Expect(t, 1, "differs from run to run", "out.h5:/d differs")
	}
}

// The cache saves 7 of 8 decompressions in each worker, so its gain does not depend on this machine's speed.
func TestWorkersAreTuned(t *testing.T) {
	l := workersLab(t)
	l.edit("lab.ini", "budget = 8", "budget = 8\neffort = property")
	tuned := decode[model.Tuned](t, l.ok("tune", "--json"))
	if !tuned.Confirmed || tuned.Settings["chunk-cache"] == "" || tuned.Output != "equal" {
		t.Errorf("%+v", tuned)
	}
	l.expectWorkersSideBySide()
}

func TestTheTimesOfWorkersAreNotAddedUp(t *testing.T) {
	t.Parallel()
	l := workersLab(t)
	l.ok("run", "baseline")
	l.expectWorkersSideBySide()
}

func workersLab(t *testing.T) lab {
	l := pythonLab(t, "pool_reader")
	l.run(inPython(t, "make_table")...)
	return l
}

func (l lab) expectWorkersSideBySide() {
	runs := l.runs()
	if read := runs[0].Metrics["read_bytes"]; read != 16*100*8 {
		l.Errorf("the workers were seen to read %v bytes", read)
	}
	for _, r := range runs {
		if r.Metrics["total_s"] > r.Metrics["wall_s"] {
			l.Errorf("the workers' times were added up: %+v", r.Metrics)
		}
	}
}

// The setting stands in the baseline, so that the test does not depend on its being confirmed on this machine.
func TestExecHoldsBackWhatIsUnsafeOnOtherInput(t *testing.T) {
	t.Parallel()
	program := hazardsInC(t)
	l := programLab(t, "--", program, "planes", "32")
	l.edit("lab.ini", "[baseline]", "[baseline]\nfill-values = false")
	lastPlane := []string{"h5dump", "-d", "d", "-s", "31,0", "-c", "1,1", "out.h5"}
	l.hdf5lab("exec", "--", program, "planes", "20").Expect(t, 0, "fill-values = false is held back", "--force")
	testbed.Contains(t, l.run(lastPlane...), "(31,0): -999")
	l.ok("exec", "--force", "--", program, "planes", "20")
	testbed.Contains(t, l.run(lastPlane...), "(31,0): 0")

	l = programLab(t, "-n", "2", "--", program, "columns", "4")
	l.edit("lab.ini", "[baseline]", "[baseline]\nmpi-io = collective")
	l.hdf5lab("exec", "-n", "2", "--", program, "columns", "3").Expect(t, 0, "mpi-io = collective is held back", "done")

	l = pythonLab(t, "lossy", "stdout")
	l.edit("lab.ini", "[baseline]", "[baseline]\nchunk = 400x1")
	lossy := inPython(t, "lossy", "stdout")
	l.hdf5lab(append([]string{"exec", "--"}, lossy...)...).Expect(t, 0, "its filter may be lossy", l.run(lossy...))
}

func TestWorkThatMovesIntoTheClosingIsNoGain(t *testing.T) {
	t.Parallel()
	tested := programLab(t, "--", hazardsInC(t), "unclosed", "H5close").try(0, "chunk-cache=64MiB")
	// Without the closing, it would seem some 30 times faster.
	if tested.Output != "equal" || *tested.Speedup.Speedup > 3 {
		t.Errorf("%+v", tested)
	}
}

func TestAHangNamesTheCallOfEachRank(t *testing.T) {
	t.Parallel()
	l := programLab(t, "-n", "2", "--", hazardsInC(t), "hangs")
	l.edit("lab.ini", "timeout = 20s", "timeout = 5s")
	l.hdf5lab("run", "baseline").Expect(t, 1, "rank 0 stood in H5Fflush",
		"rank 1 stood outside HDF5, after H5Dwrite of /d")
	l.shell("rm out.h5") // the first run is not undone
	l.expectClean()
}

func TestStandardInput(t *testing.T) {
	t.Parallel()
	program := hazardsInC(t)
	for _, launcher := range []string{"", "-n 1"} {
		l := lab{t, t.TempDir()}
		l.write("my input", "42")
		l.run("sh", "-c", `hdf5lab init `+launcher+` -- "$0" reads_input < "my input"`, program)
		l.edit("lab.ini", "repeats = 6", "repeats = 1")
		l.ok("run", "baseline")
		testbed.Contains(t, l.run("h5dump", "out.h5"), "(0,0): 42")
		l.write("my input", "43")
		l.hdf5lab("status").Expect(t, 0, "my input changed")
		l.edit("lab.ini", "my input", "other")
		l.hdf5lab("run", "baseline").Expect(t, 2, "lab.ini:5:", "does not exist")
		l.edit("lab.ini", "< 'other'", "> log")
		l.hdf5lab("run", "baseline").Expect(t, 2, "lab.ini:5:", "no shell runs the command")
	}
}
