package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

// withPackage returns the command that starts a Python with the package of the repository, and a TMPDIR of its own.
func withPackage(t *testing.T, args ...string) []string {
	return append([]string{
		"env", "PYTHONPATH=" + filepath.Join(testbed.Root(), "python"), "PYTHONDONTWRITEBYTECODE=1", "TMPDIR=" + t.TempDir(),
		"HDF5LAB_PROGRAM=" + filepath.Join(testbed.Bin, "hdf5lab"), "IPYTHONDIR=" + t.TempDir(), testbed.H5py(t),
	}, args...)
}

type cellResult struct{ Status, Printed, Value, Error, Traceback, Text, HTML string }

func TestTheMagicExplainsACellOfARunningKernel(t *testing.T) {
	t.Parallel()
	l, data := lab{t, t.TempDir()}, filepath.Join(testbed.Root(), "cmd/hdf5lab/testdata")
	l.ok("attached") // the first use builds the library
	cells := decode[[]cellResult](t,
		testbed.Run(t, l.dir, withPackage(t, filepath.Join(data, "kernel.py"), filepath.Join(data, "cells.txt"))...))
	slow, cured, failing, plain, interrupted := cells[2], cells[3], cells[4], cells[5], cells[6]
	imports, child, captured, idle, series, last := cells[7], cells[8], cells[9], cells[10], cells[12], cells[13]

	testbed.Contains(t, slow.Text, "cell [3]:4   d[i] = i", "calls of H5Dwrite on /x", "3,000 calls", "has not been run",
		"The new text of cell [3]")
	testbed.Contains(t, slow.HTML, "# &lt;b&gt;&amp;")
	if slow.Value != "(1, 2999)" || cured.Value != "(2, 2999)" || strings.Contains(cured.Text, "3,000 calls") {
		t.Errorf("the cell has given %+v\nand its cure %+v", slow, cured)
	}
	frames := func(c cellResult) int { return strings.Count(c.Traceback, "--->") }
	if failing.Status != plain.Status || failing.Error != "ZeroDivisionError" || frames(failing) != frames(plain) ||
		plain.Text != "" {
		t.Errorf("an error is %+v\nand without the magic %+v", failing, plain)
	}
	testbed.Contains(t, failing.Text, "cell [1]:6   d[i] = -i", "Called from cell [5]:2")
	if interrupted.Status != "error" || interrupted.Error != "KeyboardInterrupt" {
		t.Errorf("an interrupt is %+v", interrupted)
	}
	testbed.Contains(t, interrupted.Text, "1,000 calls")
	testbed.Contains(t, imports.Text, "cell [8]:7   v[i] = i")
	testbed.Contains(t, child.Value+child.Text, "0This cell", "child.py:2")
	testbed.Contains(t, captured.Text, "H5Dread on /x")
	testbed.Contains(t, idle.Value+idle.Text, "42This cell made no HDF5 call")
	for _, form := range []string{series.Text, series.HTML} {
		testbed.Contains(t, form, "repack the input, with /t stored in chunks of", "not been measured")
	}
	testbed.Contains(t, last.Printed, "[ -999. -1999.  2999.] 2 True [ 0. -1. -2.]\n []")
	for _, c := range cells {
		if strings.Contains(c.Text+c.Printed, "ipykernel_") || strings.Contains(c.Printed, "hdf5lab:") {
			t.Errorf("a cell shows %+v", c)
		}
	}
}

func TestARecordedNotebookHasItsCellsAsPlaces(t *testing.T) {
	t.Parallel()
	l := lab{t, t.TempDir()}
	l.write("my.ipynb", `{"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [
		{"cell_type": "markdown", "metadata": {}, "source": "Text"},
		{"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": null, "source": [
			"import h5py  # größe\n", "d = h5py.File('o.h5', 'w').create_dataset('x', (3000,), 'f8')\n",
			"for i in range(3000):\n", "    d[i] = i"]}]}`)
	l.write("cells.txt", "import h5py  # größe\nd = h5py.File('o.h5', 'w').create_dataset('x', (3000,), 'f8')\n"+
		"for i in range(3000):\n    d[i] = i")
	l.record(withPackage(t, filepath.Join(testbed.Root(), "cmd/hdf5lab/testdata/kernel.py"), "cells.txt")...)
	l.ok("diagnose", traceDir).Expect(t, 0, "my.ipynb cell 2:4   d[i] = i")
}

const gatedTests = `import os
import h5py
import pytest

@pytest.mark.hdf5lab
@pytest.mark.parametrize("name", ["a/b", "a b"])
def test_write(tmp_path, name):
    with h5py.File(tmp_path / "o.h5", "w") as f:
        d = f.create_dataset("x", (100,), "f8")
        if name in os.environ.get("SLOW", ""):
            for i in range(100):
                d[i] = 1
        else:
            d[:] = 1

@pytest.mark.hdf5lab(fail_over="5%")
def test_broken():
    assert 1 == 2
`

func TestTheMarkerGatesATestOnItsCounts(t *testing.T) {
	t.Parallel()
	l := lab{t, t.TempDir()}
	l.write("test_io.py", gatedTests)
	l.ok("attached")
	pytest := func(slow string, args ...string) testbed.Exit {
		argv := withPackage(t, append([]string{"-m", "pytest", "-q", "-p", "hdf5lab.pytest_plugin"}, args...)...)
		return testbed.Run(t, l.dir, append([]string{"env", "SLOW=" + slow, "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1"}, argv...)...)
	}
	pytest("").Expect(t, 1, "3 failed", "has no baseline; pytest --hdf5lab-update", "assert 1 == 2")
	pytest("", "--hdf5lab-update").Expect(t, 1, "1 failed, 2 passed")
	baselines, _ := filepath.Glob(filepath.Join(l.dir, "hdf5lab-baselines/test_io/*.json"))
	if len(baselines) != 2 {
		t.Fatalf("the baselines are %q", baselines)
	}
	if text := testbed.Read(t, baselines[0]); strings.Contains(text, os.TempDir()) || len(text) > 10_000 {
		t.Errorf("a baseline is large, or has a path:\n%s", text)
	}
	before := testbed.Read(t, baselines[0])
	l.write("test_io.py", "\n\n"+gatedTests)
	if pytest("", "--hdf5lab-update", "-k", "write"); testbed.Read(t, baselines[0]) != before {
		t.Error("a baseline was rewritten with the same counts")
	}
	pytest("a b", "-k", "write").Expect(t, 1, "1 failed, 1 passed", "Regression: The calls go from", "test_io.py:14 on /x")
	const unused = "no test has this baseline"
	for _, choice := range [][]string{{"-k", "broken"}, {"test_io.py::test_broken"}} {
		if exit := pytest("", append(choice, "--hdf5lab-update")...); strings.Contains(exit.Stdout, unused) {
			t.Errorf("%v: %s", choice, exit.Stdout)
		}
	}
	l.write("test_io.py", strings.Replace(gatedTests, "def test_write", "def test_renamed", 1))
	pytest("", "--hdf5lab-update").Expect(t, 1, unused, baselines[0], baselines[1])
}

func TestDoctorAnswersForTheUseThatIsWanted(t *testing.T) {
	t.Parallel()
	l, bin := lab{t, t.TempDir()}, t.TempDir()
	testbed.Write(t, bin, "mpiexec", "#!/bin/sh\necho 'HYDRA build details: Version: 9.8.7'\ntest \"$1\" = --version\n")
	testbed.Write(t, bin, "h5cc", "#!/bin/sh\necho '  HDF5 Version: 6.5.4'\n")
	checkup := decode[model.Checkup](
		t,
		testbed.Run(t, l.dir, "env", "PATH="+bin+":"+filepath.Dir(testbed.H5py(t))+":"+os.Getenv("PATH"), "hdf5lab",
			"doctor", "--json").Expect(t, 0),
	)
	testbed.Contains(t, fmt.Sprint(checkup.Facts), "{HDF5 6.5.4, ", "{MPI MPICH 9.8.7, ", "{h5py 3.", ", with HDF5 ")
	if len(checkup.Uses) != 3 || !checkup.Uses[0].Ready || checkup.Uses[1].Ready {
		t.Errorf("with an MPI that does not start: %+v", checkup.Uses)
	}

	alone := filepath.Join(t.TempDir(), "hdf5lab")
	l.run("cp", filepath.Join(testbed.Bin, "hdf5lab"), alone)
	bare := func(cache string, args ...string) testbed.Exit {
		return testbed.Run(
			t,
			l.dir,
			append([]string{"env", "PATH=" + t.TempDir(), "XDG_CACHE_HOME=" + cache, alone, "doctor"}, args...)...)
	}
	bare(t.TempDir()).Expect(t, 1, "no C compiler as cc")
	cache := os.Getenv("XDG_CACHE_HOME")
	if printed := bare(cache).Expect(t, 0, "serial program: ready").Stdout; strings.Contains(printed, "enchmark") {
		t.Errorf("nobody has asked for the benchmark:\n%s", printed)
	}
	bare(cache, "MPI").Expect(t, 1, "mpiexec was not found")
	bare(cache, "benchmark").Expect(t, 1, "hdf5_iotest was not found", "make build")
	bare(cache, "scrip").Expect(t, 2, "did you mean `script`")
}
