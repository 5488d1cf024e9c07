package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/stats"
	"hdf5lab/internal/units"
)

// An Effect is how much faster one value of a factor is than the factor's first, in each pair of cases that differ
// in nothing else.
type Effect = Row

// Effects draws the largest effects, and needs at least one.
func Effects(effects []Effect) *outcome.Chart {
	const mostEffects, mostDots = 200, 1000
	type sized struct {
		Effect
		median float64
	}
	var all []sized
	for _, effect := range effects {
		all = append(all, sized{effect, stats.Median(effect.Values)})
	}
	size := func(s sized) float64 { return math.Abs(math.Log(s.median)) }
	slices.SortStableFunc(all, func(a, b sized) int { return cmp.Compare(size(b), size(a)) })
	var rows []Row
	for _, s := range all[:min(len(all), mostEffects)] {
		rows = append(rows, s.Effect)
	}
	chart := Dots("Effect of each setting", Speedup, rows)
	chart.Marks = []outcome.Mark{{Name: "no effect", X: 1}}
	chart.Reading = fmt.Sprintf("The largest effect is %s: %s as fast, with all else equal.",
		all[0].Label, units.Factor(all[0].median))
	if len(all) > mostEffects {
		chart.Reading += fmt.Sprintf(" The %d largest of %s are shown.", mostEffects, units.Plural(len(all), "effect"))
	}
	dots := &chart.Series[1]
	dots.Name = "one pair of cases"
	if stride := len(dots.Points)/(mostDots*len(rows)) + 1; stride > 1 {
		dots.Points = everyNth(dots.Points, stride)
		chart.Reading += fmt.Sprintf(" One pair in %d is drawn; the medians are of all.", stride)
	}
	return chart
}

func everyNth(points []outcome.Point, n int) (kept []outcome.Point) {
	for i := 0; i < len(points); i += n {
		kept = append(kept, points[i])
	}
	return kept
}
