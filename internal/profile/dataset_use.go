package profile

// These say how a dataset is used, in the same terms for every source.

// BytesOf is the size of a shape of its elements.
func (d Dataset) BytesOf(shape []float64) float64 {
	bytes := d.ElementBytes
	for _, extent := range shape {
		bytes *= extent
	}
	return bytes
}

// Calls counts its transfers, on all ranks.
func (d Dataset) Calls() float64 { return d.Write.Calls + d.Read.Calls }

// Seconds is the slowest rank's time in its transfers.
func (d Dataset) Seconds() float64 { return (d.Write.NS + d.Read.NS) / 1e9 }

// WriteS includes the closes, which write what is still in the chunk cache.
func (d Dataset) WriteS() float64 { return (d.Write.NS + d.Closes.NS) / 1e9 }

// IsMostlyRead reports that its reads take more time than its writes.
func (d Dataset) IsMostlyRead() bool { return d.Read.NS > d.Write.NS }

// Main is the direction that takes more time.
func (d Dataset) Main() Flow {
	if d.IsMostlyRead() {
		return d.Read
	}
	return d.Write
}

// Selection is the commonest shape of the main direction, with the slowest dimension first.
func (d Dataset) Selection() []float64 { return d.Main().Selection }

// RowBytes is the length of the pieces that a selection of a contiguous dataset falls into, or 0 if it is one piece.
func (d Dataset) RowBytes() float64 {
	if d.Chunk != nil {
		return 0
	}
	return d.Main().PieceBytes
}

// WorkingBytes is the largest total size of the chunks that one selection touches, where that is measured.
func (d Dataset) WorkingBytes() float64 { return d.Main().MostChunkBytes }

// IsCollective reports collective transfers.
func (d Dataset) IsCollective() bool { return d.CollectiveDone > 0 }

// IsSharedOutput reports that several ranks write its file. HDF5 has no chunk cache for such a file.
func (d Dataset) IsSharedOutput() bool { return d.Shared && d.Write.Calls > 0 }

// The numbers of some of HDF5's classes of type.
const integerClass, floatClass, stringClass, sequenceClass = 0, 1, 3, 9

// HoldsNumbers reports elements that are integers or floating-point numbers.
func (d Dataset) HoldsNumbers() bool { return d.TypeClass == integerClass || d.TypeClass == floatClass }

// MayPoint reports elements that are strings or sequences. Such an element may be only a pointer to its value.
func (d Dataset) MayPoint() bool { return d.TypeClass == stringClass || d.TypeClass == sequenceClass }

// PastCache adds up the directions in which one selection touches more filtered chunks than the cache holds, so that
// each call decodes them anew. It is empty where no chunk cache could keep the chunks.
func (d Dataset) PastCache() (sum Flow) {
	for _, f := range []Flow{d.Write, d.Read} {
		if d.Filtered && !d.IsSharedOutput() && f.MostChunkBytes > d.CacheBytes {
			sum.Bytes, sum.NS = sum.Bytes+f.Bytes, sum.NS+f.NS
			sum.ChunkBytes, sum.RepeatedChunkBytes = sum.ChunkBytes+f.ChunkBytes, sum.RepeatedChunkBytes+f.RepeatedChunkBytes
		}
	}
	return sum
}

// addLayer is for a source that has the totals of a dataset's transfers, and not the transfers themselves.
func (d *Dataset) addLayer(l Layer) {
	add := func(f *Flow, t Traffic) {
		f.Calls, f.Bytes, f.NS = f.Calls+t.Calls, f.Bytes+t.Bytes, f.NS+t.Seconds*1e9
	}
	add(&d.Write, l.Write)
	add(&d.Read, l.Read)
}
