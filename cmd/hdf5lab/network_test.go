//go:build network

package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

// These tests need the GlusterFS of scripts/with-gluster; `make test-network` runs them. They run one at a time.

var layers = map[string]string{"OMPIO": "ompio", "ROMIO": "^ompio"}

// remoteLab returns one directory as each of the two clients sees it.
func remoteLab(t *testing.T) (l, onOtherNode lab) {
	dir := filepath.Join(os.Getenv("GLUSTER"), "client1", rand.Text()) // the bricks go with the test
	testbed.Check(t, os.Mkdir(dir, 0o755))
	return lab{t, dir}, lab{t, strings.Replace(dir, "client1", "client2", 1)}
}

// columns is the example simulation, with 1 MiB in all.
func columns(t *testing.T) string {
	source := strings.Replace(testbed.Read(t, testbed.Root(), "examples/simulation.c"),
		"STEPS = 10, ROWS = 20000, OWN_COLUMNS = 8", "STEPS = 2, ROWS = 2048, OWN_COLUMNS = 16", 1)
	return testbed.CompileC(t, testbed.Write(t, t.TempDir(), "columns.c", source), "-g")
}

func TestNetworkRunsTheStarter(t *testing.T) {
	for layer, component := range layers {
		t.Run(layer, func(t *testing.T) {
			l, _ := remoteLab(t)
			l.ok("init")
			l.edit("lab.ini", "arrays = 50", "arrays = 1")
			l.edit("lab.ini", "repeats = 6", "repeats = 2\nmca.io = "+component)
			l.ok("doctor")
			l.hdf5lab("run", "phase1").Expect(t, 0, "scratch on fuse.glusterfs", "durable write, cold read")
			if book := l.status(); book.Phases[0].State != model.Done {
				t.Errorf("%+v", book.Blocks)
			}
			testbed.Contains(t, l.read("logbook.html"), "MPI-IO layer</dt><dd>"+layer, "The servers may still have the file")
			l.hdf5lab("run", "gperftools").Expect(t, 0)
			if state := l.states()["gperftools"]; state != model.Skipped {
				t.Errorf("gperftools is %s on a file system that its signals can hang", state)
			}
			testbed.Contains(t, l.read("logbook.html"), "signals can hang fuse.glusterfs")
			l.expectNoScratch()
		})
	}
}

func TestNetworkRecordsReplaysAndTunes(t *testing.T) {
	program := columns(t)
	for layer, component := range layers {
		t.Run(layer, func(t *testing.T) {
			t.Setenv("OMPI_MCA_io", component)
			l, _ := remoteLab(t)
			l.record("-n", "2", "--", program)
			if top := l.diagnosis().Findings[0]; !strings.HasSuffix(top.Where[0], "columns.c:33") ||
				!strings.Contains(top.Basis, "64 KiB") {
				t.Errorf("%+v", top)
			}
			l.expectKeptLikeOwn("simulation.h5")
			tuned := decode[model.Tuned](t, l.ok("tune", "--json", "-n", "2", "--", program))
			t.Log(tuned.Summary)
			if !tuned.Confirmed || tuned.Settings["mpi-io"] != "collective" || *tuned.Speedup.Speedup < 5 ||
				tuned.Output != "equal" || (tuned.Settings["mca.io"] != "") != (layer == "OMPIO") {
				t.Errorf("%+v", tuned)
			}
			expectNoScratchBeside(l, "simulation.h5")
		})
	}
}

func expectNoScratchBeside(l lab, output string) {
	l.Helper()
	l.shell("rm -r " + output + " " + traceDir)
	l.expectNoScratch()
}

func TestNetworkPacksTheRanksOfANode(t *testing.T) {
	l, onOtherNode := remoteLab(t)
	l.record("-n", "20", "--", testProgram(t), "healthy")
	if d := onOtherNode.diagnosis(); d.NProcs != 20 || d.Totals["HDF5_WRITES"] != 20 ||
		strings.Contains(fmt.Sprint(d.Notes), "did not exit") {
		t.Errorf("%+v", d)
	}
	l.expectKeptLikeOwn("out.h5")
}

func TestNetworkLocksALabForAllNodes(t *testing.T) {
	l, onOtherNode := remoteLab(t)
	l.write("lab.ini", tiny+"delay = 1h\n")
	l.write("doit.md", "## Phase 1\n```hdf5lab baseline\n```\n")
	first := l.start("run", "all")
	l.await("the ranks", func() bool { return len(l.ranks()) == 2 })
	onOtherNode.hdf5lab("run", "all").Expect(t, 1, "another hdf5lab is measuring")
	first.end(syscall.SIGTERM)
	l.expectNoScratch()
}

func killBricks(t *testing.T, numbers ...string) (restart func()) {
	top := os.Getenv("GLUSTER")
	for _, n := range numbers {
		pid, err := strconv.Atoi(strings.TrimSpace(testbed.Read(t, top, "brick"+n+".pid")))
		testbed.Check(t, err)
		testbed.Check(t, syscall.Kill(pid, syscall.SIGKILL))
	}
	return func() {
		for _, n := range numbers {
			testbed.Run(t, top, filepath.Join(top, "start-brick"), n).Expect(t, 0)
		}
		// A client tries again every three seconds. A directory can be renamed only while it has all bricks.
		const probe = `for c in client1 client2; do mkdir -p $c/a && mv $c/a $c/b && rmdir $c/b || exit; done`
		lab{t, top}.await("the bricks", func() bool { return testbed.Run(t, top, "sh", "-c", probe).Status == 0 })
		time.Sleep(2 * time.Second) // the kernel remembers a failed lookup for a second
	}
}

const updater = `import os, time, h5py
with h5py.File("precious.h5", "r+") as f:
    f["x"][:] = 7
    f.flush()
    open(os.environ["SIGN"], "w").close()
    while os.path.exists(os.environ["SIGN"] + ".hold"):
        time.sleep(0.05)
    f["x"][:] = 8
`

// Whichever brick has the file, its original or the lab, a run that loses it gives no number, and the next command puts
// the file back.
func TestNetworkBrickDiesInMidRun(t *testing.T) {
	for _, bricks := range [][]string{{"1"}, {"2"}, {"1"}, {"2"}, {"1", "2"}} {
		t.Run(strings.Join(bricks, "+"), func(t *testing.T) {
			l, _ := remoteLab(t)
			sign := filepath.Join(t.TempDir(), "sign")
			t.Setenv("SIGN", sign)
			testbed.Write(t, "/", sign+".hold", "")
			l.write("update.py", updater)
			l.run(testbed.Python, "-c", `import h5py; h5py.File("precious.h5", "w")["x"] = range(100000)`)
			original := l.read("precious.h5")
			l.ok("init", "--", testbed.Python, "update.py")
			l.edit("lab.ini", "repeats = 6", "repeats = 2")
			measuring := l.start("run", "baseline")
			l.await("the first write", func() bool { _, err := os.Stat(sign); return err == nil })
			restart := killBricks(t, bricks...)
			testbed.Check(t, os.Remove(sign+".hold"))
			t.Log(measuring.end(nil).Stdout)
			restart()

			l.ok("status")
			// The run may have ended well all the same. Then the lab has the copy.
			l.shell("test -e precious.h5.before-hdf5lab || cp runs/.earlier-*/*.copy precious.h5.before-hdf5lab")
			if l.read("precious.h5.before-hdf5lab") != original {
				t.Fatal("the copy is not the file as it was")
			}
			l.shell("mv precious.h5.before-hdf5lab precious.h5")
			l.ok("run", "baseline")
			if l.states()["baseline"] != model.Done {
				t.Errorf("%+v", l.status().Blocks)
			}
			l.shell("rm precious.h5")
			l.expectNoScratch()
		})
	}
}
