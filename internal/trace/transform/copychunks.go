package transform

import (
	"slices"

	"hdf5lab/internal/geom"
	"hdf5lab/internal/trace"
)

// copyChunks is for a write that has exactly the data of the read before it. Both then move whole chunks as they are
// stored. The calls between the two are made before the copy, except closes in the source file, which follow it.
func copyChunks(in trace.Events, _ Options, out func(trace.Event)) {
	const mostBetween = 64
	var held []trace.Event
	release := func() {
		for _, e := range held {
			out(e)
		}
		held = held[:0]
	}
	sizes := extents{}
	in(func(e trace.Event) {
		sizes.follow(e)
		switch {
		case movesData(e) && e.Transfer.File.Dims == nil && sizes.hasChanged(e): // fileDimsOf would be wrong
			release()
			out(e)
			return
		case len(held) > 0 && movesData(e) && e.Transfer.Pages == trace.EchoedPages && isCopy(held, e):
			emitCopy(held, e, out)
			held = held[:0]
			return
		case e.Transfer != nil, len(held) > mostBetween:
			release()
		}
		if len(held) > 0 || movesData(e) && e.Function == trace.Read && e.Dataset().Filtered {
			held = append(held, e)
		} else {
			out(e)
		}
	})
	release()
}

// fileDimsOf returns the dimensions of a transfer's file space. For H5S_ALL they are those of the dataset's opening.
func fileDimsOf(e trace.Event) []int64 {
	if e.Transfer.File.Dims != nil {
		return e.Transfer.File.Dims
	}
	return e.Dataset().Dims
}

// wholeChunksOf returns the box of a transfer that covers only whole chunks, or nil.
func wholeChunksOf(e trace.Event) *geom.Box {
	d, dims := e.Dataset(), fileDimsOf(e)
	m := e.Transfer.File.Measure(dims)
	if m.Rank != len(d.Chunk) || m.Rank != len(dims) || m.Selected == 0 || !m.IsFull() ||
		d.Converts(e.Transfer.MemoryType) || e.File().IsShared() {
		return nil
	}
	for i, extent := range d.Chunk {
		if m.Start[i]%extent != 0 || m.End[i]%extent != 0 && m.End[i] != dims[i] {
			return nil
		}
	}
	return &m.Box
}

func isCopy(held []trace.Event, write trace.Event) bool {
	read := held[0]
	from, to := read.Dataset(), write.Dataset()
	source, target := wholeChunksOf(read), wholeChunksOf(write)
	reusesHandle := slices.ContainsFunc(held, func(e trace.Event) bool {
		return e.Result > 0 && slices.ContainsFunc(held, func(own trace.Event) bool {
			return waitsForCopy(own, read) && own.Handle == e.Result
		})
	})
	return source != nil && target != nil && slices.Equal(source.Size(), target.Size()) && !reusesHandle &&
		read.Thread == write.Thread && read.Library == write.Library && slices.Equal(from.Chunk, to.Chunk) &&
		from.Gzip == to.Gzip && from.HasOtherFilters == to.HasOtherFilters && from.ElementBytes == to.ElementBytes
}

func waitsForCopy(e, read trace.Event) bool { return isClose(e) && e.File() == read.File() }

func emitCopy(held []trace.Event, write trace.Event, out func(trace.Event)) {
	read := held[0]
	for _, e := range held[1:] {
		if !waitsForCopy(e, read) {
			out(e)
		}
	}
	chunk := read.Dataset().Chunk
	count := wholeChunksOf(read).Chunks(chunk)
	for n := range count.Elements() {
		out(directly(read, "H5Dread_chunk", n))
		out(directly(write, "H5Dwrite_chunk", n))
	}
	for _, e := range held[1:] {
		if waitsForCopy(e, read) {
			out(e)
		}
	}
}

// directly returns the direct transfer of one of the chunks of a transfer, by its number.
func directly(e trace.Event, function string, number int64) trace.Event {
	whole, chunk := wholeChunksOf(e), e.Dataset().Chunk
	chunks, own := whole.Chunks(chunk), *whole
	for i := whole.Rank - 1; i >= 0; i-- {
		own.Start[i] = whole.Start[i] + number%chunks.Length(i)*chunk[i]
		own.End[i], number = min(own.Start[i]+chunk[i], whole.End[i]), number/chunks.Length(i)
	}
	direct := ofBox(e, &own, fileDimsOf(e))
	direct.Function, direct.Index, direct.SelectingNS = trace.FunctionNamed(function), 0, 0
	direct.Transfer.MemoryType, direct.Transfer.Sample = trace.Type{Bytes: e.Dataset().ElementBytes}, trace.Sample{}
	return direct
}
