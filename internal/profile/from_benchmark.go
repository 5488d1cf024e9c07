package profile

import (
	"cmp"

	"hdf5lab/config"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/tools/darshan"
	"hdf5lab/internal/tools/result"
)

// FromBenchmark fills a profile from the benchmark's own counters. They do not time the system
// calls, so the POSIX layer gets the time of the HDF5 calls that made them.
// layout is the default of its directory, which may be unknown.
func FromBenchmark(r *result.Result, c config.Case, layout tools.Layout) *Profile {
	p := &Profile{
		Source: "the benchmark's counters", Ranks: len(r.Ranks), RunS: r.WallS, IOSeconds: r.Write.Seconds + r.Read.Seconds,
		MeanSizesOnly: true, SeesNoMPIIO: true, NeverFills: !c.FillValues, Shared: c.Benchmark().FileRanks() > 1,
		DatasetCount: float64(c.Benchmark().Datasets() * c.FileGroups), Case: &c, Result: r, Library: r.Library,
	}
	p.HDF5.Write.Add(float64(r.Write.Calls), float64(r.Write.PayloadBytes))
	p.HDF5.Read.Add(float64(r.Read.Calls), float64(r.Read.PayloadBytes))
	p.HDF5.Write.Seconds, p.HDF5.Read.Seconds = r.Write.TransferS, r.Read.TransferS
	// The time in creating a dataset includes writing its fill values. The rest of it is estimated from the time in
	// opening the dataset.
	creating := r.Write.OpenS
	if c.FillValues {
		creating = min(creating, 2*r.Read.OpenS)
	}
	for _, phase := range []result.Phase{r.Write, r.Read} {
		p.HDF5.MetaS += phase.FileS + phase.OpenS + phase.CloseS
		p.HDF5.RestS += phase.SyncS + phase.SelectS + phase.WaitingS()
	}
	p.NotDatasetS = r.Write.FileS + r.Read.FileS + r.Write.OpenS - creating
	if w, rd := r.Write.System, r.Read.System; w != nil && rd != nil {
		p.POSIX.Write.Add(float64(w.Writes), float64(w.WrittenBytes))
		p.POSIX.Read.Add(float64(rd.Reads), float64(rd.ReadBytes))
		p.POSIX.Write.Seconds, p.POSIX.Read.Seconds = r.Write.TransferS+r.Write.OpenS-creating, r.Read.TransferS
		if c.Benchmark().UsesMPIIO() {
			p.FillS = r.Write.OpenS - creating
		}
	} else {
		p.Notes = append(p.Notes, "This kernel keeps no I/O counters, so the system calls are not known.")
	}
	for _, phase := range []result.Phase{r.Write, r.Read} {
		if phase.Sampled > 0 {
			p.Collective.Asked += float64(phase.Calls)
			p.Collective.Declined += float64(phase.Calls) * (1 - float64(phase.SampledCollective)/float64(phase.Sampled))
			p.Collective.Causes |= phase.Causes
			p.Collective.Explained = true
		}
	}
	p.Datasets = []Dataset{benchmarkDataset(p, c)}
	p.Files = []File{benchmarkFile(p, c, layout.At(r.FileBytes/max(1, c.FileGroups)))}
	p.addRanks(r)
	if p.Shared && (c.CollectiveMetadataRead == "false" ||
		r.Effect(c, "collective-metadata-read").State == result.NotInEffect) {
		// Every rank reads at least the header of each dataset, where one rank would do.
		p.Metadata.Calls = float64(c.Benchmark().Datasets() * c.Ranks())
		p.Metadata.Seconds = r.Read.OpenS * (1 - 1/float64(c.Benchmark().FileRanks()))
	}
	return p
}

func benchmarkDataset(p *Profile, c config.Case) Dataset {
	rows, columns := c.Benchmark().Tile()
	gridRows, gridColumns := c.Benchmark().FileGrid()
	d := Dataset{
		Name: "each dataset", ElementBytes: float64(c.Benchmark().ElementBytes()), Shared: c.Benchmark().UsesMPIIO(),
		Dims:  floats([]int64{gridRows * rows, gridColumns * columns}),
		Chunk: floats(c.Benchmark().ChunkShape()), CacheBytes: float64(max(0, c.ChunkCache)),
		CollectiveAsked: p.Collective.Asked, CollectiveDone: p.Collective.Asked - p.Collective.Declined,
	}
	d.Write.Selection = floats([]int64{rows, columns})
	if d.Chunk == nil && gridColumns > 1 && rows > 1 {
		d.Write.PieceBytes = float64(columns) * d.ElementBytes
	}
	d.Read = d.Write
	d.addLayer(p.HDF5)
	return d
}

func benchmarkFile(p *Profile, c config.Case, usual tools.Component) File {
	f := File{
		Name: "the file", Ranks: int(c.Benchmark().FileRanks()), Write: p.POSIX.Write, Read: p.POSIX.Read,
		ReadExtent: float64(p.Result.FileBytes),
		Stripes:    darshan.Striping{Count: max(0, cmp.Or(c.StripeCount, usual.Count))},
	}
	f.Stripes.Size = cmp.Or(max(0, c.StripeSize), usual.Size)
	f.Alignment = float64(f.Stripes.Size)
	if f.Alignment == 0 && p.Result.FileSystem == "lustre" {
		p.Notes = append(p.Notes, "The stripe size is not known, so alignment was not checked. It takes lfs.")
	}
	if f.Alignment > 0 && c.AlignmentIncrement%int64(f.Alignment) != 0 {
		f.Unaligned = p.POSIX.Calls()
	}
	for _, rank := range p.Result.Ranks {
		// A rank that is no aggregator still writes a little metadata.
		if s := rank.Write.System; s != nil && float64(s.WrittenBytes) > f.Write.Bytes/float64(10*p.Ranks) {
			f.Writers++
		}
	}
	return f
}

func (p *Profile) addRanks(r *result.Result) {
	seconds, bytes, hosts := map[int]float64{}, map[int]float64{}, map[string]bool{}
	for i, rank := range r.Ranks {
		seconds[i] = rank.Write.TransferS + rank.Read.TransferS
		bytes[i] = float64(rank.Write.PayloadBytes + rank.Read.PayloadBytes)
		hosts[rank.Host] = true
	}
	p.Nodes = len(hosts)
	p.Balance = balanceOf(p.Ranks, seconds, bytes)
}
