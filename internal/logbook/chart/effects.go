package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/logbook/model"
)

// An Effect is how much faster one value of a factor is than the factor's first, in each pair of cases that differ
// in nothing else. It has at least one pair.
type Effect struct {
	Label string
	Pairs []Pair
	Runs  []string
}

// A Pair has the costs of two cases: times, or times per byte.
type Pair struct{ Before, After float64 }

func (p Pair) speedup() float64 { return p.Before / p.After }

func (p Pair) size() float64 { return math.Abs(math.Log(p.speedup())) }

// middle returns the pair with the median speed-up; of two, the one that claims less. An effect is stated by a real
// pair, so that a reader can divide its times.
func (e Effect) middle() Pair {
	sorted := slices.SortedFunc(slices.Values(e.Pairs), func(a, b Pair) int {
		return cmp.Compare(a.speedup(), b.speedup())
	})
	lower, upper := sorted[(len(sorted)-1)/2], sorted[len(sorted)/2]
	if lower.size() < upper.size() {
		return lower
	}
	return upper
}

type sizedEffect struct {
	Effect
	Pair
}

func largestFirst(effects []Effect) (all []sizedEffect) {
	for _, effect := range effects {
		all = append(all, sizedEffect{effect, effect.middle()})
	}
	slices.SortStableFunc(all, func(a, b sizedEffect) int { return cmp.Compare(b.size(), a.size()) })
	return all
}

// costCell shows a cost on the scale of times or of rates.
func costCell(cost float64, s Scale) model.Cell {
	if s.kind == ofRates {
		cost = 1 / cost
	}
	return model.Number(cost, s.Word)
}

// LargestEffect words it. It needs at least one.
func LargestEffect(effects []Effect, costs Scale) string {
	largest := largestFirst(effects)[0]
	text := fmt.Sprintf("The largest effect is %s: with all else equal, the middle pair of cases goes from %s to %s, "+
		"or %s as fast", largest.Label, costCell(largest.Before, costs).Text, costCell(largest.After, costs).Text,
		units.Factor(largest.speedup()))
	if all := stats.Summarise(largest.speedups()); all.Bounded {
		text += fmt.Sprintf(" (95%% interval %s, from %d pairs)", Span(all.Low, all.High, units.Factor), all.N)
	}
	return text + "."
}

func (e Effect) speedups() (all []float64) {
	for _, pair := range e.Pairs {
		all = append(all, pair.speedup())
	}
	return all
}

// Effects draws the largest effects, and needs at least one.
func Effects(effects []Effect, costs Scale) *model.Chart {
	const mostEffects, mostDots = 200, 200
	all := largestFirst(effects)
	var rows []Row
	for _, s := range all[:min(len(all), mostEffects)] {
		rows = append(rows, Row{Label: s.Label, Values: s.speedups(), Runs: s.Runs, median: s.speedup()})
	}
	chart := dots("Effect of each setting", Speedup, rows, "one pair of cases")
	chart.Table.Columns = []string{"Change", "Speed-up of the middle pair", "Before", "After"}
	for i := range rows {
		row := &chart.Table.Rows[i]
		row.Cells = append(row.Cells, costCell(all[i].Before, costs), costCell(all[i].After, costs))
	}
	AddMark(chart, "no effect", model.Number(1, units.Factor))
	chart.Reading = LargestEffect(effects, costs)
	if len(all) > mostEffects {
		chart.Reading += fmt.Sprintf(" The %d largest of %s are shown.", mostEffects, units.Plural(len(all), "effect"))
	}
	pairs := &chart.Series[1]
	if stride := len(pairs.Points)/(mostDots*len(rows)) + 1; stride > 1 {
		pairs.Points = everyNth(pairs.Points, stride)
		chart.Reading += fmt.Sprintf(" The dots are a sample, of one pair in %d; the medians are of all.", stride)
	}
	return chart
}

func everyNth(points []model.Point, n int) (kept []model.Point) {
	for i := 0; i < len(points); i += n {
		kept = append(kept, points[i])
	}
	return kept
}
