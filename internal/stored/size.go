package stored

import (
	"fmt"
	"slices"

	"hdf5lab/internal/base/units"
)

// sizeOfCopy returns an upper bound of the copy's size. It refuses a copy that would be mostly of chunks that the input
// has never stored: the tools write those too, which can fill a disk, or take hours to compress.
func (f File) sizeOfCopy(r Request, byNccopy bool) (bytes float64, err error) {
	// An index takes less than ofChunk for each chunk, and a filter grows data that it cannot compress by less than 2%.
	const ofFile, ofObject, ofChunk, growth, littleBytes = 1 << 20, 4 << 10, 256, 1.02, 64 << 20
	var data, written, added, mostAdded float64
	var sparsest Object
	for _, o := range f.distinct() {
		data, bytes = data+o.StoredBytes, bytes+ofObject
		had := o.writtenBytes()
		isRewritten := (r.rewritesAll() || o.NamedType || o.References != NoReferences) && o.StoredBytes > 0
		if !o.isDataset() || !isRewritten && !byNccopy {
			bytes, written = bytes+o.StoredBytes+ofChunk*o.storedChunks(), written+had
			continue
		}
		own := max(0, o.BytesOf(o.Dims)-had)
		if written, added = written+had, added+own; own > mostAdded {
			sparsest, mostAdded = o, own
		}
		// h5repack keeps the old chunks where it cannot apply the new ones.
		changed := o
		if chunk := r.Changes[o.Name].Chunk; len(chunk) == len(o.Dims) && chunk != nil {
			changed.Chunk = chunk
		}
		bytes += max(o.fullBytes(growth, ofChunk), changed.fullBytes(growth, ofChunk))
	}
	if added > max(littleBytes, written) {
		return 0, fmt.Errorf("only %s of the %s of %s were ever written, and a copy would write the rest too",
			units.Bytes(sparsest.writtenBytes()), units.Bytes(sparsest.BytesOf(sparsest.Dims)), sparsest.Name)
	}
	// The rest of the input is its attributes, heaps and user block, which the copy may pack less tightly.
	return bytes + ofFile + 2*max(0, f.Bytes-data), nil
}

// distinct returns each object under its first name only, and no soft or external link.
func (f File) distinct() []Object {
	seen := map[uint64]bool{}
	return slices.DeleteFunc(slices.Clone(f.Objects), func(o Object) bool {
		isKnown := seen[o.Address]
		seen[o.Address] = true
		return isKnown || o.Target != ""
	})
}

func (o Object) storedChunks() float64 {
	switch {
	case o.Chunk == nil || o.StoredBytes == 0:
		return 0
	case o.StoredChunks != nil:
		return *o.StoredChunks
	case len(o.Filters) == 0:
		return o.StoredBytes / o.BytesOf(o.Chunk)
	}
	return o.chunksUnder(o.Dims)
}

// writtenBytes is the size of the elements that are stored, before any filter.
func (o Object) writtenBytes() float64 {
	if o.Chunk == nil {
		return o.StoredBytes
	}
	return min(o.BytesOf(o.Dims), o.storedChunks()*o.BytesOf(o.Chunk))
}

// fullBytes is its size with all chunks stored. In a file, an element that points to the heap takes 16 bytes, where
// HDF5 may report the 8 of a pointer.
func (o Object) fullBytes(growth, ofChunk float64) float64 {
	if o.InHeap {
		growth *= 2
	}
	if o.Chunk == nil {
		return growth * o.BytesOf(o.Dims)
	}
	return o.chunksUnder(o.Dims) * (growth*o.BytesOf(o.Chunk) + ofChunk)
}
