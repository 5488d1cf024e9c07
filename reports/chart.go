package reports

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
	"github.com/go-echarts/go-echarts/v2/types"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/logbook/model"
)

// These are placeholders. The page's script replaces the colours with those of the theme, and the function names with
// its own functions.
const (
	inkColour, mutedColour, ruleColour = "--ink", "--muted", "--rule"

	secondsTick, plainTick, tipText types.FuncStr = "secondsTick", "plainTick", "tipText"
	intervalShape, bandShape        types.FuncStr = "intervalShape", "bandShape"
)

func seriesColour(index int) string { return fmt.Sprint("--series-", index%7) }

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

// chartData returns the option for ECharts, and the tooltips that all points of a row share.
func chartData(c *model.Chart) any {
	var drawn []drawnSeries
	var names []string
	for _, s := range c.Series {
		if hasFinitePoint(s) {
			drawn, names = append(drawn, seriesOf(s, c)), usertext.AppendNew(names, printable(s.Name))
		}
	}
	for i, mark := range c.Marks {
		if isFinite(mark.X) {
			drawn = append(drawn, markOf(mark, i))
		}
	}
	chart := charts.NewScatter()
	chart.SetGlobalOptions(
		charts.WithAnimation(false), charts.WithXAxisOpts(xAxisOf(c.X)), charts.WithYAxisOpts(yAxisOf(c.Y)),
		charts.WithGridOpts(opts.Grid{Left: "8", Right: "28", Bottom: "24", ContainLabel: opts.Bool(true)}),
		charts.WithTooltipOpts(opts.Tooltip{Formatter: tipText}),
		charts.WithLegendOpts(opts.Legend{
			Show: opts.Bool(len(names) > 1), Top: "0", Data: names, TextStyle: &opts.TextStyle{Color: inkColour},
		}),
	)
	if c.Series[0].Style == model.Heat {
		chart.SetGlobalOptions(charts.WithVisualMapOpts(opts.VisualMap{
			Max: 100, Orient: "horizontal", Left: "center", Top: "0", Text: []string{"most bytes", "fewest"},
			InRange:   &opts.VisualMapInRange{Color: []string{ruleColour, seriesColour(0)}},
			TextStyle: &opts.TextStyle{Color: mutedColour},
		}))
	}
	option := chart.JSON()
	option["series"] = drawn
	delete(option, "color") // each series has its own
	return map[string]any{"option": option, "rowTips": c.RowTips}
}

func xAxisOf(a model.Axis) opts.XAxis {
	axis := opts.XAxis{
		Type: "value", Name: a.Title, NameLocation: "middle",
		AxisLabel: &opts.AxisLabel{Color: mutedColour, HideOverlap: opts.Bool(true), Formatter: plainTick},
		SplitLine: &opts.SplitLine{Show: opts.Bool(a.Categories == nil), LineStyle: &opts.LineStyle{Color: ruleColour}},
	}
	switch {
	case a.Categories != nil:
		axis.Type, axis.Data, axis.AxisLabel.Formatter = "category", a.Categories, ""
		axis.AxisTick = &opts.AxisTick{AlignWithLabel: opts.Bool(true)}
	case a.Log:
		axis.Type = "log"
	}
	if a.Seconds {
		axis.AxisLabel.Formatter = secondsTick
	}
	if a.Max > 0 {
		axis.Max = a.Max
	}
	return axis
}

// yAxisOf lists categories from the top down.
func yAxisOf(a model.Axis) opts.YAxis {
	x := xAxisOf(a)
	axis := opts.YAxis{
		Type:      x.Type,
		Name:      x.Name,
		Data:      x.Data,
		Max:       x.Max,
		AxisLabel: x.AxisLabel,
		SplitLine: x.SplitLine,
	}
	if a.Categories != nil {
		axis.Inverse, axis.AxisLabel.Color = opts.Bool(true), inkColour
	}
	return axis
}

// A drawnSeries adds the options of ECharts that go-echarts has no field for.
type drawnSeries struct {
	charts.SingleSeries
	SymbolOffset []int     `json:"symbolOffset,omitempty"`
	Z            int       `json:"z,omitempty"`
	MarkLine     *markLine `json:"markLine,omitempty"`
}

func seriesOf(s model.Series, c *model.Chart) drawnSeries {
	d := drawnSeries{SingleSeries: charts.SingleSeries{
		Name: printable(s.Name), Type: types.ChartScatter, Data: dataOf(s, c.X.Max),
		ItemStyle: &opts.ItemStyle{Color: seriesColour(s.Colour), Opacity: opts.Float(1)},
	}}
	// The dots of a row lie in a lane above its interval, so that neither hides the other.
	upperLane, lowerLane := []int{0, -8}, []int{0, 4}
	switch s.Style {
	case model.Dots:
		d.SymbolSize, d.SymbolOffset, d.ItemStyle.Opacity = 6, upperLane, opts.Float(0.65)
		if c.Y.Categories == nil {
			d.SymbolOffset = nil
		}
	case model.Medians:
		d.Symbol, d.SymbolSize, d.SymbolOffset, d.Z, d.ItemStyle.Color = "rect", []int{3, 16}, lowerLane, 5, inkColour
	case model.References:
		d.Symbol, d.SymbolSize, d.SymbolOffset, d.Z = "diamond", 10, lowerLane, 4
	case model.Intervals:
		d.Type, d.RenderItem, d.Encode = types.ChartCustom, intervalShape, &opts.Encode{X: []int{0, 2}, Y: 1}
	case model.Bands:
		d.Type, d.RenderItem, d.Encode = types.ChartCustom, bandShape, &opts.Encode{X: []int{0, 2}, Y: 1}
	case model.Bars:
		d.Type, d.BarMaxWidth = types.ChartBar, "36"
	case model.Stack:
		d.Type, d.Stack, d.BarMaxWidth = types.ChartBar, "parts", "22"
	case model.Line:
		d.Type, d.SymbolSize, d.Z = types.ChartLine, 9, 4
	case model.Ideal:
		d.Type, d.Symbol, d.SymbolSize, d.LineStyle = types.ChartLine, "circle", 4, &opts.LineStyle{
			Type:  "dashed",
			Width: 1.5,
		}
	case model.Specks:
		d.SymbolSize = 4
	case model.Points:
		d.SymbolSize = 13
	case model.Heat:
		d.Type, d.ItemStyle = types.ChartHeatMap, nil
	}
	return d
}

// dataOf converts the points of a series, and stores each tooltip as the point's name. It rounds to five digits, and
// leaves out the points that are not finite, since JSON cannot hold them.
func dataOf(s model.Series, mostX float64) (data []opts.ScatterData) {
	for _, p := range s.Points {
		point, values := opts.ScatterData{Name: printable(p.Tip)}, []float64{p.X, p.Y}
		switch {
		case !isFinitePoint(p):
			continue
		case s.Style == model.Intervals, s.Style == model.Bands:
			values = append(values, p.End, p.Z, p.Top)
		case s.Style == model.Heat:
			values = append(values, p.Z)
		case s.Style == model.Dots && mostX > 0 && p.X > mostX:
			values[0], point.Symbol, point.SymbolRotate, point.SymbolSize = mostX, "triangle", -90, 9
		}
		for i, value := range values {
			values[i], _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 5, 64), 64) // it was a number
		}
		point.Value = values
		data = append(data, point)
	}
	return data
}

// Without the precision, ECharts rounds the position of a markLine to the nearest hundredth.
type markLine struct {
	opts.MarkLines
	Precision int `json:"precision"`
	Z         int `json:"z"`
}

type markedValue struct {
	opts.MarkLineNameXAxisItem
	Label     markLabel      `json:"label"`
	LineStyle opts.LineStyle `json:"lineStyle"`
}

type markLabel struct {
	opts.Label
	Distance int `json:"distance"`
}

// markOf draws a vertical line. It adds an invisible point, so that the axis reaches the line, and a wide invisible
// line that is easy to hit with the mouse.
func markOf(mark model.Mark, index int) drawnSeries {
	at, turn := opts.MarkLineNameXAxisItem{Name: mark.Tip, XAxis: mark.X}, index%2
	seen := markedValue{
		at, markLabel{opts.Label{Formatter: mark.Name, Position: "start", Color: inkColour}, 3 + 12*turn},
		opts.LineStyle{Color: seriesColour(2 - turn), Width: 2, Type: []string{"dashed", "dotted"}[turn]},
	}
	wide := markedValue{
		at,
		markLabel{Label: opts.Label{Show: opts.Bool(false)}},
		opts.LineStyle{Color: "rgba(0,0,0,0.01)", Width: 9, Type: "solid"},
	}
	lines := opts.MarkLines{Data: []any{seen, wide}, MarkLineStyle: opts.MarkLineStyle{Symbol: []string{"none", "none"}}}
	return drawnSeries{
		SingleSeries: charts.SingleSeries{Type: types.ChartScatter, Symbol: "none", Data: [][]float64{{mark.X, 0}}},
		MarkLine:     &markLine{lines, -1, 1},
	}
}

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

func isFinitePoint(p model.Point) bool { return isFinite(p.X + p.Y + p.Z + p.End + p.Top) }

func hasFinitePoint(s model.Series) bool { return slices.ContainsFunc(s.Points, isFinitePoint) }

// hasPoints reports a chart with something to draw.
func hasPoints(c *model.Chart) bool { return slices.ContainsFunc(c.Series, hasFinitePoint) }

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
