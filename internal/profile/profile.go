// Package profile has the one Profile of a job's I/O, by layer, dataset and line, and fills it from a trace, Darshan,
// Recorder or the benchmark. It judges nothing.
package profile

import (
	"maps"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/base/host"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/tools/darshan"
	"hdf5lab/internal/tools/result"
	"hdf5lab/internal/trace"
)

// A Profile is the I/O of one job. What its source could not see is zero or nil, and a rule that needs it stays silent.
// Counts and bytes are summed over the ranks; seconds are those of the slowest rank, so they compare with the run time.
type Profile struct {
	// Remote: the files are known to lie on servers.
	Remote       bool
	Source       string
	Ranks, Nodes int
	// RunS is the whole job, and IOSeconds its time in I/O at the highest layer seen.
	RunS, IOSeconds float64
	// SpanS is the time from the first HDF5 call to the last, or 0.
	SpanS float64
	// Replayed: the times are a replay's, but RunS, Sites and Timeline are the program's.
	Replayed bool
	// Notes say what limits the profile.
	Notes []string

	POSIX, MPIIO, HDF5, STDIO Layer
	// CountsLow: DatasetCount may miss some.
	CountsLow bool
	// MeanSizesOnly: the source has totals of the system calls and their bytes, but not the size or time of each call.
	MeanSizesOnly bool
	// OwnFilesOnly: the POSIX layer has the calls on the HDF5 files and no others. ObjectCalls counts those of HDF5's
	// calls that create or open something.
	OwnFilesOnly bool
	ObjectCalls  float64
	// SeesNoMPIIO: the source sees HDF5 and the system calls, but not the layer between them.
	SeesNoMPIIO bool
	// DatasetCallsOnly: the HDF5 layer lacks the calls that open and close files.
	DatasetCallsOnly bool
	// NeverFills: HDF5 is known to write no fill values. FillS is the time in writing them, where that is measured.
	NeverFills bool
	FillS      float64
	// NotDatasetS is the part of HDF5's MetaS that is known not to grow with the number of datasets.
	NotDatasetS float64
	// Shared: several ranks use one file.
	Shared bool
	// Collective has the number of HDF5 transfers that asked to be collective, those of them that were not, and why.
	Collective struct {
		Asked, Declined float64
		Causes          uint32
		Explained       bool
	}
	// Metadata is HDF5's metadata traffic that each rank made for itself.
	Metadata struct{ Calls, Seconds float64 }

	// Datasets has the groups of like datasets that moved the most bytes; DatasetCount counts all.
	Datasets     []Dataset
	DatasetCount float64
	// HasGroups: some of the Datasets stand for several, whose names differ in digits.
	HasGroups bool
	Files     []File
	Balance   Balance
	// Sites are places in the program's source. WrapperS is the least time in a Python package between HDF5 calls.
	Sites    []Site
	WrapperS float64
	Wrapper  string
	// SitesS is the program's own time in HDF5, also in the profile of a replay. Rates are the measured rates of
	// writing and reading a plain file on the program's storage.
	SitesS float64
	Rates  host.Rates
	// These are known only from a trace. Unasked has the datasets whose layout HDF5 could not be asked for. OldFormat:
	// files are created in the oldest file format. UnlikeTransfers: the ranks of a shared file do not all make the same
	// transfers.
	Traced, InPython, OldFormat, UnlikeTransfers bool
	Habits                                       Habits
	// NetCDF: netCDF makes the calls. Indirect: that or another library does, which may add calls of its own.
	NetCDF, Indirect bool
	Unasked          []Dataset

	// These are known only in a lab.
	Case      *config.Case
	Result    *result.Result
	Library   config.Library
	FileSpace *tools.FileSpace
	Scaling   []ScalingPoint

	Heat                 darshan.Heat
	Requests             []darshan.Segment
	RequestsAreSample    bool
	RankLoad, TargetLoad Load
	// Timeline and Excerpts are known only from a trace.
	Timeline *Timeline
	Excerpts map[string]trace.Excerpt
}

// Slowest returns the subject for a sentence about the profile's seconds.
func (p *Profile) Slowest() string {
	if p.Ranks == 1 {
		return "The program"
	}
	return "The slowest rank"
}

// RequestBytes is the fixed cost of one request, as the bytes that could be moved in the same time. The remote one is
// that of GlusterFS over loopback, so it is too low for a real network.
func (p *Profile) RequestBytes() float64 {
	if p.Remote {
		return 64 << 10
	}
	return 16 << 10
}

// OverheadOf is the part of some traffic's time that goes into the fixed cost of a number of its calls.
func (p *Profile) OverheadOf(t Traffic, calls float64) float64 {
	if t.Calls == 0 {
		return 0
	}
	return t.Seconds * min(calls, t.Calls) * p.RequestBytes() / (t.Calls*p.RequestBytes() + t.Bytes)
}

// HasLongValues reports a dataset of strings or sequences whose transfers are large, though a trace counts only their
// pointers.
func (p *Profile) HasLongValues(d Dataset) bool {
	const longBytes = 10 << 10
	return d.MayPoint() && p.POSIX.Bytes() > longBytes*p.HDF5.Calls()
}

// A Layer is one level of the I/O stack.
type Layer struct {
	Write, Read Traffic
	// MetaS is the time in calls that move no data, and Opens the number of files or datasets opened.
	MetaS, Opens float64
	// RestS is the time in syncing, selecting and waiting, where the source tells it from MetaS.
	RestS float64
	// Incomplete: the profiler ran out of room, so the figures are lower bounds.
	Incomplete bool
}

// Seconds is all of the layer's time.
func (l Layer) Seconds() float64 { return l.Write.Seconds + l.Read.Seconds + l.MetaS + l.RestS }

// Bytes is all that the layer moved.
func (l Layer) Bytes() float64 { return l.Write.Bytes + l.Read.Bytes }

// Calls counts its transfers.
func (l Layer) Calls() float64 { return l.Write.Calls + l.Read.Calls }

// Traffic is the transfers of one layer in one direction.
type Traffic struct {
	Calls, Bytes, Seconds float64
	Collective            float64
	// Backward counts the calls that started before the end of the previous call.
	Backward float64
	// Sizes counts the calls by SizeEdges. Where only the mean size is known, all calls are in its bin.
	Sizes [len(SizeEdges) + 1]float64
}

// SizeEdges are the inclusive upper bounds of Darshan's size bins.
var SizeEdges = [...]float64{100, 1 << 10, 10 << 10, 100 << 10, 1 << 20, 4 << 20, 10 << 20, 100 << 20, 1 << 30}

// Add counts calls that moved some bytes together, all in the bin of their mean size.
func (f *Traffic) Add(calls, bytes float64) {
	if calls <= 0 {
		return
	}
	bin := 0
	for bin < len(SizeEdges) && bytes/calls > SizeEdges[bin] {
		bin++
	}
	f.Calls += calls
	f.Bytes += bytes
	f.Sizes[bin] += calls
}

// CallsUpTo counts the calls in the bins that end at or below a size.
func (f Traffic) CallsUpTo(size float64) (calls float64) {
	for bin, edge := range SizeEdges {
		if edge <= size {
			calls += f.Sizes[bin]
		}
	}
	return calls
}

// A File is one file, or one rank's use of it.
type File struct {
	Name        string
	Ranks       int
	Write, Read Traffic
	// ReadExtent is the offset after the last byte read.
	ReadExtent float64
	// Unaligned counts the requests that did not start at a multiple of Alignment.
	Unaligned, Alignment float64
	Stripes              darshan.Striping
	// Writers estimates the ranks that wrote to the file system themselves.
	Writers float64
}

// Seconds is the time of its transfers.
func (f File) Seconds() float64 { return f.Write.Seconds + f.Read.Seconds }

// Bytes is all that they moved.
func (f File) Bytes() float64 { return f.Write.Bytes + f.Read.Bytes }

// Balance compares the slowest rank with the mean of all ranks.
type Balance struct {
	Rank                    int
	SlowestS, MeanS         float64
	SlowestBytes, MeanBytes float64
}

// A ScalingPoint is the total rate, in bytes per second, on some number of ranks.
type ScalingPoint struct {
	Ranks           int
	Rate, Low, High float64
}

// balanceOf takes the time and bytes of those ranks that have any.
func balanceOf(ranks int, seconds, bytes map[int]float64) Balance {
	var b Balance
	for rank, s := range seconds {
		if s > b.SlowestS || s == b.SlowestS && rank < b.Rank {
			b.Rank, b.SlowestS, b.SlowestBytes = rank, s, bytes[rank]
		}
	}
	b.MeanS, b.MeanBytes = sumByRank(seconds)/float64(ranks), sumByRank(bytes)/float64(ranks)
	return b
}

// sumByRank adds in the order of the keys, so that the same profile always gives the same digits.
func sumByRank(values map[int]float64) (total float64) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		total += values[key]
	}
	return total
}
