// Package geom has the geometry of datasets: boxes, selections, and the chunks under them. It knows nothing of traces
// or of time.
package geom

import "slices"

// A Box is a range of indexes along each of its Rank dimensions. Start is included, and End is not.
type Box struct {
	Rank       int
	Start, End [MaxDims]int64
}

// Whole is the box of a dataset with these dimensions.
func Whole(dims []int64) (b Box) {
	b.Rank = copy(b.End[:], dims)
	return b
}

// BoxAt returns the box with a corner and a size. start and size must be equally long.
func BoxAt(start, size []int64) Box {
	b := Whole(size)
	for i := range b.Rank {
		b.Start[i], b.End[i] = start[i], start[i]+size[i]
	}
	return b
}

// Product stops growing at a size that no buffer has, so that it cannot overflow.
func Product(values ...int64) int64 {
	total := 1.0
	for _, value := range values {
		total *= float64(value)
	}
	return saturated(total)
}

func saturated(count float64) int64 {
	const tooLarge = 1 << 60
	if count > 0 {
		return int64(min(count, tooLarge))
	}
	return 0
}

// Length returns the box's size along one dimension.
func (b *Box) Length(dimension int) int64 { return b.End[dimension] - b.Start[dimension] }

// Corner returns a copy of the box's start.
func (b *Box) Corner() []int64 { return slices.Clone(b.Start[:b.Rank]) }

// Size has the length along each dimension.
func (b *Box) Size() []int64 {
	size := make([]int64, b.Rank)
	for i := range size {
		size[i] = b.Length(i)
	}
	return size
}

// Elements is 1 for a box without dimensions, as for a scalar.
func (b *Box) Elements() int64 {
	total := 1.0
	for i := range b.Rank {
		total *= float64(b.Length(i))
	}
	return saturated(total)
}

// Union returns the bounding box of two boxes of the same rank.
func (b *Box) Union(other *Box) Box {
	both := *b
	for i := range b.Rank {
		both.Start[i], both.End[i] = min(b.Start[i], other.Start[i]), max(b.End[i], other.End[i])
	}
	return both
}

// Shared counts the elements that lie in both boxes. A box of another rank shares none.
func (b *Box) Shared(other *Box) int64 {
	if b.Rank != other.Rank {
		return 0
	}
	total := 1.0
	for i := range b.Rank {
		total *= float64(max(0, min(b.End[i], other.End[i])-max(b.Start[i], other.Start[i])))
	}
	return saturated(total)
}

// Follows reports boxes that are equal along all dimensions but one, where this one starts as the other ends.
func (b *Box) Follows(before *Box) bool {
	differing, touching := 0, 0
	for i := range b.Rank {
		if b.Start[i] != before.Start[i] || b.End[i] != before.End[i] {
			differing++
		}
		if b.Start[i] == before.End[i] {
			touching++
		}
	}
	return b.Rank == before.Rank && differing == 1 && touching == 1
}

// Chunks is the box of the chunks that this box touches, counted in chunks. Each extent of a chunk is at least 1.
func (b *Box) Chunks(chunk []int64) Box {
	chunks := Box{Rank: min(b.Rank, len(chunk))}
	for i, size := range chunk[:chunks.Rank] {
		chunks.Start[i], chunks.End[i] = b.Start[i]/size, (b.End[i]+size-1)/size
	}
	return chunks
}

// Rows counts the runs of elements along the last dimension. The box must have a dimension.
func (b *Box) Rows() int64 { return b.Elements() / max(1, b.Length(b.Rank-1)) }

// In selects the box in a dataset with these dimensions.
func (b *Box) In(dims []int64) Selection {
	ones := slices.Repeat([]int64{1}, b.Rank)
	return Selection{Kind: Regular, Dims: dims, Start: b.Corner(), Stride: ones, Count: ones, Block: b.Size()}
}
