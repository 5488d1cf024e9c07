package diagnose

import (
	"slices"
	"strings"
	"testing"

	"hdf5lab/config"
	"hdf5lab/internal/darshan"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/result"
	"hdf5lab/internal/tools"
)

const mib, gib = 1 << 20, 1 << 30

func flow(calls, bytes float64) Flow {
	f := Flow{Seconds: 5}
	f.add(calls, bytes)
	return f
}

// healthy is 16 ranks that write and read 2 GiB of one file in requests of 4 MiB.
func healthy() *Profile {
	layer := Layer{Write: flow(512, 2*gib), Read: flow(512, 2*gib)}
	return &Profile{
		Ranks: 16, Nodes: 4, RunS: 20, IOSeconds: 10, Shared: true, POSIX: layer, HDF5: layer, DatasetCount: 1,
		Datasets: []Dataset{{
			Name: "d", ElementBytes: 8, Selection: []float64{512, 1024},
			Calls: 1024, Seconds: 10, WrittenBytes: 2 * gib, ReadBytes: 2 * gib,
		}},
		Files: []File{{
			Name: "f", Ranks: 16, Write: layer.Write, Read: layer.Read, ReadExtent: 2 * gib,
			Alignment: mib, Writers: 4, Stripes: darshan.Striping{Count: 8},
		}},
		Balance: Balance{SlowestS: 10, MeanS: 9},
	}
}

func inLab(p *Profile, durable bool) {
	phase := result.Phase{Seconds: 5}
	p.Case = new(config.Default())
	p.Result = &result.Result{Durable: durable, Cold: true, FileBytes: 2 * gib, Write: phase, Read: phase}
}

// Each fault is planted at a size that must be found, and at one just short of it.
var faults = map[string]struct {
	found, missed float64
	plant         func(p *Profile, x float64)
}{
	"small-requests":         {10 << 10, 11 << 10, func(p *Profile, x float64) { p.POSIX.Write = flow(2*gib/x, 2*gib) }},
	"interleaved-selections": {8 << 10, 128 << 10, func(p *Profile, x float64) { p.Datasets[0].RowBytes = x }},
	"chunk-shape":            {32, 64, func(p *Profile, x float64) { p.Datasets[0].Chunk = []float64{x, x} }},
	"fill-values":            {2, 1.4, func(p *Profile, x float64) { p.POSIX.Write.Bytes *= x }},
	"redundant-reads":        {16, 1.4, func(p *Profile, x float64) { p.Files[0].ReadExtent /= x }},
	"many-datasets":          {4000, 1000, func(p *Profile, x float64) { p.DatasetCount, p.HDF5.MetaS = x, 2 }},
	"independent-metadata":   {1000, 999, func(p *Profile, x float64) { p.Metadata.Calls, p.Metadata.Seconds = x, 1 }},
	"file-metadata":          {3, 1.9, func(p *Profile, x float64) { p.POSIX.Opens, p.POSIX.MetaS = 5000, x }},
	"stdio":                  {gib, 400 * mib, func(p *Profile, x float64) { p.STDIO.Write = flow(1e6, x) }},
	"misalignment":           {600, 400, func(p *Profile, x float64) { p.Files[0].Unaligned = x }},
	"few-stripes":            {4, 5, func(p *Profile, x float64) { p.Files[0].Stripes.Count = int64(x) }},
	"few-aggregators":        {2, 3, func(p *Profile, x float64) { p.Collective.Asked, p.Files[0].Writers = 1024, x }},
	"stragglers":             {6, 7, func(p *Profile, x float64) { p.Balance.MeanS = x }},
	"cached-rates":           {0, 1, func(p *Profile, x float64) { inLab(p, x == 1) }},
	"collective-not-done": {600, 400, func(p *Profile, x float64) {
		p.Collective.Asked, p.Collective.Declined = 1024, x
	}},
	"random-access": {3000, 1500, func(p *Profile, x float64) {
		p.POSIX.Read = flow(10000, 2*gib)
		p.POSIX.Read.Backward = x
	}},
	"chunk-cache": {2, 1.4, func(p *Profile, x float64) {
		p.Datasets[0].Chunk = []float64{1024, 1024}
		p.POSIX.Read.Bytes *= x
	}},
	"data-sieving": {2, 1.4, func(p *Profile, x float64) {
		p.MPIIO = p.HDF5
		p.POSIX.Read.Bytes *= x
	}},
	"metadata-overhead": {0.2, 0.1, func(p *Profile, x float64) {
		p.FileSpace = &tools.FileSpace{Raw: gib, Metadata: x * gib}
	}},
	"slow-ost": {4, 2.5, func(p *Profile, x float64) {
		for i := range int64(8) {
			f := File{Write: Flow{Bytes: gib, Seconds: 1}, Stripes: darshan.Striping{OSTs: []int64{i / 2}}}
			if i < 2 {
				f.Write.Seconds = x
			}
			p.Files = append(p.Files, f)
		}
	}},
	"scaling-cliff": {80, 95, func(p *Profile, x float64) {
		p.Scaling = []ScalingPoint{{8, 100, 90, 110}, {16, 60, 50, x}}
	}},
	"library-fault": {8, 9, func(p *Profile, x float64) {
		inLab(p, true)
		p.Library.HDF5 = "1.10." + shapeText([]float64{x})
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
			i := slices.IndexFunc(findings, func(f outcome.Finding) bool { return f.Rule == r.name })
			if i >= 0 != fires {
				t.Errorf("%s at %g: fired = %v", r.name, x, i >= 0)
			} else if fires {
				checkFinding(t, findings[i], p)
			}
		}
	}
}

func checkFinding(t *testing.T, f outcome.Finding, p *Profile) {
	costInRange := f.CostS >= 0 && f.CostS <= p.IOSeconds
	if !strings.ContainsAny(f.Evidence, "123456789") || f.Basis == "" || f.Advice == "" || !costInRange {
		t.Errorf("an incomplete finding: %+v", f)
	}
	for _, word := range strings.Fields(strings.Join(f.Try, " ")) {
		key, text, _ := strings.Cut(word, "=")
		if _, err := config.Default().With(key, text); err != nil {
			t.Errorf("%s advises %s: %v", f.Rule, word, err)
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
