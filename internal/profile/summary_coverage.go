package profile

import "hdf5lab/internal/geom"

// This file decides, with fixed memory, whether every element was written. Each position along each dimension of each
// dataset has a random number. The hash of an interval is the difference of the numbers at its ends, and the hash of a
// box is the product of the hashes of its intervals. The hashes of boxes that tile a dataset add up to the hash of the
// whole dataset. A gap or an overlap changes the sum, except with a chance near 2^-50. So the answer is "written
// exactly once", and any doubt counts as no.
func (s *datasetState) intervalSum(dimension int, start, end int64) uint64 {
	seed := uint64(s.identity) + uint64(dimension)*0x9e3779b97f4a7c15 // an identity is mixed already
	return mix(seed^uint64(end)) - mix(seed^uint64(start))
}

func (s *datasetState) boxSum(b geom.Box) uint64 {
	if !s.layout.Large {
		return 0
	}
	product := uint64(1)
	for i := range b.Rank {
		product *= s.intervalSum(i, b.Start[i], b.End[i])
	}
	return product
}

// selectionSum takes a selection with its measure. It returns false where the sum cannot be known.
func (s *datasetState) selectionSum(selection *geom.Selection, m *geom.Measure) (sum uint64, isKnown bool) {
	const mostBlocks = 1 << 20
	switch {
	case m.Selected == 0:
		return 0, true
	case m.Rank != len(s.dims), selection.IsIrregular() && !m.IsFull():
		return 0, false
	case m.IsFull():
		return s.boxSum(m.Box), true
	}
	sum = 1
	for i, start := range selection.Start {
		stride, count, block := selection.Stride[i], selection.Count[i], selection.Block[i]
		if stride == block {
			count, block = 1, count*block
		}
		if count > mostBlocks {
			return 0, false
		}
		var along uint64
		for n := range count {
			along += s.intervalSum(i, start+n*stride, start+n*stride+block)
		}
		sum *= along
	}
	return sum, true
}
