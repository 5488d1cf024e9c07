package h5

// #include <string.h>
// #include "replay.h"
import "C"

import (
	"fmt"
	"os"
	"time"
	"unsafe"

	"hdf5lab/internal/tools/result"
)

// A Selection is what each transfer takes of its dataset.
type Selection = C.enum_selection

// The selections. SelectAll is H5S_SEL_ALL, which HDF5 does not equate with a hyperslab over everything.
const (
	SelectTile Selection = C.SELECT_TILE
	SelectAll  Selection = C.SELECT_ALL
	SelectNone Selection = C.SELECT_NONE
)

// A Region is what one transfer holds in memory; see region_t in replay.h.
type Region struct {
	Planes, Rows, Columns, Padding        int64
	FirstRow, FirstColumn                 int64
	FullRows, PartialRows, PartialColumns int64
	Salt                                  uint32
}

// A Pass describes all transfers of one phase.
type Pass struct {
	Writing, Verify, Collective, Async bool
	Shape                              []int64
	// Unlimited is the index in Shape of the dimension that may grow, or -1.
	Unlimited    int
	ElementBytes int64
	Selection    Selection
	Region       Region
}

// A Replayer holds the buffer, the dataspaces and the timers of one phase.
type Replayer struct {
	state C.replay_t
	// Values is the buffer. It is page-aligned C memory, which the direct driver and asynchronous calls need.
	Values   []float64
	accesses []C.access_t
	names    []byte
}

// batchLength bounds the memory of a plan, whatever the number of steps and arrays.
const batchLength = 1024

// NewReplayer prepares a phase. The buffer is zeroed, so that its page faults fall outside the timers.
func NewReplayer(p Pass, l Lists) *Replayer {
	m := p.Region
	padded := []int64{m.Planes, m.Rows + 2*m.Padding, m.Columns + 2*m.Padding}
	count := padded[0] * padded[1] * padded[2]
	var buffer unsafe.Pointer
	if C.posix_memalign(&buffer, C.size_t(os.Getpagesize()), C.size_t(count*8)) != 0 {
		panic(failure(fmt.Sprintf("no memory for a buffer of %d bytes", count*8)))
	}
	C.memset(buffer, 0, C.size_t(count*8))
	r := &Replayer{Values: unsafe.Slice((*float64)(buffer), count), accesses: make([]C.access_t, 0, batchLength)}
	r.state = C.replay_t{
		file_type: C.native_type(C.int(p.ElementBytes)), file_space: fileSpace(p), memory_space: memorySpace(p, padded),
		lcpl: l.LinkCreate.id, dcpl: l.DatasetCreate.id, dapl: l.DatasetAccess.id, dxpl: l.Transfer.id,
		rank: C.int(len(p.Shape)), selection: p.Selection,
		writing: C.bool(p.Writing), verify: C.bool(p.Verify), collective: C.bool(p.Collective), async: C.bool(p.Async),
		region: C.region_t{
			values: (*C.double)(buffer), salt: C.uint32_t(m.Salt), array_columns: C.uint64_t(p.Shape[len(p.Shape)-1]),
			planes: C.uint64_t(m.Planes), rows: C.uint64_t(m.Rows), columns: C.uint64_t(m.Columns),
			padding:   C.uint64_t(m.Padding),
			first_row: C.uint64_t(m.FirstRow), first_column: C.uint64_t(m.FirstColumn),
			full_rows:    C.uint64_t(m.FullRows),
			partial_rows: C.uint64_t(m.PartialRows), partial_columns: C.uint64_t(m.PartialColumns),
		},
	}
	check(C.begin_events(&r.state))
	return r
}

func fileSpace(p Pass) C.hid_t {
	limits := append([]int64(nil), p.Shape...)
	if p.Unlimited >= 0 {
		limits[p.Unlimited] = -1 // H5S_UNLIMITED
	}
	space := check(C.H5Screate_simple(C.int(len(p.Shape)), extents(p.Shape), extents(limits)))
	if p.Selection == SelectNone {
		check(C.H5Sselect_none(space))
	}
	return space
}

// memorySpace has the rank of what is selected in the file, or HDF5 would map the two element by element.
func memorySpace(p Pass, padded []int64) C.hid_t {
	m := p.Region
	var lead []int64
	if p.Selection == SelectAll {
		lead = p.Shape[:len(p.Shape)-2]
	}
	with := func(lead []int64, rows, columns int64) *C.hsize_t {
		return extents(append(append([]int64(nil), lead...), rows, columns))
	}
	space := check(C.H5Screate_simple(C.int(len(lead)+2), with(lead, padded[1], padded[2]), nil))
	if p.Selection == SelectNone {
		check(C.H5Sselect_none(space))
	} else if m.Padding > 0 {
		start := with(make([]int64, len(lead)), m.Padding, m.Padding)
		check(C.H5Sselect_hyperslab(space, C.H5S_SELECT_SET, start, nil, with(lead, m.Rows, m.Columns), nil))
	}
	return space
}

// What an access does besides its transfer.
const (
	CreateFirst = C.CREATE_FIRST
	OpenFirst   = C.OPEN_FIRST
	CloseAfter  = C.CLOSE_AFTER
)

// An Access is one transfer; see access_t in replay.h. Name is needed only to create or open.
type Access struct {
	Flags uint32
	Name  []byte
	Array int64
	Lead  [2]int64
}

// A WrongValue is the first value read that differs from the one written.
type WrongValue struct {
	Array, Row, Column int64
	Got, Want          float64
}

func (w *WrongValue) Error() string {
	return fmt.Sprintf(result.VerifyFailed+": array %d in file order holds %v at row %d, column %d, but %v was written",
		w.Array, w.Got, w.Row, w.Column, w.Want)
}

// Add queues an access, and replays the batch when it is full.
func (r *Replayer) Add(f File, a Access) error {
	r.accesses = append(r.accesses, C.access_t{
		flags: C.uint32_t(a.Flags), name: C.uint32_t(len(r.names)), array: C.uint64_t(a.Array),
		lead: [2]C.hsize_t{C.hsize_t(a.Lead[0]), C.hsize_t(a.Lead[1])},
	})
	r.names = append(append(r.names, a.Name...), 0)
	if len(r.accesses) == batchLength {
		return r.Flush(f)
	}
	return nil
}

// Flush replays the queued accesses.
func (r *Replayer) Flush(f File) error {
	if len(r.accesses) == 0 {
		return nil
	}
	s := &r.state
	s.file = f.id
	outcome := r.replay()
	r.accesses, r.names = r.accesses[:0], r.names[:0]
	switch outcome {
	case C.HDF5_FAILED:
		check(C.int(-1))
	case C.WRONG_VALUE:
		return &WrongValue{
			Array: int64(s.wrong_array), Row: int64(s.wrong_row), Column: int64(s.wrong_column),
			Got: float64(s.wrong_value), Want: float64(s.right_value),
		}
	}
	return nil
}

func (r *Replayer) replay() C.enum_outcome {
	return C.replay(&r.state, &r.accesses[0], C.size_t(len(r.accesses)), (*C.char)(unsafe.Pointer(&r.names[0])))
}

// Await waits for the asynchronous calls made so far.
func (r *Replayer) Await() {
	if r.state.async {
		check(C.await_events(&r.state))
	}
}

// Timers are the running totals of a phase. Untimed is the making and checking of values.
type Timers struct {
	Open, Select, Transfer, Close, Untimed time.Duration
	Calls                                  int64
	// Of the Sampled transfers, SampledCollective ran collectively; Causes has HDF5's bits for why not.
	Sampled, SampledCollective int64
	Causes                     uint32
}

// Timers returns the totals so far.
func (r *Replayer) Timers() Timers {
	s := &r.state
	return Timers{
		Open:              time.Duration(s.open_ns),
		Select:            time.Duration(s.select_ns),
		Transfer:          time.Duration(s.transfer_ns),
		Close:             time.Duration(s.close_ns),
		Untimed:           time.Duration(s.untimed_ns),
		Calls:             int64(s.calls),
		Sampled:           int64(s.sampled),
		SampledCollective: int64(s.sampled_collective),
		Causes:            uint32(s.causes),
	}
}

// Latency counts the transfers by duration: element b is those of 2^b to 2^(b+1) ns.
func (r *Replayer) Latency() []int64 {
	var counts []int64
	for bucket, n := range r.state.latency {
		if n > 0 {
			counts = append(append(counts, make([]int64, bucket-len(counts))...), int64(n))
		}
	}
	return counts
}

// Close releases the buffer and the dataspaces.
func (r *Replayer) Close() {
	check(C.end_events(&r.state))
	check(C.H5Sclose(r.state.file_space))
	check(C.H5Sclose(r.state.memory_space))
	C.free(unsafe.Pointer(r.state.region.values))
}
