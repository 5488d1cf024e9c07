package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

func fixture(path string) string { return filepath.Join(testbed.Root(), "internal", path) }

func TestPlantedFaultsAreFoundWithNoProfiler(t *testing.T) {
	t.Parallel()
	const rowWise = "[DEFAULT]\nsteps = 2\narrays = 8\nrows = 256\ncolumns = 256\nprocess-rows = 2\n" +
		"repeats = 1\nfill-values = false\n[baseline]\n"
	for fault, rules := range map[string][]string{
		"process-rows = 1\nprocess-columns = 2":                            {"small-requests", "interleaved-selections"},
		"layout = chunked\nfill-values = true":                             {"fill-values"},
		"layout = chunked\nchunk = 8x8":                                    {"chunk-shape"},
		"mpi-io = collective\nfile-type = float32\nrows = 2048":            {"collective-not-done"},
		"read-pattern = whole":                                             {"redundant-reads"},
		"dataset-rank = 2\narrays = 600\nrows = 4\ncolumns = 4":            {"many-datasets", "metadata-overhead"},
		"process-rows = 1\nlayout = chunked\ngzip = 1\nchunk-cache = 1KiB": {"chunk-cache"},
		"sync = true\ncold-read = true":                                    nil,
	} {
		l := newLab(t, rowWise+fault, "findings")
		l.ok("run", "all")
		page := l.read("logbook.html")
		for _, rule := range rules {
			if !strings.Contains(page, `<p class="basis"><code>`+rule+"</code>") {
				t.Errorf("%q: %s was not found", fault, rule)
			}
		}
		// Whether one rank is slower than the other is up to the machine.
		isCertain := func(f diagnose.Finding) bool { return f.Rule != "stragglers" }
		if rules == nil && slices.ContainsFunc(l.status().Findings, isCertain) {
			t.Errorf("a healthy case has %+v", l.status().Findings)
		}
	}
}

func TestExpectationsAndSymptoms(t *testing.T) {
	t.Parallel()
	l := newLab(t, tiny, "baseline",
		"expect\nWrite rate > 1 KiB/s\nread time > 1h", "symptoms\ntotal time < 1h", "contradictions")
	l.hdf5lab("run", "all").Expect(t, 0, "1 held, 1 did not hold.", "1 reproduced.", "the measurements contradict 1.")
	l.edit("doit.md", "total time < 1h", "total time < 5 MiB/s")
	l.hdf5lab("status").Expect(t, 2, "doit.md:10: cannot read `total time < 5 MiB/s`")
}

func TestDiagnoseWithoutALab(t *testing.T) {
	t.Parallel()
	l, log := lab{t, t.TempDir()}, fixture("tools/darshan/testdata/two-ranks.darshan")
	d := decode[model.Diagnosis](t, l.ok("diagnose", "--json", "--html", "out.html", log))
	if d.NProcs != 2 || d.Totals["H5D_WRITES"] == 0 {
		t.Errorf("%+v", d)
	}
	openPage(t, filepath.Join(l.dir, "out.html")).expectChartsDrawn(2)
	l.write("cut.darshan", testbed.Read(t, log)[:2000])
	l.write("notes.txt", "my notes")
	l.hdf5lab("diagnose", "cut.darshan", "notes.txt", "absent").
		Expect(t, 2, "cut.darshan: the log is cut short", "notes.txt: this is none of", "absent: no such file")
	mixed := l.hdf5lab("diagnose", "--json", "cut.darshan", log).Expect(t, 2, "cut.darshan: the log is cut short")
	if good := decode[[]model.Diagnosis](t, mixed); len(good) != 1 || good[0].NProcs != 2 {
		t.Errorf("beside a bad file: %+v", good)
	}
	l.write("own.darshan", testbed.Read(t, log))
	l.hdf5lab("diagnose", "--html", "own.darshan", log).Expect(t, 2, "ends in .html")
	l.ok("diagnose", "--redact", "--html", "out.html", fixture("tools/testdata/fio.json"), "own.darshan")
	page := l.read("out.html")
	if strings.Contains(page, "own.darshan") || strings.Contains(page, "testdata") || !strings.Contains(page, "File 2") {
		t.Error("the redacted page names a file")
	}
}

func TestTheLogOfHDF5Iotest(t *testing.T) {
	t.Parallel()
	log := testbed.Sample(t, "darshan/hdf5-iotest.darshan")
	d := decode[model.Diagnosis](t, lab{t, t.TempDir()}.ok("diagnose", "--json", log))
	if d.Findings[0].Rule != "small-requests" {
		t.Errorf("the top finding is %+v", d.Findings[0])
	}
	testbed.Contains(t, d.Findings[0].Evidence+strings.Join(d.Notes, " "),
		"8,0", "are independent", "H5D module", "lower bounds")
}

func TestImport(t *testing.T) {
	t.Parallel()
	l := newLab(t, tiny, "imports")
	files := []string{fixture("tools/darshan/testdata/two-ranks.darshan")}
	for _, name := range []string{"fio.json", "ior.json", "ior-1.12.0.txt", "iotest.csv", "recorder"} {
		files = append(files, fixture("tools/testdata/"+name))
	}
	l.hdf5lab("import", files[0], "lab.ini").Expect(t, 2, "lab.ini: this is none of")
	if len(l.runs()) != 1 {
		t.Error("the good file of a batch was not imported")
	}
	l.ok(append([]string{"import"}, files...)...)
	l.ok("import", files[1])
	if runs := l.runs(); len(runs) != len(files) {
		t.Errorf("%d runs for %d imports", len(runs), len(files))
	}
	testbed.Contains(t, l.read("logbook.html"), "HDF5 write on 2 ranks", "does not implement H5Fdelete", "8 cases")
}

func TestAProfilerIsBlamedForItsOwnFaults(t *testing.T) {
	t.Parallel()
	const aborts = "#include <stdlib.h>\nint H5Dwrite(void) { abort(); }"
	for source, message := range map[string]string{
		"int unused;": "the log was lost",
		aborts:        "The baseline runs without Darshan, so the fault is the profiler's",
	} {
		library := testbed.CompileC(t, testbed.Write(t, t.TempDir(), "libdarshan.c", source), "-shared", "-fPIC")
		l := newLab(t, tiny+"tool.darshan = "+library, "baseline", "darshan")
		l.hdf5lab("run", "all").Expect(t, 1, message)
	}
}

func TestProfilesAreNoTimingsAndOpenInPprof(t *testing.T) {
	t.Parallel()
	l := newLab(t, tiny+"[baseline]\narrays = 100\nrows = 200\n", "gperftools")
	l.hdf5lab("run", "all").Expect(t, 0, "The baseline has not been measured yet")
	testbed.Contains(t, l.read("logbook.html"), "Flame graph of rank 1", "Time by library")
	testbed.Run(t, l.dir, "go", "tool", "pprof", "-callgrind", "runs/000001-gperftools/rank-1.pb.gz").
		Expect(t, 0, "events: ", "H5Dwrite")
}

func TestToolsThatNoRegistryHas(t *testing.T) {
	t.Parallel()
	for tool, want := range map[string]string{
		"ior": "Through HDF5, IOR writes", "darshan": "HDF5 calls became", "recorder": "HDF5 calls became",
	} {
		t.Run(tool, func(t *testing.T) {
			if testbed.Site.Tools[tool] == "" || os.Getenv("HDF5_DIR") != "" {
				t.Skipf("%s is in no registry; build it for the system's HDF5 and put it on PATH", tool)
			}
			l := newLab(t, tiny, tool)
			l.hdf5lab("run", "all").Expect(t, 0, want)
			if slices.ContainsFunc(l.runs(), func(r model.Run) bool { return r.Kind != tool }) {
				t.Errorf("runs: %v", l.runs())
			}
		})
	}
}
