package phases

import (
	"cmp"
	"fmt"
	"slices"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/stats"
	"hdf5lab/internal/units"
)

// A scale says how values in base units go on an axis and into words.
type scale struct {
	title string
	per   float64
	word  func(float64) string
}

var (
	timeAxis    = scale{"time (s)", 1, units.Seconds}
	rateAxis    = scale{"rate (MiB/s)", units.MiB, units.Rate}
	speedupAxis = scale{"speed-up (×)", 1, units.Factor}
	shareAxis   = scale{"share (%)", 0.01, units.Percent}
)

// A dotRow is one line of a dot chart: a value for each of its runs.
type dotRow struct {
	label  string
	values []float64
	runs   []*run
}

func (s sample) timeRow(label string, d side) dotRow { return dotRow{label, d.times(s.runs), s.runs} }
func (s sample) rateRow(label string, d side) dotRow { return dotRow{label, d.rates(s.runs), s.runs} }

// dotChart draws every run as a dot, with the median and its interval, from zero.
func dotChart(title string, x scale, rows []dotRow) *outcome.Chart {
	dots := outcome.Series{Name: "one run", Style: outcome.Dots}
	medians := outcome.Series{Name: "median", Style: outcome.Medians}
	intervals := outcome.Series{Name: "95% interval", Style: outcome.Intervals}
	chart := &outcome.Chart{Title: title, X: outcome.Axis{Title: x.title}, Table: &outcome.Table{Title: title, Columns: []string{"Case", "Median"}}}
	for _, row := range rows {
		if len(row.values) == 0 {
			continue
		}
		y, summary := float64(len(chart.Y.Categories)), stats.Summarise(row.values)
		chart.Y.Categories = append(chart.Y.Categories, row.label)
		for _, value := range row.values {
			dots.Points = append(dots.Points, outcome.Point{X: value / x.per, Y: y})
		}
		medians.Points = append(medians.Points, outcome.Point{X: summary.Median / x.per, Y: y})
		if summary.Bounded {
			intervals.Points = append(intervals.Points, outcome.Point{X: summary.Low / x.per, Y: y}, outcome.Point{X: summary.High / x.per, Y: y})
		}
		chart.Table.Add(ids(row.runs), outcome.Text(row.label), medianCell(summary, x.word))
	}
	chart.Series = []outcome.Series{intervals, dots, medians}
	return chart
}

// stackChart draws a bar for each row, cut into the named parts; values[row][part] are in base units.
func stackChart(title string, x scale, rows, parts []string, values [][]float64, runs []string) *outcome.Chart {
	chart := &outcome.Chart{
		Title: title, X: outcome.Axis{Title: x.title}, Y: outcome.Axis{Categories: rows},
		Table: &outcome.Table{Title: title, Columns: append([]string{"Part"}, rows...)},
	}
	for p, part := range parts {
		series, cells := outcome.Series{Name: part, Style: outcome.Stack, Colour: p}, []outcome.Cell{outcome.Text(part)}
		for r := range rows {
			series.Points = append(series.Points, outcome.Point{X: values[r][p] / x.per, Y: float64(r)})
			cells = append(cells, outcome.Number(values[r][p], x.word))
		}
		chart.Series = append(chart.Series, series)
		chart.Table.Add(runs, cells...)
	}
	return chart
}

func countAxis(title string) scale { return scale{title, 1, units.Count} }

// columnChart draws upright bars side by side; values[label][name] are in base units.
func columnChart(title, xTitle string, y scale, labels, names []string, values [][]float64, runs []string) *outcome.Chart {
	chart := &outcome.Chart{
		Title: title, X: outcome.Axis{Title: xTitle, Categories: labels}, Y: outcome.Axis{Title: y.title},
		Table: &outcome.Table{Title: title, Columns: append([]string{xTitle}, names...)},
	}
	for n, name := range names {
		chart.Series = append(chart.Series, outcome.Series{Name: name, Style: outcome.Bars, Colour: n})
	}
	for i, label := range labels {
		cells := []outcome.Cell{outcome.Text(label)}
		for n := range names {
			chart.Series[n].Points = append(chart.Series[n].Points, outcome.Point{X: float64(i), Y: values[i][n] / y.per})
			cells = append(cells, outcome.Number(values[i][n], y.word))
		}
		chart.Table.Add(runs, cells...)
	}
	return chart
}

// A speedupRow is one line of a speed-up chart.
type speedupRow struct {
	label string
	stats.Comparison
	runs []*run
}

// speedupChart draws the best of the rows, each with its interval, and tabulates all.
func speedupChart(title string, rows []speedupRow) *outcome.Chart {
	const drawn = 24
	estimates := outcome.Series{Name: "speed-up", Style: outcome.Medians}
	intervals := outcome.Series{Name: "95% interval", Style: outcome.Intervals}
	chart := &outcome.Chart{
		Title: title, X: outcome.Axis{Title: speedupAxis.title}, Marks: []outcome.Mark{{Name: "no change", X: 1}},
		Table: &outcome.Table{Title: title, Columns: []string{"Change", "Speed-up"}},
	}
	rows = slices.SortedStableFunc(slices.Values(rows), func(a, b speedupRow) int { return cmp.Compare(b.Speedup, a.Speedup) })
	for i, row := range rows {
		if chart.Table.Add(ids(row.runs), outcome.Text(row.label), speedupCell(row.Comparison)); i >= drawn {
			continue
		}
		chart.Y.Categories, estimates.Points = append(chart.Y.Categories, row.label), append(estimates.Points, outcome.Point{X: row.Speedup, Y: float64(i)})
		if row.Bounded {
			intervals.Points = append(intervals.Points, outcome.Point{X: row.Low, Y: float64(i)}, outcome.Point{X: row.High, Y: float64(i)})
		}
	}
	chart.Series, chart.Reading = []outcome.Series{intervals, estimates}, fmt.Sprintf("The largest is %s, with %s.", speedupText(rows[0].Comparison), rows[0].label)
	return chart
}
