// Package chart turns numbers into charts and table cells. It knows runs only by their names, and judges nothing.
package chart

import (
	"cmp"
	"fmt"
	"slices"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/logbook/model"
)

// A Scale says how values in base units go on an axis and into words.
type Scale struct {
	Title string
	// Unit is one step of the axis, in base units.
	Unit float64
	Word func(float64) string
	kind scaleKind
}

type scaleKind int

const (
	ofOther scaleKind = iota
	ofTimes
	ofRates
	ofShares
)

// The scales of seconds, bytes per second, ratios, and shares of 1.
var (
	Time    = Scale{"time", 1, units.Seconds, ofTimes}
	Rate    = Scale{"rate (MiB/s)", units.MiB, units.Rate, ofRates}
	Speedup = Scale{"speed-up (×)", 1, units.Factor, ofOther}
	Share   = Scale{"share (%)", 0.01, units.Percent, ofShares}
)

// Count returns the scale for a number of things.
func Count(things string) Scale { return Scale{things, 1, units.Count, ofOther} }

// Size returns a scale of bytes, in the unit that a table gives the largest.
func Size(title string, largest float64) Scale {
	name, bytes := units.UnitOfBytes(largest)
	return Scale{title + " (" + name + ")", bytes, units.Bytes, ofOther}
}

// Axis returns one of values on the scale.
func (s Scale) Axis() model.Axis {
	axis := model.Axis{Title: s.Title, Seconds: s.kind == ofTimes}
	if s.kind == ofShares {
		axis.Max = 100
	}
	return axis
}

// New returns an empty chart whose table has the given columns.
func New(title string, columns ...string) *model.Chart {
	return &model.Chart{Title: title, Table: &model.Table{Title: title, Columns: columns}}
}

// A Grid is a table of values in base units: Values[i][j] belongs to Labels[i] and Series[j].
type Grid struct {
	Labels, Series []string
	Values         [][]float64
	Runs           []string
}

func (g Grid) tip(label, series int, word func(float64) string) string {
	return fmt.Sprintf("%s\n%s: %s", g.Labels[label], g.Series[series], word(g.Values[label][series]))
}

// Stack draws a horizontal bar for each label, cut into the series.
func Stack(title string, x Scale, grid Grid) *model.Chart {
	chart := New(title, append([]string{"Part"}, grid.Labels...)...)
	chart.X, chart.Y.Categories = x.Axis(), grid.Labels
	for j, name := range grid.Series {
		series := model.Series{Name: name, Style: model.Stack, Colour: j}
		cells := []model.Cell{model.Text(name)}
		for i := range grid.Labels {
			point := model.Point{X: grid.Values[i][j] / x.Unit, Y: float64(i), Tip: grid.tip(i, j, x.Word)}
			series.Points, cells = append(series.Points, point), append(cells, model.Number(grid.Values[i][j], x.Word))
		}
		chart.Series = append(chart.Series, series)
		chart.Table.Add(grid.Runs, cells...)
	}
	return chart
}

// Columns draws, for each label, an upright bar of each series.
func Columns(title, xTitle string, y Scale, grid Grid) *model.Chart {
	chart := New(title, append([]string{xTitle}, grid.Series...)...)
	chart.X, chart.Y = model.Axis{Title: xTitle, Categories: grid.Labels}, y.Axis()
	for j, name := range grid.Series {
		chart.Series = append(chart.Series, model.Series{Name: name, Style: model.Bars, Colour: j})
	}
	for i, label := range grid.Labels {
		cells := []model.Cell{model.Text(label)}
		for j, value := range grid.Values[i] {
			point := model.Point{X: float64(i), Y: value / y.Unit, Tip: grid.tip(i, j, y.Word)}
			chart.Series[j].Points, cells = append(chart.Series[j].Points, point), append(cells, model.Number(value, y.Word))
		}
		chart.Table.Add(grid.Runs, cells...)
	}
	return chart
}

// AddMark draws a line across a chart of times or of speed-ups, and gives it a row of the table.
func AddMark(c *model.Chart, name string, value model.Cell) {
	c.Marks = append(c.Marks, model.Mark{Name: name, X: *value.Value, Tip: name + ": " + value.Tip()})
	cells := make([]model.Cell, len(c.Table.Columns))
	cells[0], cells[1] = model.Text(name), value
	c.Table.Add(nil, cells...)
	if c.X.Max > 0 {
		c.X.Max = max(c.X.Max, roundUp(*value.Value))
	}
}

// mostRows is the most lines that a chart shows.
const mostRows = 24

// Speedups draws the best of the rows, each with its interval, and tabulates all. It needs at least one.
func Speedups(title string, rows []SpeedupRow) *model.Chart {
	estimates := model.Series{Name: "speed-up", Style: model.Medians}
	intervals := model.Series{Name: "95% interval", Style: model.Intervals}
	chart := New(title, append([]string{"Change"}, SpeedupColumns...)...)
	chart.X = Speedup.Axis()
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b SpeedupRow) int { return cmp.Compare(b.Speedup, a.Speedup) })
	for _, row := range rows {
		chart.Table.Add(row.Runs, append([]model.Cell{model.Text(row.Label)}, SpeedupCells(row.Comparison)...)...)
	}
	for i, row := range rows[:min(len(rows), mostRows)] {
		y := float64(i)
		chart.Y.Categories = append(chart.Y.Categories, row.Label)
		chart.RowTips = append(chart.RowTips, row.Label+"\nspeed-up: "+SpeedupCells(row.Comparison)[0].Tip())
		estimates.Points = append(estimates.Points, model.Point{X: row.Speedup, Y: y})
		if row.Bounded {
			intervals.Points = append(intervals.Points, model.Point{X: row.Low, End: row.High, Y: y})
		}
	}
	chart.Series = []model.Series{intervals, estimates}
	AddMark(chart, "no change", model.Number(1, units.Factor))
	chart.Reading = fmt.Sprintf("The largest is %s, with %s.", SpeedupText(rows[0].Comparison), rows[0].Label)
	if len(rows) > mostRows {
		chart.Reading += fmt.Sprintf(" The %d largest of %d are drawn; the table has all.", mostRows, len(rows))
	}
	return chart
}
