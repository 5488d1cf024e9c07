// Command ranks generates the trace of a large job, and measures diagnose on it. The calls are those of a real
// recording on one rank, repeated for each rank with its own part of the datasets.
package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"hdf5lab/bench/internal/drive"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/trace"
)

var (
	hdf5lab = flag.String("hdf5lab", "bin/hdf5lab", "the program")
	ranks   = flag.Int("ranks", 4096, "the ranks of the job")
	perNode = flag.Int("per-node", 128, "the ranks on each node")
	calls   = flag.Int("calls", 100_000_000, "the calls of all ranks together, at least")
	rounds  = flag.Int("rounds", 3, "the times that it is diagnosed")
	keep    = flag.String("keep", "", "a directory for the trace and its page; one that has them is used again")
)

// callsPerStep are those of testdata/steps.c that leave a record of their own.
const callsPerStep = 4 * (2 + 16)

func recordOneRank(dir string) (*trace.Trace, trace.Facts, []trace.Event) {
	program, seed := filepath.Join(dir, "steps"), filepath.Join(dir, "seed")
	drive.CompileC(program, "bench/ranks/testdata/steps.c")
	steps := strconv.Itoa(*calls / *ranks / callsPerStep + 1)
	drive.Run(nil, *hdf5lab, "record", "-n", "1", "-o", seed, "--", program, filepath.Join(dir, "steps.h5"), steps)
	t, err := trace.Open(seed)
	drive.Check(err)
	facts, err := t.Processes[0].Read(trace.Visitor{})
	drive.Check(err)
	var all []trace.Event
	t.Processes[0].Events(drive.Check)(func(e trace.Event) { all = append(all, e) })
	return t, facts, all
}

// ofRank widens the datasets along their last dimension, and moves the selections to the rank's own columns.
func ofRank(e trace.Event, rank int) trace.Event {
	wide := func(dims []int64) []int64 { return []int64{dims[0], dims[1] * int64(*ranks)} }
	switch {
	case e.Opening != nil:
		a := e.Argument('a')
		a.Texts = []string{a.Texts[0], fmt.Sprintf("0 1 %d ", *ranks), a.Texts[2]}
		return e.With(a)
	case e.Kind == trace.CreatesDataset:
		return e.With(trace.Extent(wide(e.Argument('e').Dims()), wide(e.Argument('e').Most())))
	case e.Kind == trace.Describes:
		return e.With(trace.Sizes(wide(e.Dataset().Dims)))
	case e.Transfer != nil:
		return e.WithTransfer(func(t *trace.Transfer) {
			t.File.Start, t.File.Dims = []int64{t.File.Start[0], t.File.Dims[1] * int64(rank)}, wide(t.File.Dims)
			t.Sample = trace.Sample{}
		})
	}
	return e
}

func generate(work, dir string) {
	seed, facts, events := recordOneRank(work)
	drive.Check(os.Mkdir(dir, 0o777))
	drive.Check(seed.Write(dir))
	facts.WorldSize = *ranks
	var nodes sync.WaitGroup
	for first := 0; first < *ranks; first += *perNode {
		nodes.Go(func() {
			own, noise := facts, rand.New(rand.NewPCG(uint64(first), 0))
			own.Host = fmt.Sprint("node", first / *perNode)
			for rank := first; rank < min(first+*perNode, *ranks); rank++ {
				p := trace.Process{Stem: filepath.Join(dir, fmt.Sprint(rank, "-a")), Rank: rank}
				if rank >= trace.OwnFileRanks {
					p.Stem, p.Packed = filepath.Join(dir, own.Host), &trace.Packed{ID: uint64(rank)}
				}
				drive.Check(p.Write(own, func(visit func(trace.Event)) {
					for _, e := range events {
						e.NS = e.NS * int64(50+noise.IntN(51)) / 100
						visit(ofRank(e, rank))
					}
				}))
			}
		})
	}
	nodes.Wait()
}

func main() {
	flag.Parse()
	work := drive.TempDir("", false)
	defer drive.CleanUp()
	if *keep != "" {
		work = *keep
		drive.Check(os.MkdirAll(work, 0o777))
	}
	dir, page := filepath.Join(work, "trace"), filepath.Join(work, "page.html")
	if !trace.Is(dir) {
		generate(work, dir)
	}
	t, err := trace.Open(dir)
	drive.Check(err)
	each, bytes := 0, int64(0)
	t.Processes[0].Events(drive.Check)(func(s trace.Event) {
		if s.Timed {
			each++
		}
	})
	files, err := os.ReadDir(dir)
	drive.Check(err)
	for _, file := range files {
		info, err := file.Info()
		drive.Check(err)
		bytes += info.Size()
	}
	var seconds, peakMB []float64
	for range *rounds {
		r := drive.Run(nil, *hdf5lab, "diagnose", dir, "--html", page)
		seconds, peakMB = append(seconds, r.Seconds), append(peakMB, r.PeakMB)
	}
	info, err := os.Stat(page)
	drive.Check(err)
	fmt.Printf("%s, %s calls, %s in %d files: diagnosed in %.1f s (at most %.1f) and %.0f MB; the page has %s\n",
		units.Plural(len(t.Processes), "rank"), units.Count(float64(each*len(t.Processes))), units.Bytes(float64(bytes)),
		len(files), stats.Median(seconds), slices.Max(seconds), slices.Max(peakMB), units.Bytes(float64(info.Size())))
	fmt.Printf("%s", drive.Run(nil, "node", "browsertest/opening-time.mjs", page).Stdout)
}
