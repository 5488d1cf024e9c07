//go:build manual

package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

// These tests need the cluster of scripts/with-slurm; `make test-manual` runs them.

// filesOfTheManual makes all that its commands name: in plain without a lab, and in tuned with one.
const filesOfTheManual = `
mkdir plain && cd plain
cp "$ROOT"/examples/read_columns.py "$ROOT"/bench/apps/testdata/maps.py .
cp "$ROOT"/internal/tools/darshan/testdata/two-ranks.darshan job.darshan
sed 's/STEPS = 10, ROWS = 20000/STEPS = 2, ROWS = 10000/' "$ROOT"/examples/simulation.c > simulation.c
h5pcc -shlib -g -o simulation simulation.c
python3 "$ROOT"/bench/apps/testdata/make_year.py
python3 read_columns.py --make-table
echo 'import h5py; h5py.File("table.h5")["table"][:, 0]' > script.py
printf '[DEFAULT]\nsteps = 1\narrays = 2\nrows = 8\ncolumns = 8\nprocess-columns = 2\nhdf5-file = x.h5\n' > my.ini
cp table.h5 data.h5
touch input.nml
hdf5lab record -o trace -- python3 script.py
cp -r ../plain ../tuned && cd ../tuned
hdf5lab tune -- python3 script.py
mkdir before && cp -r lab.ini doit.md runs script.py before && cp -r before after
cp -r before after ../plain
`

// make only says what it would do, since other suites run those targets.
const preamble = `
make() { command make -n -C "$ROOT" "$@" >/dev/null; }
trap 'while [ -n "$(squeue --noheader)" ]; do sleep 1; done' EXIT
`

var (
	placeholders = strings.NewReplacer("FILE...", "job.darshan", "FILE.h5", "data.h5", "COMMAND", "tune",
		"[KEY=VALUE...]", "chunk-cache=64MiB", "KEY", "chunk", "CMD", "python3 script.py")
	inlineCommand = regexp.MustCompile("[^`]`((?:srun )?hdf5lab [a-z-][^`]*)`")
	needsNoLab    = regexp.MustCompile(` -- | init | --trace |diagnose|replay|h5pcc|make logbook|run phase1`)
)

// commandsOfTheManual returns each page's blocks as one script, and each command in a line of text by itself.
// The tutorial's blocks have a test of their own.
func commandsOfTheManual(t *testing.T) (scripts []string) {
	for name, page := range manualPages(t) {
		if blocks := fenced("sh", page); len(blocks) > 0 && name != "tutorial.md" {
			scripts = append(scripts, strings.Join(blocks, ""))
		}
		for _, match := range inlineCommand.FindAllStringSubmatch(page, -1) {
			command := placeholders.Replace(strings.ReplaceAll(match[1], "\n", " "))
			if strings.Count(command, " ") == 1 {
				command += " --help" // the text only names it
			}
			scripts = append(scripts, command)
		}
	}
	slices.Sort(scripts)
	return slices.Compact(scripts)
}

func TestEveryCommandOfTheManualRuns(t *testing.T) {
	t.Setenv("ROOT", testbed.Root())
	t.Setenv("SLURM_MPI_TYPE", "pmix")
	top := t.TempDir()
	run := func(t *testing.T, dir, script string) {
		script = strings.ReplaceAll(script, "python3", testbed.H5py(t))
		testbed.Run(t, dir, "sh", "-exc", preamble+script).Expect(t, 0)
	}
	run(t, top, filesOfTheManual)
	for i, script := range commandsOfTheManual(t) {
		t.Run(fmt.Sprintf("%d %.40s", i, script), func(t *testing.T) {
			t.Parallel()
			stage := "tuned"
			if needsNoLab.MatchString(script) {
				stage = "plain"
			}
			setUp := fmt.Sprintf("cp -a '%s'/. .\n", filepath.Join(top, stage))
			if strings.Contains(script, "-o trace") {
				setUp += "rm -r trace\n"
			}
			run(t, t.TempDir(), setUp+script)
		})
	}
}

// It runs alone, since it has to prove a real gain.
func TestTheTutorialOfTheManualEndsInAProvenFix(t *testing.T) {
	commands := fenced("sh", manualPage(t, "docs/tutorial.md"))
	dir := t.TempDir()
	testbed.Write(t, dir, "read_columns.py", testbed.Read(t, testbed.Root(), "examples/read_columns.py"))
	script := strings.ReplaceAll(strings.Join(commands, ""), "python3", testbed.H5py(t))
	testbed.Run(t, dir, "sh", "-ec", script).Expect(t, 0, "read_columns.py:", "faster")
	testbed.Contains(t, testbed.Read(t, dir, "logbook.html"), "H5Pset_chunk_cache")
	l := lab{t, filepath.Join(dir, "tiles")}
	if state := l.states()["conclusion"]; state != model.Done {
		t.Errorf("the conclusion is %s", state)
	}
	testbed.Contains(t, l.read("shared.html"), "H5Pset_")
	testbed.Contains(t, l.read("runs.csv"), "total_s")
	l.expectNoScratch()
}
