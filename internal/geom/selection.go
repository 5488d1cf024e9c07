package geom

import "slices"

// A Selection is some elements of a dataspace.
type Selection struct {
	Kind SelectionKind
	// Dims are the dataspace's. IsNull: it has no element, where a scalar has one. Only a Regular selection has the rest.
	Dims                        []int64
	IsNull                      bool
	Start, Stride, Count, Block []int64
	// An irregular selection has the count of its Elements, and its First and Last corner. Listed has its points, or
	// its operations, as 64-bit numbers.
	Elements    int64
	First, Last []int64
	Listed      string
}

// Dense selects all of a buffer with these dimensions.
func Dense(dims ...int64) Selection { return Selection{Kind: All, Dims: dims} }

// IsIrregular reports a selection that no start, stride, count and block describe.
func (s *Selection) IsIrregular() bool { return s.Kind > Regular }

// Clone returns a selection that shares no memory with this one.
func (s *Selection) Clone() Selection {
	own := *s
	rest := slices.Concat(s.Dims, s.Start, s.Stride, s.Count, s.Block, s.First, s.Last)
	for _, part := range [...]*[]int64{&own.Dims, &own.Start, &own.Stride, &own.Count, &own.Block, &own.First, &own.Last} {
		if size := len(*part); size > 0 {
			*part, rest = rest[:size:size], rest[size:]
		}
	}
	return own
}

// A Measure is the bounding box of a selection, and the count of the selected elements.
type Measure struct {
	Box
	Selected int64
}

// IsFull reports that every element of the box is selected.
func (m *Measure) IsFull() bool { return m.Selected == m.Elements() }

// Measure returns the selection's bounds and size. dims are the dataset's current dimensions, which H5S_ALL needs.
func (s *Selection) Measure(dims []int64) (m Measure) {
	switch {
	case s.Kind == None, s.IsNull:
	case s.Kind == WholeDataset, s.Kind == All:
		m.Box = Whole(s.Shape(dims))
		m.Selected = m.Elements()
	case s.Kind == Regular:
		m.Rank = len(s.Start)
		selected := 1.0
		for i, start := range s.Start {
			m.Start[i], m.End[i] = start, start+(s.Count[i]-1)*s.Stride[i]+s.Block[i]
			selected *= float64(s.Count[i]) * float64(s.Block[i])
		}
		m.Selected = saturated(selected)
	default:
		m.Rank, m.Selected = len(s.First), s.Elements
		for i, first := range s.First {
			m.Start[i], m.End[i] = first, s.Last[i]+1
		}
	}
	return m
}

// PieceElements counts the elements in each piece that the selection has in a contiguous dataset. m is its measure.
// The pieces of an irregular selection are taken to be single elements, unless it fills its box.
func (s *Selection) PieceElements(m *Measure, dims []int64) int64 {
	if len(dims) != m.Rank || s.IsIrregular() && !m.IsFull() {
		return 1
	}
	piece := 1.0
	for i := m.Rank - 1; i >= 0; i-- {
		length := m.Length(i)
		if s.Kind == Regular && s.Count[i] > 1 && s.Stride[i] != s.Block[i] {
			length = s.Block[i]
		}
		if piece *= float64(length); length != dims[i] {
			break
		}
	}
	return saturated(piece)
}

// Shape returns the dimensions of a dense array of the selected elements; nil if they are irregular. dims are the
// dataset's.
func (s *Selection) Shape(dims []int64) (shape []int64) {
	switch s.Kind {
	case WholeDataset:
		return dims
	case All:
		return s.Dims
	}
	for i, count := range s.Count {
		shape = append(shape, count*s.Block[i])
	}
	return shape
}

// IsFlatFor reports a dense memory selection that has as many elements as shape, but other dimensions. HDF5 then maps
// the elements one by one. Leading extents of 1 are ignored, as HDF5 ignores them.
func (s *Selection) IsFlatFor(shape []int64) bool {
	if s.Kind != All && (s.Kind != Regular || len(s.Dims) != 1 || s.Count[0] > 1 && s.Stride[0] != s.Block[0]) {
		return false
	}
	own, shape := withoutLeadingOnes(s.Shape(nil)), withoutLeadingOnes(shape)
	elements := Product(own...)
	return elements > 1 && elements == Product(shape...) && !slices.Equal(own, shape)
}

func withoutLeadingOnes(shape []int64) []int64 {
	for len(shape) > 0 && shape[0] == 1 {
		shape = shape[1:]
	}
	return shape
}
