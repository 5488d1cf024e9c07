package reports

import (
	"math"
	"slices"
	"strconv"

	"hdf5lab/internal/logbook/model"
)

// chartHeight is in pixels. The page's script adds what long labels and legends need.
func chartHeight(c *model.Chart) int {
	const frame, row, heatRow, plot = 88, 32, 12, 300
	switch rows := len(c.Y.Categories); {
	case rows == 0:
		return plot
	case c.X.Categories != nil:
		return frame + max(row*min(rows, 6), heatRow*rows)
	default:
		return frame + row*rows
	}
}

type drawnSeries struct {
	Name   string      `json:"name"`
	Style  model.Style `json:"style"`
	Colour int         `json:"colour"`
	// Each point is x, y, z, end, top and its tip, less the empty ones at its end.
	Points [][]any `json:"points"`
}

// chartData is what the page's script draws with ECharts.
func chartData(c *model.Chart) any {
	all := []drawnSeries{}
	for _, s := range c.Series {
		if points := pointsOf(s); len(points) > 0 {
			all = append(all, drawnSeries{s.Name, s.Style, s.Colour, points})
		}
	}
	marks := slices.DeleteFunc(append([]model.Mark{}, c.Marks...), func(m model.Mark) bool { return !isFinite(m.X) })
	return map[string]any{"x": c.X, "y": c.Y, "series": all, "marks": marks, "rowTips": c.RowTips}
}

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// pointsOf keeps five digits, and leaves out what JSON cannot hold.
func pointsOf(s model.Series) (all [][]any) {
	for _, p := range s.Points {
		var point []any
		for _, v := range []float64{p.X, p.Y, p.Z, p.End, p.Top} {
			v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 5, 64), 64) // it was a number
			point = append(point, v)
		}
		if p.Tip != "" {
			point = append(point, printable(p.Tip))
		}
		for len(point) > 2 && point[len(point)-1] == 0.0 {
			point = point[:len(point)-1]
		}
		if isFinite(p.X + p.Y + p.Z + p.End + p.Top) {
			all = append(all, point)
		}
	}
	return all
}

// hasPoints reports a chart with something to draw.
func hasPoints(c *model.Chart) bool {
	return slices.ContainsFunc(c.Series, func(s model.Series) bool { return len(pointsOf(s)) > 0 })
}

// runsBeyond counts the dots that lie past the end of the axis.
func runsBeyond(c *model.Chart) (count int) {
	for _, s := range c.Series {
		for _, p := range s.Points {
			if s.Style == model.Dots && c.X.Max > 0 && p.X > c.X.Max {
				count++
			}
		}
	}
	return count
}
