package iotest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"hdf5lab/config"
	"hdf5lab/internal/testing/testbed"
	"hdf5lab/internal/tools/result"
)

func TestEveryArrangementVerifies(t *testing.T) {
	for _, grid := range [][2]int{{1, 2}, {2, 1}, {2, 2}} {
		for _, scaling := range []string{"weak", "strong"} {
			t.Run(fmt.Sprint(grid, scaling), func(t *testing.T) {
				dir := t.TempDir()
				settings := fmt.Sprintf("verify=1 fill-values=false libver-bound-low=earliest "+
					"process-rows=%d process-columns=%d scaling=%s", grid[0], grid[1], scaling)
				launch(t, dir, small+lines(settings)).Expect(t, 0)
				payload := int64(2 * 3 * 4 * 6 * 8)
				if scaling == "weak" {
					payload *= int64(grid[0] * grid[1])
				}
				results := details(t, dir)
				if len(results) != 24 {
					t.Fatalf("%d cases, want 24", len(results))
				}
				for _, r := range results {
					if !r.Verified || r.Write.PayloadBytes != payload || r.Read.PayloadBytes != payload {
						t.Errorf("case %d: verified %v, wrote %d and read %d of %d bytes",
							r.Case, r.Verified, r.Write.PayloadBytes, r.Read.PayloadBytes, payload)
					}
				}
			})
		}
	}
}

func TestVerifySeesOneWrongValue(t *testing.T) {
	under := sabotaged(t)
	for _, pattern := range []string{"own", "whole"} {
		dir := t.TempDir()
		exit := launch(t, dir, small+lines("verify=1 one-case=41 read-pattern="+pattern), under("CORRUPT_WRITE=5")...)
		exit.Expect(t, 1, "verify failed", "at row 1, column 1")
		if rows := csvRows(t, dir); len(rows) != 0 {
			t.Errorf("a case with wrong data has the row %q", rows)
		}
	}
}

// h5dump is an independent check: it shares no code with the benchmark's own verification.
func TestNoTwoValuesInTheFileAreEqual(t *testing.T) {
	dir := t.TempDir()
	launch(t, dir, small+lines("verify=1 process-columns=2"), "hdf5_iotest", "--exact").Expect(t, 0)
	testbed.Run(t, dir, "h5dump", "-d", "dataset", "-y", "-m", "%.0f", "-o", "values.txt", "out.h5").Expect(t, 0)
	seen := map[string]bool{"0": true}
	for _, value := range strings.Fields(strings.ReplaceAll(testbed.Read(t, dir, "values.txt"), ",", " ")) {
		seen[value] = true
	}
	if want := 2*3*4*12 + 1; len(seen) != want {
		t.Errorf("%d distinct values with the fill value, want %d", len(seen), want)
	}
}

func TestResultSaysWhetherItIsCached(t *testing.T) {
	const big = "rows=100 columns=200 "
	if r, _ := one(t, big); r.Durable || r.Cold || r.Write.SyncS != 0 {
		t.Errorf("with no sync or eviction: durable %v, cold %v", r.Durable, r.Cold)
	}
	r, _ := one(t, big+"sync=1 cold-read=1 process-rows=2")
	if onDisk := r.FileSystem != "tmpfs"; r.Durable != onDisk || r.Cold != onDisk || r.Write.SyncS <= 0 {
		t.Errorf("on %s: durable %v, cold %v, sync %v s", r.FileSystem, r.Durable, r.Cold, r.Write.SyncS)
	}
	r, _ = one(t, big+fmt.Sprintf("sync=1 cold-read=1 hdf5-file=/dev/shm/hdf5lab-test-%d.#.h5", rand.Int()))
	if r.Durable || r.Cold {
		t.Errorf("on %s: durable %v, cold %v", r.FileSystem, r.Durable, r.Cold)
	}
}

var randomCases = flag.Int("cases", 40, "how many random cases to run")

var choices = [][]string{
	{
		"process-rows=2", "process-columns=2",
		"single-process=core", "single-process=mpi-io-uni", "single-process=direct", "process-columns=2",
	},
	{"dataset-rank=2", "dataset-rank=3", "dataset-rank=4"},
	{"layout=chunked", "layout=contiguous", "layout=chunked"},
	{"mpi-io=collective", "mpi-io=independent"},
	{"slowest-dimension=array"}, {"scaling=strong"}, {"fill-values=false"},
	{"chunk=tile", "chunk=3x2", "chunk=2x2x5"}, {"chunk-cache=0", "chunk-cache=4M"},
	{"read-pattern=whole", "read-pattern=shifted"}, {"read-padding=2"}, {"idle-ranks=1"},
	{"file-type=float32"}, {"userblock=512", "userblock=8K"},
	{"allocation-time=early", "allocation-time=late", "allocation-time=incremental"}, {"gzip=1", "szip=NN,4", "szip=EC,8"},
	{"collective-metadata-read=false", "collective-metadata-read=per-dataset"}, {"collective-metadata-write=false"},
	{"alignment-increment=512", "alignment-increment=4K"}, {"alignment-threshold=100"},
	{"meta-block-size=0", "meta-block-size=64K"},
	{"metadata-cache=1K", "metadata-cache=64M"}, {"sieve-buffer=0", "sieve-buffer=1M"},
	{"conversion-buffer=1K", "conversion-buffer=8M"},
	{"file-space=page", "file-space=aggregate", "file-space=none"}, {"page-size=512", "page-size=8K"}, {"page-buffer=64K"},
	{"libver-bound-low=latest", "libver-bound-low=v18", "libver-bound-low=v110", "libver-bound-low=v114"},
	{"libver-bound-high=v18", "libver-bound-high=v110", "libver-bound-high=v112"},
	{"split=1"}, {"subfiling=1"}, {"async=1"}, {"file-groups=2"}, {"hint.cb_buffer_size=1M"}, {"sync=1"}, {"cold-read=1"},
}

// A case that is not refused runs to its end, verifies, and gets what it asked for.
func TestRandomCasesAreRefusedOrRun(t *testing.T) {
	const alwaysChosen = 4
	random := rand.New(rand.NewPCG(1, 2))
	for ran := 0; ran < *randomCases; {
		settings := ""
		for i, options := range choices {
			if i < alwaysChosen || random.IntN(4) == 0 {
				settings += " " + options[random.IntN(len(options))]
			}
		}
		if len(parse(t, small+lines("verify=1"+settings)).Refusals(testbed.Site.Library)) > 0 {
			continue
		}
		ran++
		t.Run(fmt.Sprint(ran), func(t *testing.T) {
			t.Log(settings)
			r, c := one(t, settings)
			for _, key := range c.Differences(config.Default()) {
				// HDF5 may decline these two, and the result then says so.
				mayDecline := key == "mpi-io" || key == "allocation-time"
				if effect := r.Effect(c, key); effect.State == result.NotInEffect && c.Idle(key) == "" && !mayDecline {
					t.Errorf("%s: %s", key, effect.Detail)
				}
			}
		})
	}
}
