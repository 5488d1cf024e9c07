package transform

import (
	"slices"

	"hdf5lab/internal/trace"
)

// The places of a transfer's arguments.
const typeAt, memoryAt, fileAt, modeAt, bufferAt = 1, 2, 3, 4, 5

// A place is an object, whichever identifier it is reached by.
type place struct{ file, path string }

// datasetOf returns false for a step that is on no dataset with a name.
func datasetOf(s trace.Step) (place, bool) {
	if s.Object == nil || s.Object.Dataset == nil || s.Object.Dataset.Path == "" {
		return place{}, false
	}
	return place{s.Object.File.Path, s.Object.Dataset.Path}, true
}

func isTransfer(s trace.Step) bool {
	_, named := datasetOf(s)
	return named && movesData(s)
}

// movesData is isTransfer, also for a dataset that has no name yet.
func movesData(s trace.Step) bool {
	return s.Result >= 0 && (s.Is(trace.Write) || s.Is(trace.Read)) && len(s.Arguments) > bufferAt
}

func isResize(s trace.Step) bool {
	return s.Name == "H5Dset_extent" && s.Result >= 0 && len(s.Arguments) == 2
}

func isClose(s trace.Step) bool { return s.Traits&trace.Closes != 0 && s.Result >= 0 }

func isFlush(s trace.Step) bool {
	return s.Flushes() && s.Object != nil
}

func isDatasetCreation(s trace.Step) bool {
	return (s.Is(trace.CreateDataset) || s.Name == "H5Dcreate1") && s.Result > 0 && s.Target != "" && s.PlaceOf("e") > 0
}

// changesLinks reports a step after which a path may lead to another object.
func changesLinks(s trace.Step) bool {
	return slices.Contains([]string{"H5Ldelete", "H5Lmove", "H5Gunlink", "H5Gmove", "rename"}, s.Name)
}

func isCollective(s trace.Step) bool { return s.Arguments[modeAt].Fields[0] != 0 }

func withMode(s trace.Step, collective int64) trace.Step {
	return s.With(modeAt, trace.Argument{Letter: 'd', Fields: []int64{collective, collective, 0, 0}})
}

func elementBytes(s trace.Step) int64 { return s.Arguments[typeAt].Fields[1] }

// product stops growing at a size that no buffer has, so that it cannot overflow.
func product(values ...int64) int64 {
	const tooLarge = 1 << 60
	total := 1.0
	for _, value := range values {
		total *= float64(value)
	}
	return int64(max(0, min(total, tooLarge)))
}

func ones(rank int) []int64 { return slices.Repeat([]int64{1}, rank) }

// A box is a selection in one piece along each dimension.
type box struct{ start, size []int64 }

func (b box) elements() int64 { return product(b.size...) }

// piecesOf counts the rows of a full box, and otherwise the selected elements.
func (b box) piecesOf(elements int64) int64 {
	if b.elements() == elements {
		return elements / b.size[len(b.size)-1]
	}
	return elements
}

func (b box) in(dims []int64) trace.Selection {
	return trace.Selection{
		Kind: trace.Regular, Dims: dims, Start: b.start, Stride: ones(len(dims)), Count: ones(len(dims)), Block: b.size,
	}
}

func (b box) union(other box) (both box) {
	for i, start := range b.start {
		both.start = append(both.start, min(start, other.start[i]))
		both.size = append(both.size, max(start+b.size[i], other.start[i]+other.size[i])-both.start[i])
	}
	return both
}

// boundsOf returns the least box around a selection, and how many elements are selected. dims are those that the
// dataset has at the time. The box is nil for a selection without dimensions or elements.
func boundsOf(s trace.Selection, dims []int64) (b *box, elements int64) {
	b, elements = new(box), 1
	switch s.Kind {
	case trace.All:
		dims = s.Dims
		fallthrough
	case trace.WholeDataset:
		b.start, b.size, elements = make([]int64, len(dims)), dims, product(dims...)
	case trace.Regular:
		for i, start := range s.Start {
			b.start, b.size = append(b.start, start), append(b.size, (s.Count[i]-1)*s.Stride[i]+s.Block[i])
			elements = product(elements, s.Count[i], s.Block[i])
		}
	case trace.Operations, trace.Points:
		for i, first := range s.First {
			b.start, b.size = append(b.start, first), append(b.size, s.Last[i]-first+1)
		}
		elements = s.Elements
	}
	if len(b.start) == 0 || elements == 0 {
		return nil, 0
	}
	return b, elements
}

// ofBox returns a transfer of a box, from or to a buffer of that shape.
func ofBox(s trace.Step, b box, dims []int64) trace.Step {
	return s.With(memoryAt, trace.Selection{Kind: trace.All, Dims: b.size}.Argument()).With(fileAt, b.in(dims).Argument())
}

// intoNewMemory makes a read pay for the page faults of its buffer.
func intoNewMemory(s trace.Step, bytes int64, with Options) trace.Step {
	const fresh, freshHugePages, hugePagesFrom = 1, 2, 4 << 20
	state := int64(fresh)
	if with.HugePages && bytes >= hugePagesFrom {
		state = freshHugePages
	}
	return s.With(bufferAt, trace.Argument{Letter: 'r', Fields: []int64{s.Arguments[bufferAt].Fields[0], state}})
}

// copying is the program's own copying of some pieces, which lie evenly in a span of bytes.
func copying(activity trace.Activity, bytes, pieces, span int64) trace.Step {
	return trace.Step{Function: trace.Copy, Arguments: trace.Integers(int64(activity), bytes, pieces, span)}
}

// extents follows the current size of each dataset.
type extents map[place][]int64

func (all extents) follow(s trace.Step) {
	switch at, named := datasetOf(s); {
	case named && s.Is(trace.Description):
		all[at] = s.Object.Dataset.Dims
	case named && isResize(s):
		all[at] = s.Arguments[1].Dims()
	}
}

// lastHandle returns the largest handle of some steps. Those above it are free.
func lastHandle(in trace.Steps) (last int64) {
	in(func(s trace.Step) { last = max(last, s.Result) })
	return last
}
