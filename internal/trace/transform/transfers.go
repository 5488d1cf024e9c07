package transform

import (
	"slices"

	"hdf5lab/internal/trace"
)

func sameShape(in trace.Steps, _ Options, out func(trace.Step)) {
	sizes := extents{}
	in(func(s trace.Step) {
		sizes.follow(s)
		if at, _ := datasetOf(s); isTransfer(s) {
			shape := s.Arguments[fileAt].Selection().Shape(sizes[at])
			if s.Arguments[memoryAt].Selection().IsFlatFor(shape) {
				s = s.With(memoryAt, trace.Selection{Kind: trace.All, Dims: shape}.Argument())
			}
		}
		out(s)
	})
}

// fileType gives a transfer a type without a definition, which stands for the dataset's own. The program's loop is
// charged as a copy of the larger of the two buffers.
func fileType(in trace.Steps, _ Options, out func(trace.Step)) {
	sizes := extents{}
	in(func(s trace.Step) {
		sizes.follow(s)
		if at, _ := datasetOf(s); isTransfer(s) {
			d := s.Object.Dataset
			if d.IsNumber() && d.Converts(s.Arguments[typeAt].Texts[0], elementBytes(s)) {
				_, elements := boundsOf(s.Arguments[fileAt].Selection(), sizes[at])
				bytes := product(elements, max(elementBytes(s), d.ElementBytes))
				out(copying(s.Activity, bytes, 1, bytes))
				s = s.With(typeAt, trace.Argument{Letter: 't', Fields: []int64{0, d.ElementBytes, 0}, Texts: []string{""}})
			}
		}
		out(s)
	})
}

// finalSize leaves a dataset alone if it ever shrinks, or if a selection of it is listed for one size.
func finalSize(in trace.Steps, _ Options, out func(trace.Step)) {
	final, sizes := finalSizes(in), extents{}
	in(func(s trace.Step) {
		sizes.follow(s)
		at, _ := datasetOf(s)
		if isDatasetCreation(s) {
			at = place{s.Object.File.Path, s.Target}
		}
		switch dims := final[at]; {
		case dims == nil:
		case isDatasetCreation(s):
			space := s.PlaceOf("e")
			s = s.With(space, trace.Extent(dims, s.Arguments[space].Fields[1+len(dims):]))
		case s.Is(trace.Description):
			s = s.With(s.PlaceOf("D"), trace.Sizes(dims))
		case isResize(s):
			return
		case isTransfer(s):
			s = inLarger(s, sizes[at], dims)
		}
		out(s)
	})
}

func finalSizes(in trace.Steps) map[place][]int64 {
	sizes, final, created, unfit := extents{}, map[place][]int64{}, map[place]int{}, map[place]bool{}
	in(func(s trace.Step) {
		at, _ := datasetOf(s)
		switch {
		case isDatasetCreation(s):
			created[place{s.Object.File.Path, s.Target}]++
		case changesLinks(s) && s.Object != nil:
			unfit[place{s.Object.File.Path, s.Target}] = true
		case isResize(s):
			final[at] = s.Arguments[1].Dims()
			unfit[at] = unfit[at] || !isAtLeast(final[at], sizes[at])
		case s.Name == "H5Dextend", isTransfer(s) && s.Arguments[fileAt].Selection().Kind > trace.Regular:
			unfit[at] = true
		}
		sizes.follow(s)
	})
	for at := range final {
		if unfit[at] || created[at] != 1 {
			delete(final, at)
		}
	}
	return final
}

func isAtLeast(dims, other []int64) bool {
	return slices.EqualFunc(dims, other, func(a, b int64) bool { return a >= b })
}

// inLarger returns a transfer of the same elements, in a dataset that has other dimensions than it had.
func inLarger(s trace.Step, had, has []int64) trace.Step {
	file := s.Arguments[fileAt].Selection()
	if file.Kind == trace.WholeDataset {
		file = trace.Selection{Kind: trace.All, Dims: had}
	}
	if s.Arguments[memoryAt].Selection().Kind == trace.WholeDataset {
		s = s.With(memoryAt, file.Argument())
	}
	if b, _ := boundsOf(file, had); file.Kind == trace.All && b == nil {
		file.Kind = trace.None
	} else if file.Kind == trace.All {
		file = b.in(had)
	}
	if len(file.Dims) < len(has) && file.Kind == trace.Regular {
		file.Start = slices.Concat([]int64{0}, file.Start)
		file.Stride, file.Count = slices.Concat(ones(1), file.Stride), slices.Concat(ones(1), file.Count)
		file.Block = slices.Concat(ones(1), file.Block)
	}
	file.Dims = has
	return s.With(fileAt, file.Argument())
}

// bySlices is for a virtual dataset. HDF5 maps a read that spans its sources element by element, but not a read of one
// slice.
func bySlices(in trace.Steps, _ Options, out func(trace.Step)) {
	const mostSlices = 100_000
	in(func(s trace.Step) {
		var b *box
		var elements int64
		if isTransfer(s) && s.Is(trace.Read) && s.Object.Dataset.Virtual && !isCollective(s) {
			b, elements = boundsOf(s.Arguments[fileAt].Selection(), nil)
		}
		if b == nil || b.elements() != elements || len(b.size) < 2 || b.size[0] < 2 || b.size[0] > mostSlices {
			out(s)
			return
		}
		for i := range b.size[0] {
			slice := box{slices.Concat([]int64{b.start[0] + i}, b.start[1:]), slices.Concat(ones(1), b.size[1:])}
			out(ofBox(s, slice, s.Arguments[fileAt].Selection().Dims))
		}
	})
}
