// Package chart turns numbers into charts and table cells. It knows runs only by their names, and judges nothing.
package chart

import (
	"cmp"
	"fmt"
	"slices"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/stats"
	"hdf5lab/internal/units"
)

// A Scale says how values in base units go on an axis and into words.
type Scale struct {
	Title string
	// Unit is one step of the axis, in base units.
	Unit float64
	Word func(float64) string
}

// The scales of seconds, bytes per second, ratios, and shares of 1.
var (
	Time    = Scale{"time (s)", 1, units.Seconds}
	Rate    = Scale{"rate (MiB/s)", units.MiB, units.Rate}
	Speedup = Scale{"speed-up (×)", 1, units.Factor}
	Share   = Scale{"share (%)", 0.01, units.Percent}
)

// Count returns the scale for a number of things.
func Count(things string) Scale { return Scale{things, 1, units.Count} }

// A Row is one line of a dot chart. Runs names the runs that its values come from.
type Row struct {
	Label  string
	Values []float64
	Runs   []string
}

// Dots draws every value as a dot, with the median and its interval. It leaves out a row without values.
func Dots(title string, x Scale, rows []Row) *outcome.Chart {
	dots := outcome.Series{Name: "one run", Style: outcome.Dots}
	medians := outcome.Series{Name: "median", Style: outcome.Medians}
	intervals := outcome.Series{Name: "95% interval", Style: outcome.Intervals}
	chart := newChart(title, "Case", "Median")
	chart.X.Title = x.Title
	for _, row := range rows {
		if len(row.Values) == 0 {
			continue
		}
		y := float64(len(chart.Y.Categories))
		at := func(value float64) outcome.Point { return outcome.Point{X: value / x.Unit, Y: y} }
		for _, value := range row.Values {
			dots.Points = append(dots.Points, at(value))
		}
		summary := stats.Summarise(row.Values)
		medians.Points = append(medians.Points, at(summary.Median))
		if summary.Bounded {
			intervals.Points = append(intervals.Points, at(summary.Low), at(summary.High))
		}
		chart.Y.Categories = append(chart.Y.Categories, row.Label)
		chart.Table.Add(row.Runs, outcome.Text(row.Label), MedianCell(summary, x.Word))
	}
	chart.Series = []outcome.Series{intervals, dots, medians}
	return chart
}

func newChart(title string, columns ...string) *outcome.Chart {
	return &outcome.Chart{Title: title, Table: &outcome.Table{Title: title, Columns: columns}}
}

// A Grid is a table of values in base units: Values[i][j] belongs to Labels[i] and Series[j].
type Grid struct {
	Labels, Series []string
	Values         [][]float64
	Runs           []string
}

// Stack draws a horizontal bar for each label, cut into the series.
func Stack(title string, x Scale, grid Grid) *outcome.Chart {
	chart := newChart(title, append([]string{"Part"}, grid.Labels...)...)
	chart.X.Title, chart.Y.Categories = x.Title, grid.Labels
	for j, name := range grid.Series {
		series := outcome.Series{Name: name, Style: outcome.Stack, Colour: j}
		cells := []outcome.Cell{outcome.Text(name)}
		for i := range grid.Labels {
			series.Points = append(series.Points, outcome.Point{X: grid.Values[i][j] / x.Unit, Y: float64(i)})
			cells = append(cells, outcome.Number(grid.Values[i][j], x.Word))
		}
		chart.Series = append(chart.Series, series)
		chart.Table.Add(grid.Runs, cells...)
	}
	return chart
}

// Columns draws, for each label, an upright bar of each series.
func Columns(title, xTitle string, y Scale, grid Grid) *outcome.Chart {
	chart := newChart(title, append([]string{xTitle}, grid.Series...)...)
	chart.X, chart.Y.Title = outcome.Axis{Title: xTitle, Categories: grid.Labels}, y.Title
	for j, name := range grid.Series {
		chart.Series = append(chart.Series, outcome.Series{Name: name, Style: outcome.Bars, Colour: j})
	}
	for i, label := range grid.Labels {
		cells := []outcome.Cell{outcome.Text(label)}
		for j, value := range grid.Values[i] {
			chart.Series[j].Points = append(chart.Series[j].Points, outcome.Point{X: float64(i), Y: value / y.Unit})
			cells = append(cells, outcome.Number(value, y.Word))
		}
		chart.Table.Add(grid.Runs, cells...)
	}
	return chart
}

// A SpeedupRow is one line of a speed-up chart.
type SpeedupRow struct {
	Label string
	stats.Comparison
	Runs []string
}

// mostRows is the most lines that a chart can label.
const mostRows = 24

// Speedups draws the best of the rows, each with its interval, and tabulates all. It needs at least one.
func Speedups(title string, rows []SpeedupRow) *outcome.Chart {
	estimates := outcome.Series{Name: "speed-up", Style: outcome.Medians}
	intervals := outcome.Series{Name: "95% interval", Style: outcome.Intervals}
	chart := newChart(title, "Change", "Speed-up")
	chart.X.Title, chart.Marks = Speedup.Title, []outcome.Mark{{Name: "no change", X: 1}}
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b SpeedupRow) int { return cmp.Compare(b.Speedup, a.Speedup) })
	for _, row := range rows {
		chart.Table.Add(row.Runs, outcome.Text(row.Label), SpeedupCell(row.Comparison))
	}
	for i, row := range rows[:min(len(rows), mostRows)] {
		y := float64(i)
		chart.Y.Categories = append(chart.Y.Categories, row.Label)
		estimates.Points = append(estimates.Points, outcome.Point{X: row.Speedup, Y: y})
		if row.Bounded {
			intervals.Points = append(intervals.Points, outcome.Point{X: row.Low, Y: y}, outcome.Point{X: row.High, Y: y})
		}
	}
	chart.Series = []outcome.Series{intervals, estimates}
	chart.Reading = fmt.Sprintf("The largest is %s, with %s.", SpeedupText(rows[0].Comparison), rows[0].Label)
	return chart
}
