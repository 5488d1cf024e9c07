package transform

import (
	"hdf5lab/internal/trace"
)

// selectionOf is the same for the reads that bring the same values, as long as the dataset does not change.
func selectionOf(read trace.Event) trace.Identity {
	file := &read.Transfer.File
	id := read.Dataset().More(read.Transfer.MemoryType.Encoded).More(read.Transfer.List).More(file.Listed)
	for _, part := range [...][]int64{file.Start, file.Stride, file.Count, file.Block, file.First, file.Last} {
		for _, value := range part {
			id = trace.Identity(trace.Mix(uint64(id)) + uint64(value))
		}
	}
	return id + trace.Identity(file.Kind)
}

// changingFiles returns the files that the process may write, or that another process writes while this one reads.
func changingFiles(in trace.Events) map[trace.Identity]bool {
	changing := map[trace.Identity]bool{}
	in(func(e trace.Event) {
		if e.Opening != nil && e.Opening.Writable || e.Kind == trace.Refreshes && e.Object != nil {
			changing[e.File().Identity] = true
		}
	})
	return changing
}

// readOnce is a cache of the reads of files that do not change. It takes in every read until it is full, since a
// program cannot know which will come again.
func readOnce(in trace.Events, with Options, out func(trace.Event)) {
	changing := changingFiles(in)
	mayBeKept := func(e trace.Event) bool {
		return isRead(e) && !changing[e.File().Identity] && !e.Transfer.AskedCollective
	}
	seen, isReadAgain := map[trace.Identity]bool{}, map[trace.Identity]bool{}
	in(func(e trace.Event) {
		if mayBeKept(e) {
			own := selectionOf(e)
			isReadAgain[e.Dataset().Identity], seen[own] = isReadAgain[e.Dataset().Identity] || seen[own], true
		}
	})
	clear(seen)
	sizes, room := trace.DatasetSizes{}, with.Amount
	in(func(e trace.Event) {
		if sizes.Follow(e); !mayBeKept(e) || !isReadAgain[e.Dataset().Identity] {
			out(e)
			return
		}
		switch own, bytes := selectionOf(e), bytesOf(e, sizes.Selected(e)); {
		case seen[own]:
			out(copying(e, bytes, 1, bytes))
		case bytes <= room:
			seen[own], room = true, room-bytes
			out(intoNewMemory(e, bytes, with))
		default:
			out(e)
		}
	})
}
