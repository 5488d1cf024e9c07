package main

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	pprof "github.com/google/pprof/profile"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/testing/testbed"
)

const (
	gatedHead = "import h5py\nimport store\nwith h5py.File('o.h5', 'w') as f:\n"
	gatedBody = "    a = f.create_dataset('a', (50, 100), 'f8')\n" +
		"    b = f.create_dataset('b', (50, 100), 'f8', compression=4)\n" +
		"    store.fill(a)\n    b[:] = 2\n    f.visit(lambda name: f[name].shape and None)\n"
)

// recordGated keeps a module of the program outside its directory.
func recordGated(l lab, name, body string) {
	modules := filepath.Join(filepath.Dir(l.dir), "private-name")
	testbed.Write(l, modules, "store.py", "def fill(d):\n    for i in range(50):\n        d[i] = 1\n")
	l.write("job.py", gatedHead+body)
	l.ok("record", "-o", name, "--", "env", "PYTHONPATH="+modules, testbed.H5py(l), "job.py")
}

func TestTheGateNamesThePlantedLineAndPassesMovedOnes(t *testing.T) {
	t.Parallel()
	l := lab{t, filepath.Join(t.TempDir(), "run")}
	recordGated(l, "before", gatedBody)
	baseline := l.ok("diagnose", "--json", filepath.Join(l.dir, "before")).Stdout
	if strings.Contains(baseline, "private-name") || strings.Contains(baseline, filepath.Dir(l.dir)) ||
		strings.Contains(baseline, "d[i]") {
		t.Errorf("the baseline has a path or source:\n%s", baseline)
	}
	testbed.Contains(t, baseline, `".../store.py:3"`, `"h5py": "3.`, `"Python": "3.`)
	l.write("baseline.json", "\ufeff"+strings.ReplaceAll(baseline, "\n", "\r\n"))

	recordGated(l, "moved", "    # a comment\n\n"+gatedBody)
	l.hdf5lab("compare", "baseline.json", "moved", "--fail-over", "0%").Expect(t, 0, "B does the same work as A")

	recordGated(l, "planted", "\n"+strings.Replace(gatedBody, "b[:] = 2", "for i in range(50): b[i] = 2; f.flush()", 1))
	l.hdf5lab("compare", "before", "planted", "--html", "page.html").Expect(t, 0, "job.py:8")
	testbed.Contains(t, l.read("page.html"), "<title>before against planted", "job.py:8")
	c := decode[model.Comparison](t,
		l.hdf5lab("compare", "baseline.json", "planted", "--fail-over", "10%", "--json").Expect(t, 1))
	for _, count := range c.Counts {
		if count.Regression && count.Where != "job.py:8" || count.Name == "flushes" && (count.B != 50 || !count.Regression) {
			t.Errorf("the count %+v", count)
		}
	}

	l.write("other.json", strings.Replace(baseline, `"HDF5": "`, `"HDF5": "0.`, 1))
	l.hdf5lab("compare", "other.json", "moved").Expect(t, 0, "The releases differ: HDF5 from 0.")
	l.write("cut.json", baseline[:len(baseline)/2])
	l.hdf5lab("compare", "cut.json", "moved").Expect(t, 2, "cut.json:", "hdf5lab diagnose TRACE --json")
	l.run("sh", "-c", "truncate -s -40 moved/*.calls")
	l.hdf5lab("compare", "before", "moved", "--fail-over", "10%").Expect(t, 2, "it is incomplete")
}

func TestTheGateNamesAnOwnInstalledPackageAndRefusesAFailedRun(t *testing.T) {
	t.Parallel()
	l := lab{t, t.TempDir()}
	l.shell("mkdir -p site-packages/mine")
	l.write("site-packages/mine/__init__.py", "def fill(d):\n    for i in range(50):\n        d[i] = 1\n")
	l.write("job.py", "import sys, h5py, mine\nmine.fill(h5py.File('o.h5', 'w').create_dataset('a', (50,)))\n"+
		"sys.exit(len(sys.argv) - 1)")
	record := func(name, own string, args ...string) testbed.Exit {
		return l.hdf5lab(append([]string{
			"record",
			"-o",
			name,
			"--",
			"env",
			"PYTHONPATH=site-packages",
			"HDF5LAB_OWN_PACKAGES=" + own,
			testbed.H5py(t),
			"job.py",
		}, args...)...)
	}
	for own, want := range map[string]bool{"other, mine": true, "min,miner": false} {
		record(own, own).Expect(t, 0)
		if text := l.ok("dump", own).Stdout; strings.Contains(text, "__init__.py:3") != want {
			t.Errorf("for %q:\n%.600s", own, text)
		}
	}
	record("failed", "", "fail").Expect(t, 1)
	l.hdf5lab("compare", "other, mine", "failed", "--fail-over", "10%").Expect(t, 2, "the program has failed")
}

func TestLabsThatDifferInTheirInterpreterCompare(t *testing.T) {
	t.Parallel()
	l := lab{t, t.TempDir()}
	l.write("job.py", "import h5py\nh5py.File('o.h5', 'w')['x'] = [1, 2]\n")
	other := testbed.Write(t, l.dir, "env/bin/python3.99", "#!/bin/sh\nexec "+testbed.H5py(t)+" \"$@\"\n")
	for name, python := range map[string]string{"a": testbed.H5py(t), "b": other} {
		l.ok("init", name, "--", python, "job.py")
		l.edit(name+"/lab.ini", "repeats = ", "repeats = 1\n; ")
		l.ok("-C", name, "run", "baseline")
	}
	l.hdf5lab("compare", "a", "b").Expect(t, 0, "1 case in B against A", "env/bin/python3.99")
}

func TestAReplayOnAnotherLibraryMakesTheSameCalls(t *testing.T) {
	t.Parallel()
	l := lab{t, t.TempDir()}
	l.write("job.py", "import h5py\nwith h5py.File('o.h5', 'w', libver='latest', rdcc_nbytes=12345678) as f:\n"+
		"    f.create_dataset('g/x', data=[[1.0] * 500] * 500, chunks=(500, 500), compression=1)\n"+
		"    for i in range(20): f['g/x'][i]\n")
	l.record(testbed.H5py(t), "job.py")
	// Debian's parallel HDF5 is another build than the one that its h5py loads.
	other, _ := filepath.Glob("/usr/lib/*/hdf5/openmpi")
	replayed := decode[model.Replayed](t,
		l.ok("replay", traceDir, "hdf5-library="+other[0], "--record", "again", "--json"))
	if !replayed.SameWork {
		t.Errorf("%+v", replayed)
	}
	testbed.Contains(t, l.run("sh", "-c", "cat again/*.calls"), "libhdf5_openmpi")
	counts := func(dir string) profile.Counts {
		return decode[model.Diagnosis](t, l.ok("diagnose", "--json", dir)).Counts.Total
	}
	if before, after := counts(
		traceDir,
	), counts(
		"again",
	); before[profile.DecompressedBytes] != after[profile.DecompressedBytes] {
		t.Errorf("the counts go from %v to %v", before, after)
	}
	l.hdf5lab("replay", traceDir, "hdf5-library=.").Expect(t, 2, "has no lib/libhdf5.so")
}

type timeline struct {
	TraceEvents []struct {
		Ph, Name string
		Pid, Tid int
		Ts, Dur  float64
		Args     struct{ Bytes float64 }
	}
}

// sums checks that no two slices of a track overlap, which Perfetto would drop.
func (line timeline) sums(t *testing.T) (calls, bytes, seconds float64) {
	ends := map[int]float64{}
	for _, e := range line.TraceEvents {
		if e.Ph != "X" {
			continue
		}
		if e.Ts < ends[e.Tid]-1e-4 {
			t.Errorf("%+v starts before %v", e, ends[e.Tid])
		}
		ends[e.Tid], calls, bytes, seconds = e.Ts+e.Dur, calls+1, bytes+e.Args.Bytes, seconds+e.Dur/1e6
	}
	return calls, bytes, seconds
}

func TestTheViewersHaveTheTotalsOfDiagnose(t *testing.T) {
	t.Parallel()
	l := lab{t, filepath.Join(t.TempDir(), "run")}
	recordGated(l, "serial", gatedBody)
	l.ok("record", "-n", "2", "-o", "parallel", "--",
		testbed.CompileC(t, filepath.Join(testbed.Root(), "examples/simulation.c"), "-g"))
	views := func(args ...string) (timeline, map[string]float64) {
		p, err := pprof.ParseData([]byte(l.ok(append([]string{"dump", "--format", "pprof"}, args...)...).Stdout))
		testbed.Check(t, err)
		totals := map[string]float64{}
		for _, sample := range p.Sample {
			for i, value := range sample.Value {
				totals[p.SampleType[i].Type] += float64(value)
			}
		}
		return decode[timeline](t, l.ok(append([]string{"dump", "--format", "perfetto"}, args...)...)), totals
	}
	for _, name := range []string{"serial", "parallel"} {
		want := decode[model.Diagnosis](t, l.ok("diagnose", "--json", name)).Totals
		line, stacks := views(name)
		calls, bytes, seconds := line.sums(t)
		moved := want["HDF5_BYTES_WRITTEN"] + want["HDF5_BYTES_READ"]
		pairs := map[string][2]float64{
			"calls of the timeline": {calls, want["HDF5_CALLS"]}, "calls of the profile": {stacks["calls"], want["HDF5_CALLS"]},
			"bytes of the timeline": {bytes, moved}, "bytes of the profile": {stacks["bytes"], moved},
			"time of the timeline": {seconds, want["ALL_HDF5_SECONDS"] + want["ALL_WAITING_SECONDS"]},
			"time of the profile":  {stacks["hdf5"] / 1e9, want["ALL_HDF5_SECONDS"]},
		}
		if name == "serial" {
			pairs["time of one process"] = [2]float64{stacks["hdf5"] / 1e9, want["HDF5_SECONDS"]}
			pairs["time in the wrapper"] = [2]float64{stacks["wrapper"] / 1e9, want["WRAPPER_SECONDS"]}
		}
		for what, pair := range pairs {
			if pair[1] <= 0 || math.Abs(pair[0]-pair[1]) > 1e-6 {
				t.Errorf("%s: the %s is %v, and diagnose has %v", name, what, pair[0], pair[1])
			}
		}
	}

	whole, _ := views("parallel")
	all, _, _ := whole.sums(t)
	middle := fmt.Sprint(whole.TraceEvents[len(whole.TraceEvents)/4].Ts / 1e6)
	var sum float64
	for _, window := range [][]string{
		{"--ranks", "1"}, {"--ranks", "0", "--to", middle}, {"--ranks", "0-0", "--from", middle},
	} {
		line, stacks := views(append(window, "parallel")...)
		calls, _, _ := line.sums(t)
		if sum += calls; calls == 0 || calls != stacks["calls"] {
			t.Errorf("%q has %v calls in the timeline, and %v in the profile", window, calls, stacks["calls"])
		}
	}
	if sum != all {
		t.Errorf("the windows have %v of %v calls", sum, all)
	}
	l.hdf5lab("dump", "parallel", "--ranks", "5").Expect(t, 2, "its ranks are from 0 to 1")
	l.hdf5lab("dump", "parallel", "--from", "soon", "--format", "x").Expect(t, 2, "--from cannot be", "perfetto or pprof")
}
