package diagnose

import (
	"fmt"
	"math"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/tools/result"
)

// smallSize is the largest request that counts as small: the edge of a size bin.
const smallSize = 10 << 10

func smallRequestCount(p *profile.Profile) float64 {
	return p.POSIX.Write.CallsUpTo(smallSize) + p.POSIX.Read.CallsUpTo(smallSize)
}

func smallCost(p *profile.Profile) float64 {
	writes, reads := p.POSIX.Write, p.POSIX.Read
	return p.OverheadOf(writes, writes.CallsUpTo(smallSize)) + p.OverheadOf(reads, reads.CallsUpTo(smallSize))
}

func mostlyIndependent(p *profile.Profile) bool {
	if p.MPIIO.Calls() > 0 {
		return p.MPIIO.Write.Collective+p.MPIIO.Read.Collective < p.MPIIO.Calls()/2
	}
	return p.Collective.Asked-p.Collective.Declined <= p.HDF5.Calls()/2
}

// collectiveTransfers returns nil unless a file is shared, and most transfers are independent.
func collectiveTransfers(p *profile.Profile) cure.Cure {
	return cure.Set("mpi-io", "collective").If(p.Shared && mostlyIndependent(p))
}

func smallRequests(p *profile.Profile) *Finding {
	small := smallRequestCount(p)
	if small < manyCalls(p) || small < p.POSIX.Calls()/10 {
		return nil
	}
	evidence := fmt.Sprintf("%s of %s requests to the file system are of 10 KiB or less; the mean request is %s",
		units.Count(small), units.Count(p.POSIX.Calls()), units.Bytes(p.POSIX.Bytes()/p.POSIX.Calls()))
	if p.MeanSizesOnly {
		evidence = fmt.Sprintf("%s HDF5 calls became %s requests to the file system, of %s on average",
			units.Count(p.HDF5.Calls()), units.Count(p.POSIX.Calls()), units.Bytes(p.POSIX.Bytes()/p.POSIX.Calls()))
	}
	if p.MPIIO.Calls() > 0 {
		independent := p.MPIIO.Calls() - p.MPIIO.Write.Collective - p.MPIIO.Read.Collective
		evidence += fmt.Sprintf(", and %s MPI-IO calls are independent", units.Count(independent))
	}
	f := &Finding{
		Evidence: evidence + ".", CostS: smallCost(p), Basis: requestBasis(p), LowerBound: p.POSIX.Incomplete,
		Advice:   "Join the requests: store together what one call moves.",
		Overlaps: "collective-not-done",
	}
	if p.Ranks > 1 && (p.Shared || !p.Traced) {
		f.Advice = "Join the requests: transfer collectively, or store together what one call moves."
	}
	ownCallsSmall := p.HDF5.Bytes() > 0 && p.HDF5.Bytes()/p.HDF5.Calls() <= smallSize
	f.Try = []cure.Cure{
		tileChunks(p).If(!ownCallsSmall),
		cure.Set("mpi-io", "collective").If(p.Shared && mostlyIndependent(p) && p.Collective.Asked == 0),
		cure.Set("sieve-buffer", "4MiB").If(!p.Shared && p.MPIIO.Calls() == 0 && p.HDF5.Calls() > 0),
	}
	return f
}

func collectiveNotDone(p *profile.Profile) *Finding {
	c := p.Collective
	if c.Asked == 0 || c.Declined < c.Asked/2 {
		return nil
	}
	cause := "the log does not say why; a type conversion is the usual cause"
	if c.Explained {
		cause = result.CauseText(c.Causes)
	}
	converting := c.Causes&result.CauseConversion != 0 || !c.Explained
	need := 16.0 * (1 << 20)
	for _, d := range p.Datasets {
		need = max(need, 2*d.BytesOf(d.Selection()))
	}
	return &Finding{
		Evidence: fmt.Sprintf("%s of %s transfers asked for collective, ran independently: %s.",
			units.Count(c.Declined), units.Count(c.Asked), cause),
		CostS: smallCost(p), Basis: requestBasis(p), LowerBound: p.HDF5.Incomplete,
		Advice: "Give the data the same type in memory as in the file. " +
			"From HDF5 1.14.2, a conversion buffer that holds a whole transfer also works.",
		Try: []cure.Cure{cure.Set("conversion-buffer", powerOfTwo(need)).If(converting && p.Library.AtLeast(1, 14, 2))},
	}
}

func interleavedSelections(p *profile.Profile) *Finding {
	return costliest(p.Datasets, func(d profile.Dataset) *Finding {
		if d.RowBytes() == 0 || d.IsCollective() || d.RowBytes() > 100<<10 {
			return nil
		}
		pieces := (d.Write.Bytes + d.Read.Bytes) / d.RowBytes()
		if pieces < manyCalls(p) {
			return nil
		}
		title, advice := "", "Split the arrays along their slowest dimension, or give each rank's part a chunk."
		if p.Traced && !d.Shared || p.Ranks == 1 {
			title = "A selection is scattered over the file"
			advice = "Select along the slowest dimension, or give the selections chunks of their shape."
		}
		return &Finding{
			Title: title, Advice: advice,
			Evidence: fmt.Sprintf("A selection of %s in %s falls into %s pieces of %s, with other data between them.",
				units.Shape(d.Selection()), d.Name, units.Count(d.BytesOf(d.Selection())/d.RowBytes()), units.Bytes(d.RowBytes())),
			CostS: overheadOfPieces(p, pieces), Basis: requestBasis(p), LowerBound: p.HDF5.Incomplete,
			Overlaps: "small-requests", Dataset: d.Name,
			Try:   []cure.Cure{tileChunks(p), cure.Set("mpi-io", "collective").If(p.Shared && p.Collective.Asked == 0)},
			Cures: []cure.Cure{cure.Rewriting("read-block").If(d.Input && d.BytesOf(d.Dims) <= blockBytes), repackingOf(p, d)},
		}
	})
}

// overheadOfPieces never exceeds the cost of the small requests that the pieces are among.
func overheadOfPieces(p *profile.Profile, pieces float64) float64 {
	all := profile.Traffic{
		Calls: p.POSIX.Calls(), Bytes: p.POSIX.Bytes(), Seconds: p.POSIX.Write.Seconds + p.POSIX.Read.Seconds,
	}
	if smallRequestCount(p) >= manyCalls(p) {
		return min(p.OverheadOf(all, pieces), smallCost(p))
	}
	return p.OverheadOf(all, pieces)
}

// chunksTouched counts the chunks under an aligned selection; the two shapes are matched from their last dimension.
func chunksTouched(d profile.Dataset) float64 {
	chunks := 1.0
	for i := 1; i <= min(len(d.Chunk), len(d.Selection())); i++ {
		chunks *= math.Ceil(d.Selection()[len(d.Selection())-i] / d.Chunk[len(d.Chunk)-i])
	}
	return chunks
}

func chunkShape(p *profile.Profile) *Finding {
	return costliest(p.Datasets, func(d profile.Dataset) *Finding {
		if d.Chunk == nil || len(d.Selection()) == 0 || d.ElementBytes == 0 {
			return nil
		}
		width, selected := d.Selection()[len(d.Selection())-1], d.BytesOf(d.Selection())
		pieces := chunksTouched(d)
		if width < d.Chunk[len(d.Chunk)-1] && !d.Filtered {
			pieces = selected / d.ElementBytes / width // each row is cut out of a wider chunk
		}
		if d.Filtered && d.BytesOf(d.Chunk) > smallSize {
			return nil // such a chunk is moved whole, and its pieces are copies in memory
		}
		if pieces < 8 || selected/pieces > smallSize || pieces*d.Calls() < manyCalls(p) {
			return nil
		}
		flow := profile.Traffic{Calls: pieces * d.Calls(), Bytes: selected * d.Calls(), Seconds: d.Seconds()}
		return &Finding{
			Evidence: fmt.Sprintf("A selection of %s falls into %s pieces of %s, in chunks of %s of %s.",
				units.Shape(d.Selection()), units.Count(pieces), units.Bytes(selected/pieces), units.Shape(d.Chunk), d.Name),
			CostS: p.OverheadOf(flow, (pieces-1)*d.Calls()),
			Basis: requestBasis(p), LowerBound: p.HDF5.Incomplete, Overlaps: "small-requests",
			Dataset: d.Name, Advice: "Shape the chunks like the selections.",
			Try: []cure.Cure{contiguousLayoutOf(p, d), tileChunksOf(p, d)}, Cures: []cure.Cure{repackingOf(p, d)},
		}
	})
}

func randomAccess(p *profile.Profile) *Finding {
	w, r := p.POSIX.Write, p.POSIX.Read
	backward := w.Backward + r.Backward
	if backward < manyCalls(p) || backward < p.POSIX.Calls()/5 {
		return nil
	}
	return &Finding{
		Evidence: fmt.Sprintf("%s of %s requests start before the end of the one before.",
			units.Count(backward), units.Count(p.POSIX.Calls())),
		CostS: min(p.OverheadOf(w, w.Backward)+p.OverheadOf(r, r.Backward), overheadOfPieces(p, backward)),
		Basis: requestBasis(p), LowerBound: p.POSIX.Incomplete, Overlaps: "small-requests",
		Advice: "Store the data in the order in which it is used, so that read-ahead and write-behind can work.",
		Try:    []cure.Cure{collectiveTransfers(p)},
	}
}

func bulkStdio(p *profile.Profile) *Finding {
	const bulk = 16 << 20
	s := p.STDIO
	if s.Bytes() < bulk || s.Bytes() < (s.Bytes()+p.POSIX.Bytes())/10 {
		return nil
	}
	return &Finding{
		Evidence: fmt.Sprintf("%s in %s calls went through fwrite, fread and their like.",
			units.Bytes(s.Bytes()), units.Count(s.Calls())),
		CostS: p.OverheadOf(s.Write, s.Write.Calls) + p.OverheadOf(s.Read, s.Read.Calls),
		Basis: requestBasis(p), LowerBound: s.Incomplete,
		Advice: "Move bulk data with HDF5 or MPI-IO, in large calls.",
	}
}
