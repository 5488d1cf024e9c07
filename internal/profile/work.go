package profile

import "hdf5lab/internal/trace"

// A WorkKind is one thing that the time of a line goes into. Summaries store the numbers.
type WorkKind int

// The kinds. Selections is the time in making selections, in finding their chunks and pieces, and in copying the
// pieces. Waiting is for another thread's lock or another rank's computing, and no total includes it. Wrapper is the
// time in a Python package.
const (
	Storage WorkKind = iota
	Compressing
	Decompressing
	Converting
	Selections
	Metadata
	Waiting
	Wrapper
	WorkKinds
)

// String is the word of the JSON and of the text.
func (k WorkKind) String() string {
	return [WorkKinds]string{
		"storage", "compressing", "decompressing", "converting", "selections", "metadata", "waiting", "wrapper",
	}[k]
}

// Work is what some calls have done. Its zero value stands for calls of which that was not recorded.
type Work struct {
	NS [WorkKinds]float64 `json:"ns"`
	// Bytes counts the bytes of all transfers, and AgainBytes those of reads that repeat an earlier selection.
	// NeededBytes estimates the distinct bytes: it leaves out repeated reads, and reads beyond the size of the dataset.
	Bytes       float64 `json:"bytes,omitempty"`
	AgainBytes  float64 `json:"again_bytes,omitempty"`
	NeededBytes float64 `json:"needed_bytes,omitempty"`
	// Requests and StorageBytes are those of the system calls. GzipBytes is the plain data that went through deflate.
	Requests     float64 `json:"requests,omitempty"`
	StorageBytes float64 `json:"storage_bytes,omitempty"`
	GzipBytes    float64 `json:"gzip_bytes,omitempty"`
	// EchoedBytes were written exactly as they had just been read.
	EchoedBytes float64 `json:"echoed_bytes,omitempty"`
}

func (w *Work) add(other *Work) {
	for kind, ns := range other.NS {
		w.NS[kind] += ns
	}
	w.Bytes, w.AgainBytes = w.Bytes+other.Bytes, w.AgainBytes+other.AgainBytes
	w.NeededBytes, w.EchoedBytes = w.NeededBytes+other.NeededBytes, w.EchoedBytes+other.EchoedBytes
	w.Requests, w.StorageBytes = w.Requests+other.Requests, w.StorageBytes+other.StorageBytes
	w.GzipBytes += other.GzipBytes
}

// addCall divides the time of a call among the kinds of work. It returns the kind that gets the rest, which was not
// timed by itself. The call may have been shortened by the time that it waited for a lock.
func (w *Work) addCall(e *trace.Event, converts bool) (rest WorkKind) {
	left := e.NS
	if timed := &e.Work; timed.StorageNS|timed.CompressingNS|timed.DecompressingNS != 0 {
		take := func(kind WorkKind, ns int64) {
			ns = min(ns, left)
			w.NS[kind] += float64(ns)
			left -= ns
		}
		take(Compressing, timed.CompressingNS)
		take(Decompressing, timed.DecompressingNS)
		take(Storage, timed.StorageNS)
		w.Requests, w.StorageBytes = w.Requests+float64(timed.Requests), w.StorageBytes+float64(timed.StorageBytes)
		w.GzipBytes += float64(timed.CompressedBytes + timed.DecompressedBytes)
	}
	rest = kindOfRest(e, converts)
	w.NS[rest] += float64(left)
	return rest
}

// kindOfRest chooses the kind of work for the part of a call that is neither system calls nor timed deflate.
func kindOfRest(e *trace.Event, converts bool) WorkKind {
	d := e.Dataset()
	// Deflate is not timed in an HDF5 that is linked statically. A call that moves fewer bytes than this may have
	// touched only the chunk index.
	const leastChunkBytes = 4 << 10
	isUntimedFilter := d != nil && d.Filtered && e.Kind != trace.TransfersChunk && e.Work.Requests > 0 &&
		(d.HasOtherFilters || e.Work.CompressingNS+e.Work.DecompressingNS == 0 && e.Work.StorageBytes > leastChunkBytes)
	switch {
	case e.Transfer == nil && isUntimedFilter && e.Activity == Finishing && d.Gzip == 0:
		return Compressing
	case e.Transfer == nil:
		return Metadata
	case isUntimedFilter && e.Activity == Writing:
		return Compressing
	case isUntimedFilter:
		return Decompressing
	case e.Transfer.Collective && e.Transfer.ActualMode != 0 && d.Chunk == nil:
		return Storage // MPI-IO exchanges the data
	case converts:
		return Converting
	}
	return Selections
}
