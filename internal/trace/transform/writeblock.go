package transform

import (
	"slices"

	"hdf5lab/internal/geom"
	"hdf5lab/internal/trace"
)

// heldWrites are writes to one dataset that are held back in memory, with their bounding box.
type heldWrites struct {
	at    trace.Identity
	first trace.Event
	geom.Box
	count, selected, pieces int64
}

// writeBlock reads the block around scattered writes, changes it in memory, and writes it back. It leaves shared files
// alone, where that would undo the writes of another rank, and transfers with a list, which may transform the data.
func writeBlock(in trace.Events, with Options, out func(trace.Event)) {
	var all []*heldWrites
	sizes := trace.DatasetSizes{}
	release := func(which func(*heldWrites) bool) {
		all = takeOut(all, which, func(held *heldWrites) { held.emit(sizes[held.at], with, out) })
	}
	in(func(e trace.Event) {
		at, onDataset := datasetOf(e)
		var own *geom.Measure
		if isTransfer(e) && e.Function == trace.Write && !e.Object.File.IsShared() && e.Transfer.List == "" {
			own = sizes.Measure(e)
		}
		if own == nil {
			isHarmless := e.Has(trace.OnAttribute) || e.Kind == trace.GetsCreationList
			release(func(held *heldWrites) bool { return !isHarmless && (!onDataset || held.at == at || isFlush(e)) })
			sizes.Follow(e)
			out(e)
			return
		}
		isOwn := func(held *heldWrites) bool { return held.at == at }
		release(func(held *heldWrites) bool { return isOwn(held) && !held.takes(e, &own.Box, with) })
		if !slices.ContainsFunc(all, isOwn) {
			all = append(all, &heldWrites{at: at, first: e, Box: own.Box})
		}
		held := all[slices.IndexFunc(all, isOwn)]
		held.Box, held.count = held.Union(&own.Box), held.count+1
		held.selected, held.pieces = held.selected+own.Selected, held.pieces+piecesOf(own)
	})
	release(func(*heldWrites) bool { return true })
}

func (held *heldWrites) takes(e trace.Event, b *geom.Box, with Options) bool {
	both := held.Union(b)
	return e.Handle == held.first.Handle && b.Rank == held.Rank && isAlike(e, held.first) &&
		bytesOf(e, both.Elements()) <= with.Amount
}

func (held *heldWrites) emit(dims []int64, with Options, out func(trace.Event)) {
	bytes, selectedBytes := bytesOf(held.first, held.Elements()), bytesOf(held.first, held.selected)
	if held.pieces == 1 || held.count == 1 && selectedBytes == bytes || bytes > with.Amount {
		out(held.first)
		return
	}
	write := ofBox(held.first, &held.Box, dims)
	read := intoNewMemory(write, bytes, with)
	read.Function, read.Activity = trace.Read, trace.Reading
	out(read)
	out(copying(write, selectedBytes, held.pieces, max(bytes, selectedBytes)))
	out(write)
}
