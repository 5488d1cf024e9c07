package profile

import (
	"math/bits"
	"slices"

	"hdf5lab/internal/geom"
	"hdf5lab/internal/trace"
)

// Ways counts the transfers of one direction by how they select their elements.
type Ways struct {
	All Cost `json:"all,omitzero"`
	// Adjacent transfers start where the one before has ended. Flat ones have another shape in memory than in the file.
	Adjacent Cost `json:"adjacent,omitzero"`
	Flat     Cost `json:"flat,omitzero"`
	// Sparse transfers select only a part of their bounding box. SparsePieces counts their pieces, and BoundsBytes is
	// the size of the largest box.
	Sparse       Cost    `json:"sparse,omitzero"`
	SparsePieces float64 `json:"sparse_pieces,omitempty"`
	BoundsBytes  float64 `json:"bounds_bytes,omitempty"`
	// ReopenedChunkBytes counts the bytes of chunks that the previous transfer touched too, before the dataset was
	// opened again.
	ReopenedChunkBytes float64 `json:"reopened_chunk_bytes,omitempty"`
	// SequenceHash hashes the selections in their order. Alike counts the other processes that have the same hash.
	SequenceHash uint64  `json:"course,omitempty"`
	Alike        float64 `json:"alike,omitempty"`
}

// add merges the counts of another process, or those of the same process on another dataset.
func (w *Ways) add(other Ways, isSameProcess bool) {
	switch {
	case isSameProcess:
		w.SparsePieces, w.SequenceHash = w.SparsePieces+other.SparsePieces, w.SequenceHash+other.SequenceHash
	case other.Sparse.NS > w.Sparse.NS:
		w.SparsePieces = other.SparsePieces
	}
	if !isSameProcess && w.SequenceHash == other.SequenceHash && w.SequenceHash != 0 {
		w.Alike++
	}
	w.All.combine(other.All, isSameProcess)
	w.Adjacent.combine(other.Adjacent, isSameProcess)
	w.Flat.combine(other.Flat, isSameProcess)
	w.Sparse.combine(other.Sparse, isSameProcess)
	w.BoundsBytes = max(w.BoundsBytes, other.BoundsBytes)
	w.ReopenedChunkBytes += other.ReopenedChunkBytes
}

// A direction is what a group remembers of its reads or of its writes, past the close of a dataset.
type direction struct {
	// votes is the counter of the majority vote for Flow.Selection. last is the bounding box of the newest transfer,
	// and lastOn is its dataset.
	votes  int
	last   geom.Box
	lastOn *datasetState
}

// transferInfo describes the newest transfer.
type transferInfo struct {
	state    *datasetState
	measure  geom.Measure
	bytes    float64
	converts bool
	// isFlat: it has another shape in memory than in the file.
	isFlat bool
}

func (ds *datasets) addTransfer(s *datasetState, e *trace.Event) {
	t, g, writes := e.Transfer, ds.groupOf(s, e.Object), e.Activity == Writing
	flow, d := &g.Read, &g.reads
	if writes {
		flow, d = &g.Write, &g.writes
	}
	if s.layout.Virtual && len(t.File.Dims) > 0 {
		s.dims = slices.Clone(t.File.Dims) // asking for them would have opened its sources
	}
	m := &ds.moved.measure
	*m = t.File.Measure(s.dims)
	g.CacheBytes = float64(s.layout.CacheBytes) // netCDF opens a dataset again to give it another
	flow.Calls++
	flow.All.add(e)
	flow.NS += float64(e.NS)
	bytes := float64(m.Selected) * float64(s.layout.ElementBytes)
	flow.Bytes += bytes
	ds.moved.state, ds.moved.bytes, ds.moved.isFlat = s, bytes, false
	if m.Selected > 0 && m.Rank == len(s.dims) {
		s.vote(flow, d, t, m)
		// A direct transfer goes past the chunk cache and the filters, and has no other shape than its chunk's.
		if e.Kind != trace.TransfersChunk {
			ds.moved.isFlat = len(t.Memory.Dims) != m.Rank && t.Memory.IsFlatFor(t.File.Shape(s.dims))
			s.countWays(&flow.Ways, d, e, &ds.moved)
			s.countChunks(flow, m)
		}
	}
	if e.Kind == trace.TransfersChunk {
		flow.DirectCalls++
		ds.process.DirectChunks++
	}
	converts := s.layout.Converts(t.MemoryType)
	if ds.moved.converts = converts; converts {
		g.Converted++
	}
	if t.Collective {
		g.countCollective(t, m.Selected)
	}
	if s.layout.Large {
		ds.followCoverage(s, e, m, converts)
	}
}

func (g *group) countCollective(t *trace.Transfer, elements int64) {
	const chunksWereIndependent = 1
	g.CollectiveAsked++
	g.Causes |= uint32(t.Causes)
	// A rank with nothing selected touches no chunk, so it has no mode; it took part if nothing stood in the way.
	if t.ActualMode > chunksWereIndependent || elements == 0 && t.Causes == 0 {
		g.CollectiveDone++
	}
}

// followCoverage adds a write to the sums that tell whether every element was written. Fill values still matter after a
// write of only some members of a compound type, and after a read before any write, as += makes.
func (ds *datasets) followCoverage(s *datasetState, e *trace.Event, m *geom.Measure, converts bool) {
	p := ds.process
	if e.Activity != Writing {
		p.CoverageUnknown = p.CoverageUnknown || s.layout.Created && !s.written
		return
	}
	sum, isKnown := s.selectionSum(&e.Transfer.File, m)
	isPartial := s.layout.Members > 0 && (e.Transfer.MemoryType.Members < s.layout.Members || converts)
	p.CoverageUnknown, p.WrittenSum, s.written = p.CoverageUnknown || !isKnown || isPartial, p.WrittenSum+sum, true
}

// vote keeps the shape that most selections have, by Boyer and Moore's majority vote.
func (s *datasetState) vote(f *Flow, d *direction, t *trace.Transfer, m *geom.Measure) {
	same := len(f.Selection) == m.Rank
	for i := 0; same && i < m.Rank; i++ {
		same = f.Selection[i] == float64(m.Length(i))
	}
	if d.votes > 0 && !same {
		d.votes--
		return
	}
	const keptStarts = 4
	if !same {
		f.Starts = nil
	}
	if len(f.Starts) < keptStarts {
		f.Starts = append(f.Starts, floats(m.Start[:m.Rank]))
	}
	if d.votes++; d.votes > 1 {
		return
	}
	f.Selection, f.PieceBytes = floats(m.Size()), 0
	f.Stride, f.Block = nil, nil
	if t.File.Kind == geom.Regular && !m.IsFull() {
		f.Stride, f.Block = floats(t.File.Stride), floats(t.File.Block)
	}
	if piece := t.File.PieceElements(m, s.dims); piece < m.Selected {
		f.PieceBytes = float64(piece) * float64(s.layout.ElementBytes)
	}
}

func (s *datasetState) countWays(w *Ways, d *direction, e *trace.Event, own *transferInfo) {
	t, m := e.Transfer, &own.measure
	selection := uint64(s.identity)
	for i := range m.Rank {
		selection = selection*0x100000001b3 + uint64(m.Start[i]) + bits.RotateLeft64(uint64(m.End[i]), 32)
	}
	w.SequenceHash = hashMore(w.SequenceHash, selection)
	sameDataset := d.lastOn != nil && d.lastOn.identity == s.identity
	switch bounded := m.Elements(); {
	case bounded > m.Selected:
		w.Sparse.add(e)
		w.SparsePieces += float64(m.Selected) / float64(max(1, t.File.PieceElements(m, s.dims)))
		w.BoundsBytes = max(w.BoundsBytes, float64(bounded)*float64(s.layout.ElementBytes))
	case sameDataset && m.Follows(&d.last):
		w.Adjacent.add(e)
	}
	if own.isFlat {
		w.Flat.add(e)
	}
	if sameDataset && d.lastOn != s && s.layout.Chunk != nil {
		chunks := m.Chunks(s.layout.Chunk)
		w.ReopenedChunkBytes += s.chunkBytes * float64(chunks.Shared(&d.lastOn.lastChunks))
	}
	d.lastOn, d.last = s, m.Box
}

func (s *datasetState) countChunks(f *Flow, m *geom.Measure) {
	if s.layout.Chunk == nil {
		return
	}
	chunks := m.Chunks(s.layout.Chunk)
	touched := s.chunkBytes * float64(chunks.Elements())
	f.ChunkBytes += touched
	f.RepeatedChunkBytes += s.chunkBytes * float64(chunks.Shared(&s.lastChunks))
	f.MostChunkBytes = max(f.MostChunkBytes, touched)
	s.lastChunks = chunks
}
