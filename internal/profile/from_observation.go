package profile

import (
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/base/units"
)

// FromObservation fills a profile from the summary of a trace. The summary's totals of the system calls have sizes but
// no times, so the POSIX layer gets the time of the HDF5 calls that made them.
func FromObservation(o *Observation, wallS float64) *Profile {
	slowest := o.Slowest()
	s := slowest.Seconds
	p := &Profile{
		Source: "the preload library", Sites: o.Sites, WrapperS: o.WrapperS, Wrapper: o.Wrapper,
		Ranks: len(o.Ranks), RunS: wallS,
		IOSeconds: slowest.TotalS(), Library: o.Library,
		Shared: o.SharingRanks > 1, DatasetCount: o.DatasetCount, SeesNoMPIIO: true, NeverFills: true, CountsLow: true,
		Timeline: o.Timeline, Excerpts: o.Excerpts, SitesS: slowest.TotalS(), Rates: o.Rates,
		OwnFilesOnly: o.OwnFilesOnly, ObjectCalls: o.Calls[Creating] + o.Calls[Opening],
	}
	for _, d := range o.Datasets {
		p.HDF5.Write.Add(d.Write.Calls, d.Write.Bytes)
		p.HDF5.Read.Add(d.Read.Calls, d.Read.Bytes)
		// In a file of one process, a filtered chunk is filled in memory. Bytes that are written twice there are chunks
		// that left the cache, not fill values.
		p.NeverFills = p.NeverFills && (!d.Fills || d.Filtered && !d.Shared)
		if d.Calls() > 0 && d.StorageUnknown {
			p.Unasked = append(p.Unasked, d)
		} else if d.Calls() > 0 {
			p.Datasets = append(p.Datasets, d)
		}
	}
	p.HasGroups = o.DatasetCount > float64(len(o.Datasets))
	placed := o.costliestPlaced()
	p.InPython = placed.IsPython || strings.Contains(placed.Place, ".py:")
	p.Traced, p.Habits, p.UnlikeTransfers = true, o.Habits, !o.SameTransfers
	p.NetCDF, p.Indirect = o.UsesNetCDF(), !o.signs(nil).CallsDirectly()
	p.OldFormat = o.Knobs["libver-bound-low"].Own == "earliest" && o.Knobs["libver-bound-low"].Applied == 0
	p.NotDatasetS = (o.Flushes.NS + o.Attributes.NS + o.Reopenings.NS + o.FileCreations.NS) / 1e9
	p.HDF5.Write.Seconds, p.HDF5.Read.Seconds = s[Writing], s[Reading]
	p.HDF5.MetaS = s[Creating] + s[Finishing] + s[Opening]
	p.HDF5.RestS = s[Selecting]
	p.POSIX.Write, p.POSIX.Read = systemFlow(o.WriteSizes, o.WrittenBytes), systemFlow(o.ReadSizes, o.ReadBytes)
	p.POSIX.Write.Seconds, p.POSIX.Read.Seconds = s[Writing]+s[Creating], s[Reading]
	// The time of a filtered dataset is mostly that of its filters.
	for _, d := range o.Datasets {
		if d.Filtered {
			p.POSIX.Write.Seconds = max(0, p.POSIX.Write.Seconds-d.Write.NS/1e9)
			p.POSIX.Read.Seconds = max(0, p.POSIX.Read.Seconds-d.Read.NS/1e9)
		}
	}
	if p.Shared && !p.NeverFills {
		p.FillS = s[Creating]
	}
	collective := o.Collective()
	p.Collective.Asked = float64(collective.Sampled)
	p.Collective.Declined = float64(collective.Sampled - collective.SampledCollective)
	p.Collective.Causes = collective.Causes
	p.Collective.Explained = true
	if p.Shared && (!o.MetadataCollective || o.Library.IgnoresFileMetadataReads()) {
		p.Metadata.Calls = o.Calls[Opening]
		p.Metadata.Seconds = s[Opening] * (1 - 1/float64(o.SharingRanks))
	}
	seconds, bytes, hosts := map[int]float64{}, map[int]float64{}, map[string]bool{}
	for _, rank := range o.Ranks {
		seconds[rank.Number] = rank.Seconds[Writing] + rank.Seconds[Reading]
		bytes[rank.Number] = rank.Bytes
		hosts[rank.Host] = true
	}
	p.Nodes = len(hosts)
	p.Balance = balanceOf(p.Ranks, seconds, bytes)
	const worthSaying = 0.05
	p.SpanS = o.SpanS
	if slices.ContainsFunc(p.Datasets, p.HasLongValues) {
		p.Notes = append(p.Notes, "The bytes of a dataset of strings or sequences count only their pointers.")
	}
	if o.WaitingS > worthSaying*p.IOSeconds {
		p.Notes = append(p.Notes, fmt.Sprintf("A rank also waits %s inside HDF5 for the others' computing. "+
			"That is not counted as I/O.", units.Seconds(o.WaitingS)))
	}
	if o.UnseenTransfers > 0 {
		p.HDF5.Incomplete = true
		p.Notes = append(p.Notes, "The program moves data in calls that are not followed, such as H5Ocopy. "+
			"They are timed, but their bytes are not counted and no setting is applied to them.")
	}
	return p
}

func systemFlow(sizes [len(SizeEdges) + 1]float64, bytes float64) Traffic {
	f := Traffic{Bytes: bytes, Sizes: sizes}
	for _, calls := range sizes {
		f.Calls += calls
	}
	return f
}
