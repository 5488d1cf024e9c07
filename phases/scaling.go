package phases

import (
	"cmp"
	"fmt"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/units"
)

func newScaling(d definition) (block, error) {
	return newCaseList(map[string]string{"weak": "Weak", "strong": "Strong"}[d.argument]+" scaling",
		func(v *view) []want { return v.scalingWants(d.argument) },
		func(_ *view, samples []sample, b *outcome.Block) { showScaling(samples, b) }), nil
}

// scalingWants doubles the ranks until they fill the nodes, and passes through the baseline and through one full node.
func (v *view) scalingWants(scaling string) []want {
	limit := cmp.Or(v.baseline.MaxRanks, cmp.Or(v.baseline.RanksPerNode, v.cores())*max(v.site.Job.Nodes, v.nodes(v.baseline)))
	counts := []int64{limit, min(limit, v.baseline.Ranks()), min(limit, max(1, v.baseline.RanksPerNode))}
	for n := int64(1); n < limit; n *= 2 {
		counts = append(counts, n)
	}
	slices.Sort(counts)
	var wants []want
	for _, n := range slices.Compact(counts) {
		wants = append(wants, v.timed(units.Plural(n, "rank"), scaled(v.baseline, scaling, n)))
	}
	return wants
}

// scaled returns the baseline on another number of ranks: with its tile under weak scaling, with its whole array under strong.
func scaled(baseline config.Case, scaling string, ranks int64) config.Case {
	c := baseline
	c.Rows, c.Columns = baseline.Tile()
	if c.Scaling = scaling; scaling == "strong" {
		c.Rows, c.Columns = c.Rows*baseline.ProcessRows, c.Columns*baseline.ProcessColumns
	}
	c.ProcessRows, c.ProcessColumns = gridLike(baseline, ranks)
	c.IdleRanks = baseline.IdleRanks * ranks / baseline.Ranks()
	if baseline.FileGroups > 1 {
		c.FileGroups = max(1, ranks/baseline.FileRanks())
	}
	return c
}

// gridLike splits the arrays along the dimensions that the baseline splits, by rows if it splits none.
func gridLike(baseline config.Case, ranks int64) (rows, columns int64) {
	switch {
	case ranks == baseline.Ranks():
		return baseline.ProcessRows, baseline.ProcessColumns
	case baseline.ProcessColumns == 1:
		return ranks, 1
	case baseline.ProcessRows == 1:
		return 1, ranks
	}
	for n := int64(1); n*n <= ranks; n++ {
		if ranks%n == 0 {
			rows = n
		}
	}
	return rows, ranks / rows
}

// efficiency is the rate of each rank against that of the smallest run: 1 is ideal, for weak and strong scaling alike.
func efficiency(first, s sample, d side) float64 {
	return s.rate(d).Median / float64(s.Ranks()) / (first.rate(d).Median / float64(first.Ranks()))
}

func showScaling(samples []sample, b *outcome.Block) {
	first, last := samples[0], samples[len(samples)-1]
	chart := &outcome.Chart{
		Title: "Rate against ranks", X: outcome.Axis{Title: "ranks"}, Y: outcome.Axis{Title: rateAxis.title},
		Table: &outcome.Table{Title: b.Title, Columns: []string{"Ranks", "Nodes", "Payload", "Write", "Read", "Write efficiency", "Read efficiency"}},
	}
	for colour, d := range []side{writing, reading} {
		name := string(d)
		line, dots := outcome.Series{Name: name, Style: outcome.Line, Colour: colour}, outcome.Series{Name: name, Style: outcome.Dots, Colour: colour}
		ideal := outcome.Series{Name: "ideal " + name, Style: outcome.Ideal, Colour: colour}
		for i, s := range samples {
			x, rate := float64(i), s.rate(d).Median
			line.Points = append(line.Points, outcome.Point{X: x, Y: rate / units.MiB})
			ideal.Points = append(ideal.Points, outcome.Point{X: x, Y: rate / efficiency(first, s, d) / units.MiB})
			for _, value := range d.rates(s.runs) {
				dots.Points = append(dots.Points, outcome.Point{X: x, Y: value / units.MiB})
			}
		}
		chart.Series = append(chart.Series, line, dots, ideal)
	}
	for _, s := range samples {
		chart.X.Categories = append(chart.X.Categories, fmt.Sprint(s.Ranks())+only(last.newest().nodes() > 1, " on "+units.Plural(s.newest().nodes(), "node")))
		chart.Table.Add(ids(s.runs), countCell(s.Ranks()), countCell(s.newest().nodes()), bytesCell(s.Case.PayloadBytes()), medianCell(s.rate(writing), units.Rate), medianCell(s.rate(reading), units.Rate),
			outcome.Number(efficiency(first, s, writing), units.Percent), outcome.Number(efficiency(first, s, reading), units.Percent))
	}
	b.Summary = "Only one rank count was measured" + either(b.Left > 0, " so far.", "; raise max-ranks, or run on more cores.")
	chart.Reading = "One point shows no trend."
	if len(samples) > 1 {
		b.Summary = fmt.Sprintf("On %s, writes reach %s of ideal scaling and reads %s.", units.Plural(last.Ranks(), "rank"),
			units.Percent(efficiency(first, last, writing)), units.Percent(efficiency(first, last, reading)))
		chart.Reading = fmt.Sprintf("From %d to %d ranks, the write rate goes from %s to %s.", first.Ranks(), last.Ranks(), units.Rate(first.rate(writing).Median), units.Rate(last.rate(writing).Median))
	}
	b.Add(outcome.Part{Chart: chart})
}
