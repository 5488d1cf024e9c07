package transform

import (
	"slices"

	"hdf5lab/internal/trace"
)

// A sheet is the writes to one dataset that are held back in memory, with the least box around them.
type sheet struct {
	at     place
	writes []trace.Step
	box
}

// writeBlock reads the block around scattered writes, changes it in memory, and writes it back. It leaves shared files
// alone, where that would undo the writes of another rank.
func writeBlock(in trace.Steps, with Options, out func(trace.Step)) {
	var sheets []*sheet
	sizes := extents{}
	release := func(which func(*sheet) bool) {
		sheets = slices.DeleteFunc(sheets, func(own *sheet) bool {
			if which(own) {
				own.emit(sizes[own.at], with, out)
			}
			return which(own)
		})
	}
	in(func(s trace.Step) {
		at, onDataset := datasetOf(s)
		var b *box
		if isTransfer(s) && s.Is(trace.Write) && s.Object.File.Driver != trace.MPIIO {
			b, _ = boundsOf(s.Arguments[fileAt].Selection(), sizes[at])
		}
		if b == nil {
			isHarmless := s.OnAttribute() || s.Name == "sample" || s.Name == "H5Dget_create_plist"
			release(func(own *sheet) bool { return !isHarmless && (!onDataset || own.at == at || isFlush(s)) })
			sizes.follow(s)
			out(s)
			return
		}
		isOwn := func(own *sheet) bool { return own.at == at }
		release(func(own *sheet) bool { return isOwn(own) && !own.takes(s, *b, with) })
		if i := slices.IndexFunc(sheets, isOwn); i >= 0 {
			sheets[i].writes, sheets[i].box = append(sheets[i].writes, s), sheets[i].union(*b)
		} else {
			sheets = append(sheets, &sheet{at, []trace.Step{s}, *b})
		}
	})
	release(func(*sheet) bool { return true })
}

func (own *sheet) takes(s trace.Step, b box, with Options) bool {
	const mostWrites = 1 << 18 // they are kept in memory here
	first := own.writes[0]
	return len(own.writes) < mostWrites && s.Handle() == first.Handle() && len(b.start) == len(own.start) &&
		slices.Equal(s.Arguments[typeAt].Texts, first.Arguments[typeAt].Texts) &&
		product(own.union(b).elements(), elementBytes(s)) <= with.Amount
}

func (own *sheet) emit(dims []int64, with Options, out func(trace.Step)) {
	first := own.writes[0]
	bytes, selected, pieces := product(own.elements(), elementBytes(first)), int64(0), int64(0)
	for _, s := range own.writes {
		b, elements := boundsOf(s.Arguments[fileAt].Selection(), dims)
		selected, pieces = selected+product(elements, elementBytes(s)), pieces+b.piecesOf(elements)
	}
	if pieces == 1 || len(own.writes) == 1 && selected == bytes || bytes > with.Amount {
		out(first)
		return
	}
	write := ofBox(first, own.box, dims)
	read := intoNewMemory(write, bytes, with)
	read.Function = trace.Read
	out(read)
	out(copying(trace.Writing, selected, pieces, max(bytes, selected)))
	out(write)
}
