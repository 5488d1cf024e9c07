package geom

import (
	"encoding/binary"
	"slices"
)

// UnitedBlocks returns the boxes of a selection of Operations that only adds whole boxes, and otherwise nil. An
// operation is stored as its operator, then the start, the stride, the count and the block.
func (s *Selection) UnitedBlocks() (blocks []Box) {
	const or, wordBytes = 1, 8
	rank, listed := len(s.Dims), []byte(s.Listed)
	words := make([]int64, 1+4*rank)
	for ; rank > 0 && len(listed) >= wordBytes*len(words); listed = listed[wordBytes*len(words):] {
		_, _ = binary.Decode(listed, binary.LittleEndian, words) // it is long enough
		slab := Selection{Kind: Regular, Start: words[1:][:rank], Stride: words[1+rank:][:rank]}
		slab.Count, slab.Block = words[1+2*rank:][:rank], words[1+3*rank:]
		m := slab.Measure(nil)
		if words[0] != or || !m.IsFull() || m.Selected > s.Elements {
			return nil
		}
		blocks = append(blocks, m.Box)
	}
	return blocks
}

// AsPoints lists the elements of the selection's blocks, once each and in the order in which a union has them.
func (s *Selection) AsPoints(blocks []Box) Selection {
	var points [][MaxDims]int64
	for _, block := range blocks {
		for n := range block.Elements() {
			var point [MaxDims]int64
			for i := block.Rank - 1; i >= 0; i-- {
				point[i], n = block.Start[i]+n%block.Length(i), n/block.Length(i)
			}
			points = append(points, point)
		}
	}
	slices.SortFunc(points, func(a, b [MaxDims]int64) int { return slices.Compare(a[:], b[:]) })
	var listed []byte
	for _, point := range slices.Compact(points) {
		listed, _ = binary.Append(listed, binary.LittleEndian, point[:len(s.Dims)]) // integers always fit
	}
	own := *s
	own.Kind, own.Listed = Points, string(listed)
	return own
}
