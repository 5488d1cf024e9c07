package regression

import (
	"cmp"
	"math"
	"slices"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/trace"
)

type line = profile.CountedLine

func sameDataset(a, b *line) bool {
	return trace.WithoutDigits(a.Dataset) == trace.WithoutDigits(b.Dataset)
}

func sameText(a, b *line) bool { return a.Fingerprint != "" && a.Fingerprint == b.Fingerprint }

// likenesses are the reasons to take two lines for one, the best first. Numbers come late, since lines move.
var likenesses = []func(a, b *line) bool{
	func(a, b *line) bool { return sameText(a, b) && sameDataset(a, b) && a.Counts == b.Counts },
	func(a, b *line) bool { return sameText(a, b) && sameDataset(a, b) },
	func(a, b *line) bool { return a.Counts == b.Counts && a.Call == b.Call && sameDataset(a, b) },
	func(a, b *line) bool { return a.Dataset != "" && sameDataset(a, b) && a.Call == b.Call },
	func(a, b *line) bool { return a.Where == b.Where && sameDataset(a, b) && a.Call == b.Call },
	func(a, b *line) bool { return sameText(a, b) && a.Call == b.Call },
}

// match has every line of both sides once.
func match(a, b []line) (pairs []model.LineChange) {
	for i := range b {
		pairs = append(pairs, model.LineChange{B: &b[i]})
	}
	var left []*line
	for i := range a {
		left = append(left, &a[i])
	}
	for _, isLike := range likenesses {
		for i, pair := range pairs {
			if at := slices.IndexFunc(left, func(old *line) bool { return isLike(old, pair.B) }); pair.A == nil && at >= 0 {
				pairs[i].A = left[at]
				left = slices.Delete(left, at, at+1)
			}
		}
	}
	for _, gone := range left {
		pairs = append(pairs, model.LineChange{A: gone})
	}
	return pairs
}

func orNone(l *line) *line { return cmp.Or(l, &line{}) }

func growth(pair model.LineChange, counter profile.Counter) int64 {
	return orNone(pair.B).Counts[counter] - orNone(pair.A).Counts[counter]
}

// notable ranks the lines by the largest share of a count or of the time by which they have changed.
func notable(pairs []model.LineChange, counters []profile.Counter) []model.LineChange {
	const mostShown, leastShareOfTime = 20, 0.05
	var total profile.Counts
	var totalS float64
	for _, pair := range pairs {
		for counter := range total {
			total[counter] += max(orNone(pair.A).Counts[counter], orNone(pair.B).Counts[counter])
		}
		totalS += max(orNone(pair.A).Seconds, orNone(pair.B).Seconds)
	}
	countShare := func(pair model.LineChange) (share float64) {
		for _, counter := range counters {
			share = max(share, math.Abs(float64(growth(pair, counter)))/float64(max(1, total[counter])))
		}
		return share
	}
	timeShare := func(pair model.LineChange) float64 {
		return max(orNone(pair.A).Seconds, orNone(pair.B).Seconds) / max(1e-9, totalS)
	}
	kept := slices.DeleteFunc(append([]model.LineChange{}, pairs...), func(pair model.LineChange) bool {
		return countShare(pair) < leastChange && timeShare(pair) < leastShareOfTime
	})
	slices.SortStableFunc(kept, func(x, y model.LineChange) int {
		return cmp.Compare(countShare(y)+timeShare(y)/2, countShare(x)+timeShare(x)/2)
	})
	return kept[:min(len(kept), mostShown)]
}
