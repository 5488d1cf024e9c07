package transform

import "hdf5lab/internal/trace"

// A block is the least box around all reads of one dataset.
type block struct {
	*box
	reads, elementBytes int64
	// sparse: a read selects less than its bounds. unfit: the reads cannot be served from one copy.
	sparse, unfit, loaded bool
}

// readBlock reads a dataset once, where nothing changes it and its block fits the buffer. Otherwise each sparse read
// gets its own block.
func readBlock(in trace.Steps, with Options, out func(trace.Step)) {
	const manyReads = 8
	blocks, sizes := blocksOf(in), extents{}
	in(func(s trace.Step) {
		sizes.follow(s)
		at, _ := datasetOf(s)
		if !isTransfer(s) || !s.Is(trace.Read) {
			out(s)
			return
		}
		own, elements := boundsOf(s.Arguments[fileAt].Selection(), sizes[at])
		bytesOf := func(b *box) int64 { return product(b.elements(), elementBytes(s)) }
		load := func(b *box) { out(intoNewMemory(ofBox(s, *b, sizes[at]), bytesOf(b), with)) }
		switch whole := blocks[at]; {
		case own == nil:
			out(s)
			return
		case !whole.unfit && (whole.sparse || whole.reads >= manyReads) && bytesOf(whole.box) <= with.Amount:
			if !whole.loaded {
				load(whole.box)
			}
			whole.loaded = true
		case own.elements() > elements && bytesOf(own) <= with.Amount:
			load(own)
		default:
			out(s)
			return
		}
		out(copying(trace.Reading, product(elements, elementBytes(s)), own.piecesOf(elements), bytesOf(own)))
	})
}

func blocksOf(in trace.Steps) map[place]*block {
	blocks, sizes, changing := map[place]*block{}, extents{}, map[string]bool{}
	in(func(s trace.Step) {
		sizes.follow(s)
		if s.Opening != nil && s.Opening.Writable || s.Name == "H5Drefresh" && s.Object != nil {
			changing[fileOf(s).Path] = true
		}
		at, _ := datasetOf(s)
		if !isTransfer(s) || !s.Is(trace.Read) {
			return
		}
		own, elements := boundsOf(s.Arguments[fileAt].Selection(), sizes[at])
		if blocks[at] == nil {
			blocks[at] = &block{elementBytes: elementBytes(s)}
		}
		b := blocks[at]
		b.unfit = b.unfit || isCollective(s) || elementBytes(s) != b.elementBytes
		switch {
		case own == nil:
			return
		case b.box == nil:
			b.box = own
		case len(own.start) != len(b.start):
			b.unfit = true
		default:
			b.box = new(b.union(*own))
		}
		b.reads, b.sparse = b.reads+1, b.sparse || own.elements() > elements
	})
	for at, b := range blocks {
		b.unfit = b.unfit || changing[at.file]
	}
	return blocks
}

// fileOf returns nil for a step that is on no file.
func fileOf(s trace.Step) *trace.File {
	if s.Object != nil {
		return s.Object.File
	}
	return s.Opening
}
