package main

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

func TestRunningAgainRepeatsOnlyWhatAnEditAffects(t *testing.T) {
	l := newLab(t, tiny+"[layouts]\ndataset-rank = 2, 3\n[vars]\na = one\nb = two\n",
		"environment", "sh first\necho $a", "sh second\necho $b", "sequential", "baseline", "sweep layouts")
	seen := 0
	expectNew := func(why string, want ...string) {
		t.Helper()
		l.ok("run", "phase1")
		got := []string{}
		for _, r := range l.runs()[seen:] {
			got = append(got, r.Block)
			seen++
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: ran %q, want %q", why, got, want)
		}
	}
	expectNew("at first",
		"environment", "sh-first", "sh-second", "sequential", "baseline", "sweep-layouts", "sweep-layouts")
	expectNew("with no edit")
	l.edit("doit.md", "# Test", "# Another title\n\nSome prose about {{a}}.\n")
	expectNew("after editing prose")
	testbed.Contains(t, l.read("logbook.html"), "Some prose about one.")
	l.edit("lab.ini", "2, 3", "2, 3, 4")
	expectNew("after adding the baseline's case to the sweep")
	l.edit("lab.ini", "b = two", "b = three")
	expectNew("after changing a variable", "sh-second")
	l.edit("lab.ini", "[layouts]", "[baseline]\nmpi-io = collective\n[layouts]")
	if states := l.states(); states["baseline"] != model.Stale || states["sequential"] != model.Done {
		t.Errorf("states: %v", states)
	}
	expectNew("after changing the baseline's transfer mode", "baseline")
	l.ok("run", "sequential", "--again")
	expectNew("after --again", "sequential")
	t.Setenv("HDF5_USE_FILE_LOCKING", "FALSE")
	plan := decode[model.Plan](t, l.ok("run", "baseline", "--dry-run", "--json"))
	if plan.Launches != 1 || len(l.runs()) != seen {
		t.Errorf("under another I/O variable, a dry run plans %d launches", plan.Launches)
	}
	l.expectNoScratch()
}

func TestAFailedStepLetsTheRestRun(t *testing.T) {
	t.Parallel()
	l := newLab(t, tiny, "sh broken\necho no such thing >&2\ntest -e mended", "baseline")
	l.hdf5lab("run", "phase1").Expect(t, 1, "sh exited with status 1: no such thing")
	if states := l.states(); states["sh-broken"] != model.Failed || states["baseline"] != model.Done {
		t.Errorf("states: %v", states)
	}
	testbed.Contains(t, l.read("logbook.html"), "no such thing")
	l.write("mended", "")
	l.ok("run", "phase1")
	if runs := l.runs(); len(runs) != 3 || runs[0].Status != "failed" || runs[2].Status != "ok" {
		t.Errorf("runs: %v", runs)
	}
}

func TestAnAbsentToolIsSkipped(t *testing.T) {
	t.Parallel()
	l := newLab(t, tiny, "fio", "estimate", "sh\necho ran")
	only := t.TempDir()
	if err := os.Symlink("/bin/sh", filepath.Join(only, "sh")); err != nil {
		t.Fatal(err)
	}
	testbed.Run(t, l.dir, "env", "PATH="+only, filepath.Join(testbed.Bin, "hdf5lab"), "run", "phase1").
		Expect(t, 0, "skipped", "install the package fio")
	if states := l.states(); states["fio"] != model.Skipped || states["sh"] != model.Done {
		t.Errorf("states: %v", states)
	}
}

func TestBadInputStopsBeforeAnythingRuns(t *testing.T) {
	t.Parallel()
	l := newLab(t, tiny+"stpes = 4\n[odd]\nscaling = strong\nprocess-rows = 3\n",
		"sh\ntouch ran", "basline", "sweep od", "scaling")
	l.hdf5lab("run", "phase1").Expect(t, 2,
		"lab.ini:10: unknown key `stpes`; did you mean `steps`?", "lab.ini:13: strong scaling cannot split 8 rows",
		"doit.md:6: unknown block `basline`; did you mean `baseline`?",
		"doit.md:8: lab.ini has no section [od]", "doit.md:10:", "weak|strong")
	for extra, message := range map[string]string{
		"[baseline]\nsteps = 1000000000\narrays = 100000": "on disk",
		"[baseline]\nread-padding = 10000000":             "of memory",
		"scratch = nowhere":                               "lab.ini:10: scratch = nowhere",
		"tool.fio = /no/fio":                              "lab.ini:10: tool.fio",
		"[baseline]\narrays = 9000\ndataset-rank = 2\nalignment-increment = 1GiB": "gaps that alignment leaves",
		"goal = 0.5x":      "lab.ini:10: goal = 0.5x: a speed-up of 1x or less is no gain",
		"stripe-count = 2": "needs Lustre",
	} {
		l := newLab(t, tiny+extra, "sh\ntouch ran", "baseline")
		l.hdf5lab("run", "phase1").Expect(t, 2, message)
		if runs := l.runs(); len(runs) > 0 {
			t.Errorf("%q: ran %v", extra, runs)
		}
	}
	l = newLab(t, tiny, "baseline")
	l.hdf5lab("run", "phaze1").Expect(t, 2, "did you mean `phase1`?")
	l.hdf5lab("run").Expect(t, 2)
	l.hdf5lab("export", "--format", "xml").Expect(t, 2)
	l.hdf5lab("-C", "elsewhere", "status").Expect(t, 2, "there is no lab")
}

func TestImpossibleCasesOfASweepAreListedAsSkipped(t *testing.T) {
	t.Parallel()
	l := newLab(t, tiny+"[zip]\nlayout = chunked\ngzip = 1\nmpi-io = independent, collective\n"+
		"[narrow]\nfile-type = float32\nmpi-io = collective\nrows = 600\ncolumns = 600\n",
		"sweep zip", "sweep narrow")
	l.ok("run", "all")
	testbed.Contains(t, l.read("logbook.html"), "1 case skipped",
		"HDF5 cannot compress independent parallel writes", "asked for collective, ran independently: type conversion")
	if runs := l.runs(); len(runs) != 2 {
		t.Errorf("%d runs, want 2", len(runs))
	}
}

// There is no Lustre here, so a script stands in for lfs.
func TestStripingIsSetOnTheScratchDirectoryFirst(t *testing.T) {
	t.Parallel()
	l := newLab(t, tiny+"stripe-size = 1M\ntool.lfs = lfs\n", "baseline")
	l.write("lfs", "#!/bin/sh\n[ $1 = setstripe ] || echo stripe_count: 4 stripe_size: 4194304\n"+
		"echo \"$@\" in \"${PWD##*/}\" with $(ls)\n")
	l.ok("run", "phase1")
	testbed.Contains(t, l.read("runs/000001-baseline/lfs.out"),
		"setstripe -c 4 -S 1048576 . in hdf5lab-scratch-", "with case.ini\n")
}

func TestARunCanBeRepeatedByHand(t *testing.T) {
	t.Parallel()
	l := newLab(t, tiny+"hdf5-file = my file.h5\ncsv-file = mine.csv\n"+
		"env.NOTE = $(touch injected); `touch injected`\n", "baseline")
	l.ok("run", "phase1")
	elsewhere := t.TempDir()
	testbed.Run(t, elsewhere, "sh", filepath.Join(l.dir, "runs/000001-baseline/command.sh")).Expect(t, 0)
	testbed.Run(t, elsewhere, "h5dump", "-H", "my file.h5").Expect(t, 0, "( 2, 3, 8, 16 )")
	testbed.Contains(t, l.read("runs/000001-baseline/mine.csv"), "2,3,8,8,weak,1,2,step,4")
	if _, err := os.Stat(filepath.Join(elsewhere, "injected")); err == nil {
		t.Error("a setting ran as a command")
	}
}

func TestCheckAndExport(t *testing.T) {
	t.Parallel()
	l := newLab(t, tiny+"env.CELL = =1+1\n[baseline]\nrepeats = 2\n", "baseline", "scaling strong")
	before := l.ok("check", "--json")
	if plan := decode[model.Plan](t, before); plan.Launches != 6 || plan.Blocks[1].Cases[0].Settings["columns"] != "16" {
		t.Errorf("plan: %+v", plan)
	}
	l.ok("run", "baseline")
	if diff := cmp.Diff(before.Stdout, l.ok("check", "--json").Stdout); diff != "" {
		t.Errorf("check changed after a run:\n%s", diff)
	}
	r := l.runs()[0]
	if m := r.Metrics; r.Kind != "benchmark" || r.Policy != "cached write, cached read" ||
		m["payload_bytes"] != 2*3*8*16*8 || m["file_bytes"] <= m["payload_bytes"] ||
		m["wall_s"] < m["write_s"] || m["read_s"] <= 0 {
		t.Errorf("run: %+v", r)
	}
	rows, err := csv.NewReader(strings.NewReader(l.ok("export", "--format", "csv").Stdout)).ReadAll()
	if err != nil || len(rows) != 3 ||
		rows[1][slices.Index(rows[0], "env.CELL")] != "'=1+1" || rows[1][slices.Index(rows[0], "steps")] != "2" {
		t.Errorf("%q, %v", rows, err)
	}
}

func TestInitNeverChangesTheUsersFiles(t *testing.T) {
	t.Parallel()
	l := newLab(t, tiny, "baseline")
	l.write("old.ini", "\ufeffSTEPS = 3\r\n[CUSTOM]\r\narrays = 7 ; seven\r\n")
	l.ok("init")
	l.hdf5lab("init", "--from", "old.ini").Expect(t, 2, "never changes it")
	if l.read("lab.ini") != tiny {
		t.Error("lab.ini was changed")
	}
	l.ok("init", "new", "--from", "old.ini")
	testbed.Contains(t, l.read("new/lab.ini"), "steps = 3\narrays = 7\n")
	l.ok("-C", "new", "report")
	testbed.Contains(t, l.read("new/logbook.html"), "has not been measured yet")
}

func TestSecretsStayOutOfTheLab(t *testing.T) {
	for _, name := range []string{"AWS_SECRET_ACCESS_KEY", "ROMIO_TOKEN", "MY_VARIABLE"} {
		t.Setenv(name, "do-not-share")
	}
	t.Setenv("LOADEDMODULES", "gcc/12:hdf5/1.14")
	l := newLab(t, tiny, "environment")
	l.ok("run", "phase1")
	testbed.Contains(t, l.read("logbook.html"), "gcc/12, hdf5/1.14", testbed.Site.Library.MPI, "Parallel HDF5")
	testbed.Run(t, l.dir, "grep", "-r", "do-not-share", ".").Expect(t, 1)
}

func TestDoctorAndHelp(t *testing.T) {
	t.Parallel()
	l := newLab(t, tiny)
	l.hdf5lab("doctor").Expect(t, 0, testbed.Site.Library.HDF5, "fio")
	l.hdf5lab("--version").Expect(t, 0, "hdf5lab version")
	l.hdf5lab("help", "chunk-cache").Expect(t, 0, "H5Pset_chunk_cache")
	l.hdf5lab("help", "chunk-cach").Expect(t, 2, "did you mean `chunk-cache`?")
	l.hdf5lab("help", "run").Expect(t, 0, "--again")
}
