package diagnose

import (
	"fmt"
	"maps"
	"slices"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/tools/result"
)

// misalignment leaves small requests to small-requests, since aligning them would only add holes.
func misalignment(p *profile.Profile) *Finding {
	const leastStripe = 64 << 10
	return costliest(p.Files, func(f profile.File) *Finding {
		calls := f.Write.Calls + f.Read.Calls
		if f.Ranks < 2 || f.Alignment < leastStripe || calls < 100 ||
			f.Unaligned < calls/2 || f.Bytes() < calls*f.Alignment/2 {
			return nil
		}
		stripesEach := f.Bytes() / calls / f.Alignment
		return &Finding{
			Evidence: fmt.Sprintf("%s of %s requests to %s, of %s on average, do not start on a boundary of %s.",
				units.Count(f.Unaligned), units.Count(calls), f.Name, units.Bytes(f.Bytes()/calls), units.Bytes(f.Alignment)),
			CostS:  f.Seconds() * min(1, f.Unaligned/calls) / (stripesEach + 1),
			Basis:  "one more stripe for each such request, as a share of the file's time",
			Advice: "Align large objects to the stripe size.",
			Try: []cure.Cure{
				cure.Set("alignment-increment", int64(f.Alignment)).And(cure.Set("alignment-threshold", int64(f.Alignment/2))),
			},
		}
	})
}

// usableWidth is a number of stripes or aggregators that nearly any parallel file system can use.
const usableWidth = 8

const spreadBasis = "at most: the time saved if the rate grew in proportion"

func fewStripes(p *profile.Profile) *Finding {
	return costliest(p.Files, func(f profile.File) *Finding {
		count := float64(f.Stripes.Count)
		if count < 1 || count > usableWidth/2 || f.Ranks < usableWidth || f.Bytes() < 1<<30 {
			return nil
		}
		return &Finding{
			Evidence: fmt.Sprintf("%d ranks move %s through the %s of %s.",
				f.Ranks, units.Bytes(f.Bytes()), units.Plural(f.Stripes.Count, "stripe"), f.Name),
			CostS: f.Seconds() * (1 - count/usableWidth), Basis: spreadBasis,
			Advice: "Stripe the directory over more targets before the file is created.",
			Try:    []cure.Cure{cure.Set("stripe-count", usableWidth)},
		}
	})
}

func fewAggregators(p *profile.Profile) *Finding {
	const ranksOfSeveralNodes = 256
	return costliest(p.Files, func(f profile.File) *Finding {
		possible := float64(min(p.Nodes, usableWidth))
		if p.Nodes == 0 && p.Ranks >= ranksOfSeveralNodes {
			possible = usableWidth
		}
		if mostlyIndependent(p) || f.Writers < 1 || 2*f.Writers > possible || f.Write.Bytes < 1<<30 {
			return nil
		}
		return &Finding{
			Evidence: fmt.Sprintf("About %s of %d ranks write all %s of %s.",
				units.Count(f.Writers), p.Ranks, units.Bytes(f.Write.Bytes), f.Name),
			CostS: f.Write.Seconds * (1 - f.Writers/possible), Basis: spreadBasis, Overlaps: "few-stripes",
			Advice: "Use an aggregator on each node, or one for each stripe.",
			Try:    []cure.Cure{cure.Set("hint.cb_nodes", int(possible))},
		}
	})
}

// slowOST looks only at files that lie on a single target, since only their rate can be attributed to one.
func slowOST(p *profile.Profile) *Finding {
	const leastTargets, leastFiles, slower = 4, 2, 3
	rates, times := map[int64][]float64{}, map[int64][]float64{}
	var allRates []float64
	for _, f := range p.Files {
		if len(f.Stripes.OSTs) == 1 && f.Bytes() > 1<<20 && f.Seconds() > 0 {
			target := f.Stripes.OSTs[0]
			rates[target] = append(rates[target], f.Bytes()/f.Seconds())
			times[target] = append(times[target], f.Seconds())
			allRates = append(allRates, f.Bytes()/f.Seconds())
		}
	}
	usual := stats.Median(allRates)
	return costliest(slices.Sorted(maps.Keys(rates)), func(target int64) *Finding {
		rate := stats.Median(rates[target])
		if len(rates) < leastTargets || len(rates[target]) < leastFiles || rate*slower > usual {
			return nil
		}
		return &Finding{
			Evidence: fmt.Sprintf("The %d files on OST %d move at %s each, against a median of %s for the files of "+
				"all %d targets.",
				len(rates[target]), target, units.Rate(rate), units.Rate(usual), len(rates)),
			CostS:  slices.Max(times[target]) * (1 - rate/usual),
			Basis:  "the slowest file's time there, less its time at the usual rate",
			Advice: "Tell the system's administrators, and keep new files off that target with lfs setstripe -o.",
		}
	})
}

func stragglers(p *profile.Profile) *Finding {
	b := p.Balance
	if p.Ranks < 2 || b.MeanS <= 0 || b.SlowestS < 1.5*b.MeanS {
		return nil
	}
	f := &Finding{
		Evidence: fmt.Sprintf("Rank %d spends %s on %s; the mean rank spends %s on %s.", b.Rank,
			units.Seconds(b.SlowestS), units.Bytes(b.SlowestBytes), units.Seconds(b.MeanS), units.Bytes(b.MeanBytes)),
		CostS: b.SlowestS - b.MeanS, Basis: "the slowest rank's time over the mean", Overlaps: "slow-ost",
		Advice: "It moves no more data than the others, so look at its node, its storage target, or locks.",
		Try:    []cure.Cure{collectiveTransfers(p)},
	}
	if b.SlowestBytes > 1.25*b.MeanBytes {
		f.Advice = "It moves more data than the others; spread the data evenly."
	}
	return f
}

// scalingCliff requires that the intervals of the two rates do not overlap, so that noise is not reported as a drop.
func scalingCliff(p *profile.Profile) *Finding {
	if len(p.Scaling) < 2 {
		return nil
	}
	at := len(p.Scaling) - 1
	if own := slices.IndexFunc(p.Scaling, func(s profile.ScalingPoint) bool { return s.Ranks == p.Ranks }); own > 0 {
		at = own
	}
	point := p.Scaling[at]
	return costliest(p.Scaling[:at], func(fewer profile.ScalingPoint) *Finding {
		if point.Rate > 0.8*fewer.Rate || point.High >= fewer.Low {
			return nil
		}
		f := &Finding{
			Evidence: fmt.Sprintf("Together, %d ranks move %s, where %s moved %s.",
				point.Ranks, units.Rate(point.Rate), units.Plural(fewer.Ranks, "rank"), units.Rate(fewer.Rate)),
			Basis: "none at the baseline's size; it would cost time on more ranks", Overlaps: "small-requests",
			Advice: "The ranks get in each other's way in the shared file.",
			Try: []cure.Cure{
				collectiveTransfers(p),
				cure.Set("file-groups", max(2, p.Ranks/fewer.Ranks)).If(p.Shared),
			},
		}
		if point.Ranks == p.Ranks {
			f.CostS, f.Basis = p.IOSeconds*(1-point.Rate/fewer.Rate), "the time over what the rate of fewer ranks would take"
		}
		return f
	})
}

func cachedRates(p *profile.Profile) *Finding {
	r := p.Result
	if r == nil || p.Case == nil || r.Durable && r.Cold {
		return nil
	}
	return &Finding{
		Evidence: fmt.Sprintf("%s of writing and %s of reading on %s are %s.",
			units.Rate(p.HDF5.Write.Bytes/r.Write.Seconds), units.Rate(p.HDF5.Read.Bytes/r.Read.Seconds),
			r.FileSystem, result.Policy(r.Durable, r.Cold)),
		Basis: "none: it hides time instead of costing it", Advice: "Measure on real storage, with sync and cold-read.",
		Try: []cure.Cure{cure.Set("sync", "true").And(cure.Set("cold-read", "true")).If(!p.Case.Sync || !p.Case.ColdRead)},
	}
}
