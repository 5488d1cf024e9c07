package diagnose

import (
	"fmt"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/profile"
)

// These rules find faults in how a dataset is stored. They need a trace.

// neededChunkBytes leaves out the chunks that a cache of the present size has kept.
func neededChunkBytes(d profile.Dataset) float64 {
	if d.WorkingBytes() <= d.CacheBytes {
		return d.Main().ChunkBytes - d.Main().RepeatedChunkBytes
	}
	return d.Main().ChunkBytes
}

func inputLayout(p *profile.Profile) *Finding {
	const across, manyChunks = 4, 8
	found := combined(p.Datasets, func(d profile.Dataset) *Finding {
		// Only a chunk that is filtered, or fits the cache, is read whole.
		chunkBytes, touched := d.BytesOf(d.Chunk), neededChunkBytes(d)
		isWhole := d.Filtered || chunkBytes <= d.CacheBytes
		f := &Finding{Dataset: d.Name, Cures: []cure.Cure{repackingOf(p, d)}}
		switch {
		case !d.Input || d.Chunk == nil:
			return nil
		case isWhole && touched >= across*d.Read.Bytes && (d.WorkingBytes() >= manyChunks*chunkBytes ||
			chunkBytes > mostChunkBytes):
			handled := "read"
			if d.Filtered {
				handled = "unpacked"
			}
			f.Evidence = fmt.Sprintf("Reads of %s cut across the chunks of %s of %s: %s of chunks are %s for %s.",
				units.Shape(d.Selection()), units.Shape(d.Chunk), d.Name, units.Bytes(touched), handled, units.Bytes(d.Read.Bytes))
			f.CostS, f.Basis = d.Seconds()*(1-d.Read.Bytes/touched), bytesBasis
			f.Cures = append(f.Cures, cure.Rewriting("read-block").If(d.BytesOf(d.Dims) <= blockBytes))
		case chunkBytes <= smallSize && d.WorkingBytes() >= manyChunks*chunkBytes && touched >= manyCalls(p)*chunkBytes:
			f.Evidence = fmt.Sprintf("%s is read from %s chunks of %s.", d.Name, units.Count(touched/chunkBytes),
				units.Bytes(chunkBytes))
			flow := profile.Traffic{Calls: touched / chunkBytes, Bytes: touched, Seconds: d.Seconds()}
			f.CostS, f.Basis = p.OverheadOf(flow, flow.Calls), requestBasis(p)
		default:
			return nil
		}
		return f
	})
	if found == nil {
		found = combined(p.Unasked, func(d profile.Dataset) *Finding { return probablyTinyChunks(p, d) })
	}
	if found != nil {
		found.Advice = "Store the input in the shape in which it is read. That pays if it is read often."
	}
	return found
}

// probablyTinyChunks is for a dataset whose layout HDF5 could not be asked for. A read in one piece needs many small
// requests only for small chunks, or for their index.
func probablyTinyChunks(p *profile.Profile, d profile.Dataset) *Finding {
	small := p.POSIX.Read.CallsUpTo(smallSize)
	if !d.Input || !isInOnePiece(d) || small < manyCalls(p) || small < 8*(p.HDF5.Read.Calls+p.ObjectCalls) {
		return nil
	}
	return &Finding{
		Evidence: fmt.Sprintf("%s of %s, each of one piece, come with %s small requests. So it has small chunks, "+
			"whose index each rank reads.", units.Plural(int(d.Calls()), "read"), d.Name, units.Count(small)),
		CostS: min(d.Seconds(), smallCost(p)), Basis: requestBasis(p), Dataset: d.Name, Cures: []cure.Cure{repackingOf(p, d)},
	}
}

// rewrittenBytes are those of the unfiltered chunks that leave the cache before they are full.
func rewrittenBytes(d profile.Dataset) float64 {
	if d.IsMostlyRead() || d.Filtered || d.WorkingBytes() <= d.CacheBytes || d.BytesOf(d.Chunk) > d.CacheBytes {
		return 0
	}
	return d.Main().RepeatedChunkBytes
}

func chunkRewrites(p *profile.Profile) *Finding {
	return costliest(p.Datasets, func(d profile.Dataset) *Finding {
		again := min(rewrittenBytes(d), p.POSIX.Write.Bytes-p.HDF5.Write.Bytes)
		if !amplified(p, d.Write.Bytes+again, d.Write.Bytes) {
			return nil
		}
		return &Finding{
			Evidence: fmt.Sprintf("%s are written for %s of %s: a write of %s touches %s of chunks of %s, and the cache "+
				"holds %s.", units.Bytes(d.Write.Bytes+again), units.Bytes(d.Write.Bytes), d.Name, units.Shape(d.Selection()),
				units.Bytes(d.WorkingBytes()), units.Shape(d.Chunk), units.Bytes(d.CacheBytes)),
			CostS: d.Seconds() * again / (d.Write.Bytes + again), Basis: bytesBasis, Dataset: d.Name,
			Advice: "Shape the chunks like the writes, or make the cache hold all that one write touches.",
			Try:    []cure.Cure{tileChunksOf(p, d), cacheFor(p, d, 2*d.WorkingBytes())},
		}
	})
}

// Compressions are those that are tried in place of a slow one, the most promising first.
var Compressions = []string{"shuffle+gzip-1", "gzip-1", "shuffle+gzip-4", "shuffle+lzf", "shuffle+lz4", "shuffle+zstd"}

func heavyCompression(p *profile.Profile) *Finding {
	var seconds, bytes, level float64
	var name string
	for _, d := range p.Datasets {
		// Chunks that are encoded again and again are another fault.
		if d.Gzip > 1 && d.Write.Bytes > 0 && !d.Lossy && (d.WorkingBytes() <= d.CacheBytes ||
			d.Main().ChunkBytes < 2*d.Write.Bytes) {
			// A summary without kinds of work has the time of the writes and the closes.
			work := p.WorkOn(d.Name)
			if work == (profile.Work{}) {
				work.NS[profile.Compressing] = d.WriteS() * 1e9
			}
			seconds, bytes = seconds+work.NS[profile.Compressing]/1e9, bytes+d.Write.Bytes
			if d.Gzip > level {
				level, name = d.Gzip, d.Name
			}
		}
	}
	const highLevel, longS = 7, 1.0
	if seconds == 0 || level < highLevel && (seconds < longS || seconds < p.IOSeconds/2) {
		return nil
	}
	f := &Finding{
		Evidence: fmt.Sprintf("%s are compressed at %s, with gzip level %.0f in %s.", units.Bytes(bytes),
			units.Rate(bytes/float64(p.Ranks)/max(seconds, 1e-9)), level, name),
		CostS: seconds, Basis: "the measured time in compressing those datasets",
		Advice: "A low level is several times as fast, and behind a shuffle it often gives a smaller file too.",
	}
	for _, compression := range Compressions {
		f.Try = append(f.Try, cure.Set("compression", compression))
	}
	return f
}
