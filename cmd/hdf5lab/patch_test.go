package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/patch"
	"hdf5lab/internal/testing/testbed"
	"hdf5lab/internal/trace"
)

const logger = `import h5py

def log(path, rows):
    with h5py.File(path, "a") as f:
        f.create_dataset("rows", (0, 2), "f8", maxshape=(None, 2))
    for row in rows:
        with h5py.File(path, "a") as f:
            table = f["rows"]
            table.resize(len(table) + 1, axis=0)
            table[-1] = row
`

// A patch has to be faster. So the program is slow on purpose, has a user's lab with no time limit, and does not run
// beside the other tests.
func TestAPatchIsRunAndAnEditIsVerified(t *testing.T) {
	l := lab{t, t.TempDir()}
	l.ok("init", "--", testbed.H5py(t), "my job.py")
	l.write("my job.py", "from logger import log\nlog('out.h5', [(i, 1) for i in range(2500)])\nprint('wrote', 2500)\n")
	l.write("logger.py", logger)
	l.edit("lab.ini", "# budget = 30m", "budget = 1")
	l.hdf5lab("verify").Expect(t, 2, "needs a first run")
	tuned := decode[model.Tuned](t, l.ok("tune", "--json"))
	if p := tuned.Patch; p == nil || p.File != "fix.patch" || p.AfterS >= p.BeforeS || l.read("logger.py") != logger {
		t.Fatalf("%+v", tuned)
	}
	testbed.Contains(t, l.read("fix.patch"), "# my job.py: ", "same output", "# Price: Data reach the disk later",
		"+++ b/logger.py")
	testbed.Contains(t, l.read("logbook.html"), "with fix.patch; same output.", "in_blocks(table)")
	l.ok("report", "--redact", "-o", "shared.html")
	if shared := l.read("shared.html"); strings.Contains(shared, "in_blocks") || strings.Contains(shared, "logger") {
		t.Error("the redacted page has the user's source")
	}

	l.write("fix.patch", l.read("fix.patch")+"# mine\n")
	l.hdf5lab("tune").Expect(t, 1, "fix.patch is not a file that hdf5lab wrote")
	l.shell(tuned.Patch.Apply)
	l.hdf5lab("status").Expect(t, 0, "The patch is out of date", "Next: hdf5lab verify")
	output := l.read("out.h5")
	verified := decode[model.Verified](t, l.ok("verify", "--json"))
	if line := verified.Lines[0]; verified.Output != "equal" || verified.ProgramRuns != 1 ||
		!strings.HasPrefix(line.Where, "logger.py:") || line.AfterCalls*100 > line.BeforeCalls {
		t.Errorf("%+v", verified)
	}
	l.edit("my job.py", "(i, 1)", "(i, 1 + (i == 77))")
	l.hdf5lab("verify").Expect(t, 1, "the output differs", "/rows")
	l.edit("my job.py", "(i == 77))", "0)")
	l.edit("my job.py", "'wrote', 2500", "'wrote', 2501")
	l.hdf5lab("verify").Expect(t, 1, "the output differs", "2501")
	if l.read("out.h5") != output || !strings.HasSuffix(l.read("fix.patch"), "# mine\n") {
		t.Error("a file of the user's has changed")
	}
}

func TestAPatchThatWasNotRunHasAnotherName(t *testing.T) {
	t.Parallel()
	l := programLab(t, "--", testbed.H5py(t), "job.py")
	l.write("job.py", logger+"log('out.h5', [(i, 1) for i in range(500)])\n")
	l.edit("lab.ini", "budget = 8 ", "budget = 1 ")
	tuned := decode[model.Tuned](t, l.ok("tune", "--json", "--max-runs", "1"))
	if _, err := os.Stat(filepath.Join(l.dir, "fix.patch")); err == nil || tuned.Patch != nil || tuned.ProgramRuns != 1 {
		t.Errorf("%+v", tuned)
	}
	testbed.Contains(t, l.read("untested.patch"), "# This patch was not run", "reused_file(")
}

// Every edit has to build, take effect, and give the same output on another number of rows.
func TestPatchesOfCAndFortranBuild(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"lists.c", "lists.f90"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, err := filepath.EvalSymlinks(t.TempDir())
			testbed.Check(t, err)
			l, source := lab{t, dir}, testbed.Read(t, testbed.Root(), "cmd/hdf5lab/testdata/patches", name)
			build := func() {
				if filepath.Ext(name) == ".c" {
					l.run("cp", testbed.CompileC(t, filepath.Join(dir, name), "-g", "-O0"), "program")
				} else {
					l.run("h5pfc", "-shlib", "-g", "-o", "program", name)
				}
			}
			output := func() string { return l.run("mpiexec", "-n", "2", "./program", "3") + l.run("h5dump", "out.h5") }
			if filepath.Ext(name) != ".c" && os.Getenv("HDF5_DIR") != "" {
				t.Skip("only Debian's MPI has modules for the Fortran compiler at hand")
			}
			l.write(name, source)
			build()
			want := output()
			l.record("-n", "2", "--", "./program", "300")
			recorded, err := trace.Open(filepath.Join(dir, traceDir))
			testbed.Check(t, err)
			for _, c := range []struct {
				settings map[string]string
				edits    int
				stored   string
			}{
				{map[string]string{
					"mpi-io": "collective", "rewrite.flush-less": "100", "layout": "contiguous", "chunk./grows": "9x999",
				}, 4, "CHUNKED ( 9, 512 )"},
				{map[string]string{"rewrite.same-shape": "true", "chunk-cache": "4194304"}, 4, "CHUNKED ( 1, 64 )"},
			} {
				l.write(name, source)
				facts, err := patch.Gather(recorded, c.settings, 0)
				facts.LeastS, facts.Started = 0, facts.Started+1e6
				scratch := t.TempDir()
				testbed.Check(t, errors.Join(err, patch.Prepare(scratch, facts, true), patch.Finish(scratch, dir)))
				stored := testbed.Read(t, scratch, patch.ProposalsFile)
				proposals, err := patch.Parse([]byte(stored))
				// Only rank 0 reads.
				isRefused := strings.Contains(fmt.Sprint(proposals.Refusals), "more often than others")
				if err != nil || len(proposals.All) != 1 || len(proposals.All[0].Edits) != c.edits ||
					isRefused != (c.settings["mpi-io"] != "") {
					t.Fatalf("%v: %v, %s", c.settings, err, regexp.MustCompile(`"files".*"refusals"`).ReplaceAllString(stored, ""))
				}
				l.write("fix.patch", proposals.All[0].Diff())
				l.run("git", "apply", "fix.patch")
				build()
				if got := output(); got != want {
					t.Errorf("%v: it gives\n%.300s\nwith\n%s", c.settings, got, l.read("fix.patch"))
				}
				stored = l.run("h5dump", "-pH", "out.h5")
				if !strings.Contains(stored, c.stored) || strings.Contains(stored, "CONTIGUOUS") != (c.settings["layout"] != "") {
					t.Errorf("%v: %s", c.settings, stored)
				}
			}
		})
	}
}
