package chart

import (
	"cmp"
	"math"
	"slices"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/logbook/model"
)

// A Row is one line of a dot chart. Runs names the runs that its values come from.
type Row struct {
	Label  string
	Values []float64
	Runs   []string
	// Against has the values that it was compared with, if any.
	Against []float64
	// median, if set, is shown in place of the mean of the two middle values.
	median float64
}

// Dots draws every value as a dot, with the median and its interval. It leaves out a row without values.
func Dots(title string, x Scale, rows []Row) *model.Chart { return dots(title, x, rows, "one run") }

func dots(title string, x Scale, rows []Row, each string) *model.Chart {
	values := model.Series{Name: each, Style: model.Dots}
	medians := model.Series{Name: "median", Style: model.Medians}
	intervals := model.Series{Name: "95% interval", Style: model.Intervals}
	references := model.Series{Name: "compared with", Style: model.References, Colour: 6}
	chart := New(title, "Case", "Median")
	if slices.ContainsFunc(rows, func(r Row) bool { return r.Against != nil }) {
		chart.Table.Columns = append(chart.Table.Columns, "Compared with")
	}
	for _, row := range rows {
		if len(row.Values) == 0 {
			continue
		}
		y := float64(len(chart.Y.Categories))
		at := func(value float64, tip string) model.Point { return model.Point{X: value / x.Unit, Y: y, Tip: tip} }
		for _, value := range row.Values {
			values.Points = append(values.Points, at(value, each+": "+x.Word(value)))
		}
		summary := stats.Summarise(row.Values)
		summary.Median = cmp.Or(row.median, summary.Median)
		medians.Points = append(medians.Points, at(summary.Median, ""))
		if summary.Bounded {
			intervals.Points = append(intervals.Points, model.Point{X: summary.Low / x.Unit, End: summary.High / x.Unit, Y: y})
		}
		cells := []model.Cell{model.Text(row.Label), MedianCell(summary, x.Word), {}}
		if against := stats.Summarise(row.Against); against.N > 0 {
			cells[2] = MedianCell(against, x.Word)
			references.Points = append(references.Points, at(against.Median, "compared with: "+cells[2].Tip()))
		}
		chart.Y.Categories = append(chart.Y.Categories, row.Label)
		chart.RowTips = append(chart.RowTips, row.Label+"\nmedian: "+cells[1].Tip())
		chart.Table.Add(row.Runs, cells[:len(chart.Table.Columns)]...)
	}
	chart.Series = []model.Series{intervals, values, references, medians}
	chart.X = fitted(x.Axis(), slices.Concat(medians.Points, references.Points), values.Points)
	return chart
}

// fitted keeps the medians apart. One far run does not stretch the axis, and many cases that differ widely get a
// logarithmic one. A few stay on an axis from zero, where a length shows a ratio.
func fitted(axis model.Axis, medians, values []model.Point) model.Axis {
	const farBeyond, widely, many = 2.5, 12, 5
	least, most, farthest := math.Inf(1), 0.0, 0.0
	for _, p := range medians {
		least, most = min(least, p.X), max(most, p.X)
	}
	for _, p := range values {
		farthest = max(farthest, p.X)
	}
	switch {
	case len(medians) >= many && most > widely*least && !slices.ContainsFunc(values, isNotPositive):
		axis.Log, axis.Title = true, axis.Title+", logarithmic"
	case most > 0 && farthest > farBeyond*most:
		axis.Max = roundUp(1.5 * most)
	}
	return axis
}

func isNotPositive(p model.Point) bool { return p.X <= 0 }

// roundUp returns a value at which an axis can end.
func roundUp(value float64) float64 {
	if value <= 0 {
		return 0
	}
	step := math.Pow(10, math.Floor(math.Log10(value)))
	if value < 3*step {
		step /= 2
	}
	return math.Ceil(value/step) * step
}
