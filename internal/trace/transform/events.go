package transform

import (
	"slices"

	"hdf5lab/internal/geom"
	"hdf5lab/internal/trace"
)

// datasetOf returns false for an event that is on no dataset with a name.
func datasetOf(e trace.Event) (trace.Identity, bool) {
	if d := e.Dataset(); d != nil && d.Path != "" {
		return d.Identity, true
	}
	return 0, false
}

// targetOf is the identity of the object that an event names. The event must be on an object.
func targetOf(e trace.Event) trace.Identity { return e.Object.File.More(e.Target()) }

// isTransfer reports a read or a write of a dataset with a name. It leaves out direct chunk transfers, whose shape
// cannot be changed.
func isTransfer(e trace.Event) bool {
	_, named := datasetOf(e)
	return named && movesData(e)
}

// movesData is isTransfer, also for a dataset that has no name yet.
func movesData(e trace.Event) bool { return e.Transfer != nil && e.Kind == trace.Transfers }

func isRead(e trace.Event) bool { return isTransfer(e) && e.Function == trace.Read }

func isResize(e trace.Event) bool { return e.Kind == trace.Resizes && !e.Failed() }

func isClose(e trace.Event) bool { return e.Has(trace.Closes) && !e.Failed() }

func isFlush(e trace.Event) bool { return e.Flushes() && e.Object != nil }

func createsDataset(e trace.Event) bool {
	return e.Kind == trace.CreatesDataset && e.Result > 0 && e.Object != nil
}

// changesLinks reports an event after which a path may lead to another object.
func changesLinks(e trace.Event) bool { return e.Kind == trace.Unlinks || e.Kind == trace.RenamesFile }

// isAlike reports transfers that could be one, but for their selections.
func isAlike(a, b trace.Event) bool {
	return a.Function == b.Function && a.Transfer.MemoryType == b.Transfer.MemoryType && a.Transfer.List == b.Transfer.List
}

func withMode(e trace.Event, collective bool) trace.Event {
	e.Batch = 0 // the ranks may not have the same batches
	return e.WithTransfer(func(t *trace.Transfer) { t.AskedCollective, t.Collective = collective, collective })
}

// bytesOf is the size of some elements in the memory of a transfer.
func bytesOf(e trace.Event, elements int64) int64 {
	return geom.Product(elements, e.Transfer.MemoryType.Bytes)
}

// piecesOf counts the rows of a full box, and otherwise the selected elements.
func piecesOf(m *geom.Measure) int64 {
	if m.IsFull() {
		return m.Rows()
	}
	return m.Selected
}

// ofBox returns a transfer of a box, from or to a buffer of that shape.
func ofBox(e trace.Event, b *geom.Box, dims []int64) trace.Event {
	e.Batch = 0
	return e.WithTransfer(func(t *trace.Transfer) { t.Memory, t.File = geom.Dense(b.Size()...), b.In(dims) })
}

// intoNewMemory makes a read pay for the page faults of its buffer.
func intoNewMemory(e trace.Event, bytes int64, with Options) trace.Event {
	return e.WithTransfer(func(t *trace.Transfer) {
		if t.Pages = trace.FreshPages; with.HugePages && bytes >= trace.HugePagesFromBytes {
			t.Pages = trace.FreshHugePages
		}
	})
}

// copying returns an event for the copy in memory that a changed program makes for a transfer. The bytes lie in so many
// pieces, spread evenly over span bytes.
func copying(transfer trace.Event, bytes, pieces, span int64) trace.Event {
	return transfer.Adding(trace.Copy, 0, 0, trace.Integers(int64(transfer.Activity), bytes, pieces, span)...)
}

// lastHandle returns the largest handle that the events use. Larger handles are free.
func lastHandle(in trace.Events) (last int64) {
	in(func(e trace.Event) { last = max(last, e.Result) })
	return last
}

// takeOut removes the held items that which selects, and passes each to emit, in their order.
func takeOut[T any](held []T, which func(T) bool, emit func(T)) []T {
	return slices.DeleteFunc(held, func(item T) bool {
		if !which(item) {
			return false
		}
		emit(item)
		return true
	})
}
