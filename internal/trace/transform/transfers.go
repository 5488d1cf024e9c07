package transform

import (
	"slices"

	"hdf5lab/internal/geom"
	"hdf5lab/internal/trace"
)

func sameShape(in trace.Events, _ Options, out func(trace.Event)) {
	sizes := trace.DatasetSizes{}
	in(func(e trace.Event) {
		if sizes.Follow(e); isTransfer(e) {
			if shape := e.Transfer.File.Shape(sizes.Of(e)); e.Transfer.Memory.IsFlatFor(shape) {
				e = e.WithTransfer(func(t *trace.Transfer) { t.Memory = geom.Dense(shape...) })
			}
		}
		out(e)
	})
}

// fileType gives a transfer a type without an encoding, which stands for the dataset's own. The program's loop is
// charged as a copy of the larger of the two buffers.
func fileType(in trace.Events, _ Options, out func(trace.Event)) {
	sizes := trace.DatasetSizes{}
	in(func(e trace.Event) {
		sizes.Follow(e)
		if d := e.Dataset(); isTransfer(e) && d.IsNumber() && d.Converts(e.Transfer.MemoryType) {
			bytes := geom.Product(sizes.Selected(e), max(e.Transfer.MemoryType.Bytes, d.ElementBytes))
			out(copying(e, bytes, 1, bytes))
			e = e.WithTransfer(func(t *trace.Transfer) { t.MemoryType = trace.Type{Bytes: d.ElementBytes} })
		}
		out(e)
	})
}

// finalSize leaves a dataset alone if it ever shrinks, or has an irregular selection, which is recorded for one size.
func finalSize(in trace.Events, _ Options, out func(trace.Event)) {
	final, sizes := finalSizes(in), trace.DatasetSizes{}
	in(func(e trace.Event) {
		sizes.Follow(e)
		at, _ := datasetOf(e)
		if createsDataset(e) {
			at = targetOf(e)
		}
		switch dims := final[at]; {
		case dims == nil:
		case createsDataset(e):
			e = e.With(trace.Extent(dims, e.Argument('e').Most()))
		case e.Kind == trace.Describes:
			e = e.With(trace.Sizes(dims))
		case isResize(e):
			return
		case isTransfer(e):
			e = inLarger(e, sizes[at], dims)
		}
		out(e)
	})
}

func finalSizes(in trace.Events) trace.DatasetSizes {
	sizes, final := trace.DatasetSizes{}, trace.DatasetSizes{}
	created, ruledOut := map[trace.Identity]int{}, map[trace.Identity]bool{}
	in(func(e trace.Event) {
		at, _ := datasetOf(e)
		switch {
		case createsDataset(e) && e.Target() != "":
			created[targetOf(e)]++
		case changesLinks(e) && e.Object != nil:
			ruledOut[targetOf(e)] = true
		case isResize(e):
			final[at] = e.Dims
			ruledOut[at] = ruledOut[at] || !isAtLeast(final[at], sizes[at])
		case e.Kind == trace.Extends, isTransfer(e) && e.Transfer.File.IsIrregular():
			ruledOut[at] = true
		}
		sizes.Follow(e)
	})
	for at := range final {
		if ruledOut[at] || created[at] != 1 {
			delete(final, at)
		}
	}
	return final
}

func isAtLeast(dims, other []int64) bool {
	return slices.EqualFunc(dims, other, func(a, b int64) bool { return a >= b })
}

// inLarger returns a transfer of the same elements, in a dataset whose dimensions have changed from had to has. If
// there is a new first dimension, the elements are at its index 0.
func inLarger(e trace.Event, had, has []int64) trace.Event {
	return e.WithTransfer(func(t *trace.Transfer) {
		file := &t.File
		if file.Kind == geom.WholeDataset {
			*file = geom.Dense(had...)
		}
		if t.Memory.Kind == geom.WholeDataset {
			t.Memory = *file
		}
		if m := file.Measure(had); file.Kind == geom.All && (m.Rank == 0 || m.Selected == 0) {
			file.Kind = geom.None
		} else if file.Kind == geom.All {
			*file = m.In(had)
		}
		if one := []int64{1}; len(file.Dims) < len(has) && file.Kind == geom.Regular {
			file.Start, file.Stride = slices.Concat([]int64{0}, file.Start), slices.Concat(one, file.Stride)
			file.Count, file.Block = slices.Concat(one, file.Count), slices.Concat(one, file.Block)
		}
		file.Dims = has
	})
}

// bySlices is for a virtual dataset. HDF5 maps a read that spans its sources element by element, but not a read of one
// slice.
func bySlices(in trace.Events, _ Options, out func(trace.Event)) {
	const mostSlices = 100_000
	in(func(e trace.Event) {
		var m geom.Measure
		if isRead(e) && e.Dataset().Virtual && !e.Transfer.AskedCollective {
			m = e.Transfer.File.Measure(nil)
		}
		if m.Rank < 2 || !m.IsFull() || m.Selected == 0 || m.Length(0) < 2 || m.Length(0) > mostSlices {
			out(e)
			return
		}
		for slice := m.Box; slice.Start[0] < m.End[0]; slice.Start[0]++ {
			slice.End[0] = slice.Start[0] + 1
			out(ofBox(e, &slice, e.Transfer.File.Dims))
		}
	})
}
