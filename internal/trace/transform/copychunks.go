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
	var read sizedTransfer
	sizes := trace.DatasetSizes{}
	in(func(e trace.Event) {
		sizes.Follow(e)
		switch {
		case len(held) > 0 && movesData(e) && e.Transfer.Pages == trace.EchoedPages &&
			isCopy(read, withSize(e, sizes), held[1:]):
			emitCopy(read, withSize(e, sizes), held[1:], out)
			held = held[:0]
			return
		case e.Transfer != nil, len(held) > mostBetween, len(held) > 0 && resizesSource(e, read):
			release()
		}
		switch {
		case len(held) > 0:
			held = append(held, e)
		case movesData(e) && e.Function == trace.Read && e.Dataset().Filtered:
			held, read = append(held, e), withSize(e, sizes)
		default:
			out(e)
		}
	})
	release()
}

// A sizedTransfer has the dimensions of its file space. For H5S_ALL they are those of the dataset at that time.
type sizedTransfer struct {
	trace.Event
	fileDims []int64
}

func withSize(transfer trace.Event, sizes trace.DatasetSizes) sizedTransfer {
	if dims := transfer.Transfer.File.Dims; dims != nil {
		return sizedTransfer{transfer, dims}
	}
	return sizedTransfer{transfer, sizes.Of(transfer)}
}

// wholeChunksOf returns the box of a transfer that covers only whole chunks, or nil.
func wholeChunksOf(e sizedTransfer) *geom.Box {
	d, dims := e.Dataset(), e.fileDims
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

func isCopy(read, write sizedTransfer, between []trace.Event) bool {
	from, to := read.Dataset(), write.Dataset()
	source, target := wholeChunksOf(read), wholeChunksOf(write)
	reusesHandle := slices.ContainsFunc(between, func(e trace.Event) bool {
		return e.Result > 0 && slices.ContainsFunc(between, func(own trace.Event) bool {
			return waitsForCopy(own, read) && own.Handle == e.Result
		})
	})
	return source != nil && target != nil && slices.Equal(source.Size(), target.Size()) && !reusesHandle &&
		read.Thread == write.Thread && read.Library == write.Library && slices.Equal(from.Chunk, to.Chunk) &&
		from.Gzip == to.Gzip && from.HasOtherFilters == to.HasOtherFilters && from.ElementBytes == to.ElementBytes
}

// resizesSource reports a call after which the chunks that were read may be gone.
func resizesSource(e trace.Event, read sizedTransfer) bool {
	return isResize(e) && e.Dataset() != nil && e.Dataset().Identity == read.Dataset().Identity
}

func waitsForCopy(e trace.Event, read sizedTransfer) bool {
	return isClose(e) && e.File() == read.File()
}

func emitCopy(read, write sizedTransfer, between []trace.Event, out func(trace.Event)) {
	for _, e := range between {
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
	for _, e := range between {
		if waitsForCopy(e, read) {
			out(e)
		}
	}
}

// directly returns the direct transfer of one of the chunks of a transfer, by its number.
func directly(e sizedTransfer, function string, number int64) trace.Event {
	whole, chunk := wholeChunksOf(e), e.Dataset().Chunk
	chunks, own := whole.Chunks(chunk), *whole
	for i := whole.Rank - 1; i >= 0; i-- {
		own.Start[i] = whole.Start[i] + number%chunks.Length(i)*chunk[i]
		own.End[i], number = min(own.Start[i]+chunk[i], whole.End[i]), number/chunks.Length(i)
	}
	direct := ofBox(e.Event, &own, e.fileDims)
	direct.Function, direct.Index, direct.SelectingNS = trace.FunctionNamed(function), 0, 0
	direct.Transfer.MemoryType, direct.Transfer.Sample = trace.Type{Bytes: e.Dataset().ElementBytes}, trace.Sample{}
	return direct
}
