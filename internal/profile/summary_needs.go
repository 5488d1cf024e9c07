package profile

import (
	"math/bits"

	"hdf5lab/internal/geom"
	"hdf5lab/internal/trace"
)

// needs tells which of a process's reads bring data that it has had before. Its zero value is ready.
type needs struct {
	// seen is a Bloom filter of the selections. It takes 1 in 400 for a repeat at 200,000, and 1 in 20 at a million.
	seen []uint64
	// read has the distinct bytes so far, by a dataset and the count of the writes before.
	read map[uint64]float64
}

// addRead takes a number that changes whenever the dataset may have, and its size.
func (n *needs) addRead(w *Work, e *trace.Event, m *geom.Measure, version uint64, bytes, datasetBytes float64) {
	if n.seen == nil {
		n.seen, n.read = make([]uint64, 1<<17), map[uint64]float64{}
	}
	content := hashMore(uint64(e.Dataset().Identity), version)
	selection := content + uint64(m.Selected) + uint64(e.Transfer.MemoryType.Members)<<48
	for i := range m.Rank {
		selection = mix(selection) + uint64(m.Start[i]) + bits.RotateLeft64(uint64(m.End[i]), 32)
	}
	if listed := e.Transfer.File.Listed; listed != "" {
		selection = uint64(trace.Identity(selection).More(listed))
	}
	if n.add(mix(selection)) {
		w.AgainBytes += bytes
		return
	}
	if len(n.read) > maxRemembered {
		clear(n.read)
	}
	// Selections that overlap need no more than all of it.
	bytes = max(0, min(bytes, datasetBytes-n.read[content]))
	n.read[content] += bytes
	w.NeededBytes += bytes
}

func (n *needs) add(hash uint64) (wasThere bool) {
	wasThere = true
	for _, place := range [...]uint64{hash, hash >> 32} {
		word, bit := &n.seen[place/64%uint64(len(n.seen))], uint64(1)<<(place%64)
		wasThere = wasThere && *word&bit != 0
		*word |= bit
	}
	return wasThere
}
