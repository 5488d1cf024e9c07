package experiment

import (
	"cmp"
	"slices"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/lab/evidence"
)

// A Ranking orders the measured cases of a sweep by one quantity, which is also the one to show.
type Ranking struct {
	// Samples are ordered fastest first.
	Samples []evidence.Sample
	// Side is Total, or Wall where the I/O of some case was not seen.
	Side evidence.Side
	// ByRate: the cases do different amounts of work, so the quantity is the rate, not the time.
	ByRate bool
}

// Rank takes measured samples, and the keys that they were swept over.
func Rank(samples []evidence.Sample, swept []string) Ranking {
	var all evidence.Runs
	var bytes []float64
	for _, s := range samples {
		all = append(all, s.Runs...)
		bytes = append(bytes, s.Newest().Bytes(evidence.Total))
	}
	r := Ranking{Side: all.Timeable(evidence.Total)}
	r.ByRate = r.Side == evidence.Total && !evidence.OnlyKnobs(swept...) &&
		slices.Min(bytes) > 0 && slices.Min(bytes) < slices.Max(bytes)
	costs, order := make([]float64, len(samples)), make([]int, len(samples))
	for i, s := range samples {
		costs[i], order[i] = r.Cost(s), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(costs[a], costs[b]) })
	for _, i := range order {
		r.Samples = append(r.Samples, samples[i])
	}
	return r
}

// Figure is a sample's time or rate.
func (r Ranking) Figure(s evidence.Sample) stats.Summary {
	if r.ByRate {
		return s.Rate(r.Side)
	}
	return s.Time(r.Side)
}

// Cost is a sample's time, or its time per byte. The ratio of two costs is that of their figures.
func (r Ranking) Cost(s evidence.Sample) float64 {
	if r.ByRate {
		return 1 / r.Figure(s).Median
	}
	return r.Figure(s).Median
}
