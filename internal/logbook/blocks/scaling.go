package blocks

import (
	"fmt"
	"slices"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
)

func newScaling(d definition) (block, error) {
	return sweeping{
		title: map[string]string{"weak": "Weak", "strong": "Strong"}[d.argument] + " scaling",
		cases: func(v *experiment.View) []evidence.Want { return experiment.ProbesOf(v).Scaling(d.argument) },
		show:  showScaling,
	}, nil
}

func showScaling(_ *experiment.View, samples []evidence.Sample, b *model.Block) {
	first, last := samples[0], samples[len(samples)-1]
	efficiency := func(s evidence.Sample, side evidence.Side) model.Cell {
		return model.Number(s.Rate(side).Median/experiment.IdealRate(first, s, side), units.Percent)
	}
	rates := &model.Chart{
		Title: "Rate against ranks", X: model.Axis{Title: "ranks"}, Y: chart.Rate.Axis(),
		Series: slices.Concat(scalingSeries(samples, evidence.Write, 0), scalingSeries(samples, evidence.Read, 1)),
		Table: &model.Table{
			Title:   b.Title,
			Columns: []string{"Ranks", "Nodes", "Payload", "Write", "Read", "Write efficiency", "Read efficiency"},
		},
	}
	for _, s := range samples {
		label, nodes := fmt.Sprint(s.Ranks()), s.Newest().Nodes()
		if last.Newest().Nodes() > 1 {
			label += " on " + units.Plural(nodes, "node")
		}
		rates.X.Categories = append(rates.X.Categories, label)
		rates.Table.Add(s.IDs(), chart.CountCell(s.Ranks()), chart.CountCell(nodes),
			chart.BytesCell(s.Case.Benchmark().PayloadBytes()),
			chart.MedianCell(s.Rate(evidence.Write), units.Rate), chart.MedianCell(s.Rate(evidence.Read), units.Rate),
			efficiency(s, evidence.Write), efficiency(s, evidence.Read))
	}
	b.Add(model.Part{Chart: rates})
	if len(samples) == 1 {
		rates.Reading = "One point shows no trend."
		b.Summary = "Only one rank count was measured; raise max-ranks, or run on more cores."
		if b.Left > 0 {
			b.Summary = "Only one rank count was measured so far."
		}
		return
	}
	b.Summary = fmt.Sprintf("On %s, writes reach %s of ideal scaling and reads %s.", units.Plural(last.Ranks(), "rank"),
		efficiency(last, evidence.Write).Text, efficiency(last, evidence.Read).Text)
	rates.Reading = fmt.Sprintf("From %d to %d ranks, the write rate goes from %s to %s.", first.Ranks(), last.Ranks(),
		units.Rate(first.Rate(evidence.Write).Median), units.Rate(last.Rate(evidence.Write).Median))
}

func scalingSeries(samples []evidence.Sample, side evidence.Side, colour int) []model.Series {
	medians := model.Series{Name: side.String(), Style: model.Line, Colour: colour}
	dots := model.Series{Name: side.String(), Style: model.Dots, Colour: colour}
	ideal := model.Series{Name: "ideal " + side.String(), Style: model.Ideal, Colour: colour}
	for i, s := range samples {
		median := fmt.Sprintf("%s on %s\nmedian: %s", side, units.Plural(s.Ranks(), "rank"),
			chart.MedianCell(s.Rate(side), units.Rate).Tip())
		at := func(rate float64, name string) model.Point {
			return model.Point{X: float64(i), Y: rate / chart.Rate.Unit, Tip: median + "\n" + name + ": " + units.Rate(rate)}
		}
		rate := s.Rate(side).Median / chart.Rate.Unit
		medians.Points = append(medians.Points, model.Point{X: float64(i), Y: rate, Tip: median})
		ideal.Points = append(ideal.Points, at(experiment.IdealRate(samples[0], s, side), "ideal"))
		for _, rate := range s.Rates(side) {
			dots.Points = append(dots.Points, at(rate, "one run"))
		}
	}
	return []model.Series{medians, dots, ideal}
}
