package profile_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"hdf5lab/internal/geom"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/testing/madeup"
	"hdf5lab/internal/testing/testbed"
	"hdf5lab/internal/trace"
)

func summarise(t *testing.T, processes ...*madeup.Process) profile.Summary {
	t.Helper()
	summary, err := profile.Summarise(madeup.Store(t, processes...))
	testbed.Check(t, err)
	return summary
}

var whole = geom.Selection{Kind: geom.WholeDataset}

func writing(p *madeup.Process, names ...string) *madeup.Process {
	file := p.Create(fmt.Sprint("/srv/run/out", p.Rank))
	for _, name := range names {
		p.Transfer("H5Dwrite", p.Dataset(file, trace.Dataset{Path: name, Dims: []int64{10}, Created: true}), whole)
	}
	return p
}

func TestTimeInHDF5IsTheUnionOfTheThreadsCalls(t *testing.T) {
	for seed := range uint64(30) {
		random, p := rand.New(rand.NewPCG(seed, 0)), madeup.NewProcess(0)
		p.NS = 0
		dataset := p.Dataset(p.Create("/out"), trace.Dataset{Path: "/x", Dims: []int64{10}, Created: true})
		type call struct{ thread, start, end int }
		var calls []call
		isBusy := map[int]bool{}
		for thread := range 1 + random.IntN(6) {
			for now := 1; now < 500; now = calls[len(calls)-1].end {
				start := now + random.IntN(120)
				calls = append(calls, call{thread + 1, start, start + 1 + random.IntN(40)})
				for ns := start; ns < calls[len(calls)-1].end; ns++ {
					isBusy[ns] = true
				}
			}
		}
		slices.SortFunc(calls, func(a, b call) int { return cmp.Compare(a.end, b.end) })
		for _, c := range calls {
			p.Thread, p.NowNS, p.NS = c.thread, int64(c.start)*1e6, int64(c.end-c.start)*1e6
			p.Transfer("H5Dwrite", dataset, whole)
		}
		seen := summarise(t, p).Observation()
		if got := seen.Slowest().TotalS() * 1e3; math.Abs(got-float64(len(isBusy))) > 0.01 {
			t.Fatalf("seed %d: %v ms are counted, and some thread is in HDF5 for %d", seed, got, len(isBusy))
		}
	}
}

func TestEachLineHasItsExactCallsAndItsCallers(t *testing.T) {
	p, loop := madeup.NewProcess(0), madeup.Line(20, madeup.Line(30, nil))
	dataset := p.Dataset(p.Open("/in", 0), trace.Dataset{Path: "/x", Dims: []int64{10}})
	often, once, selecting := madeup.Line(5, loop), madeup.Line(6, loop), madeup.Line(4, loop)
	for range 9000 {
		p.Site, p.NS = often, 100
		p.Transfer("H5Dread", dataset, whole)
	}
	p.Site, p.NS, p.NowNS = once, 7000, p.NowNS+5000
	e := p.Transfer("H5Dread", dataset, whole)
	e.SelectingNS, e.SelectingSite = 3000, selecting
	callers := []string{"job.py:20", "job.py:30"}
	want := []profile.Site{
		{Place: "job.py:5", Activity: trace.Reading, Dataset: "/x", NS: 900_000, Calls: 9000, Callers: callers},
		{Place: "job.py:6", Activity: trace.Reading, Dataset: "/x", NS: 7000, Calls: 1, Callers: callers},
		{Place: "job.py:4", Activity: trace.Selecting, Dataset: "/x", NS: 3000, Callers: callers},
		{Place: profile.Nowhere, Activity: trace.Opening, NS: 2000, Calls: 2},
	}
	for i := range want[:3] {
		want[i].IsPython = true
	}
	if difference := gocmp.Diff(want, summarise(t, p).Observation().Sites,
		cmpopts.IgnoreFields(profile.Site{}, "Call", "Work")); difference != "" {
		t.Error(difference)
	}
}

func TestOnlyManyNamesThatDifferInDigitsAreOneSeries(t *testing.T) {
	for want, ranks := range map[string][][]string{
		"[/no2:1 /no3:1 /no:1]": {{"/no", "/no2", "/no3"}},
		"[/no2:1 /no:2 /p:1]":   {{"/no", "/no2"}, {"/no", "/p"}},
		"[/step1:6]":            {{"/step1", "/step2", "/step3", "/step4", "/step5", "/step6"}},
		"[/part0:6]":            {{"/part0", "/part1"}, {"/part2", "/part3"}, {"/part4", "/part5"}},
	} {
		var processes []*madeup.Process
		for rank, names := range ranks {
			processes = append(processes, writing(madeup.NewProcess(rank), names...))
		}
		summary := summarise(t, processes...)
		var got []string
		for _, d := range summary.Observation().Datasets {
			got = append(got, fmt.Sprint(d.Name, ":", d.Write.Calls))
			if len(ranks) == 3 && d.Write.NS != 2000 {
				t.Errorf("the slowest rank writes %s for %v ns, want 2000", d.Name, d.Write.NS)
			}
		}
		if slices.Sort(got); fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
		var stored bytes.Buffer
		testbed.Check(t, summary.Write(&stored))
		read, err := profile.Read(&stored)
		testbed.Check(t, err)
		if difference := gocmp.Diff(summary.Observation().Datasets, read.Datasets, cmpopts.EquateEmpty()); difference != "" {
			t.Error(difference)
		}
	}
}

func TestADirectChunkCountsWithItsBytesAndPastTheCache(t *testing.T) {
	p, dims := madeup.NewProcess(0), []int64{4, 100}
	dataset := p.Dataset(p.Create("/out"), trace.Dataset{
		Path: "/x", Dims: dims, Chunk: []int64{1, 100}, Created: true, Large: true, Filtered: true,
	})
	for row := range dims[0] {
		chunk := geom.BoxAt([]int64{row, 0}, []int64{1, 100})
		p.Transfer("H5Dwrite_chunk", dataset, chunk.In(dims))
	}
	seen := summarise(t, p).Observation()
	if f := seen.Datasets[0].Write; f.Bytes != 3200 || f.DirectCalls != 4 || f.ChunkBytes != 0 || f.Adjacent.Calls != 0 ||
		seen.DirectChunks != 4 || seen.UnseenTransfers != 0 || !seen.Covered {
		t.Errorf("%+v", seen)
	}
}

func TestOnlyAWorkerThatWasAtWorkIsUnended(t *testing.T) {
	worker := func(closes bool) *madeup.Process {
		p := madeup.NewProcess(0)
		if file := p.Create("/out"); closes {
			p.Call("H5Fclose", file, 0)
		}
		p.Exited = false
		return p
	}
	for i, c := range []struct {
		processes []*madeup.Process
		want      int
	}{
		{[]*madeup.Process{worker(true)}, 1},
		{[]*madeup.Process{worker(true), worker(true), worker(true)}, 0},
		{[]*madeup.Process{worker(true), worker(false)}, 1},
	} {
		if got := summarise(t, c.processes...).Unended(); got != c.want {
			t.Errorf("case %d: %d, want %d", i, got, c.want)
		}
	}
}

func TestALineHasItsTimeByKindAndTheBytesThatItNeeds(t *testing.T) {
	p := madeup.NewProcess(0)
	dataset := p.Dataset(p.Open("/in", 0), trace.Dataset{Path: "/x", Dims: []int64{10}})
	p.Site, p.NS = madeup.Line(5, nil), 64_000
	for range 10 {
		p.Transfer("H5Dread", dataset, whole)
	}
	line := profile.FromObservation(summarise(t, p).Observation(), 1).Lines()[0]
	if w := line.Work; line.Where != "job.py:5" || line.Main.Call != "H5Dread" || line.Calls != 10 || w.Bytes != 800 ||
		w.AgainBytes != 720 || w.NeededBytes != 80 || math.Round(w.NS[profile.Selections]) != 640_000 {
		t.Errorf("%+v", line)
	}
}
