package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/testbed"
)

func hazardsInC(t *testing.T) string {
	return testbed.CompileC(t, fixture("inject/testdata/hazards.c"))
}

func inPython(t *testing.T, args ...string) []string {
	return append([]string{testbed.H5py(t), fixture("inject/testdata/hazards.py")}, args...)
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

func TestAFileSurvivesAnInterruptedAppend(t *testing.T) {
	t.Parallel()
	l := pythonLab(t, "add_results")
	l.run(inPython(t, "make_archive")...)
	before := l.read("archive.h5")
	command := l.start("run", "baseline")
	l.await("the program to be under way", func() bool { return l.has("under-way") })
	command.end(os.Interrupt).Expect(t, 1, "interrupted")
	if l.read("archive.h5") != before {
		t.Error("Ctrl-C has changed the file")
	}
	l.edit("lab.ini", "timeout = 20s", "timeout = 2s")
	l.hdf5lab("run", "baseline").Expect(t, 1, "did not end within")
	if l.read("archive.h5") != before {
		t.Error("the time-out has changed the file")
	}
}

func TestAnInputIsNotUpdatedByTuning(t *testing.T) {
	t.Parallel()
	l := pythonLab(t, "double")
	l.run(inPython(t, "make_archive")...)
	before := l.read("archive.h5")
	l.ok("tune")
	if l.read("archive.h5") != before {
		t.Error("the input was changed")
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
			if tested.Verdict != outcome.Unsafe || tested.Output != "different" || !strings.Contains(tested.Summary, evidence) {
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
		// A baseline that names no setting is a plain run, whose output stays.
		if testbed.Site.Library.IsOpenMPI() {
			l.expectNoScratch()
		}
	}
}

// The cache saves 7 of 8 decompressions in each worker, so its gain does not depend on this machine's speed.
func TestWorkersAreTuned(t *testing.T) {
	l := pythonLab(t, "pool_reader")
	l.run(inPython(t, "make_table")...)
	tuned := decode[outcome.Tuned](t, l.ok("tune", "--json"))
	if !tuned.Confirmed || tuned.Settings["chunk-cache"] == "" || tuned.Output != "equal" {
		t.Errorf("%+v", tuned)
	}
	for _, r := range l.runs() {
		if r.Metrics["total_s"] > r.Metrics["wall_s"] {
			t.Errorf("the workers' times were added up: %+v", r.Metrics)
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

func TestFilesThatAreNotProtectedAreNamed(t *testing.T) {
	t.Parallel()
	l := programLab(t, "--", "sh", "-c", "echo a >> log.txt; cat mine.txt; : >> mine.txt")
	l.hdf5lab("run", "baseline").Expect(t, 0, "were not put back: log.txt.")
	testbed.Contains(t, l.read("logbook.html"), "were not put back: log.txt.")
}

func TestAScriptsOwnToolsAreGuardedToo(t *testing.T) {
	t.Parallel()
	const script = `cp other.h5 copied.h5; mv data moved; echo x >> moved/deep/in.h5; ln linked.h5 second; echo x >> second
echo x >> symlink; rm -rf gone; truncate -s 0 emptied.h5; exec 3< held.h5; echo x >> held.h5; grep -q x <&3`
	l := programLab(t, "--", "sh", "-ec", script)
	l.edit("lab.ini", "# prepare = cp start.h5 state.h5", "prepare = rm -rf moved")
	names := []string{"other.h5", "copied.h5", "data/deep/in.h5", "linked.h5", "target.h5", "gone/in.h5", "emptied.h5",
		"held.h5"}
	var before []os.FileInfo
	for _, name := range names {
		l.write(name, "\x89HDF\r\n\x1a\n"+strings.ToUpper(name))
		info, _ := os.Stat(filepath.Join(l.dir, name))
		before = append(before, info)
	}
	testbed.Check(t, os.Symlink("target.h5", filepath.Join(l.dir, "symlink")))
	l.ok("run", "baseline")
	for i, name := range names {
		info, _ := os.Stat(filepath.Join(l.dir, name))
		if l.read(name) != "\x89HDF\r\n\x1a\n"+strings.ToUpper(name) || !os.SameFile(info, before[i]) ||
			!info.ModTime().Equal(before[i].ModTime()) || info.Mode() != before[i].Mode() {
			t.Errorf("%s is not as it was: %q", name, l.read(name))
		}
	}
}

func TestProgramsThatCannotLoadTheLibrary(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	source := testbed.Write(t, dir, "static.c", "#include <stdio.h>\n"+
		`int main(void) { fputs("x", fopen("in.h5", "a")); return fputs("x", fopen("new.h5", "a")) < 0; }`)
	testbed.Run(t, dir, "cc", "-static", "-o", "static", source).Expect(t, 0)
	l := programLab(t, "--", dir+"/static")
	l.write("in.h5", "mine")
	l.ok("run", "baseline")
	if l.read("in.h5") != "mine" || l.read("new.h5") != "x" {
		t.Errorf("the files hold %q and %q", l.read("in.h5"), l.read("new.h5"))
	}
	// Behind a script it cannot be known beforehand, so its first change is its last.
	l = programLab(t, "--", "sh", "-c", "'"+dir+"/static'")
	l.write("in.h5", "mine")
	l.hdf5lab("tune").Expect(t, 1, "in.h5 was changed during the run")
	if l.read("in.h5") != "minex" || slices.ContainsFunc(l.runs(), func(r outcome.Run) bool { return r.Status != "ok" }) {
		t.Errorf("the file holds %q", l.read("in.h5"))
	}
}
