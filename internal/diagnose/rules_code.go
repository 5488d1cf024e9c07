package diagnose

import (
	"fmt"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/profile"
)

// These rules find faults that only a change to the source cures. They need a trace.

const callsBasis = "the measured time in those calls"

const attributesBasis = "the measured time in calls on attributes"

// loopCalls is the fewest calls that count as a loop. blockBytes is the most that a cure may read at once.
const loopCalls, blockBytes = 100, 256 << 20

// ofEachRank words a count that is one rank's, at the start of a sentence.
func ofEachRank(p *profile.Profile, count float64) string {
	if p.Ranks == 1 {
		return units.Count(count)
	}
	return "On one rank, " + units.Count(count)
}

func smallCalls(p *profile.Profile) *Finding {
	const smallCall = 32 << 10
	return combined(p.Datasets, func(d profile.Dataset) *Finding {
		calls, each := d.Main().Adjacent.Calls, d.BytesOf(d.Selection())
		if calls < loopCalls || each > smallCall || d.IsCollective() || p.HasLongValues(d) {
			return nil
		}
		resizes, basis := "", requestBasis(p)
		if d.Resizes.Calls > 0 {
			basis += ", and the time in the resizes"
		}
		if d.Resizes.Calls >= loopCalls {
			resizes = fmt.Sprintf(", and it is resized %s times", units.Count(d.Resizes.Calls))
		}
		flow := profile.Traffic{Calls: calls, Bytes: calls * each, Seconds: d.Main().Adjacent.NS / 1e9}
		return &Finding{
			Evidence: fmt.Sprintf("%s transfers of %s each start where the one before has ended, in %s%s.",
				ofEachRank(p, calls), units.Bytes(each), d.Name, resizes),
			CostS: p.OverheadOf(flow, calls) + d.Resizes.NS/1e9, Basis: basis,
			Dataset: d.Name, Advice: "Collect them in a buffer, and make one transfer for many.",
			Cures: []cure.Cure{cure.Rewriting("join")}, BetweenS: d.Main().Adjacent.BetweenNS / 1e9,
		}
	})
}

func scatteredCalls(p *profile.Profile) *Finding {
	const leastCalls, smallCall = 1000, 1 << 10
	return combined(p.Datasets, func(d profile.Dataset) *Finding {
		calls := d.Calls() / float64(p.Ranks)
		if calls < leastCalls || d.BytesOf(d.Selection()) > smallCall || d.Main().Adjacent.Calls > calls*0.9 ||
			d.IsCollective() || p.HasLongValues(d) {
			return nil
		}
		// No rewrite serves a dataset that is both read and written in this way.
		rewrite, applies := "write-block", !p.Shared && (d.Created > 0 || d.Read.Bytes < d.Write.Bytes/2)
		if d.IsMostlyRead() {
			rewrite, applies = "read-block", d.Input
		}
		return &Finding{
			Evidence: fmt.Sprintf("%s transfers of %s each are spread over %s.", ofEachRank(p, calls),
				units.Bytes(d.BytesOf(d.Selection())), d.Name),
			CostS: d.Seconds(), Basis: callsBasis, Dataset: d.Name,
			Advice:   "Keep the block that holds them in memory. A stride or an index list can make a library do this.",
			Cures:    []cure.Cure{cure.Rewriting(rewrite).If(d.BytesOf(d.Dims) <= blockBytes && applies)},
			BetweenS: d.Main().All.BetweenNS / 1e9,
		}
	})
}

func virtualSlab(p *profile.Profile) *Finding {
	return combined(p.Datasets, func(d profile.Dataset) *Finding {
		if !d.Virtual || len(d.Selection()) < 2 || d.Selection()[0] < 2 {
			return nil
		}
		seconds := p.WorkOn(d.Name).NS[profile.Selections] / 1e9
		if seconds < d.Seconds()/2 {
			return nil
		}
		return &Finding{
			Evidence: fmt.Sprintf("Reads of %s from the virtual dataset %s spend %s in mapping the selection to its sources.",
				units.Shape(d.Selection()), d.Name, units.Seconds(seconds)),
			CostS: seconds, Basis: "the measured time, less that of storage and filters", Dataset: d.Name,
			Advice: "Read one slice at a time, or the sources themselves.", Cures: []cure.Cure{cure.Rewriting("by-slices")},
		}
	})
}

func readingBack(p *profile.Profile) *Finding {
	return combined(p.Datasets, func(d profile.Dataset) *Finding {
		// Reading an output once more is a check, or the next step's input.
		const leastTimes = 3
		if d.Created == 0 || d.Write.Calls < leastTimes || d.Read.Bytes < leastTimes*d.Write.Bytes ||
			p.Habits.Flushes.Calls < d.Write.Calls/2 {
			return nil
		}
		return &Finding{
			Evidence: fmt.Sprintf("%s of %s are read back for the %s that are written, between %s flushes.",
				units.Bytes(d.Read.Bytes), d.Name, units.Bytes(d.Write.Bytes), units.Count(p.Habits.Flushes.Calls)),
			CostS: max(0, d.Seconds()-d.WriteS()) + p.Habits.Flushes.NS/1e9,
			Basis: "at most: the time in those reads and flushes",
			Advice: "If something is built again after each append, build it once at the end." +
				forUsersOf(p, "pandas", " Append with index=False, then call create_table_index."),
		}
	})
}

func resizing(p *profile.Profile) *Finding {
	return combined(p.Datasets, func(d profile.Dataset) *Finding {
		if d.Resizes.Calls < loopCalls {
			return nil
		}
		return &Finding{
			Evidence: fmt.Sprintf("%s is resized %s times.", d.Name, units.Count(d.Resizes.Calls)),
			CostS:    d.Resizes.NS / 1e9, Basis: callsBasis, Dataset: d.Name,
			Advice: "Create it at its final size, or grow it in large steps.",
			Cures:  []cure.Cure{cure.Rewriting("final-size")},
		}
	})
}

func scatteredSelection(p *profile.Profile) *Finding {
	const manyPieces, smallPiece = 1000, 1 << 10
	return combined(p.Datasets, func(d profile.Dataset) *Finding {
		w := d.Main().Ways
		if !d.IsMostlyRead() || w.SparsePieces < manyPieces || d.Read.Bytes/float64(p.Ranks) > smallPiece*w.SparsePieces {
			return nil
		}
		return &Finding{
			Evidence: fmt.Sprintf("%s of %s pick %s pieces out of a block of up to %s.",
				units.Plural(int(w.Sparse.Calls), "read"), d.Name, units.Count(w.SparsePieces), units.Bytes(w.BoundsBytes)),
			CostS: w.Sparse.NS / 1e9, Basis: "the measured time in those reads, and in making their selections",
			Dataset: d.Name, Advice: "Read the block, in parts if it is too large, and select in memory.",
			Cures: []cure.Cure{cure.Rewriting("read-block").If(w.BoundsBytes <= blockBytes)},
		}
	})
}

func flatMemory(p *profile.Profile) *Finding {
	const manyElements = 100_000
	return combined(p.Datasets, func(d profile.Dataset) *Finding {
		flat := d.Main().Flat
		if d.Chunk == nil || flat.Calls*d.BytesOf(d.Selection()) < manyElements*max(1, d.ElementBytes) {
			return nil
		}
		return &Finding{
			Evidence: fmt.Sprintf("In %s of %s, the memory has other dimensions than the selection of %s, so HDF5 maps "+
				"each element to its chunk.", units.Plural(int(flat.Calls), "transfer"), d.Name, units.Shape(d.Selection())),
			CostS: flat.NS / 1e9, Basis: "at most: " + callsBasis, Dataset: d.Name,
			Advice: "Give the memory space the shape of the selection.", Cures: []cure.Cure{cure.Rewriting("same-shape")},
		}
	})
}

func typeConversion(p *profile.Profile) *Finding {
	return combined(p.Datasets, func(d profile.Dataset) *Finding {
		elements := (d.Write.Bytes + d.Read.Bytes) / max(1, d.ElementBytes) * d.Converted / max(1, d.Calls())
		// In a small transfer, converting is not what takes the time.
		if !d.HoldsNumbers() || d.Converted == 0 || elements < smallSize*d.Converted {
			return nil
		}
		cost := p.WorkOn(d.Name).NS[profile.Converting] / 1e9
		if cost == 0 {
			return nil
		}
		const basis = "at most: the measured time of those transfers, less that of storage and filters"
		return &Finding{
			Evidence: fmt.Sprintf("%s numbers of %s have another type in memory than in the file.", units.Count(elements),
				d.Name),
			CostS: cost, Basis: basis, Dataset: d.Name,
			Advice: "Use the file's type in memory.", Cures: []cure.Cure{cure.Rewriting("file-type")},
		}
	})
}

func reopening(p *profile.Profile) *Finding {
	const often = 10
	again := p.Habits.Reopenings
	if again.Calls < often {
		return nil
	}
	f := &Finding{
		Evidence: fmt.Sprintf("A file or dataset is opened again %s times.", units.Count(again.Calls)),
		CostS:    again.NS / 1e9, Basis: callsBasis,
		Advice: "Keep it open." + forUsersOf(p, "h5py", " Take f[name] out of the loop too."),
	}
	var largerCache cure.Cure
	mostS := f.CostS
	for _, d := range p.Datasets {
		lost := d.Main().ReopenedChunkBytes
		if seconds := d.Seconds() * lost / max(1, d.Main().ChunkBytes); d.Filtered && seconds > mostS {
			f.Evidence = fmt.Sprintf("%s is opened again between its transfers, which empties its chunk cache: %s of chunks "+
				"are decoded again.", d.Name, units.Bytes(lost))
			f.CostS, f.Dataset, mostS = again.NS/1e9+seconds, d.Name, seconds
			f.Basis = "the time in opening again, and the share of those chunks of the transfers' time"
			largerCache = cacheFor(p, d, 2*d.WorkingBytes()).If(d.WorkingBytes() > d.CacheBytes)
		}
	}
	f.Cures = []cure.Cure{cure.Rewriting("keep-open").And(largerCache)}
	return f
}

func manyAttributes(p *profile.Profile) *Finding {
	const slowInOldFormat, slowInAny = 64, 2000
	h := p.Habits
	if h.MostAttributes < slowInOldFormat || !p.OldFormat && h.MostAttributes < slowInAny {
		return nil
	}
	f := &Finding{
		Evidence: fmt.Sprintf("%s gets %s attributes.", h.AttributesOn, units.Count(h.MostAttributes)),
		CostS:    h.Attributes.NS / 1e9, Basis: attributesBasis,
		Advice: "Store them as one table.", Cures: []cure.Cure{cure.Rewriting("one-table")},
	}
	if p.OldFormat {
		f.Evidence += " In the oldest file format, each call searches them all."
		f.Advice, f.Try = "Use a newer format, which has an index; or store them as one table.",
			[]cure.Cure{cure.Set("libver-bound-low", "latest")}
	}
	return f
}

func attributeRewrites(p *profile.Profile) *Finding {
	const often = 1000
	h := p.Habits
	if h.DeletedAttributes < max(often, 4*h.MostAttributes) {
		return nil
	}
	return &Finding{
		Evidence: fmt.Sprintf("An attribute is replaced or deleted %s times.", units.Count(h.DeletedAttributes)),
		CostS:    h.Attributes.NS / 1e9, Basis: attributesBasis,
		BetweenS: h.Attributes.BetweenNS / 1e9,
		Advice:   "Keep the value in a variable, and write it when the file is flushed or closed.",
	}
}

func unmatchedCalls(p *profile.Profile) *Finding {
	if !p.Shared || !p.UnlikeTransfers || smallRequestCount(p) < manyCalls(p) || p.POSIX.Calls() < 4*p.HDF5.Calls() {
		return nil
	}
	return &Finding{
		Evidence: fmt.Sprintf("The ranks make different transfers, so those cannot be collective; %s of them become %s "+
			"requests.", units.Count(p.HDF5.Calls()), units.Count(p.POSIX.Calls())),
		CostS: smallCost(p), Basis: requestBasis(p),
		Advice: "Let every rank make every call, with an empty selection if it has no data.",
		Cures:  []cure.Cure{cure.Rewriting("match-calls")},
	}
}

func sameReads(p *profile.Profile) *Finding {
	const leastBytes = 1 << 20
	return combined(p.Datasets, func(d profile.Dataset) *Finding {
		ranks := float64(p.Ranks)
		if p.Ranks < 2 || !d.Input || d.IsCollective() || d.Main().Alike+1 != ranks || d.Read.Bytes < leastBytes*ranks {
			return nil
		}
		return &Finding{
			Evidence: fmt.Sprintf("Each of %d ranks reads the same %s of %s.", p.Ranks, units.Bytes(d.Read.Bytes/ranks), d.Name),
			CostS:    d.Seconds() * (1 - 1/ranks), Basis: "at most: " + bytesBasis, Dataset: d.Name,
			Advice: "Read it on one rank, and broadcast it.", Cures: []cure.Cure{cure.Rewriting("broadcast")},
		}
	})
}
