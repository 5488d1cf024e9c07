package transform

import (
	"hdf5lab/internal/geom"
	"hdf5lab/internal/trace"
)

// oneSelection lists the elements of a union of many small blocks, which HDF5 builds in a time that grows with the
// square of their number.
func oneSelection(in trace.Events, _ Options, out func(trace.Event)) {
	const leastBlocks, mostElementsEach = 64, 16
	in(func(e trace.Event) {
		if isTransfer(e) && e.Transfer.File.Kind == geom.Operations {
			blocks := e.Transfer.File.UnitedBlocks()
			if count := int64(len(blocks)); count >= leastBlocks && e.Transfer.File.Elements <= mostElementsEach*count {
				e = e.WithTransfer(func(t *trace.Transfer) { t.File = t.File.AsPoints(blocks) })
			}
		}
		out(e)
	})
}
