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

func newStack(definition) (block, error) { return derived{"The I/O stack", showStack}, nil }

func showStack(v *experiment.View, b *model.Block) (state model.State, summary string) {
	var layers []evidence.Sample
	for _, w := range append([]evidence.Want{experiment.ProbesOf(v).Fio()}, iorWants(v)...) {
		if s := v.Sample(w); s.Measured() {
			layers = append(layers, s)
		}
	}
	baseline := v.BaselineSample()
	if len(layers) == 0 || !baseline.Measured() {
		summary = "It needs the baseline, and fio or IOR."
		if v.Lacking("fio") != nil && v.Lacking("ior") != nil {
			return model.Skipped, summary
		}
		return model.Pending, summary
	}
	layers = append(layers, baseline)
	for _, side := range directions {
		var rows []chart.Row
		for _, s := range layers {
			rows = append(rows, chart.RateRow(s.Label, s.Runs, side))
		}
		rates := chart.Dots(fmt.Sprintf("The %s rate at each layer", side), chart.Rate, rows)
		rates.Reading = largestDrop(layers, side)
		b.Add(model.Part{Chart: rates})
	}
	if len(layers) == 2 {
		b.Add(model.Part{Text: "With IOR installed, the layers between these two are measured as well."})
	}
	return model.Done, largestDrop(layers, evidence.Write)
}

// largestDrop takes the layers from the storage up. It says so if the intervals of the two layers overlap.
func largestDrop(layers []evidence.Sample, side evidence.Side) string {
	const leastLoss = 0.1
	layers = slices.DeleteFunc(slices.Clone(layers), func(s evidence.Sample) bool { return len(s.Rates(side)) == 0 })
	reading, largest := fmt.Sprintf("No layer %ss much slower than the one below it.", side), leastLoss
	for i := 1; i < len(layers); i++ {
		below, above := layers[i-1].Rate(side), layers[i].Rate(side)
		lost := 1 - above.Median/below.Median
		if lost <= largest {
			continue
		}
		doubt := ""
		if below.Overlaps(above) {
			doubt = "; the runs vary too much to be sure of it"
		}
		largest = lost
		reading = fmt.Sprintf("The most %s bandwidth is lost from %s to %s: %s, from %s to %s%s.", side,
			layers[i-1].Label, layers[i].Label, units.Percent(lost), units.Rate(below.Median), units.Rate(above.Median), doubt)
	}
	return reading
}
