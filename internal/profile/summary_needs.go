package profile

import (
	"math/bits"

	"hdf5lab/internal/geom"
	"hdf5lab/internal/trace"
)

// repeatFinder tells which of a process's reads return data that it has read before. Its zero value is ready.
type repeatFinder struct {
	// seen is a Bloom filter of the selections. Its rate of false positives is 1 in 400 after 200,000 selections, and 1
	// in 20 after a million.
	seen []uint64
	// read has the distinct bytes read so far, by a hash of the dataset and its version.
	read map[uint64]float64
}

// addRead adds a read to w's AgainBytes or NeededBytes. version must change whenever the dataset may have changed.
func (n *repeatFinder) addRead(w *Work, e *trace.Event, m *geom.Measure, version uint64, bytes, datasetBytes float64) {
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
	// Selections may overlap, but the distinct bytes cannot exceed the size of the dataset.
	bytes = max(0, min(bytes, datasetBytes-n.read[content]))
	n.read[content] += bytes
	w.NeededBytes += bytes
}

func (n *repeatFinder) add(hash uint64) (wasThere bool) {
	wasThere = true
	for _, place := range [...]uint64{hash, hash >> 32} {
		word, bit := &n.seen[place/64%uint64(len(n.seen))], uint64(1)<<(place%64)
		wasThere = wasThere && *word&bit != 0
		*word |= bit
	}
	return wasThere
}
