package diagnose

import (
	"fmt"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/cure"
)

// These rules find faults that only a change to the source cures. They need a trace.

const callsBasis = "the measured time in those calls"

// A loop has at least so many calls. blockBytes is the most that is proposed to be read at once.
const loopCalls, blockBytes = 100, 256 << 20

// hasLongValues reports a dataset of strings or sequences whose transfers are large, though a trace counts only their
// pointers.
func (p *Profile) hasLongValues(d Dataset) bool {
	return d.MayPoint && p.POSIX.Bytes() > smallSize*p.HDF5.Calls()
}

// ofEachRank words a count that is one rank's, at the start of a sentence.
func (p *Profile) ofEachRank(count float64) string {
	if p.Ranks == 1 {
		return units.Count(count)
	}
	return "On one rank, " + units.Count(count)
}

func smallCalls(p *Profile) *Finding {
	const smallCall = 32 << 10
	return together(p.Datasets, func(d Dataset) *Finding {
		calls, each := d.Ways.Adjacent.Calls, d.BytesOf(d.Selection)
		if calls < loopCalls || each > smallCall || d.Collective || p.hasLongValues(d) {
			return nil
		}
		resizes, basis := "", p.requestBasis()
		if d.Resizes.Calls > 0 {
			basis += ", and the time in the resizes"
		}
		if d.Resizes.Calls >= loopCalls {
			resizes = fmt.Sprintf(", and it is resized %s times", units.Count(d.Resizes.Calls))
		}
		flow := Flow{Calls: calls, Bytes: calls * each, Seconds: d.Ways.Adjacent.NS / 1e9}
		return &Finding{
			Evidence: fmt.Sprintf("%s transfers of %s each start where the one before has ended, in %s%s.",
				p.ofEachRank(calls), units.Bytes(each), d.Name, resizes),
			CostS: p.overheadOf(flow, calls) + d.Resizes.NS/1e9, Basis: basis,
			Dataset: d.Name, Advice: "Collect them in a buffer, and make one transfer for many.",
			Cures: []cure.Cure{cure.Rewriting("join")}, BetweenS: d.Ways.Adjacent.BetweenNS / 1e9,
		}
	})
}

func scatteredCalls(p *Profile) *Finding {
	const manyCalls, smallCall = 1000, 1 << 10
	return together(p.Datasets, func(d Dataset) *Finding {
		calls := d.Calls / float64(p.Ranks)
		if calls < manyCalls || d.BytesOf(d.Selection) > smallCall || d.Ways.Adjacent.Calls > calls*0.9 || d.Collective ||
			p.hasLongValues(d) {
			return nil
		}
		// No rewrite serves a dataset that is both read and written in this way.
		rewrite, applies := "write-block", !p.Shared && (d.Created || d.ReadBytes < d.WrittenBytes/2)
		if d.Reads {
			rewrite, applies = "read-block", d.Input
		}
		return &Finding{
			Evidence: fmt.Sprintf("%s transfers of %s each are spread over %s.", p.ofEachRank(calls),
				units.Bytes(d.BytesOf(d.Selection)), d.Name),
			CostS: d.Seconds, Basis: callsBasis, Dataset: d.Name,
			Advice:   "Keep the block that holds them in memory. A stride or an index list can make a library do this.",
			Cures:    []cure.Cure{cure.Rewriting(rewrite).If(d.BytesOf(d.Dims) <= blockBytes && applies)},
			BetweenS: d.Ways.All.BetweenNS / 1e9,
		}
	})
}

func virtualSlab(p *Profile) *Finding {
	const manyElements, plainRate = 1e6, 256 << 20
	return together(p.Datasets, func(d Dataset) *Finding {
		seconds := d.Seconds - d.ReadBytes/float64(p.Ranks)/plainRate
		if !d.Virtual || len(d.Selection) < 2 || d.Selection[0] < 2 || d.ReadBytes < manyElements*d.ElementBytes ||
			seconds <= 0 {
			return nil
		}
		return &Finding{
			Evidence: fmt.Sprintf("Reads of %s span the sources of the virtual dataset %s, at %s.", units.Shape(d.Selection),
				d.Name,
				units.Rate(d.ReadBytes/d.Seconds)),
			CostS: seconds, Basis: "at most: the measured time, less that of the bytes at 256 MiB/s", Dataset: d.Name,
			Advice: "Read one slice at a time, or the sources themselves.", Cures: []cure.Cure{cure.Rewriting("by-slices")},
		}
	})
}

func readingBack(p *Profile) *Finding {
	const leastBytes, often = 16 << 20, 10
	return together(p.Datasets, func(d Dataset) *Finding {
		if !d.Created || d.WrittenBytes == 0 || d.ReadBytes < max(leastBytes, 3*d.WrittenBytes) ||
			p.Habits.Flushes.Calls < often {
			return nil
		}
		return &Finding{
			Evidence: fmt.Sprintf("%s of %s are read back for the %s that are written, between %s flushes.",
				units.Bytes(d.ReadBytes), d.Name, units.Bytes(d.WrittenBytes), units.Count(p.Habits.Flushes.Calls)),
			CostS: max(0, d.Seconds-d.WriteS) + p.Habits.Flushes.NS/1e9, Basis: "at most: the time in those reads and flushes",
			Advice: "Something, such as an index, is built anew after each append. Build it once at the end " +
				"(in pandas, append with index=False, then call create_table_index).",
		}
	})
}

func resizing(p *Profile) *Finding {
	return together(p.Datasets, func(d Dataset) *Finding {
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

func scatteredSelection(p *Profile) *Finding {
	const manyPieces, smallPiece = 1000, 1 << 10
	return together(p.Datasets, func(d Dataset) *Finding {
		w := d.Ways
		if !d.Reads || w.SparsePieces < manyPieces || d.ReadBytes/float64(p.Ranks) > smallPiece*w.SparsePieces {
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

func flatMemory(p *Profile) *Finding {
	const manyElements = 100_000
	return together(p.Datasets, func(d Dataset) *Finding {
		flat := d.Ways.Flat
		if d.Chunk == nil || flat.Calls*d.BytesOf(d.Selection) < manyElements*max(1, d.ElementBytes) {
			return nil
		}
		return &Finding{
			Evidence: fmt.Sprintf("In %s of %s, the memory has other dimensions than the selection of %s, so HDF5 maps "+
				"each element to its chunk.", units.Plural(int(flat.Calls), "transfer"), d.Name, units.Shape(d.Selection)),
			CostS: flat.NS / 1e9, Basis: "at most: " + callsBasis, Dataset: d.Name,
			Advice: "Give the memory space the shape of the selection.", Cures: []cure.Cure{cure.Rewriting("same-shape")},
		}
	})
}

func typeConversion(p *Profile) *Finding {
	const manyElements, elementS, plainRate = 1e6, 1e-9, 1 << 30
	return together(p.Datasets, func(d Dataset) *Finding {
		elements := (d.WrittenBytes + d.ReadBytes) / max(1, d.ElementBytes) * d.Converted / max(1, d.Calls)
		if elements < manyElements {
			return nil
		}
		ranks := float64(p.Ranks)
		cost, basis := min(d.Seconds/2, elements/ranks*elementS), "a nanosecond for each number"
		if rest := d.Seconds - (d.WrittenBytes+d.ReadBytes)/ranks/plainRate; !d.Filtered && rest > cost &&
			d.Calls*smallSize < elements {
			cost, basis = rest*d.Converted/d.Calls, "at most: the measured time, less that of the bytes at 1 GiB/s"
		}
		return &Finding{
			Evidence: fmt.Sprintf("%s numbers of %s have another type in memory than in the file.", units.Count(elements),
				d.Name),
			CostS: cost, Basis: basis, Dataset: d.Name,
			Advice: "Use the file's type in memory.", Cures: []cure.Cure{cure.Rewriting("file-type")},
		}
	})
}

func reopening(p *Profile) *Finding {
	const often = 10
	again := p.Habits.Reopenings
	if again.Calls < often {
		return nil
	}
	f := &Finding{
		Evidence: fmt.Sprintf("A file or dataset is opened again %s times.", units.Count(again.Calls)),
		CostS:    again.NS / 1e9, Basis: callsBasis, Advice: "Keep it open (in h5py, take f[name] out of the loop too).",
	}
	var largerCache cure.Cure
	mostS := f.CostS
	for _, d := range p.Datasets {
		lost := d.Ways.ReopenedChunkBytes
		if seconds := d.Seconds * lost / max(1, d.ChunkBytes); d.Filtered && seconds > mostS {
			f.Evidence = fmt.Sprintf("%s is opened anew between its transfers, which empties its chunk cache: %s of chunks "+
				"are decoded again.", d.Name, units.Bytes(lost))
			f.CostS, f.Dataset, mostS = again.NS/1e9+seconds, d.Name, seconds
			f.Basis = "the time in opening again, and the share of those chunks of the transfers' time"
			largerCache = p.cacheFor(d, 2*d.WorkingBytes).If(d.WorkingBytes > d.CacheBytes)
		}
	}
	f.Cures = []cure.Cure{cure.Rewriting("keep-open").And(largerCache)}
	return f
}

func manyAttributes(p *Profile) *Finding {
	const slowInOldFormat, slowInAny = 64, 2000
	h := p.Habits
	if h.MostAttributes < slowInOldFormat || !p.OldFormat && h.MostAttributes < slowInAny {
		return nil
	}
	f := &Finding{
		Evidence: fmt.Sprintf("%s gets %s attributes.", h.AttributesOn, units.Count(h.MostAttributes)),
		CostS:    h.Attributes.NS / 1e9, Basis: "the measured time in calls on attributes",
		Advice: "Store them as one table.", Cures: []cure.Cure{cure.Rewriting("one-table")},
	}
	if p.OldFormat {
		f.Evidence += " In the oldest file format, each call searches them all."
		f.Advice, f.Try = "Use a newer format, which has an index; or store them as one table.",
			[]cure.Cure{cure.Set("libver-bound-low", "latest")}
	}
	return f
}

func attributeRewrites(p *Profile) *Finding {
	const often = 1000
	h := p.Habits
	if h.DeletedAttributes < max(often, 4*h.MostAttributes) {
		return nil
	}
	return &Finding{
		Evidence: fmt.Sprintf("An attribute is replaced or deleted %s times.", units.Count(h.DeletedAttributes)),
		CostS:    h.Attributes.NS / 1e9, Basis: "the measured time in calls on attributes",
		BetweenS: h.Attributes.BetweenNS / 1e9,
		Advice:   "Keep the value in a variable, and write it when the file is flushed or closed.",
	}
}

func unmatchedCalls(p *Profile) *Finding {
	if !p.Shared || !p.UnlikeTransfers || p.smallCalls() < p.manyCalls() || p.POSIX.Calls() < 4*p.HDF5.Calls() {
		return nil
	}
	return &Finding{
		Evidence: fmt.Sprintf("The ranks make different transfers, so those cannot be collective; %s of them become %s "+
			"requests.", units.Count(p.HDF5.Calls()), units.Count(p.POSIX.Calls())),
		CostS: p.smallCost(), Basis: p.requestBasis(),
		Advice: "Let every rank make every call, with an empty selection if it has no data.",
		Cures:  []cure.Cure{cure.Rewriting("match-calls")},
	}
}

func sameReads(p *Profile) *Finding {
	const leastBytes = 1 << 20
	return together(p.Datasets, func(d Dataset) *Finding {
		ranks := float64(p.Ranks)
		if p.Ranks < 2 || !d.Input || d.Collective || d.Ways.Alike+1 != ranks || d.ReadBytes < leastBytes*ranks {
			return nil
		}
		return &Finding{
			Evidence: fmt.Sprintf("Each of %d ranks reads the same %s of %s.", p.Ranks, units.Bytes(d.ReadBytes/ranks), d.Name),
			CostS:    d.Seconds * (1 - 1/ranks), Basis: "at most: " + bytesBasis, Dataset: d.Name,
			Advice: "Read it on one rank, and broadcast it.", Cures: []cure.Cure{cure.Rewriting("broadcast")},
		}
	})
}
