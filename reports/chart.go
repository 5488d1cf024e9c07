package reports

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"hdf5lab/internal/outcome"
)

// Colours are names of the page's CSS variables. The page's script fills them in for the theme in use.
const (
	inkColour   = "var(--ink)"
	mutedColour = "var(--muted)"
	ruleColour  = "var(--rule)"
)

func colour(index int) string {
	const paletteSize = 7
	return fmt.Sprintf("var(--series-%d)", index%paletteSize)
}

// chartHeight is in pixels.
func chartHeight(c *outcome.Chart) int {
	const frame, row, plot = 92, 30, 300
	if rows := len(c.Y.Categories); rows > 0 && (c.X.Categories == nil || rows < 8) {
		return frame + row*min(rows, 24)
	}
	return plot
}

// chartOption returns the ECharts option, to be placed in the page as JSON. go-echarts' own
// rendering is not used: it does not escape text, and it loads ECharts from the network.
func chartOption(c *outcome.Chart) any {
	chart := charts.NewScatter()
	var legend []string
	for _, s := range c.Series {
		if len(s.Points) == 0 {
			continue
		}
		chart.MultiSeries = append(chart.MultiSeries, series(s))
		if s.Style == outcome.Heat {
			chart.SetGlobalOptions(charts.WithVisualMapOpts(opts.VisualMap{
				Max: 100, Orient: "horizontal", Left: "center", Top: "0", Text: []string{"most bytes", "fewest"},
				InRange:   &opts.VisualMapInRange{Color: []string{ruleColour, colour(0)}},
				TextStyle: &opts.TextStyle{Color: mutedColour},
			}))
		}
		if !slices.Contains(legend, s.Name) {
			legend = append(legend, s.Name)
		}
	}
	for i, mark := range c.Marks {
		chart.MultiSeries = append(chart.MultiSeries, markSeries(mark, i))
	}
	yLabelColour := inkColour
	if c.Y.Categories == nil {
		yLabelColour = mutedColour
	}
	chart.SetGlobalOptions(
		charts.WithAnimation(false),
		charts.WithTooltipOpts(opts.Tooltip{Show: opts.Bool(true), Trigger: "item"}),
		charts.WithLegendOpts(opts.Legend{
			Show: opts.Bool(len(legend) > 1), Top: "0", Data: legend, TextStyle: &opts.TextStyle{Color: inkColour},
		}),
		charts.WithGridOpts(opts.Grid{Left: "24", Right: "28", Top: "44", Bottom: "28", ContainLabel: opts.Bool(true)}),
		charts.WithXAxisOpts(opts.XAxis{
			Type: axisType(c.X), Name: c.X.Title, NameLocation: "middle", NameGap: 26,
			AxisLabel: &opts.AxisLabel{Color: mutedColour, HideOverlap: opts.Bool(true)}, SplitLine: splitLine(c.X),
		}),
		charts.WithYAxisOpts(opts.YAxis{
			Type: axisType(c.Y), Name: c.Y.Title, Data: c.Y.Categories, Inverse: opts.Bool(c.Y.Categories != nil),
			AxisLabel: &opts.AxisLabel{Color: yLabelColour}, SplitLine: splitLine(c.Y),
		}),
	)
	chart.SetXAxis(c.X.Categories).Validate()
	return chart.JSON()
}

func axisType(a outcome.Axis) string {
	if a.Categories != nil {
		return "category"
	}
	return "value"
}

func splitLine(a outcome.Axis) *opts.SplitLine {
	return &opts.SplitLine{Show: opts.Bool(a.Categories == nil), LineStyle: &opts.LineStyle{Color: ruleColour}}
}

func series(s outcome.Series) charts.SingleSeries {
	fill := &opts.ItemStyle{Color: colour(s.Colour)}
	drawn := charts.SingleSeries{Name: s.Name, Type: "scatter", Data: points(s), ItemStyle: fill}
	switch s.Style {
	case outcome.Dots:
		drawn.SymbolSize = 8
		fill.Opacity = opts.Float(0.6)
	case outcome.Medians:
		drawn.Symbol, drawn.SymbolSize = "rect", []int{3, 20}
		fill.Color, fill.Opacity = inkColour, opts.Float(1)
	case outcome.Intervals:
		drawn.Type, drawn.Symbol = "line", "none"
		fill.Opacity = opts.Float(0)
		drawn.LineStyle = &opts.LineStyle{Color: fill.Color, Width: 14, Opacity: opts.Float(0.22)}
	case outcome.Bars:
		drawn.Type = "bar"
		drawn.BarMaxWidth = "36"
	case outcome.Stack:
		drawn.Type = "bar"
		drawn.Stack = "parts"
		drawn.BarMaxWidth = "22"
	case outcome.Line:
		drawn.Type = "line"
		drawn.SymbolSize = 7
	case outcome.Specks:
		drawn.SymbolSize = 3
		fill.Opacity = opts.Float(0.8)
	case outcome.Heat:
		drawn.Type = "heatmap"
		drawn.ItemStyle = nil
	case outcome.Ideal:
		drawn.Type, drawn.Symbol = "line", "none"
		fill.Opacity = opts.Float(0)
		drawn.LineStyle = &opts.LineStyle{Color: fill.Color, Type: "dashed", Width: 1.5}
	}
	return drawn
}

// points keeps five digits, and leaves out what JSON cannot hold. A gap separates the pairs of Intervals.
func points(s outcome.Series) []any {
	short := func(v float64) float64 {
		v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 5, 64), 64)
		return v
	}
	var data []any
	for i, p := range s.Points {
		point := []float64{short(p.X), short(p.Y)}
		if s.Style == outcome.Heat {
			point = append(point, short(p.Z))
		}
		if sum := p.X + p.Y + p.Z; !math.IsNaN(sum) && !math.IsInf(sum, 0) {
			data = append(data, point)
		}
		if s.Style == outcome.Intervals && i%2 == 1 {
			data = append(data, "-")
		}
	}
	return data
}

// markSeries draws a vertical line. It puts an invisible point on the line, so that the axis extends to it.
func markSeries(mark outcome.Mark, index int) charts.SingleSeries {
	tint := colour(2 - index%2)
	return charts.SingleSeries{
		Type: "scatter", Symbol: "none", Data: [][]float64{{mark.X, 0}},
		MarkLines: &opts.MarkLines{
			Data: []any{opts.MarkLineNameXAxisItem{Name: mark.Name, XAxis: mark.X}},
			MarkLineStyle: opts.MarkLineStyle{
				Symbol:    []string{"none", "none"},
				LineStyle: &opts.LineStyle{Color: tint, Width: 2, Type: []string{"dashed", "dotted"}[index%2]},
				Label:     &opts.Label{Show: opts.Bool(true), Formatter: "{b}", Position: "start", Color: inkColour},
			},
		},
	}
}
