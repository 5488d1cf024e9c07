package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/testing/testbed"
)

const traceDir = "hdf5lab-trace"

func writer(python string, args ...string) []string {
	return append([]string{python, fixture("native/testdata/writers.py")}, args...)
}

// recorded returns a directory in which a command has been recorded. It is no lab yet.
func recorded(t *testing.T, args ...string) lab {
	l := lab{t, filepath.Join(t.TempDir(), "my run")}
	l.write("mine.txt", "mine")
	l.record(args...)
	return l
}

func (l lab) record(args ...string) {
	l.Helper()
	if !slices.Contains(args, "--") {
		args = append([]string{"--"}, args...)
	}
	l.ok(append([]string{"record"}, args...)...)
}

func (l lab) replay(args ...string) model.Replayed {
	l.Helper()
	return decode[model.Replayed](l, l.ok(append([]string{"replay", traceDir, "--json"}, args...)...))
}

func (l lab) diagnosis() model.Diagnosis {
	l.Helper()
	return decode[model.Diagnosis](l, l.ok("diagnose", traceDir, "--json"))
}

// expectSameCalls leaves the time out, since that depends on the machine.
func (l lab) expectSameCalls(r model.Replayed) {
	l.Helper()
	if !r.SameWork || len(r.Unreplayed) > 0 || r.TotalS <= 0 {
		l.Errorf("%+v", r)
	}
}

func (l lab) expectKeptLikeOwn(names ...string) {
	l.Helper()
	l.expectSameCalls(l.replay("--keep", "kept"))
	for _, name := range names {
		own := l.run("h5dump", "-pH", name)
		kept := testbed.Run(l, l.dir+"/kept", "h5dump", "-pH", name).Expect(l, 0).Stdout
		if difference := cmp.Diff(testbed.Structure(own), testbed.Structure(kept)); difference != "" {
			l.Errorf("%s: %s", name, difference)
		}
	}
}

func TestAReplayLeavesFilesLikeTheProgramsOwn(t *testing.T) {
	t.Parallel()
	python := testbed.H5py(t)
	for name, c := range map[string]struct{ args, files []string }{
		"C":        {[]string{"-n", "2", "--", testProgram(t), "append"}, []string{"out.h5"}},
		"turns":    {[]string{"-n", "4", "--", hazardsInC(t), "takes_turns"}, []string{"turns.h5", "half0.h5", "half1.h5"}},
		"h5py":     {writer(python, "with_h5py"), []string{"deep/out.h5"}},
		"netCDF":   {writer(python, "with_netcdf"), []string{"out.nc"}},
		"PyTables": {writer(python, "with_tables"), []string{"out.h5"}},
		"workers":  {inPython(t, "lossy", "pool"), []string{"out.h5"}},
	} {
		t.Run(name, func(t *testing.T) { recorded(t, c.args...).expectKeptLikeOwn(c.files...) })
	}
}

func TestFortranIsReplayedAndItsLineIsNamed(t *testing.T) {
	t.Parallel()
	l := lab{t, t.TempDir()}
	l.write("writer.f90", testbed.Read(t, fixture("native/testdata/program.f90")))
	l.run(testbed.FortranCompiler("-g", "-o", "writer", "writer.f90")...)
	l.record("./writer")
	l.expectKeptLikeOwn("out.h5")
	// In so short a run, noise decides which line is the slowest.
	captures(t, `(?m)\tH5Dwrite\t.*\t(writer\.f90:12)$`, l.ok("dump", traceDir).Stdout)
}

func lineOf(t *testing.T, path, part string) string {
	before, _, found := strings.Cut(testbed.Read(t, path), part)
	if !found {
		t.Fatalf("%s lacks %q", path, part)
	}
	return fmt.Sprintf("%s:%d", path, 1+strings.Count(before, "\n"))
}

func TestTheLinesTravelWithTheTrace(t *testing.T) {
	t.Parallel()
	source := filepath.Join(testbed.Root(), "examples/simulation.c")
	line := ".../" + filepath.Base(lineOf(t, source, "H5Dwrite(")) // the JSON has no absolute path
	for flag, want := range map[string]string{"-g": line, "-g0": "main in simulation"} {
		program := testbed.CompileC(t, source, flag)
		l := lab{t, t.TempDir()}
		l.run(testbed.Site.Tools["mpiexec"], "-n", "2", "hdf5lab", "record", "--", program)
		testbed.Check(t, os.Remove(program))
		if d := l.diagnosis(); d.NProcs != 2 || len(d.Findings) == 0 || d.Findings[0].Where[0] != want {
			t.Errorf("want %s in %+v", want, d)
		}
	}
}

// One rank sleeps for a second before a collective call.
func TestWaitingForAnotherRanksComputingIsNotIO(t *testing.T) {
	t.Parallel()
	d := recorded(t, "-n", "4", "--", hazardsInC(t), "takes_turns").diagnosis()
	testbed.Contains(t, strings.Join(d.Notes, " "), "inside HDF5 for the others' computing")
}

func TestRecordPassesEverythingThrough(t *testing.T) {
	t.Parallel()
	l := lab{t, t.TempDir()}
	exit := testbed.Run(t, l.dir, "sh", "-c", `echo in | hdf5lab record -- sh -c 'cat; echo "$0"; exit 7' '-n 2'`)
	if exit.Expect(t, 7, "no HDF5 call").Stdout != "in\n-n 2\n" {
		t.Errorf("%+v", exit)
	}
	l.hdf5lab("record", "--", "true").Expect(t, 2, "is not empty")
	l.hdf5lab("record", "-o", "b", "--", "no-such-program").Expect(t, 2, "was not found")

	command := l.start("record", "-o", "c", "--", "sh", "-c",
		"trap 'echo got it' USR1; touch up; while sleep 0.05; do :; done")
	l.await("the program to start", func() bool { return l.has("up") })
	testbed.Check(t, command.Process.Signal(syscall.SIGUSR1))
	exit = command.end(syscall.SIGTERM)
	if status := command.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGTERM {
		t.Errorf("it ended with %v: %s", status, exit.Stdout)
	}
}

func TestALoopCostsFewBytesAndAKilledOneIsReadWhole(t *testing.T) {
	t.Parallel()
	const calls = 100_000
	l := lab{t, t.TempDir()}
	l.hdf5lab("record", "--no-sample", "--", hazardsInC(t), "loops", fmt.Sprint(calls), "killed").Expect(t, -1)
	d := l.diagnosis()
	if d.Totals["HDF5_WRITES"] != calls || !strings.Contains(fmt.Sprint(d.Notes), "1 did not exit") {
		t.Errorf("%+v", d)
	}
	if bytes := len(l.shell("cat " + traceDir + "/*")); bytes > 16*calls {
		t.Errorf("%d calls take %d bytes", calls, bytes)
	}
	l.expectSameCalls(l.replay())
}

func TestTheProgramGoesOnIfItsTraceCannotBeWritten(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	inside := smallDisk(t, dir+"/small")
	inside("head -c 8000k /dev/zero > small/filler").Expect(t, 0)
	exit := inside("hdf5lab record --no-sample -o small/t -- '"+hazardsInC(t)+"' loops 200000").Expect(t, 0, "done")
	if strings.Count(exit.Stderr, "recording has stopped") != 1 {
		t.Error(exit.Stderr)
	}
	inside("hdf5lab diagnose small/t").Expect(t, 0, "has only the start of the run")
	inside("hdf5lab replay small/t").Expect(t, 0, "not faithful: the trace could not be written to its end")
}

func TestAReplayNeverWritesToTheUsersFiles(t *testing.T) {
	t.Parallel()
	l := lab{t, t.TempDir()}
	l.run(writer(testbed.H5py(t), "make_inputs")...)
	l.record(writer(testbed.H5py(t), "reaches_out")...)
	const state = "stat -c '%n %i %y' in.h5 other.h5 raw.bin; cat in.h5 other.h5 raw.bin | md5sum; ls -A"
	before := l.shell(state)
	r := l.replay()
	if after := l.shell(state); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
	// What the recorded run has added to its input is no obstacle, and a write through a link lands in a private copy.
	l.expectSameCalls(r)
	r = l.replay("chunk-cache=64MiB")
	if r.Faithful || r.Fidelity != "not-checked" || r.Reasons[0].Code != "other-settings" {
		t.Errorf("under a knob: %+v", r)
	}
	l.hdf5lab("replay", traceDir, "--keep", ".").Expect(t, 2, "overwrites nothing")
	l.hdf5lab("replay", traceDir, "gzip=1").Expect(t, 2, "gzip=1", "cannot be set in a replay")
	testbed.Check(t, os.Remove(filepath.Join(l.dir, "in.h5")))
	l.hdf5lab("replay", traceDir).Expect(t, 2, "in.h5 is missing")
}

func TestASampleMakesTheReplayCompressAlike(t *testing.T) {
	t.Parallel()
	l := recorded(t, hazardsInC(t), "unclosed", "H5close")
	l.expectSameCalls(l.replay("--keep", "kept"))
	if own, kept := len(l.read("out.h5")), len(l.read("kept/out.h5")); kept < own*9/10 || kept > own*11/10 {
		t.Errorf("the program's file has %d bytes, and the replay's %d", own, kept)
	}
	testbed.Contains(t, strings.Join(l.diagnosis().Notes, " "), "holds a sample")
	l.shell("rm " + traceDir + "/*.sample")
	testbed.Contains(t, l.replay().Warnings[0], "no sample of the data that is compressed")
}

func TestTheTraceOfFormatOneOpens(t *testing.T) {
	t.Parallel()
	l := lab{t, testbed.Unpack(t, "internal/trace/testdata/format-1.tar.gz")}
	if d := l.diagnosis(); d.NProcs != 2 || d.Totals["HDF5_BYTES_WRITTEN"] != 2*10*20000*8*8 ||
		d.Findings[0].Where[0] != "simulation.c:33" {
		t.Errorf("%+v", d)
	}
	l.edit(traceDir+"/trace.json", `"format": 1`, `"format": 99`)
	l.hdf5lab("diagnose", traceDir).Expect(t, 2, "it is in format 99", "upgrade")
	l.edit(traceDir+"/trace.json", `"format": 99`, `"format": 1`)
	l.shell("for f in " + traceDir + "/1-*.calls; do printf x | dd of=$f bs=1 seek=500 conv=notrunc; done")
	for _, command := range []string{"diagnose", "replay"} {
		l.hdf5lab(command, traceDir).Expect(t, 2, ".calls: it is damaged", "checksum")
	}
	l.hdf5lab("replay", ".").Expect(t, 2, "this is no trace")
}

func TestTheTraceOfFormatOneOpensWithItsPackAndItsSource(t *testing.T) {
	t.Parallel()
	l := lab{t, testbed.Unpack(t, "internal/trace/testdata/format-1-packed.tar.gz")}
	if d := l.diagnosis(); d.NProcs != 10 || d.Totals["HDF5_BYTES_WRITTEN"] != 10*2*500*8*8 {
		t.Errorf("%+v", d)
	}
	l.ok("diagnose", traceDir, "--html", "page.html")
	testbed.Contains(t, l.read("page.html"), "simulation.c:33", "H5Dwrite(dataset")
}

func TestTheTraceOfFormatTwoOpensWithItsPackAndItsLines(t *testing.T) {
	t.Parallel()
	l := lab{t, testbed.Unpack(t, "internal/trace/testdata/format-2.tar.gz")}
	if d := l.diagnosis(); d.NProcs != 10 || d.Totals["HDF5_BYTES_WRITTEN"] != 10*10*50*8*8 {
		t.Errorf("%+v", d)
	}
	const write = "\tH5Dwrite\t/srv/run/simulation.h5\t/step9\tfile=[0:50,72:80] memory=all(50x8) type-bytes=8\tok\t"
	l.hdf5lab("dump", traceDir).Expect(t, 0, write+"simulation.c:33\n")
}

// The filter ends any process but the program's, so the replayer meets a signal inside a call.
func TestACrashOfTheReplayerIsCalledOurs(t *testing.T) {
	t.Parallel()
	l := lab{t, t.TempDir()}
	l.run("mkdir", "plugins")
	l.run("cc", "-shared", "-fPIC", "-o", "plugins/libcrash.so", fixture("native/testdata/crashing_filter.c"))
	plugins := "HDF5_PLUGIN_PATH=" + filepath.Join(l.dir, "plugins")
	const script = "import h5py; h5py.File('out.h5', 'w').create_dataset('d', data=range(99), compression=300)"
	l.run("env", plugins, "IS_PROGRAM=1", "hdf5lab", "record", "--", testbed.H5py(t), "-c", script)
	exit := testbed.Run(t, l.dir, "env", plugins, "hdf5lab", "replay", traceDir)
	exit.Expect(t, 1, "the replayer has crashed with signal 11 (Segmentation fault) in H5", "a fault of hdf5lab")
	if strings.Contains(exit.Stderr, "exited with status") {
		t.Error(exit.Stderr)
	}
}

func TestBroadcastOnASerialHDF5IsReplayedOnThatLibrary(t *testing.T) {
	testbed.UseDebiansLibraries(t)
	l := lab{t, t.TempDir()}
	python := testbed.H5py(t)
	l.run(python, "-c", "import h5py; h5py.File('in.h5', 'w')['x'] = range(1000)")
	// Debian's h5py takes its serial build unless it sees a launcher.
	l.record("-n", "2", "--", "env", "-u", "OMPI_COMM_WORLD_SIZE", "-u", "MPI_LOCALNRANKS", python, "-c",
		"from mpi4py import MPI; import h5py; h5py.File('in.h5')['x'][:]")
	l.expectSameCalls(l.replay("rewrite.broadcast=true", "--record", "changed"))
	libraries := func(dir string) string {
		return l.shell("grep -aoh 'libhdf5[a-z_]*\\.so' " + dir + "/*.calls | sort -u")
	}
	if own, replayed := libraries(traceDir), libraries("changed"); own != replayed || own == "" {
		t.Errorf("the program has %q, and the replay %q", own, replayed)
	}
	if reads := strings.Count(l.ok("dump", "changed").Stdout, "H5Dread"); reads != 1 {
		t.Errorf("%d ranks read", reads)
	}
}

func TestAnotherHDF5IsNamed(t *testing.T) {
	t.Parallel()
	l := recorded(t, hazardsInC(t), "small")
	files, _ := filepath.Glob(filepath.Join(l.dir, traceDir, "*.calls"))
	version := testbed.Site.Library.HDF5
	testbed.RewritePart(t, files[0], version+" ", "9"+version[1:]+" ")
	l.hdf5lab("replay", traceDir).Expect(t, 1, "the trace needs HDF5 9"+version[1:], "this machine has "+version)
}

func TestATraceTravelsWithItsInput(t *testing.T) {
	t.Parallel()
	sender := lab{t, t.TempDir()}
	sender.run(faulty(t, "make_days")...)
	sender.record(faulty(t, "reads_series")...)
	l := lab{t, t.TempDir()}
	sender.run("mv", traceDir, "my days.h5", l.dir)
	l.expectSameCalls(l.replay())
}

func TestARedactedDiagnosisNamesNoCommandDatasetOrSource(t *testing.T) {
	t.Parallel()
	l := lab{t, t.TempDir()}
	l.run(faulty(t, "make_days")...)
	l.record(faulty(t, "reads_series")...)
	l.ok("diagnose", traceDir, "--html", "whole.html")
	l.ok("diagnose", traceDir, "--html", "redacted.html", "--redact")
	for _, secret := range []string{"reads_series", "/tas", "zlib.crc32", "my days"} {
		if !strings.Contains(l.read("whole.html"), secret) || strings.Contains(l.read("redacted.html"), secret) {
			t.Errorf("%q should be in the whole page only", secret)
		}
	}
}

const grownAndWrittenWhole = `import h5py, numpy
with h5py.File("grown.h5", "w") as file:
    data = file.create_dataset("x", (10,), "f8", maxshape=(None,))
    data.resize((1000,))
    data.id.write(h5py.h5s.ALL, h5py.h5s.ALL, numpy.ones(1000))
`

func TestAColonInAPathAndAGrownDatasetChangeNothing(t *testing.T) {
	t.Parallel()
	l := lab{t, t.TempDir()}
	testbed.Check(t, os.Mkdir(filepath.Join(l.dir, "run-10:30"), 0o700))
	l.write("run-10:30/a.py", grownAndWrittenWhole)
	l.ok("record", "-o", "trace", "--", testbed.H5py(t), "run-10:30/a.py")
	// A line has a fingerprint only if its text was found.
	lines := decode[model.Diagnosis](t, l.ok("diagnose", "--json", "trace")).Counts.Lines
	hasText := func(line profile.CountedLine) bool { return line.Where == "run-10:30/a.py:5" && line.Fingerprint != "" }
	if !slices.ContainsFunc(lines, hasText) {
		t.Errorf("the lines are %+v", lines)
	}
	if _, bytes, _ := decode[timeline](t, l.ok("dump", "--format", "perfetto", "trace")).sums(t); bytes != 8000 {
		t.Errorf("the timeline has %v bytes", bytes)
	}
}
