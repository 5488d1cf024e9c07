package transform

import (
	"hdf5lab/internal/geom"
	"hdf5lab/internal/trace"
)

// A block is the bounding box of all reads of one dataset.
type block struct {
	geom.Box
	first trace.Event
	reads int64
	// isSparse: a read selects less than its bounds. isRuledOut: the reads cannot be served from one copy.
	isSparse, isRuledOut, isLoaded bool
}

// readBlock reads a dataset once, where nothing changes it and its block fits the buffer. Otherwise each sparse read
// gets its own block.
func readBlock(in trace.Events, with Options, out func(trace.Event)) {
	const manyReads = 8
	blocks, sizes := blocksOf(in), trace.DatasetSizes{}
	in(func(e trace.Event) {
		if sizes.Follow(e); !isRead(e) {
			out(e)
			return
		}
		own := sizes.Measure(e)
		fits := func(b *geom.Box) bool { return bytesOf(e, b.Elements()) <= with.Amount }
		load := func(b *geom.Box) { out(intoNewMemory(ofBox(e, b, sizes.Of(e)), bytesOf(e, b.Elements()), with)) }
		switch whole := blocks[e.Dataset().Identity]; {
		case own == nil:
			out(e)
			return
		case !whole.isRuledOut && (whole.isSparse || whole.reads >= manyReads) && fits(&whole.Box):
			if !whole.isLoaded {
				load(&whole.Box)
			}
			whole.isLoaded = true
		case own.Elements() > own.Selected && fits(&own.Box):
			load(&own.Box)
		default:
			out(e)
			return
		}
		out(copying(e, bytesOf(e, own.Selected), piecesOf(own), bytesOf(e, own.Elements())))
	})
}

func blocksOf(in trace.Events) map[trace.Identity]*block {
	blocks, sizes, changing := map[trace.Identity]*block{}, trace.DatasetSizes{}, changingFiles(in)
	in(func(e trace.Event) {
		sizes.Follow(e)
		if !isRead(e) {
			return
		}
		b := blocks[e.Dataset().Identity]
		if b == nil {
			b = &block{first: e}
			blocks[e.Dataset().Identity] = b
		}
		b.isRuledOut = b.isRuledOut || e.Transfer.AskedCollective || !isAlike(e, b.first)
		own := sizes.Measure(e)
		switch {
		case own == nil:
			return
		case b.reads == 0:
			b.Box = own.Box
		case own.Rank != b.Rank:
			b.isRuledOut = true
		default:
			b.Box = b.Union(&own.Box)
		}
		b.reads, b.isSparse = b.reads+1, b.isSparse || own.Elements() > own.Selected
	})
	for _, b := range blocks {
		b.isRuledOut = b.isRuledOut || changing[b.first.Object.File.Identity]
	}
	return blocks
}
