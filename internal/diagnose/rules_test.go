package diagnose

import (
	"slices"
	"strings"
	"testing"

	"hdf5lab/config"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/tools/darshan"
	"hdf5lab/internal/tools/result"
)

const mib, gib = 1 << 20, 1 << 30

func flow(calls, bytes float64) profile.Traffic {
	f := profile.Traffic{Seconds: 5}
	f.Add(calls, bytes)
	return f
}

// healthy is 16 ranks that write and read 2 GiB of one file in requests of 4 MiB. Writes are the main direction.
func healthy() *profile.Profile {
	layer := profile.Layer{Write: flow(512, 2*gib), Read: flow(512, 2*gib)}
	transfers := func() profile.Flow {
		return profile.Flow{Calls: 512, Bytes: 2 * gib, NS: 5e9, Selection: []float64{512, 1024}}
	}
	return &profile.Profile{
		Ranks: 16, Nodes: 4, RunS: 20, IOSeconds: 10, Shared: true, POSIX: layer, HDF5: layer, DatasetCount: 1,
		Datasets: []profile.Dataset{{
			Name: "d", ElementBytes: 8, Write: transfers(), Read: transfers(),
		}},
		Files: []profile.File{{
			Name: "f", Ranks: 16, Write: layer.Write, Read: layer.Read, ReadExtent: 2 * gib,
			Alignment: mib, Writers: 4, Stripes: darshan.Striping{Count: 8},
		}},
		Balance: profile.Balance{SlowestS: 10, MeanS: 9},
	}
}

// spend gives the dataset a line with all of its time, of which some seconds are of one kind.
func spend(p *profile.Profile, kind profile.WorkKind, seconds float64) {
	site := profile.Site{Place: "job.py:1", Dataset: "d", Activity: profile.Reading, NS: 1e10, Calls: 1024}
	site.Work.NS[profile.Storage], site.Work.NS[kind] = 1e10-seconds*1e9, seconds*1e9
	p.Sites = []profile.Site{site}
}

func inLab(p *profile.Profile, durable bool) {
	phase := result.Phase{Seconds: 5}
	p.Case = new(config.Default())
	p.Result = &result.Result{Durable: durable, Cold: true, FileBytes: 2 * gib, Write: phase, Read: phase}
}

// Each fault is planted at a size that must be found, and at one just short of it.
var faults = map[string]struct {
	found, missed float64
	plant         func(p *profile.Profile, x float64)
}{
	"small-requests": {10 << 10, 11 << 10, func(p *profile.Profile, x float64) {
		p.POSIX.Write = flow(2*gib/x, 2*gib)
	}},
	"interleaved-selections": {8 << 10, 128 << 10, func(p *profile.Profile, x float64) {
		p.Datasets[0].Write.PieceBytes = x
	}},
	"chunk-shape":     {32, 64, func(p *profile.Profile, x float64) { p.Datasets[0].Chunk = []float64{x, x} }},
	"fill-values":     {2, 1.4, func(p *profile.Profile, x float64) { p.POSIX.Write.Bytes *= x }},
	"redundant-reads": {16, 1.4, func(p *profile.Profile, x float64) { p.Files[0].ReadExtent /= x }},
	"many-datasets":   {4000, 1000, func(p *profile.Profile, x float64) { p.DatasetCount, p.HDF5.MetaS = x, 2 }},
	"independent-metadata": {1000, 999, func(p *profile.Profile, x float64) {
		p.Metadata.Calls, p.Metadata.Seconds = x, 1
	}},
	"file-metadata": {3, 1.9, func(p *profile.Profile, x float64) { p.POSIX.Opens, p.POSIX.MetaS = 5000, x }},
	"stdio":         {gib, 400 * mib, func(p *profile.Profile, x float64) { p.STDIO.Write = flow(1e6, x) }},
	"misalignment":  {600, 400, func(p *profile.Profile, x float64) { p.Files[0].Unaligned = x }},
	"few-stripes":   {4, 5, func(p *profile.Profile, x float64) { p.Files[0].Stripes.Count = int64(x) }},
	"few-aggregators": {2, 3, func(p *profile.Profile, x float64) {
		p.Collective.Asked, p.Files[0].Writers = 1024, x
	}},
	"stragglers":   {6, 7, func(p *profile.Profile, x float64) { p.Balance.MeanS = x }},
	"cached-rates": {0, 1, func(p *profile.Profile, x float64) { inLab(p, x == 1) }},
	"collective-not-done": {600, 400, func(p *profile.Profile, x float64) {
		p.Collective.Asked, p.Collective.Declined, p.POSIX.Write = 1024, x, flow(1e6, 2*gib)
	}},
	"random-access": {3000, 1500, func(p *profile.Profile, x float64) {
		p.POSIX.Read = flow(10000, 2*gib)
		p.POSIX.Read.Backward = x
	}},
	"chunk-cache": {2, 1.4, func(p *profile.Profile, x float64) {
		p.Datasets[0].Chunk = []float64{1024, 1024}
		p.POSIX.Read.Bytes *= x
	}},
	"data-sieving": {2, 1.4, func(p *profile.Profile, x float64) {
		p.MPIIO = p.HDF5
		p.POSIX.Read.Bytes *= x
	}},
	"metadata-overhead": {0.2, 0.1, func(p *profile.Profile, x float64) {
		p.FileSpace = &tools.FileSpace{Raw: gib, Metadata: x * gib}
	}},
	"slow-ost": {4, 2.5, func(p *profile.Profile, x float64) {
		for i := range int64(8) {
			f := profile.File{Write: profile.Traffic{Bytes: gib, Seconds: 1}, Stripes: darshan.Striping{OSTs: []int64{i / 2}}}
			if i < 2 {
				f.Write.Seconds = x
			}
			p.Files = append(p.Files, f)
		}
	}},
	"scaling-cliff": {80, 95, func(p *profile.Profile, x float64) {
		p.Scaling = []profile.ScalingPoint{
			{Ranks: 8, Rate: 100, Low: 90, High: 110}, {Ranks: 16, Rate: 60, Low: 50, High: x},
		}
	}},
	"reopening": {10, 9, func(p *profile.Profile, x float64) { p.Habits.Reopenings = profile.Cost{Calls: x, NS: 1e9} }},
	"flushing":  {20, 19, func(p *profile.Profile, x float64) { p.Habits.Flushes = profile.Cost{Calls: x, NS: 1e9} }},
	"scattered-calls": {128, 256, func(p *profile.Profile, x float64) {
		p.Datasets[0].Write.Calls, p.Datasets[0].Write.Selection = 1e6, []float64{x}
	}},
	"virtual-slab": {2, 1, func(p *profile.Profile, x float64) {
		p.Datasets[0].Virtual, p.Datasets[0].Write.Selection[0] = true, x
		spend(p, profile.Selections, 8)
	}},
	"reading-back": {3, 2, func(p *profile.Profile, x float64) {
		p.Datasets[0].Created, p.Datasets[0].Read.Bytes, p.Habits.Flushes.Calls = 1, x*2*gib, 256
	}},
	"metadata-cache": {6, 4, func(p *profile.Profile, x float64) {
		p.Traced, p.HDF5.MetaS, p.POSIX.Read.Bytes = true, x, 3*gib
		p.Sites = []profile.Site{{Activity: profile.Opening, Calls: 2000, Work: profile.Work{StorageBytes: gib}}}
	}},
	"attribute-rewrites": {1000, 999, func(p *profile.Profile, x float64) {
		p.Habits.DeletedAttributes, p.Habits.Attributes.NS = x, 1e9
	}},
	"resizing": {100, 99, func(p *profile.Profile, x float64) {
		p.Datasets[0].Resizes = profile.Cost{Calls: x,
			NS: 1e9}
	}},
	"type-conversion": {4, 0, func(p *profile.Profile, x float64) {
		p.Datasets[0].Converted = 1024
		spend(p, profile.Converting, x)
	}},
	"small-calls": {4, 5, func(p *profile.Profile, x float64) {
		p.Datasets[0].Write.Selection[0], p.Datasets[0].Write.Adjacent = x, profile.Cost{Calls: 1000, NS: 1e9}
	}},
	"scattered-selection": {1 << 10, 2 << 10, func(p *profile.Profile, x float64) {
		d := &p.Datasets[0]
		d.Write.NS, d.Read.SparsePieces, d.Read.Sparse = 0, 2*gib/16/x, profile.Cost{Calls: 512, NS: 5e9}
	}},
	"flat-memory": {1, 0, func(p *profile.Profile, x float64) {
		p.Datasets[0].Chunk, p.Datasets[0].Write.Flat = []float64{512, 1024}, profile.Cost{Calls: x, NS: 1e9}
	}},
	"many-attributes": {64, 63, func(p *profile.Profile, x float64) {
		p.OldFormat, p.Habits.MostAttributes, p.Habits.Attributes.NS = true, x, 1e9
	}},
	"unmatched-calls": {1, 0, func(p *profile.Profile, x float64) {
		p.POSIX.Write, p.UnlikeTransfers = flow(1e6, 2*gib),
			x == 1
	}},
	"same-reads": {15, 14, func(p *profile.Profile, x float64) {
		p.Datasets[0].Input, p.Datasets[0].Write.Alike = true, x
	}},
	"heavy-compression": {7, 6, func(p *profile.Profile, x float64) {
		p.Datasets[0].Gzip, p.Datasets[0].Write.NS = x, 4e9
	}},
	"input-layout": {4, 3, func(p *profile.Profile, x float64) {
		d := &p.Datasets[0]
		d.Name, d.Input, d.Filtered, d.Chunk = "/d", true, true, []float64{4096, 16}
		d.Write.MostChunkBytes, d.Write.ChunkBytes = 32*mib, x*d.Read.Bytes
	}},
	"chunk-rewrites": {1, 0.4, func(p *profile.Profile, x float64) {
		d := &p.Datasets[0]
		d.Chunk, d.CacheBytes = []float64{4096, 16}, mib
		d.Write.MostChunkBytes, d.Write.RepeatedChunkBytes = 32*mib, x*d.Write.Bytes
		p.POSIX.Write.Bytes *= 2
	}},
	"library-fault": {8, 9, func(p *profile.Profile, x float64) {
		inLab(p, true)
		p.Metadata.Seconds = 1
		p.Library.HDF5 = "1.10." + units.Shape([]float64{x})
	}},
}

func TestEachRuleFiresAndHasANearMiss(t *testing.T) {
	if found := Findings(healthy()); len(found) > 0 {
		t.Errorf("a healthy profile gave %+v", found)
	}
	for _, r := range rules {
		fault, tested := faults[r.name]
		if !tested {
			t.Fatalf("%s has no test", r.name)
		}
		for x, fires := range map[float64]bool{fault.found: true, fault.missed: false} {
			p := healthy()
			fault.plant(p, x)
			findings := Findings(p)
			i := slices.IndexFunc(findings, func(f Finding) bool { return f.Rule == r.name })
			if i >= 0 != fires {
				t.Errorf("%s at %g: fired = %v", r.name, x, i >= 0)
			} else if fires {
				checkFinding(t, findings[i])
				checkCost(t, r, p)
			}
		}
	}
}

// checkCost asks the rule itself, since Findings cuts every cost down to the time in I/O.
func checkCost(t *testing.T, r rule, p *profile.Profile) {
	costS, hidesTime := r.check(p).CostS, r.name == "cached-rates"
	if hasCost := costS > 0 && costS <= p.IOSeconds; hidesTime && costS != 0 || !hidesTime && !hasCost {
		t.Errorf("%s costs %g s of %g s", r.name, costS, p.IOSeconds)
	}
}

func TestNoFindingCostsMoreThanAllOfTheIO(t *testing.T) {
	p := healthy()
	p.Habits.Flushes = profile.Cost{Calls: 100, NS: 25e9}
	if own, shown := flushing(p).CostS, Findings(p)[0].CostS; own != 25 || shown != p.IOSeconds {
		t.Errorf("the rule gives %g s, and the finding %g s", own, shown)
	}
}

func checkFinding(t *testing.T, f Finding) {
	if !strings.ContainsAny(f.Evidence, "123456789") || f.Basis == "" || f.Advice == "" {
		t.Errorf("an incomplete finding: %+v", f)
	}
	for _, c := range slices.Concat(f.Try, f.Cures) {
		if _, err := config.Default().WithAll(c.Settings()); err != nil {
			t.Errorf("%s advises %s: %v", f.Rule, c, err)
		}
	}
}

func TestAnIncompleteLayerGivesNoRatio(t *testing.T) {
	p := healthy()
	p.HDF5.Write.Bytes, p.HDF5.Incomplete = gib/4, true
	if found := Findings(p); len(found) > 0 {
		t.Errorf("a lower bound was taken for amplification: %+v", found)
	}
}

func TestASymptomFollowsItsCause(t *testing.T) {
	p := healthy()
	p.Traced, p.NeverFills = true, true
	faults["many-datasets"].plant(p, 4000)
	for flushS, want := range map[float64]string{1.5: "flushing many-datasets", 0.9: "many-datasets flushing"} {
		p.Habits.Flushes = profile.Cost{Calls: 100, NS: flushS * 1e9}
		found := Findings(p)
		if got := found[0].Rule + " " + found[1].Rule; got != want || (found[1].Cause == "flushing") != (flushS > 1) {
			t.Errorf("with %g s of flushes: %+v", flushS, found)
		}
	}
}

func TestIndexTrafficAndRewrittenChunksAreNotFilling(t *testing.T) {
	index, rewritten := healthy(), healthy()
	index.Datasets[0].Chunk = []float64{1, 2}
	index.POSIX.Write.Bytes *= 4
	faults["chunk-rewrites"].plant(rewritten, 1)
	rewritten.POSIX.Read.Bytes *= 32 // what the writes read back
	for _, p := range []*profile.Profile{index, rewritten} {
		p.Traced = true
		for _, f := range Findings(p) {
			if f.Rule == "fill-values" || f.Rule == "chunk-cache" {
				t.Errorf("%+v", f)
			}
		}
	}
}

func TestChunksSuitALongerRun(t *testing.T) {
	selecting := func(shape ...float64) profile.Flow { return profile.Flow{Selection: shape} }
	for want, d := range map[string]profile.Dataset{
		"4096x2":    {ElementBytes: 8, Dims: []float64{50000, 2}, Write: selecting(50000, 2), Grows: true},
		"1x512x512": {ElementBytes: 2, Dims: []float64{4, 512, 512}, Write: selecting(1, 512, 512), Grows: true},
		"8192x64":   {ElementBytes: 8, Dims: []float64{60000, 64}, Write: selecting(30000, 64)},
	} {
		if got := units.Shape(chunkForWrites(d)); got != want {
			t.Errorf("%s, want %s", got, want)
		}
	}
}

func TestLikeDatasetsAreCuredTogether(t *testing.T) {
	p := healthy()
	faults["input-layout"].plant(p, 8)
	p.Datasets[0].Write.NS, p.Datasets[0].Read.NS = 2e9, 2e9
	p.Datasets = append(p.Datasets, p.Datasets[0])
	p.Datasets[1].Name = "/e"
	if f := Findings(p)[0]; f.CostS != 7 || f.Cures[0].String() != "input./d=512x1024 input./e=512x1024" {
		t.Errorf("%+v", f)
	}
}

func TestPythonsTimeBetweenSmallCallsKeepsThemFromBeingMinor(t *testing.T) {
	for _, inPython := range []bool{true, false} {
		p := healthy()
		faults["small-calls"].plant(p, 1)
		p.InPython, p.Datasets[0].Write.Adjacent = inPython, profile.Cost{Calls: 1000, NS: 1e7, BetweenNS: 2e9}
		if f := Findings(p)[0]; f.Minor == inPython {
			t.Errorf("%+v", f)
		}
	}
}

func TestSievingInAFileWithoutMPIIOIsCuredInHDF5(t *testing.T) {
	for viaMPIIO, want := range map[bool]string{false: "sieve-buffer=0", true: "mpi-io=collective"} {
		p := healthy()
		p.Traced, p.SeesNoMPIIO, p.POSIX.Read.Bytes = true, true, 16*gib
		p.Datasets[0].Write.PieceBytes, p.Datasets[0].Shared = 8, viaMPIIO
		if f := dataSieving(p); f == nil || !strings.Contains(cure.Words(f.Try, " "), want) {
			t.Errorf("want %s in %+v", want, f)
		}
	}
}

func TestSmallWritesAreNoSymptomOfAnInputsLayout(t *testing.T) {
	p := healthy()
	findings := []Finding{{Rule: "small-requests", CostS: 2}, {Rule: "input-layout", CostS: 1.5}}
	p.POSIX.Read = flow(1e6, gib)
	if first := causesFirst(p, slices.Clone(findings))[0]; first.Rule != "input-layout" {
		t.Errorf("with small reads, %s is first", first.Rule)
	}
	p.POSIX.Read, p.POSIX.Write = p.POSIX.Write, p.POSIX.Read
	if first := causesFirst(p, findings)[0]; first.Rule != "small-requests" {
		t.Errorf("with small writes, %s is first", first.Rule)
	}
}

func TestChunksThatTheCacheKeepsAreNotCountedAsDecoded(t *testing.T) {
	p := healthy()
	d := &p.Datasets[0]
	d.Filtered, d.Chunk, d.CacheBytes = true, []float64{16, 1024}, 2*mib
	d.Write = profile.Flow{Calls: 4000, Bytes: 16 * mib, NS: 1e9, MostChunkBytes: 64 << 10, ChunkBytes: 250 * mib,
		RepeatedChunkBytes: 234 * mib}
	d.Read = profile.Flow{Calls: 32, Bytes: mib, NS: 8e9, MostChunkBytes: 16 * mib, ChunkBytes: 512 * mib,
		RepeatedChunkBytes: 496 * mib}
	f := decodedAgain(p, *d)
	if f == nil || !strings.HasPrefix(f.Evidence, "512 MiB of filtered chunks are decoded for 1.00 MiB") ||
		f.CostS != 7.75 {
		t.Errorf("%+v", f)
	}
}
