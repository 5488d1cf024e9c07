package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

func testProgram(t *testing.T) string { return compiledOnce(t, "program") }

// programLab makes a lab for a command, with few repeats and a small budget.
func programLab(t *testing.T, args ...string) lab {
	l := lab{t, filepath.Join(t.TempDir(), "my program")}
	l.write("mine.txt", "mine")
	l.ok(append([]string{"init"}, args...)...)
	l.edit("lab.ini", "repeats = 6", "repeats = 2\ntimeout = 20s")
	l.edit("lab.ini", "# budget = 30m", "budget = 8")
	return l
}

func TestAllPhasesWithAProgram(t *testing.T) {
	t.Parallel()
	arguments := []string{"a b", ":", "$HOME", "it's", "", "x ;y", "two\nlines", "é\u00a0*"}
	l := programLab(t, append([]string{"-n", "2", "--", testProgram(t), "chunks"}, arguments...)...)
	l.edit("lab.ini", "# prepare = cp start.h5 state.h5",
		"prepare = echo a >> log ; test ! -e out.h5 -a $(wc -l < log) = 1")
	l.edit("lab.ini", "# cleanup = rm -f output.h5", "cleanup = rm out.h5")
	l.edit("lab.ini", "budget = 8", "budget = 1")
	l.hdf5lab("run", "all").Expect(t, 0, "Your program will run", "so expect")
	for name, state := range l.states() {
		if state != model.Done && !slices.Contains([]string{"darshan", "hypotheses", "pitfalls"}, name) {
			t.Errorf("%s is %s", name, state)
		}
	}
	runs := slices.DeleteFunc(l.runs(), func(r model.Run) bool {
		return r.Settings["command"] == "" || r.Settings["trace"] != ""
	})
	if got := l.read("runs/" + runs[0].ID + "/program.out"); got != "<"+strings.Join(arguments, "><")+">" {
		t.Errorf("the program got %q", got)
	}
	if m := runs[0].Metrics; m["payload_bytes"] != 2*8192*32*8 || m["file_bytes"] < m["payload_bytes"] ||
		m["write_s"] <= 0 || m["wall_s"] < m["write_s"] || runs[0].Settings["layout"] != "as-is" {
		t.Errorf("%+v", runs[0])
	}
	if l.read("log") != "a\n" || l.read("mine.txt") != "mine" {
		t.Errorf("after %d runs, prepare has left %q", len(runs), l.read("log"))
	}
	testbed.Contains(t, l.read("logbook.html"), "Fill values are written", "chunks of 2048×32", "DATASET &#34;field&#34;")
	page := openPage(t, filepath.Join(l.dir, "logbook.html"))
	page.expectChartsDrawn(3)
	l.expectNoScratch()
	l.hdf5lab("tune", "--", "other").Expect(t, 2, "exists with other settings")
}

func TestWhatIsUnsafeForAProgramIsNeitherAdvisedNorRun(t *testing.T) {
	t.Parallel()
	expectNothingUnsafe(t, "run", "baseline")
}

func TestProgramsThatMustNotBeTunedCarelessly(t *testing.T) {
	t.Parallel()
	expectNothingUnsafe(t, "tune")
	programLab(t, "-n", "2", "--", testProgram(t), "healthy").hdf5lab("tune").Expect(t, 0, "no gain was confirmed")
}

// expectNothingUnsafe gives a command programs that one setting each would harm.
func expectNothingUnsafe(t *testing.T, command ...string) {
	program := testProgram(t)
	for mode, unsafe := range map[string]string{
		"partial": "fill-values=false", "uneven": "mpi-io=collective", "lone": "collective-metadata-read=per-dataset",
	} {
		t.Run(mode, func(t *testing.T) {
			l := programLab(t, "-n", "2", "--", program, mode)
			l.ok(command...)
			key, value, _ := strings.Cut(unsafe, "=")
			for _, r := range l.runs() {
				if r.Status != "ok" || r.Settings["command"] != "" && r.Settings[key] != "as-is" {
					t.Errorf("run %s is %s, with %s = %s", r.ID, r.Status, key, r.Settings[key])
				}
			}
			page := l.read("logbook.html")
			if strings.Contains(page, key+"="+value) || strings.Contains(page, "changed the data") {
				t.Errorf("the logbook advises %s, or data was changed", unsafe)
			}
			tested := l.try(1, unsafe)
			if tested.Verdict != compare.Unsafe || !strings.Contains(tested.Summary, "it was not run") {
				t.Errorf("%+v", tested)
			}
		})
	}
}

func TestOutputIsCompared(t *testing.T) {
	t.Parallel()
	l := programLab(t, "-n", "1", "--", testProgram(t), "varying")
	l.hdf5lab("try", "env.A=1").Expect(t, 1, "differs from run to run", "out.h5:/@stamp differs", "compare = ")
	l.edit("lab.ini", "# compare = /fields/* !/@date", "compare = /feild")
	l.hdf5lab("try", "env.SPOIL=1").Expect(t, 1, "matches nothing")
	l.edit("lab.ini", "/feild", "!/@stamp")
	l.hdf5lab("try", "env.SPOIL=1").Expect(t, 1, "unsafe", "out.h5:/field differs")
	l.hdf5lab("try", "env.FAIL=1").Expect(t, 1, "failed", "exited with status 1")
	l.hdf5lab("try", "env.HANG=1", "timeout=1s").Expect(t, 1, "failed", "did not end")
	l.edit("lab.ini", "compare = !/@stamp", "check = ! h5dump -d field out.h5 | grep -q -e ' -1,'")
	l.hdf5lab("try", "env.SPOIL=1").Expect(t, 1, "unsafe", "check exited with status 1")
}

func TestProgramsThatCannotBeObserved(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	source := testbed.Write(t, dir, "static.c", "int main(void) { return 0; }")
	testbed.Run(t, dir, "cc", "-static", "-o", "static", source).Expect(t, 0)
	for program, cause := range map[string]string{
		dir + "/static": "is statically linked", "true": "No HDF5 call was seen",
	} {
		l := programLab(t, "--", program)
		l.hdf5lab("run", "baseline").Expect(t, 0, cause)
		preloaded := l.try(0, "chunk-cache=1MiB")
		direct := l.try(0, "env.A=1")
		if preloaded.Verdict != compare.NotInEffect || !slices.Contains(measured, direct.Verdict) {
			t.Errorf("%+v and %+v", preloaded, direct)
		}
	}
	programLab(t, "--", "no-such-program").hdf5lab("tune").Expect(t, 2, "lab.ini:5:", "was not found")
}

func TestExecAppliesSettingsInsideTheUsersOwnLauncher(t *testing.T) {
	t.Parallel()
	program := testProgram(t)
	l := programLab(t, "-n", "2", "--", program, "chunks")
	l.edit("lab.ini", "[baseline]", "[baseline]\nfill-values = false\nhint.cb_nodes = 2\nenv.A = b")
	for _, launch := range [][]string{
		{"hdf5lab", "exec", "-n", "2"},
		{testbed.Site.Tools["mpiexec"], "-n", "2", "hdf5lab", "exec"},
	} {
		testbed.Run(t, l.dir, append(launch, "--", program, "chunks")...).Expect(t, 0)
		testbed.Run(t, l.dir, "h5dump", "-pH", "out.h5").Expect(t, 0, "H5D_FILL_TIME_NEVER", "( 8192, 64 )")
		if err := os.Remove(filepath.Join(l.dir, "out.h5")); err != nil {
			t.Fatal(err)
		}
	}
	l.hdf5lab("exec", "--", "sh", "-c", `cat "$ROMIO_HINTS"; echo "A is $A"; exit 7`).
		Expect(t, 7, "cb_nodes 2", "A is b", "were found safe for")
}

// The cache saves 19 of 20 decompressions, so its gain does not depend on this machine's speed.
func TestOneCommandFindsTheChunkCache(t *testing.T) {
	testbed.UseDebiansLibraries(t)
	l := lab{t, t.TempDir()}
	example := testbed.Read(t, testbed.Root(), "examples/read_columns.py")
	l.write("read.py", strings.Replace(example, "(4000, 1000)", "(1000, 1000)", 1))
	testbed.Run(t, l.dir, testbed.Python, "read.py", "--make-table").Expect(t, 0)
	tuned := decode[model.Tuned](t, l.ok("tune", "--json", "--", testbed.Python, "read.py"))
	if delete(tuned.Settings, "gzip-library"); len(tuned.Settings) != 1 || tuned.Settings["chunk-cache"] == "" ||
		!tuned.Confirmed || tuned.Wall == nil {
		t.Errorf("%+v", tuned)
	}
	testbed.Contains(t, l.read("logbook.html"), "rdcc_nbytes=16777216", "How to apply the settings", "hdf5lab exec -- ")
	const printCache = "import h5py; print(h5py.File('table.h5')['table'].id.get_access_plist().get_chunk_cache())"
	l.hdf5lab("exec", "--", testbed.Python, "-c", printCache).Expect(t, 0, "16777216")
	page := openPage(t, filepath.Join(l.dir, "logbook.html"))
	page.expect(`document.getElementById("answer").getBoundingClientRect().bottom <= 768`, "true")
}

func TestAnImpossibleSettingIsRefusedBeforeRunsAreAnnounced(t *testing.T) {
	t.Parallel()
	l := programLab(t, "--", "true")
	for _, change := range []string{"gzip=1", "layout=chunked", "chunk=tile"} {
		if exit := l.hdf5lab("try", change).Expect(t, 2, change); strings.Contains(exit.Stderr, "will run") {
			t.Error(exit.Stderr)
		}
	}
}

func TestASweepLeavesOutACaseThatChangesTheData(t *testing.T) {
	t.Parallel()
	l := programLab(t, "-n", "1", "--", testProgram(t), "healthy")
	l.edit("lab.ini", "[search]", "[all]\nenv.SPOIL = default, 1\n[search]")
	l.write("doit.md", "```hdf5lab sweep all\n```\n")
	l.hdf5lab("run", "all").Expect(t, 0, "Fastest of 1 case: env.SPOIL=default", "1 unsafe case")
}

func TestAnAttributeInTheOrderOfASetIsEqualAndATimeStampIsNamed(t *testing.T) {
	t.Parallel()
	l := programLab(t, "--", testbed.H5py(t), "script.py")
	script := "import h5py, time\nwith h5py.File('out.h5', 'w') as f:\n    f['d'] = [1, 2]\n" +
		"    f['d'].attrs['coordinates'] = ' '.join(set('abcdefghijkl'))\n"
	l.write("script.py", script)
	l.hdf5lab("run", "baseline").Expect(t, 0)
	if page := l.read("logbook.html"); strings.Contains(page, "differs from run to run") {
		t.Error("the first run and a private one differ")
	}
	l.write("script.py", script+"    f['d'].attrs['made'] = time.time()\n")
	l.hdf5lab("try", "env.A=1").Expect(t, 1, "put compare = !/d@made in lab.ini")
}

func TestATypedCommandNeverRunsInAnotherDirectory(t *testing.T) {
	t.Parallel()
	first, second, labDir := lab{t, t.TempDir()}, lab{t, t.TempDir()}, t.TempDir()
	command := []string{"--", "sh", "-c", "echo x >> out"}
	first.ok(append([]string{"-C", labDir, "init"}, command...)...)
	second.hdf5lab(append([]string{"-C", labDir, "tune"}, command...)...).Expect(t, 2, first.dir+", not here")
	if _, err := os.Stat(filepath.Join(first.dir, "out")); err == nil {
		t.Error("the command has run")
	}
	first.hdf5lab(append([]string{"-C", labDir, "tune", "--dry-run", "--again"}, command...)...).
		Expect(t, 0, "tune --again")
}
