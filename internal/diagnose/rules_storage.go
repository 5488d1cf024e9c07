package diagnose

import (
	"fmt"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/cure"
)

// These rules find faults in how a dataset is stored. They need a trace.

// neededChunkBytes leaves out the chunks that a cache of the present size has kept.
func (d Dataset) neededChunkBytes() float64 {
	if d.WorkingBytes <= d.CacheBytes {
		return d.ChunkBytes - d.RepeatedChunkBytes
	}
	return d.ChunkBytes
}

func inputLayout(p *Profile) *Finding {
	const across, manyChunks = 4, 8
	found := together(p.Datasets, func(d Dataset) *Finding {
		// Only a chunk that is filtered, or fits the cache, is read whole.
		chunkBytes, touched := d.BytesOf(d.Chunk), d.neededChunkBytes()
		isWhole := d.Filtered || chunkBytes <= d.CacheBytes
		f := &Finding{Dataset: d.Name, Cures: []cure.Cure{d.repacked()}}
		switch {
		case !d.Input || d.Chunk == nil:
			return nil
		case isWhole && touched >= across*d.ReadBytes && (d.WorkingBytes >= manyChunks*chunkBytes ||
			chunkBytes > mostChunkBytes):
			handled := "read"
			if d.Filtered {
				handled = "unpacked"
			}
			f.Evidence = fmt.Sprintf("Reads of %s cut across the chunks of %s of %s: %s of chunks are %s for %s.",
				units.Shape(d.Selection), units.Shape(d.Chunk), d.Name, units.Bytes(touched), handled, units.Bytes(d.ReadBytes))
			f.CostS, f.Basis = d.Seconds*(1-d.ReadBytes/touched), bytesBasis
			f.Cures = append(f.Cures, cure.Rewriting("read-block").If(d.BytesOf(d.Dims) <= blockBytes))
		case chunkBytes <= smallSize && d.WorkingBytes >= manyChunks*chunkBytes && touched >= p.manyCalls()*chunkBytes:
			f.Evidence = fmt.Sprintf("%s is read from %s chunks of %s.", d.Name, units.Count(touched/chunkBytes),
				units.Bytes(chunkBytes))
			flow := Flow{Calls: touched / chunkBytes, Bytes: touched, Seconds: d.Seconds}
			f.CostS, f.Basis = p.overheadOf(flow, flow.Calls), p.requestBasis()
		default:
			return nil
		}
		return f
	})
	if found == nil {
		found = together(p.Unasked, p.probablyTinyChunks)
	}
	if found != nil {
		found.Advice = "Store the input in the shape in which it is read. That pays if it is read often."
	}
	return found
}

// probablyTinyChunks is for a dataset whose layout HDF5 could not be asked for. A read in one piece needs many small
// requests only for small chunks, or for their index.
func (p *Profile) probablyTinyChunks(d Dataset) *Finding {
	small := p.POSIX.Read.upTo(smallSize)
	if !d.Input || !d.isInOnePiece() || small < p.manyCalls() || small < 8*(p.HDF5.Read.Calls+p.ObjectCalls) {
		return nil
	}
	return &Finding{
		Evidence: fmt.Sprintf("%s of %s, each of one piece, come with %s small requests. So it has small chunks, "+
			"whose index each rank reads.", units.Plural(int(d.Calls), "read"), d.Name, units.Count(small)),
		CostS: min(d.Seconds, p.smallCost()), Basis: p.requestBasis(), Dataset: d.Name, Cures: []cure.Cure{d.repacked()},
	}
}

// rewrittenBytes are those of the unfiltered chunks that leave the cache before they are full.
func (d Dataset) rewrittenBytes() float64 {
	if d.Reads || d.Filtered || d.WorkingBytes <= d.CacheBytes || d.BytesOf(d.Chunk) > d.CacheBytes {
		return 0
	}
	return d.RepeatedChunkBytes
}

func chunkRewrites(p *Profile) *Finding {
	return costliest(p.Datasets, func(d Dataset) *Finding {
		again := min(d.rewrittenBytes(), p.POSIX.Write.Bytes-p.HDF5.Write.Bytes)
		if !p.amplified(d.WrittenBytes+again, d.WrittenBytes) {
			return nil
		}
		return &Finding{
			Evidence: fmt.Sprintf("%s are written for %s of %s: a write of %s touches %s of chunks of %s, and the cache "+
				"holds %s.", units.Bytes(d.WrittenBytes+again), units.Bytes(d.WrittenBytes), d.Name, units.Shape(d.Selection),
				units.Bytes(d.WorkingBytes), units.Shape(d.Chunk), units.Bytes(d.CacheBytes)),
			CostS: d.Seconds * again / (d.WrittenBytes + again), Basis: bytesBasis, Dataset: d.Name,
			Advice: "Shape the chunks like the writes, or make the cache hold all that one write touches.",
			Try:    []cure.Cure{p.tileChunksOf(d), p.cacheFor(d, 2*d.WorkingBytes)},
		}
	})
}

// Compressions are those that are tried in place of a slow one, the most promising first.
var Compressions = []string{"shuffle+gzip-1", "gzip-1", "shuffle+gzip-4", "shuffle+lzf", "shuffle+lz4", "shuffle+zstd"}

func heavyCompression(p *Profile) *Finding {
	const highLevel, longS = 7, 1.0
	var seconds, bytes, level float64
	var name string
	for _, d := range p.Datasets {
		// Chunks that are encoded again and again are another fault.
		if d.Gzip > 1 && d.WrittenBytes > 0 && !d.Lossy && (d.WorkingBytes <= d.CacheBytes ||
			d.ChunkBytes < 2*d.WrittenBytes) {
			seconds, bytes = seconds+d.WriteS, bytes+d.WrittenBytes
			if d.Gzip > level {
				level, name = d.Gzip, d.Name
			}
		}
	}
	if level < highLevel && (seconds < longS || seconds < p.IOSeconds/2) {
		return nil
	}
	f := &Finding{
		Evidence: fmt.Sprintf("%s are compressed at %s, with gzip level %.0f in %s.", units.Bytes(bytes),
			units.Rate(bytes/float64(p.Ranks)/max(seconds, 1e-9)), level, name),
		CostS: seconds, Basis: "at most: the measured time in writing and closing those datasets",
		Advice: "A low level is several times as fast, and behind a shuffle it often gives a smaller file too.",
	}
	for _, compression := range Compressions {
		f.Try = append(f.Try, cure.Set("compression", compression))
	}
	return f
}
