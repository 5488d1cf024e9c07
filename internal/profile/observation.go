package profile

import (
	"cmp"
	"maps"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/base/host"
	"hdf5lab/internal/tools/result"
	"hdf5lab/internal/trace"
)

// ObservedFile has the stored summary of a run's trace.
const ObservedFile = "observed.jsonl"

// An Activity is a kind of time spent in HDF5.
type Activity = trace.Activity

// The activities.
const (
	Writing    = trace.Writing
	Reading    = trace.Reading
	Creating   = trace.Creating
	Finishing  = trace.Finishing
	Opening    = trace.Opening
	Selecting  = trace.Selecting
	activities = trace.Activities
)

// A Flow is the transfers of one direction.
type Flow struct {
	Calls float64 `json:"calls"`
	Bytes float64 `json:"bytes"`
	// NS is the time of the slowest process.
	NS float64 `json:"ns"`
	// Selection is the commonest shape of the transfers' bounding boxes. PieceBytes is the size of one piece of that
	// selection in a contiguous dataset, or 0 if it is in one piece.
	Selection  []float64 `json:"selection"`
	PieceBytes float64   `json:"piece_bytes"`
	// These are the bytes of the chunks that the selections touch: in total, the most in one call,
	// and those that the previous call touched too.
	ChunkBytes         float64 `json:"chunk_bytes"`
	MostChunkBytes     float64 `json:"most_chunk_bytes"`
	RepeatedChunkBytes float64 `json:"repeated_chunk_bytes"`
	// Starts are the corners of the first few selections of that shape.
	Starts [][]float64 `json:"starts,omitempty"`
	// Stride and Block are those of a regular selection of that shape which skips elements.
	Stride []float64 `json:"stride,omitempty"`
	Block  []float64 `json:"block,omitempty"`
	// DirectCalls counts the direct chunk reads or writes, which move a whole chunk as it is stored.
	DirectCalls float64 `json:"direct_calls,omitempty"`
	Ways
}

// add merges the transfers of another process, or those of the same process on another dataset.
func (f *Flow) add(other Flow, isSameProcess bool) {
	if other.Bytes > 0 && (f.Bytes == 0 || other.NS > f.NS) {
		f.Selection, f.PieceBytes, f.Starts = other.Selection, other.PieceBytes, other.Starts
		f.Stride, f.Block = other.Stride, other.Block
	}
	f.Ways.add(other.Ways, isSameProcess)
	f.DirectCalls += other.DirectCalls
	f.Calls += other.Calls
	f.Bytes += other.Bytes
	if isSameProcess {
		f.NS += other.NS
	} else {
		f.NS = max(f.NS, other.NS)
	}
	f.ChunkBytes += other.ChunkBytes
	f.RepeatedChunkBytes += other.RepeatedChunkBytes
	f.MostChunkBytes = max(f.MostChunkBytes, other.MostChunkBytes)
}

// A Dataset stands for all datasets that have one name and are stored alike, or for a series of many datasets whose
// names differ only in digits. Name and Dims are those of the first one.
type Dataset struct {
	Name         string    `json:"name"`
	Key          uint64    `json:"key"`
	Dims         []float64 `json:"dims"`
	Chunk        []float64 `json:"chunk"`
	TypeClass    int       `json:"type_class"`
	ElementBytes float64   `json:"element_bytes"`
	CacheBytes   float64   `json:"cache_bytes"`
	Created      float64   `json:"created"`
	Filtered     bool      `json:"filtered"`
	// Lossy: one of its filters is not known to keep all values.
	Lossy bool `json:"lossy"`
	// StorageUnknown: HDF5 could not be asked for its layout without communicating. Chunk and Filtered then say nothing.
	StorageUnknown bool `json:"storage_unknown"`
	// Shared: its file is opened through MPI-IO. Fills: HDF5 writes fill values to it, and could do without.
	Shared bool `json:"shared"`
	Fills  bool `json:"fills"`
	Write  Flow `json:"write"`
	Read   Flow `json:"read"`
	// Converted counts the transfers whose type is another in memory.
	Converted       float64 `json:"converted"`
	CollectiveAsked float64 `json:"collective_asked"`
	CollectiveDone  float64 `json:"collective_done"`
	Causes          uint32  `json:"causes"`
	// Input: its file is only read. Grows: it can be resized. Gzip is its deflate level, or 0.
	Input   bool    `json:"input,omitempty"`
	Grows   bool    `json:"grows,omitempty"`
	Virtual bool    `json:"virtual,omitempty"`
	Gzip    float64 `json:"gzip,omitempty"`
	// Resizes and Closes are those of the process with the most. A close writes what is still in the chunk cache.
	Resizes Cost `json:"resizes,omitzero"`
	Closes  Cost `json:"closes,omitzero"`
}

// add merges the same dataset of another process, or another dataset of the same process.
func (d *Dataset) add(other Dataset, isSameProcess bool) {
	d.Write.add(other.Write, isSameProcess)
	d.Read.add(other.Read, isSameProcess)
	d.Resizes.combine(other.Resizes, isSameProcess)
	d.Closes.combine(other.Closes, isSameProcess)
	d.Created += other.Created
	d.Converted += other.Converted
	d.CollectiveAsked += other.CollectiveAsked
	d.CollectiveDone += other.CollectiveDone
	d.Input, d.Lossy, d.Causes = d.Input && other.Input, d.Lossy || other.Lossy, d.Causes|other.Causes
}

// System counts the system calls inside HDF5 calls, by Darshan's bins of size.
type System struct {
	WriteSizes   [10]float64 `json:"write_sizes"`
	ReadSizes    [10]float64 `json:"read_sizes"`
	WrittenBytes float64     `json:"written_bytes"`
	ReadBytes    float64     `json:"read_bytes"`
}

// A Knob says how many property lists took a setting, and why one did not.
type Knob struct {
	Applied  float64 `json:"applied"`
	Obstacle string  `json:"obstacle"`
	// Own is the value that the program gives the knob itself; "" if that was not seen, or OwnVaries.
	Own       string `json:"own"`
	OwnVaries bool   `json:"own_varies"`
}

func (k Knob) plus(earlier Knob) Knob {
	k.Applied += earlier.Applied
	k.Obstacle = cmp.Or(earlier.Obstacle, k.Obstacle)
	k.OwnVaries = k.OwnVaries || earlier.OwnVaries || k.Own != "" && earlier.Own != "" && k.Own != earlier.Own
	k.Own = cmp.Or(k.Own, earlier.Own)
	if k.OwnVaries {
		k.Own = ""
	}
	return k
}

// A process is one line of a summary.
type process struct {
	HDF5, Host, MPI, Layer string
	Rank                   int
	WorldSize              int `json:"world_size"`
	NS, Calls              [activities]float64
	System
	DatasetCount       float64 `json:"dataset_count"`
	FilesCreated       float64 `json:"files_created"`
	UnseenTransfers    float64 `json:"unseen_transfers"`
	DirectChunks       float64 `json:"direct_chunks,omitempty"`
	WrittenSum         uint64  `json:"written_sum"`
	PrivateSum         uint64  `json:"private_sum"`
	SharedSum          uint64  `json:"shared_sum"`
	CoverageUnknown    bool    `json:"coverage_unknown"`
	MetadataCollective bool    `json:"metadata_collective"`
	Knobs              map[string]Knob
	Datasets           []storedFamily
	Sequences          []sequence
	OwnFilesOnly       bool `json:"own_files_only"`
	PID                int
	ParentPID          int     `json:"parent_pid"`
	FirstNS            float64 `json:"first_ns"`
	LastNS             float64 `json:"last_ns"`
	ProtectingNS       float64 `json:"protecting_ns"`
	WaitingNS          float64 `json:"waiting_ns"`
	WrapperNS          float64 `json:"wrapper_ns"`
	Wrapper            string
	CutShort           bool `json:"cut_short"`
	Sites              []Site
	Habits             Habits
	Caller             string
	MemoryBytes        float64 `json:"memory_bytes"`
	// LeavesOpen: it had chunked datasets open after its last call, and its end was not seen.
	LeavesOpen bool              `json:"leaves_open,omitempty"`
	Software   map[string]string `json:"software,omitempty"`
}

// A Rank stands for the processes that the launcher gave one number, such as the steps of a script or a pool of
// workers.
type Rank struct {
	Number  int
	Host    string
	Seconds [activities]float64
	Bytes   float64

	sharedSum uint64
	sequences map[int]sequence
	spans     []span
}

// TotalS is the rank's time in HDF5.
func (r Rank) TotalS() (seconds float64) {
	for _, s := range r.Seconds {
		seconds += s
	}
	return seconds
}

// An Observation is what the preload library saw of one run. Counts are summed over the ranks. For a run of many
// processes a lab stores the Observation itself as JSON, so its fields must keep their names.
type Observation struct {
	Library config.Library
	// Software has the releases of the packages and libraries on the way to HDF5, as far as they were seen.
	Software map[string]string `json:",omitempty"`
	// Layer is the MPI-IO implementation, and WorldSize the size of MPI_COMM_WORLD, where they could be told.
	Layer     string
	WorldSize int
	Ranks     []Rank
	Calls     [activities]float64
	System
	// Datasets are ordered by their time. DatasetCount is that of the rank with the most.
	Datasets                   []Dataset
	DatasetCount, FilesCreated float64
	// UnseenTransfers counts the calls that move data in a way that the library times, but neither follows nor adjusts.
	// DirectChunks counts those that move a whole chunk as it is stored.
	UnseenTransfers, DirectChunks float64
	Knobs                         map[string]Knob
	// OwnFilesOnly: the system calls are those on the HDF5 files alone, and none of MPI's own.
	OwnFilesOnly bool
	// ProtectingS is the time that the run lost to keeping the originals of files.
	ProtectingS float64
	// WaitingS is the most that a rank waited in HDF5 for another's computing. It is in no other time.
	WaitingS float64
	// WrapperS is the least time that a process spent in Wrapper, a Python package, between its HDF5 calls.
	WrapperS float64
	Wrapper  string
	// Sites are the costliest first, with their times summed over the ranks.
	Sites []Site
	// CutShort: the trace of a process could not be written to its end.
	CutShort bool
	// SpanS is the time from the first HDF5 call to the last.
	SpanS float64
	Habits
	// Caller is the file name of the library that has opened the files, or "" for the program itself.
	Caller string
	// MemoryBytes is what the node had available, or 0. Processes counts those of all ranks.
	MemoryBytes, Processes float64
	// MostOpenOnNode is the sum of MostOpen over the processes that ran side by side on one node. It may be 0 for unknown.
	MostOpenOnNode float64

	Pictures

	// Covered: every element of every large dataset that was created was written exactly once.
	Covered bool
	// SharingRanks counts the ranks that opened a file through MPI-IO. SameTransfers: all of them made the same reads
	// and writes there. SameCalls: all of them made the same calls of any kind.
	SharingRanks             int
	SameTransfers, SameCalls bool
	MetadataCollective       bool
}

// Pictures are the parts of a summary that the logbook shows beside the figures. Each may be missing.
type Pictures struct {
	Timeline *Timeline                `json:"timeline,omitempty"`
	Excerpts map[string]trace.Excerpt `json:"excerpts,omitempty"`
	Rates    host.Rates               `json:"rates,omitzero"`
}

// Releases returns the versions of HDF5, of MPI and of the Software, by their names.
func (o *Observation) Releases() map[string]string {
	all := map[string]string{"HDF5": o.Library.HDF5, "MPI": o.Library.MPI}
	maps.Copy(all, o.Software)
	maps.DeleteFunc(all, func(_, release string) bool { return release == "" })
	return all
}

// Placement returns the number of nodes, and the most ranks on one node.
func (o *Observation) Placement() (nodes, perNode int64) {
	counts := map[string]int64{}
	for _, rank := range o.Ranks {
		counts[rank.Host]++
		perNode = max(perNode, counts[rank.Host])
	}
	return int64(len(counts)), perNode
}

// Slowest is the rank with the most time in HDF5.
func (o *Observation) Slowest() Rank {
	return slices.MaxFunc(o.Ranks, func(a, b Rank) int { return cmp.Compare(a.TotalS(), b.TotalS()) })
}

// Collective sums up how the transfers that asked to be collective ran.
func (o *Observation) Collective() (phase result.Phase) {
	for _, d := range o.Datasets {
		phase.Sampled += int64(d.CollectiveAsked)
		phase.SampledCollective += int64(d.CollectiveDone)
		phase.Causes |= d.Causes
	}
	return phase
}

// Sum adds a figure of all datasets.
func (o *Observation) Sum(of func(Dataset) float64) (total float64) {
	for _, d := range o.Datasets {
		total += of(d)
	}
	return total
}

// Times splits the slowest rank's time into writing and reading.
// Opening counts as reading, unless the program only writes. Selecting goes with the direction that has more calls.
func (o *Observation) Times() (writeS, readS float64) {
	s := o.Slowest().Seconds
	writeS, readS = s[Writing]+s[Creating]+s[Finishing], s[Reading]+s[Opening]
	if o.Calls[Writing] > o.Calls[Reading] {
		writeS += s[Selecting]
	} else {
		readS += s[Selecting]
	}
	if o.Calls[Reading] == 0 && writeS > 0 {
		return writeS + readS, 0
	}
	return writeS, readS
}
