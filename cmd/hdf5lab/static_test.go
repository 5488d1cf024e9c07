package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

// staticLab has the flags in a file, since Debian's compiler wrappers link HDF5 statically.
func staticLab(t *testing.T) lab {
	testbed.UseDebiansLibraries(t)
	l := lab{t, t.TempDir()}
	l.write("flags", l.ok("link-flags", "options").Stdout)
	return l
}

func TestAStaticProgramIsRelinkedAndTuned(t *testing.T) {
	l := staticLab(t)
	source := testbed.Read(t, testbed.Root(), "examples/simulation.c")
	l.write("sim.c", strings.Replace(source, "STEPS = 10", "STEPS = 1", 1))
	l.shell("h5pcc -g -o plain sim.c && h5pcc -g -o sim sim.c $(cat flags) && mpiexec -n 2 ./sim")
	if strings.Contains(l.run("ldd", "sim"), "hdf5") {
		t.Fatal("the program needs a shared library of HDF5's or of hdf5lab's")
	}
	l.hdf5lab("record", "-o", "unseen", "-n", "2", "--", "./plain").Expect(t, 0, "statically", "hdf5lab link-flags")
	l.hdf5lab("-C", "spared", "tune", "--max-runs", "2", "-n", "2", "--", l.dir+"/plain").
		Expect(t, 1, "statically", "hdf5lab link-flags")
	if l.has("spared/simulation.h5") {
		t.Error("one of two runs was spent on a program that cannot be recorded")
	}

	l.ok("init", "-n", "2", "--", "./sim")
	l.edit("lab.ini", "repeats = 6\n", "repeats = 6\nsearch-on = replay\n")
	l.edit("lab.ini", "# budget = 30m", "budget = 1\nmpi-io = as-is")
	l.ok("tune", "--max-runs", "2")
	triesChunks := func(r model.Run) bool { return r.Kind == "replay" && r.Settings["layout"] == "chunked" }
	if !slices.ContainsFunc(l.runs(), triesChunks) {
		t.Error("the search has not tried chunks on the replay")
	}
	// Whether the search confirms a fix depends on the machine. That a setting reaches the program does not.
	tried := decode[model.Tested](t, l.ok("try", "--json", "--max-runs", "30", "layout=chunked", "chunk=20000x8"))
	if tried.Output != "equal" || tried.Verdict == compare.NotInEffect || tried.ConfirmedOn != "program" {
		t.Errorf("%+v", tried)
	}
	if where := l.status().Findings[0].Where; len(where) == 0 || where[0] != "sim.c:33" {
		t.Errorf("the slow line is %q", where)
	}
	l.edit("lab.ini", "[baseline]", "[baseline]\nlayout = chunked\nchunk = 5000x8")
	l.ok("exec", "-n", "2", "--", "./sim")
	testbed.Contains(t, l.run("h5dump", "-pH", "simulation.h5"), "CHUNKED ( 5000, 8 )")
}

func TestRelinkingDrawsInEveryFunctionAndNamesFortransLines(t *testing.T) {
	l := staticLab(t)
	l.write("program.f90", testbed.Read(t, fixture("native/testdata/program.f90")))
	l.write("serial.c", "#include <hdf5.h>\nint main(void) { return H5Fcreate(\"a.h5\", H5F_ACC_TRUNC, 0, 0) < 0; }")
	l.shell("h5pfc -g -o program program.f90 $(cat flags) && h5cc -o serial serial.c $(cat flags)")
	for program, flavor := range map[string]string{"program": "openmpi", "serial": "serial"} {
		archive, _ := filepath.Glob("/usr/lib/*/libhdf5_" + flavor + ".a")
		defined := l.run("nm", "--defined-only", archive[0])
		for _, left := range regexp.MustCompile(` w (H5\w+)`).FindAllStringSubmatch(l.run("nm", program), -1) {
			if strings.Contains(defined, " "+left[1]+"\n") {
				t.Errorf("%s was not linked into %s", left[1], program)
			}
		}
	}
	l.record("-n", "1", "--", "./program")
	isElsewhere := func(line diagnose.Line) bool {
		return !strings.HasPrefix(line.Where, "program.f90:") && line.Call != "H5close" // that is made at the exit
	}
	if lines := l.diagnosis().Lines; len(lines) == 0 || slices.ContainsFunc(lines, isElsewhere) {
		t.Errorf("%+v", lines)
	}
	l.expectSameCalls(l.replay())

	// It leaves the closing to HDF5, and the trace has that too.
	testbed.Check(t, os.RemoveAll(filepath.Join(l.dir, traceDir)))
	l.record("./serial")
	l.expectKeptLikeOwn("a.h5")
	testbed.Contains(t, l.shell("cat "+traceDir+"/*.calls"), "H5close")
	l.hdf5lab("link-flags", "a,b").Expect(t, 2, "cannot stand in a compiler's flag")
}
