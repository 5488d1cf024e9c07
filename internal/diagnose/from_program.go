package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/profile"
)

// FromProgram fills a profile from the preload library's observation. The library records the sizes of the system
// calls but not their times, so the POSIX layer gets the time of the HDF5 calls that made them.
func FromProgram(o *profile.Observation, wallS float64) *Profile {
	slowest := o.Slowest()
	s := slowest.Seconds
	p := &Profile{
		Source: "the preload library", Sites: o.Sites, WrapperS: o.WrapperS, Ranks: len(o.Ranks), RunS: wallS,
		IOSeconds: slowest.TotalS(), Library: o.Library,
		Shared: o.SharingRanks > 1, DatasetCount: o.DatasetCount, SeesNoMPIIO: true, NeverFills: true, CountsLow: true,
		Timeline: o.Timeline, Excerpts: o.Excerpts,
		OwnFilesOnly: o.OwnFilesOnly, ObjectCalls: o.Calls[profile.Creating] + o.Calls[profile.Opening],
	}
	for _, d := range o.Datasets {
		p.HDF5.Write.add(d.Write.Calls, d.Write.Bytes)
		p.HDF5.Read.add(d.Read.Calls, d.Read.Bytes)
		// One process fills a filtered chunk in memory; what it writes twice are chunks that left the cache.
		p.NeverFills = p.NeverFills && (!d.Fills || d.Filtered && !d.Shared)
		own := programDataset(d)
		own.Several = o.DatasetCount > float64(len(o.Datasets))
		if own.Calls > 0 && d.StorageUnknown {
			p.Unasked = append(p.Unasked, own)
		} else if own.Calls > 0 {
			p.Datasets = append(p.Datasets, own)
		}
	}
	p.InPython = len(o.Sites) > 0 && strings.Contains(o.Sites[0].Place, ".py:")
	p.Traced, p.Habits, p.UnlikeTransfers = true, o.Habits, !o.SameTransfers
	p.NetCDF, p.Indirect = o.UsesNetCDF(), !o.CallsDirectly()
	p.OldFormat = o.Knobs["libver-bound-low"].Own == "earliest" && o.Knobs["libver-bound-low"].Applied == 0
	p.NotDatasetS = (o.Flushes.NS + o.Attributes.NS + o.Reopenings.NS + o.FileCreations.NS) / 1e9
	p.HDF5.Write.Seconds, p.HDF5.Read.Seconds = s[profile.Writing], s[profile.Reading]
	p.HDF5.MetaS = s[profile.Creating] + s[profile.Finishing] + s[profile.Opening]
	p.HDF5.RestS = s[profile.Selecting]
	p.POSIX.Write, p.POSIX.Read = systemFlow(o.WriteSizes, o.WrittenBytes), systemFlow(o.ReadSizes, o.ReadBytes)
	p.POSIX.Write.Seconds, p.POSIX.Read.Seconds = s[profile.Writing]+s[profile.Creating], s[profile.Reading]
	// The time of a filtered dataset is mostly that of its filters.
	for _, d := range o.Datasets {
		if d.Filtered {
			p.POSIX.Write.Seconds = max(0, p.POSIX.Write.Seconds-d.Write.NS/1e9)
			p.POSIX.Read.Seconds = max(0, p.POSIX.Read.Seconds-d.Read.NS/1e9)
		}
	}
	if p.Shared && !p.NeverFills {
		p.FillS = s[profile.Creating]
	}
	collective := o.Collective()
	p.Collective.Asked = float64(collective.Sampled)
	p.Collective.Declined = float64(collective.Sampled - collective.SampledCollective)
	p.Collective.Causes = collective.Causes
	p.Collective.Explained = true
	if p.Shared && (!o.MetadataCollective || o.Library.IgnoresFileMetadataReads()) {
		p.Metadata.Calls = o.Calls[profile.Opening]
		p.Metadata.Seconds = s[profile.Opening] * (1 - 1/float64(o.SharingRanks))
	}
	seconds, bytes, hosts := map[int]float64{}, map[int]float64{}, map[string]bool{}
	for _, rank := range o.Ranks {
		seconds[rank.Number] = rank.Seconds[profile.Writing] + rank.Seconds[profile.Reading]
		bytes[rank.Number] = rank.Bytes
		hosts[rank.Host] = true
	}
	p.Nodes = len(hosts)
	p.Balance = balanceOf(p.Ranks, seconds, bytes)
	const worthSaying = 0.05
	if o.WrapperS > worthSaying*p.IOSeconds {
		p.Notes = append(p.Notes, fmt.Sprintf("At least %s more of the I/O is spent in %s, between its calls to HDF5.",
			units.Seconds(o.WrapperS), o.Wrapper))
	}
	const littleIO = 0.2
	if ioS := p.IOSeconds + o.WrapperS; ioS < littleIO*wallS && o.SpanS > 0 && o.SpanS <= wallS {
		p.Notes = append(p.Notes, fmt.Sprintf("Most of the run is outside HDF5: %s before its first call and after its "+
			"last, "+
			"as in starting and importing, and %s between its calls, in the program or in a library.",
			units.Seconds(wallS-o.SpanS),
			units.Seconds(max(0, o.SpanS-ioS))))
	}
	if slices.ContainsFunc(p.Datasets, p.hasLongValues) {
		p.Notes = append(p.Notes, "The bytes of a dataset of strings or sequences count only their pointers.")
	}
	if o.WaitingS > worthSaying*p.IOSeconds {
		p.Notes = append(p.Notes, fmt.Sprintf("A rank also waits %s inside HDF5 for the others' computing. "+
			"That is not counted as I/O.", units.Seconds(o.WaitingS)))
	}
	if o.UnseenTransfers > 0 {
		p.HDF5.Incomplete = true
		p.Notes = append(p.Notes, "The program uses direct chunk, multi-dataset or asynchronous calls. "+
			"They are timed, but their bytes are not counted and no setting is applied to them.")
	}
	return p
}

func systemFlow(sizes [len(SizeEdges) + 1]float64, bytes float64) Flow {
	f := Flow{Bytes: bytes, Sizes: sizes}
	for _, calls := range sizes {
		f.Calls += calls
	}
	return f
}

func programDataset(d profile.Dataset) Dataset {
	const text, sequence = 3, 9
	main := d.Write
	if d.Read.NS > main.NS {
		main = d.Read
	}
	own := Dataset{
		Name: d.Name, ElementBytes: d.ElementBytes, Chunk: d.Chunk, Selection: main.Selection,
		IsSharedOutput: d.Shared && d.Write.Calls > 0, ViaMPIIO: d.Shared,
		Starts: main.Starts, Collective: d.CollectiveDone > 0,
		CacheBytes: d.CacheBytes, Calls: d.Write.Calls + d.Read.Calls, Seconds: (d.Write.NS + d.Read.NS) / 1e9,
		WrittenBytes: d.Write.Bytes, ReadBytes: d.Read.Bytes,
		Dims: d.Dims, Reads: d.Read.NS > d.Write.NS, Input: d.Input, Grows: d.Grows, Filtered: d.Filtered, Lossy: d.Lossy,
		Virtual: d.Virtual, Created: d.Created > 0, MayPoint: d.TypeClass == text || d.TypeClass == sequence,
		Ways: main.Ways, ChunkBytes: main.ChunkBytes, RepeatedChunkBytes: main.RepeatedChunkBytes,
		ReadChunkBytes: d.Read.ChunkBytes, WriteS: (d.Write.NS + d.Closes.NS) / 1e9, Resizes: d.Resizes, Gzip: d.Gzip,
	}
	if isNumber := d.TypeClass <= 1; isNumber {
		own.Converted = d.Converted
	}
	if d.Chunk == nil {
		own.RowBytes = main.PieceBytes
	}
	// Only a filtered chunk has to be read and decoded whole; and a shared file that is being written has no cache.
	if d.Filtered && (!d.Shared || d.Write.Calls == 0) {
		own.Decoded.Bytes = d.Write.ChunkBytes + d.Read.ChunkBytes
		own.Decoded.Again = d.Write.RepeatedChunkBytes + d.Read.RepeatedChunkBytes
	}
	own.WorkingBytes = main.MostChunkBytes
	return own
}
