package diagnose

import (
	"fmt"
	"slices"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/profile"
)

// amplified reports whether clearly more bytes moved than were asked for. The margin is larger than MPI's own writes to
// shared memory. If the profile is known to leave those writes out, the margin only has to cover the metadata.
func amplified(p *profile.Profile, moved, asked float64) bool {
	margin := float64(1 << 20)
	if p.OwnFilesOnly {
		const ofFile, ofObject = 8 << 10, 1 << 10
		margin = min(margin, ofFile*float64(p.Ranks)+ofObject*p.ObjectCalls)
	}
	return asked > 0 && moved >= 1.5*asked && moved-asked > margin
}

const bytesBasis = "the extra bytes' share of the measured time"

// belowHDF5 returns the layer that HDF5 calls.
// ok is false if either layer is incomplete, since a ratio to a lower bound means nothing.
func belowHDF5(p *profile.Profile) (below profile.Layer, ok bool) {
	below = p.POSIX
	if p.MPIIO.Bytes() > 0 {
		below = p.MPIIO
	}
	return below, !p.HDF5.Incomplete && !below.Incomplete
}

// chunkTraffic is what is written for the index of the chunks, and for chunks that leave the cache unfinished.
func chunkTraffic(p *profile.Profile) (bytes float64) {
	const ofIndex = 128 // for each chunk: an entry, in a node that is half full
	for _, d := range p.Datasets {
		if d.Chunk != nil && p.Traced {
			bytes += rewrittenBytes(d) + ofIndex*d.Write.Bytes/d.BytesOf(d.Chunk)
		}
	}
	return bytes
}

func fillValues(p *profile.Profile) *Finding {
	below, ok := belowHDF5(p)
	moved, asked := below.Write.Bytes, p.HDF5.Write.Bytes
	if !ok || !amplified(p, moved-chunkTraffic(p), asked) || p.NeverFills {
		return nil
	}
	// Filling writes each byte once more at most.
	extra := min(moved-chunkTraffic(p)-asked, asked)
	if p.Traced {
		moved = asked + extra
	}
	cost, basis := below.Write.Seconds*extra/below.Write.Bytes, bytesBasis
	if p.FillS > 0 {
		cost, basis = p.FillS, "the time in creating the datasets, which is when HDF5 fills them"
	}
	return &Finding{
		Evidence: fmt.Sprintf("%s were written for %s of data: %s.",
			units.Bytes(moved), units.Bytes(asked), units.Factor(moved/asked)),
		CostS: cost, Basis: basis,
		Advice: "If the program writes every element, tell HDF5 never to fill.",
		Try:    []cure.Cure{cure.Set("fill-values", "false")},
	}
}

func chunkedReads(p *profile.Profile) bool {
	chunkBytes := 0.0
	for _, d := range p.Datasets {
		chunkBytes += d.Read.ChunkBytes
	}
	return len(p.Datasets) > 0 && busiestDataset(p).Chunk != nil || chunkBytes > p.POSIX.Read.Bytes/2
}

// onlyOwnFilesInPieces: all selections that can be sieved are in files that are opened without MPI-IO.
func onlyOwnFilesInPieces(p *profile.Profile) bool {
	inPieces := slices.DeleteFunc(slices.Clone(p.Datasets), func(d profile.Dataset) bool { return d.RowBytes() == 0 })
	return p.Traced && len(inPieces) > 0 &&
		!slices.ContainsFunc(inPieces, func(d profile.Dataset) bool { return d.Shared })
}

const cacheAdvice = "Make the chunk cache hold all chunks that one selection touches, " +
	"or shape the chunks like the selections."

// decodedAgain finds filtered chunks that are decoded repeatedly. It does not rely on the system calls,
// so it also works for data that compresses to almost nothing.
func decodedAgain(p *profile.Profile, d profile.Dataset) *Finding {
	past := d.PastCache()
	decoded, again := past.ChunkBytes, past.RepeatedChunkBytes
	if d.WorkingBytes() <= d.CacheBytes || !amplified(p, decoded, decoded-again) {
		return nil
	}
	return &Finding{
		Evidence: fmt.Sprintf("%s of filtered chunks are decoded for %s of %s: "+
			"a selection of %s touches %s of chunks, and the cache holds %s.",
			units.Bytes(decoded), units.Bytes(past.Bytes), d.Name,
			units.Shape(d.Selection()), units.Bytes(d.WorkingBytes()), units.Bytes(d.CacheBytes)),
		CostS:   past.NS / 1e9 * again / decoded,
		Basis:   "the share of the chunks that the call before had decoded too, of the measured time",
		Dataset: d.Name, Advice: cacheAdvice, Try: []cure.Cure{cacheFor(p, d, 2*d.WorkingBytes()), tileChunksOf(p, d)},
	}
}

func chunkCache(p *profile.Profile) *Finding {
	if f := costliest(p.Datasets, func(d profile.Dataset) *Finding { return decodedAgain(p, d) }); f != nil {
		return f
	}
	below, ok := belowHDF5(p)
	if !ok || !chunkedReads(p) {
		return nil
	}
	// Compressed chunks are smaller than their data, so the file's own size can be the better measure.
	moved, asked := below.Read.Bytes, p.HDF5.Read.Bytes
	if r := p.Result; r != nil && r.FileBytes > 0 {
		asked *= min(1, float64(r.FileBytes)/p.HDF5.Write.Bytes)
	}
	d := busiestDataset(p)
	flow := d.Main()
	if p.Traced {
		// The system calls also have what writes read back, and the index.
		moved, asked = min(moved, d.Read.ChunkBytes), d.Read.Bytes
	}
	if !amplified(p, moved, asked) ||
		p.Traced && (!d.IsMostlyRead() || flow.RepeatedChunkBytes+flow.ReopenedChunkBytes == 0) {
		return nil
	}
	need := max(d.WorkingBytes(), d.BytesOf(d.Chunk)*chunksTouched(d))
	if p.Traced && d.WorkingBytes() <= d.CacheBytes && !amplified(p, moved, flow.ChunkBytes-flow.RepeatedChunkBytes) {
		return nil // each chunk is read once, however little of it is wanted
	}
	return &Finding{
		Evidence: fmt.Sprintf("%s were read for %s that was wanted: %s. One selection touches %s of chunks of %s.",
			units.Bytes(moved), units.Bytes(asked), units.Factor(moved/asked), units.Bytes(need), units.Shape(d.Chunk)),
		CostS: p.HDF5.Read.Seconds * (1 - asked/moved), Basis: bytesBasis,
		Dataset: d.Name, Advice: cacheAdvice,
		Try: []cure.Cure{cacheFor(p, d, 2*need).If(2*need > d.CacheBytes), tileChunks(p)},
	}
}

func dataSieving(p *profile.Profile) *Finding {
	above, inMPI := p.MPIIO, true
	read := p.POSIX.Read.Bytes
	if p.SeesNoMPIIO && !chunkedReads(p) && len(p.Unasked) == 0 {
		above, inMPI = p.HDF5, p.Shared && !onlyOwnFilesInPieces(p)
		if r := p.Result; r != nil && r.Write.System != nil {
			inMPI = p.Case.Benchmark().UsesMPIIO()
			read += float64(r.Write.System.ReadBytes) // the benchmark itself reads nothing while it writes
		}
	}
	asked := max(above.Read.Bytes, min(above.Write.Bytes, read/2))
	if above.Incomplete || above.Bytes() < p.POSIX.Write.Bytes/100 || !amplified(p, read, asked) {
		return nil
	}
	extra := read - above.Read.Bytes
	return &Finding{
		Evidence: fmt.Sprintf("%s were read from the file system, where the layer above asked for %s.",
			units.Bytes(read), units.Bytes(above.Read.Bytes)),
		CostS: (p.POSIX.Read.Seconds + p.POSIX.Write.Seconds) * extra / (read + p.POSIX.Write.Bytes), Basis: bytesBasis,
		Advice: "Sieving reads whole blocks to reach scattered pieces. Turn it off, or make the pieces adjacent.",
		Try: []cure.Cure{
			cure.Set("hint.romio_ds_write", "disable").And(cure.Set("hint.romio_ds_read", "disable")).If(inMPI),
			cure.Set("mpi-io", "collective").If(inMPI && mostlyIndependent(p)),
			cure.Set("sieve-buffer", "0").If(!inMPI),
		},
	}
}

func redundantReads(p *profile.Profile) *Finding {
	return costliest(p.Files, func(f profile.File) *Finding {
		// If the layer above asked for less, the cause is sieving or the chunk cache.
		asked := f.Read.Bytes
		if above := max(p.HDF5.Read.Bytes, p.MPIIO.Read.Bytes); p.HDF5.Bytes()+p.MPIIO.Bytes() > 0 && !p.HDF5.Incomplete {
			asked = min(asked, above)
		}
		if f.Ranks < 2 || f.ReadExtent <= 1 || !amplified(p, asked, f.ReadExtent) {
			return nil
		}
		return &Finding{
			Evidence: fmt.Sprintf("%d ranks read %s from the %s of %s.",
				f.Ranks, units.Bytes(f.Read.Bytes), units.Bytes(f.ReadExtent), f.Name),
			CostS: f.Read.Seconds * (1 - f.ReadExtent/asked), Basis: bytesBasis,
			Advice: "Read once and broadcast. HDF5 does that itself for a collective read of a whole contiguous dataset.",
			Try:    []cure.Cure{cure.Set("mpi-io", "collective").And(cure.Set("layout", "contiguous"))},
		}
	})
}
