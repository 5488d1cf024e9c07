//go:build manual

package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

// These tests need the cluster of scripts/with-slurm; `make test-manual` runs them.

// filesOfTheManual makes all that its commands name: in plain without a lab, and in tuned with one.
// The tests copy them from templates, since a command in one copy can make its scratch directory in the original.
const filesOfTheManual = `
mkdir plain && cd plain
cp "$ROOT"/examples/read_columns.py .
cp "$ROOT"/internal/tools/darshan/testdata/two-ranks.darshan job.darshan
sed 's/STEPS = 10, ROWS = 20000/STEPS = 2, ROWS = 10000/' "$ROOT"/examples/simulation.c > simulation.c
h5pcc -shlib -g -o simulation simulation.c
python3 read_columns.py --make-table
echo 'import h5py; h5py.File("table.h5")["table"][:, 0]' > script.py
printf '[DEFAULT]\nsteps = 1\narrays = 2\nrows = 8\ncolumns = 8\nprocess-columns = 2\nhdf5-file = x.h5\n' > my.ini
cp table.h5 data.h5
mkdir logs && cp job.darshan logs
touch input.nml
hdf5lab record -o trace -- python3 script.py
hdf5lab diagnose --json trace > baseline.json
cp -r ../plain ../tuned && cd ../tuned
hdf5lab tune -- python3 script.py
mkdir before && cp -r lab.ini doit.md runs script.py before && cp -r before after
cp -r before after ../plain
cd .. && mkdir templates && cp -a plain tuned templates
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
	needsNoLab    = regexp.MustCompile(`tune .*-- | init | --trace |replay|h5pcc|run phase1`)
)

// storyPages are run from top to bottom, in tests of their own.
var storyPages = []string{"README.md", "tutorial.md", "benchmark-lab.md"}

var installsPackage = regexp.MustCompile(`make (wheel|conda)`)

// commandsOfTheManual returns each block as a script, and each command in a line of text by itself.
func commandsOfTheManual(t *testing.T) (scripts []string) {
	for name, page := range manualPages(t) {
		if !slices.Contains(storyPages, name) {
			scripts = append(scripts, slices.DeleteFunc(fenced("sh", page), installsPackage.MatchString)...)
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
			setUp := fmt.Sprintf("cp -a '%s'/. .\n", filepath.Join(top, "templates", stage))
			if strings.Contains(script, "-o trace") {
				setUp += "rm -r trace\n"
			}
			run(t, t.TempDir(), setUp+script)
		})
	}
}

var (
	blockAndOutput = regexp.MustCompile("(?ms)^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?")
	figure         = regexp.MustCompile(`\d[\d.,]*(?: ?(?:[mµ]?s|[KMG]?i?B(?:/s)?)\b|%|×)?`)
)

func withoutFigures(text string) string {
	return strings.Join(strings.Fields(figure.ReplaceAllString(text, "#")), " ")
}

// runStory runs a page's blocks in a copy of the examples. Each line of output that the page shows must be printed, but
// for its figures. It returns the directory.
func runStory(t *testing.T, name string) string {
	t.Setenv("ROOT", testbed.Root())
	dir := t.TempDir()
	testbed.Run(t, dir, "sh", "-ec", `cp "$ROOT"/examples/* . && h5pcc -g -shlib -o simulation simulation.c`).Expect(t, 0)
	for _, match := range blockAndOutput.FindAllStringSubmatch(manualPage(t, name), -1) {
		if installsPackage.MatchString(match[1]) {
			continue
		}
		script := "exec 2>&1\n" + strings.ReplaceAll(match[1], "python3", testbed.H5py(t))
		printed := withoutFigures(testbed.Run(t, dir, "sh", "-ec", preamble+script).Expect(t, 0).Stdout)
		for line := range strings.Lines(match[2]) {
			testbed.Contains(t, printed, withoutFigures(strings.ReplaceAll(line, "…", "")))
		}
		if entered := regexp.MustCompile(`(?m)^cd (\w+)$`).FindStringSubmatch(match[1]); entered != nil {
			dir = filepath.Join(dir, entered[1])
		}
	}
	return dir
}

// These run alone, since they have to prove a real gain.
func TestTheStoriesOfTheManualPrintWhatTheyShow(t *testing.T) {
	testbed.Contains(t, testbed.Read(t, runStory(t, "README.md"), "mpi/logbook.html"), "simulation.c:")
	runStory(t, "docs/tutorial.md")
	l := lab{t, runStory(t, "docs/benchmark-lab.md")}
	if state := l.states()["conclusion"]; state != model.Done {
		t.Errorf("the conclusion is %s", state)
	}
	testbed.Contains(t, l.read("logbook.html"), "H5Pset_")
	testbed.Contains(t, l.read("runs.csv"), "total_s")
	l.expectNoScratch()
}

// It runs outside the cluster, whose network does not reach conda's packages.
func TestThePackagesInstallAsDocumented(t *testing.T) {
	for _, name := range []string{"README.md", "docs/install.md"} {
		t.Setenv("ENV", filepath.Join(t.TempDir(), "env"))
		const environment = `conda() { shift; micromamba create -q -y -p "$ENV" "$@"; }
pip() { /usr/bin/python3 -m venv "$ENV" && "$ENV"/bin/pip "$@" --no-index --disable-pip-version-check; }
`
		block := fenced("sh", manualPage(t, name))[0]
		script := environment + block + `"$ENV"/bin/hdf5lab --version`
		testbed.RunFor(t, 10*time.Minute, testbed.Root(), "sh", "-ec", script).Expect(t, 0)
	}
}

func TestThePythonOfTheManualRuns(t *testing.T) {
	dir, python := t.TempDir(), testbed.H5py(t)
	t.Setenv("PYTHONPATH", filepath.Join(testbed.Root(), "python"))
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	testbed.Run(t, dir, python, filepath.Join(testbed.Root(), "examples/read_columns.py"), "--make-table").Expect(t, 0)
	testbed.Write(t, dir, "test_manual.py", fenced("python", manualPage(t, "docs/compare.md"))[0])
	for _, flag := range []string{"--hdf5lab-update", "-q"} {
		testbed.Run(t, dir, python, "-m", "pytest", "-p", "hdf5lab.pytest_plugin", flag).Expect(t, 0, "1 passed")
	}
	const shell = "import sys, IPython\nshell = IPython.InteractiveShell.instance()\n" +
		"for cell in sys.argv[1:]: shell.run_cell(cell, store_history=True).raise_error()"
	argv := append([]string{python, "-c", shell, "import h5py"}, fenced("python", manualPage(t, "docs/python.md"))...)
	testbed.Run(t, dir, argv...).Expect(t, 0, "decompressing", "The cure")
}
