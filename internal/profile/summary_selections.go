package profile

import (
	"slices"

	"hdf5lab/internal/trace"
)

type extentsOf = [trace.MaxDims]int64

func padded(values []int64) (all extentsOf) {
	copy(all[:], values)
	return all
}

// A box has its start, and ends before its end.
type box struct{ start, end extentsOf }

// Whether every element was written is decided with fixed memory. Each position along each dimension of each dataset
// has a random number, an interval is worth the difference of its ends, and a box the product of its intervals. The
// worth of boxes that tile a dataset adds up to the worth of the whole; a gap or an overlap spoils the sum, but for a
// chance near 2^-50. So the answer is "written exactly once", and any doubt counts as no.
func (s *datasetState) intervalSum(dimension int, start, end int64) uint64 {
	seed := hashMore(s.identity, uint64(dimension))
	return mix(hashMore(seed, uint64(end))) - mix(hashMore(seed, uint64(start)))
}

func (s *datasetState) boxSum(b box) uint64 {
	if !s.layout.Large {
		return 0
	}
	product := uint64(1)
	for i := range s.dims {
		product *= s.intervalSum(i, b.start[i], b.end[i])
	}
	return product
}

// A measured selection has its bounds, and the elements of each of its pieces in a contiguous dataset.
type measured struct {
	box
	elements, pieceElements float64
	sum                     uint64
	sumKnown                bool
}

func (s *datasetState) measure(m *measured, selection *trace.Selection, needsSum bool) {
	if selection.Kind != trace.WholeDataset && len(selection.Dims) != len(s.dims) {
		m.elements, m.pieceElements = float64(selection.Elements), 1 // too many dimensions
		return
	}
	switch selection.Kind {
	case trace.None:
		m.sumKnown = true
	case trace.WholeDataset:
		*m = s.measureBox(box{end: padded(s.dims)})
	case trace.All:
		*m = s.measureBox(box{end: padded(selection.Dims)})
	case trace.Regular:
		s.measureRegular(m, selection, needsSum && s.layout.Large)
	default:
		bounds := box{padded(selection.First), padded(selection.Last)}
		for i := range s.dims {
			bounds.end[i]++
		}
		if *m = s.measureBox(bounds); m.elements != float64(selection.Elements) {
			m.elements, m.pieceElements, m.sum, m.sumKnown = float64(selection.Elements), 1, 0, selection.Elements == 0
		}
	}
}

func (s *datasetState) measureBox(b box) measured {
	m, joined := measured{box: b, elements: 1, pieceElements: 1, sum: s.boxSum(b), sumKnown: true}, true
	for i, extent := range slices.Backward(s.dims) {
		length := b.end[i] - b.start[i]
		m.elements *= float64(length)
		if joined {
			m.pieceElements *= float64(length)
		}
		joined = joined && length == extent
	}
	return m
}

func (s *datasetState) measureRegular(m *measured, r *trace.Selection, needsSum bool) {
	const mostBlocks = 1 << 20
	m.elements, m.pieceElements, m.sum, m.sumKnown = 1, 1, 1, true
	joined := true
	for i := len(s.dims) - 1; i >= 0; i-- {
		start, stride, count, block := r.Start[i], r.Stride[i], r.Count[i], r.Block[i]
		if count == 1 || stride == block {
			count, block = 1, count*block
		}
		m.start[i], m.end[i] = start, start+(count-1)*stride+block
		m.elements *= float64(count) * float64(block)
		m.sumKnown = m.sumKnown && count <= mostBlocks
		var along uint64
		for n := int64(0); needsSum && m.sumKnown && n < count; n++ {
			along += s.intervalSum(i, start+n*stride, start+n*stride+block)
		}
		m.sum *= along
		if joined {
			m.pieceElements *= float64(block)
		}
		joined = joined && block == s.dims[i]
	}
}

// vote keeps the shape that most selections have, by Boyer and Moore's majority vote.
func (s *datasetState) vote(f *Flow, votes *int, m *measured) {
	same := len(f.Selection) == len(s.dims)
	for i := 0; same && i < len(s.dims); i++ {
		same = f.Selection[i] == float64(m.end[i]-m.start[i])
	}
	if *votes > 0 && !same {
		*votes--
		return
	}
	const keptStarts = 4
	if !same {
		f.Starts = nil
	}
	if len(f.Starts) < keptStarts {
		f.Starts = append(f.Starts, floats(m.start[:len(s.dims)]))
	}
	if *votes++; *votes > 1 {
		return
	}
	f.Selection, f.PieceBytes = f.Selection[:0], 0
	for i := range s.dims {
		f.Selection = append(f.Selection, float64(m.end[i]-m.start[i]))
	}
	if m.pieceElements < m.elements {
		f.PieceBytes = m.pieceElements * float64(s.layout.ElementBytes)
	}
}

func (s *datasetState) countChunks(f *Flow, m *measured) {
	if s.layout.Chunk == nil {
		return
	}
	chunks := s.chunksUnder(m.box)
	touched := s.bytesOfBoth(chunks, chunks)
	f.ChunkBytes += touched
	f.RepeatedChunkBytes += s.bytesOfBoth(chunks, s.lastChunks)
	f.MostChunkBytes = max(f.MostChunkBytes, touched)
	s.lastChunks = chunks
}

// chunksUnder returns the box of chunks that a box of elements touches.
func (s *datasetState) chunksUnder(b box) (chunks box) {
	for i, size := range s.layout.Chunk {
		chunks.start[i], chunks.end[i] = b.start[i]/size, (b.end[i]+size-1)/size
	}
	return chunks
}

// bytesOfBoth is the size of the chunks that two boxes of chunks have in common.
func (s *datasetState) bytesOfBoth(a, b box) float64 {
	bytes := float64(s.layout.ElementBytes)
	for i, size := range s.layout.Chunk {
		bytes *= float64(max(0, min(a.end[i], b.end[i])-max(a.start[i], b.start[i]))) * float64(size)
	}
	return bytes
}
