package transform

import (
	"cmp"
	"slices"

	"hdf5lab/internal/geom"
	"hdf5lab/internal/trace"
)

// A batch is reads of rows that one line makes of one dataset, with no other call between them.
type batch struct {
	reads []trace.Event
	boxes []geom.Box
	bytes int64
}

// takes reports a read that differs from the batch's only in its rows.
func (b *batch) takes(e trace.Event, own *geom.Box) bool {
	first, rows := b.reads[0], b.boxes[0]
	rows.Start[0], rows.End[0] = own.Start[0], own.End[0]
	return e.Handle == first.Handle && e.Site == first.Site && e.Thread == first.Thread &&
		isAlike(e, first) && rows == *own
}

func (b *batch) runs() (runs []geom.Box) {
	slices.SortFunc(b.boxes, func(x, y geom.Box) int { return cmp.Compare(x.Start[0], y.Start[0]) })
	for _, box := range b.boxes {
		if last := len(runs) - 1; last >= 0 && box.Start[0] <= runs[last].End[0] {
			runs[last].End[0] = max(runs[last].End[0], box.End[0])
		} else {
			runs = append(runs, box)
		}
	}
	return runs
}

// emit leaves the reads as they are, unless merging them at least halves their number.
func (b *batch) emit(sizes trace.DatasetSizes, out func(trace.Event)) {
	if runs := b.runs(); len(runs) > len(b.reads)/2 {
		for _, e := range b.reads {
			out(e)
		}
	} else if len(runs) > 0 {
		first := b.reads[0]
		for _, run := range runs {
			out(ofBox(first, &run, sizes.Of(first)))
		}
		out(copying(first, b.bytes, int64(len(b.reads)), b.bytes))
	}
	*b = batch{b.reads[:0], b.boxes[:0], 0}
}

func readRuns(in trace.Events, with Options, out func(trace.Event)) {
	const mostReads = 1 << 16
	var b batch
	sizes := trace.DatasetSizes{}
	in(func(e trace.Event) {
		var own *geom.Measure
		if isRead(e) && !e.Transfer.AskedCollective {
			own = sizes.Measure(e)
		}
		if own == nil || !own.IsFull() {
			b.emit(sizes, out)
			sizes.Follow(e)
			out(e)
			return
		}
		bytes := bytesOf(e, own.Selected)
		if len(b.reads) > 0 && (!b.takes(e, &own.Box) || b.bytes+bytes > with.Amount || len(b.reads) == mostReads) {
			b.emit(sizes, out)
		}
		b.reads, b.boxes, b.bytes = append(b.reads, e), append(b.boxes, own.Box), b.bytes+bytes
	})
	b.emit(sizes, out)
}
