package profile

import (
	"math/bits"
	"strings"

	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/transform"
)

// A Cost is some calls of one process, with their time.
type Cost struct {
	Calls float64 `json:"calls"`
	NS    float64 `json:"ns"`
	// BetweenNS is the time before each, where that is short enough to be a library's.
	BetweenNS float64 `json:"between_ns"`
}

func (c *Cost) add(call *trace.Call) {
	c.Calls++
	c.NS += float64(call.NS + call.SelectingNS)
	const longestNS = 300_000
	if gap := call.GapNS - call.SelectingNS; gap > 0 && gap < longestNS {
		c.BetweenNS += float64(gap)
	}
}

// keepLarger keeps the cost of the process that has the most.
func (c *Cost) keepLarger(other Cost) {
	if other.NS > c.NS {
		*c = other
	}
}

// Habits are the ways of a program that no single dataset shows. Each is that of the process with the most.
type Habits struct {
	Flushes Cost `json:"flushes,omitzero"`
	// FlushKinds splits Flushes. It is nil in the summary of a release that did not tell them apart.
	FlushKinds    *[transform.FlushKinds]Cost `json:"flush_kinds,omitempty"`
	FileCreations Cost                        `json:"file_creations,omitzero"`
	// Reopenings are the openings of files and datasets that were open before. Their time includes as many closes.
	Reopenings Cost `json:"reopenings,omitzero"`
	Attributes Cost `json:"attributes,omitzero"`
	// DeletedAttributes counts those that were removed or replaced.
	DeletedAttributes float64 `json:"deleted_attributes,omitempty"`
	// MostAttributes is how many more the object at AttributesOn has got.
	MostAttributes float64 `json:"most_attributes,omitempty"`
	AttributesOn   string  `json:"attributes_on,omitempty"`
	// MostOpen counts the chunked datasets that were open at one time.
	MostOpen float64 `json:"most_open,omitempty"`
	// Flushed and ReadOnly say when each file was flushed, and when it was read by a process that does not flush it.
	// They are those of all processes, by the identities of the files.
	Flushed  periods `json:"flushed,omitempty"`
	ReadOnly periods `json:"read_only,omitempty"`
}

// periods has the first and the last time, in nanoseconds, at which something was done to each file.
type periods map[uint64][2]int64

func (all *periods) add(file uint64, period [2]int64, mostFiles int) {
	known, isKnown := (*all)[file]
	switch {
	case isKnown:
		(*all)[file] = [2]int64{min(known[0], period[0]), max(known[1], period[1])}
	case *all == nil:
		*all = periods{file: period}
	case len(*all) < mostFiles:
		(*all)[file] = period
	}
}

// HasLiveReader reports that one of the program's processes read a file between another's flushes of it.
func (h Habits) HasLiveReader() bool {
	for file, flushed := range h.Flushed {
		if read, isRead := h.ReadOnly[file]; isRead && read[0] < flushed[1] && flushed[0] < read[1] {
			return true
		}
	}
	return false
}

func (h *Habits) keepLarger(other Habits) {
	if other.Flushes.NS > h.Flushes.NS {
		h.FlushKinds = other.FlushKinds
	}
	for file, period := range other.Flushed {
		h.Flushed.add(file, period, maxRemembered)
	}
	for file, period := range other.ReadOnly {
		h.ReadOnly.add(file, period, maxRemembered)
	}
	h.Flushes.keepLarger(other.Flushes)
	h.FileCreations.keepLarger(other.FileCreations)
	h.Reopenings.keepLarger(other.Reopenings)
	h.Attributes.keepLarger(other.Attributes)
	if other.MostAttributes > h.MostAttributes {
		h.MostAttributes, h.AttributesOn = other.MostAttributes, other.AttributesOn
	}
	h.MostOpen, h.DeletedAttributes = max(h.MostOpen, other.MostOpen), max(h.DeletedAttributes, other.DeletedAttributes)
}

// habitCounter follows the calls of one process.
type habitCounter struct {
	Habits
	opened     map[uint64]bool
	attributes map[uint64]float64
	// newest is the call that opened the object which may be described next.
	newest  Cost
	closes  Cost
	chunked map[*trace.Object]bool
	flushes transform.FlushSorter
}

func newHabitCounter() habitCounter {
	return habitCounter{opened: map[uint64]bool{}, attributes: map[uint64]float64{}, chunked: map[*trace.Object]bool{}}
}

func (h *habitCounter) addCall(c *trace.Call) {
	h.followFlushes(c)
	switch name := c.Function.Name; {
	case c.Failed, c.Transfer != nil:
	case c.Flushes():
		h.Flushes.add(c)
	case c.OnAttribute():
		h.addAttributeCall(c)
	case name == "H5Fcreate":
		h.FileCreations.add(c)
	case name == "H5Fopen":
		h.addOpening(c.Opening.Identity, float64(c.NS))
	case name == "dataset" && c.Described && c.Object.Dataset.Path != "":
		d := c.Object.Dataset
		if h.newest.Calls > 0 {
			h.addOpening(hashText(c.Object.File.Identity, d.Path), h.newest.NS)
		}
		if d.Chunk != nil || !d.Known {
			h.chunked[c.Object] = true
			h.MostOpen = max(h.MostOpen, float64(len(h.chunked)))
		}
	case c.Traits&trace.Closes != 0:
		h.closes.add(c)
		delete(h.chunked, c.Object)
	}
	if h.newest = (Cost{}); c.Traits&trace.Named != 0 && c.Activity == Opening {
		h.newest.add(c)
	}
}

func (h *habitCounter) followFlushes(c *trace.Call) {
	const mostFiles = 256 // every run's summary has them
	if c.Failed || c.Object == nil {
		return
	}
	file, now := c.Object.File, [2]int64{c.StartNS, c.StartNS + c.NS}
	if !file.Writable && !file.Adopted {
		h.ReadOnly.add(file.Identity, now, mostFiles)
	}
	if kind := h.flushes.Follow(c.Function, file); c.Flushes() {
		if h.FlushKinds == nil {
			h.FlushKinds = new([transform.FlushKinds]Cost)
		}
		h.FlushKinds[kind].add(c)
		h.Flushed.add(file.Identity, now, mostFiles)
	}
}

func (h *habitCounter) addOpening(identity uint64, ns float64) {
	if h.opened[identity] {
		h.Reopenings.Calls++
		h.Reopenings.NS += ns
	} else if len(h.opened) < maxRemembered {
		h.opened[identity] = true
	}
}

func (h *habitCounter) addAttributeCall(c *trace.Call) {
	h.Attributes.add(c)
	deletes := strings.HasPrefix(c.Function.Name, "H5Adelete")
	if c.Object == nil || !deletes && !strings.HasPrefix(c.Function.Name, "H5Acreate") {
		return
	}
	if len(h.attributes) >= maxRemembered {
		clear(h.attributes)
	}
	identity := hashText(c.Object.File.Identity, c.Target())
	if deletes {
		h.DeletedAttributes++
		h.attributes[identity]--
	} else if h.attributes[identity]++; h.attributes[identity] > h.MostAttributes && c.Target() != "" {
		h.MostAttributes, h.AttributesOn = h.attributes[identity], c.Target()
	}
}

func (h *habitCounter) finish() Habits {
	for file := range h.Flushed {
		delete(h.ReadOnly, file) // within a process, HDF5 shares what is not yet flushed
	}
	if h.closes.Calls > 0 {
		h.Reopenings.NS += h.closes.NS * min(1, h.Reopenings.Calls/h.closes.Calls)
	}
	return h.Habits
}

// Ways are those in which the transfers of one direction select their elements.
type Ways struct {
	All Cost `json:"all,omitzero"`
	// Adjacent transfers start where the one before has ended. Flat ones have another shape in memory than in the file.
	Adjacent Cost `json:"adjacent,omitzero"`
	Flat     Cost `json:"flat,omitzero"`
	// Sparse transfers select less than their bounds. SparsePieces counts their pieces, and BoundsBytes is the largest.
	Sparse       Cost    `json:"sparse,omitzero"`
	SparsePieces float64 `json:"sparse_pieces,omitempty"`
	BoundsBytes  float64 `json:"bounds_bytes,omitempty"`
	// ReopenedChunkBytes are those of the chunks that the transfer before has touched too, through an earlier opening.
	ReopenedChunkBytes float64 `json:"reopened_chunk_bytes,omitempty"`
	// Course hashes the selections in their order. Alike counts the further processes that have the same.
	Course uint64  `json:"course,omitempty"`
	Alike  float64 `json:"alike,omitempty"`
}

func (w *Ways) add(other Ways) {
	w.All.keepLarger(other.All)
	w.Adjacent.keepLarger(other.Adjacent)
	w.Flat.keepLarger(other.Flat)
	if other.Sparse.NS > w.Sparse.NS {
		w.Sparse, w.SparsePieces = other.Sparse, other.SparsePieces
	}
	w.BoundsBytes = max(w.BoundsBytes, other.BoundsBytes)
	w.ReopenedChunkBytes += other.ReopenedChunkBytes
	if w.Course == other.Course && w.Course != 0 {
		w.Alike++
	}
}

// A lastTransfer is what a group remembers of its newest one in a direction, past the close of its dataset.
type lastTransfer struct {
	state *datasetState
	box
}

func (s *datasetState) countWays(w *Ways, last *lastTransfer, c *trace.Call, m *measured) {
	t, rank, bounded := c.Transfer, len(s.dims), 1.0
	for i := range rank {
		bounded *= float64(m.end[i] - m.start[i])
		w.Course = hashMore(w.Course, uint64(m.start[i])^bits.RotateLeft64(uint64(m.end[i]), 32))
	}
	w.Course = hashMore(w.Course, s.identity)
	sameDataset := last.state != nil && last.state.identity == s.identity
	switch {
	case bounded > m.elements:
		w.Sparse.add(c)
		w.SparsePieces += m.elements / m.pieceElements
		w.BoundsBytes = max(w.BoundsBytes, bounded*float64(s.layout.ElementBytes))
	case sameDataset && m.follows(&last.box, rank):
		w.Adjacent.add(c)
	}
	if len(t.Memory.Dims) != rank && t.Memory.IsFlatFor(t.File.Shape(s.dims)) {
		w.Flat.add(c)
	}
	if sameDataset && last.state != s && s.layout.Chunk != nil {
		w.ReopenedChunkBytes += s.bytesOfBoth(s.chunksUnder(m.box), last.state.lastChunks)
	}
	last.state, last.box = s, m.box
}

// follows reports boxes that are equal along all dimensions but one, where this one starts as the other ends.
func (b *box) follows(before *box, rank int) bool {
	differing, touching := 0, 0
	for i := range rank {
		if b.start[i] != before.start[i] || b.end[i] != before.end[i] {
			differing++
		}
		if b.start[i] == before.end[i] {
			touching++
		}
	}
	return differing == 1 && touching == 1
}
