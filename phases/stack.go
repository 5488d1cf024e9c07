package phases

import (
	"fmt"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/units"
)

func newStack(definition) (block, error) { return derived{"The I/O stack", showStack}, nil }

func showStack(v *view, b *outcome.Block) bool {
	var layers []sample
	for _, w := range append(append([]want{v.fioWant()}, v.iorWants()...), v.baselineWant()) {
		if s := v.sample(w); len(s.runs) > 0 {
			layers = append(layers, s)
		}
	}
	if len(layers) < 2 || layers[len(layers)-1].Kind != benchmarkKind {
		b.Summary = "It needs the baseline, and fio or IOR."
		if v.lacking("fio") != "" && v.lacking("ior") != "" {
			b.State = outcome.Skipped
		}
		return false
	}
	for _, d := range []side{writing, reading} {
		var rows []dotRow
		for _, s := range layers {
			rows = append(rows, s.rateRow(s.Label, d))
		}
		chart := dotChart(fmt.Sprintf("The %s rate at each layer", d), rateAxis, rows)
		chart.Reading = largestDrop(layers, d)
		b.Add(outcome.Part{Chart: chart})
		if d == writing {
			b.Summary = chart.Reading
		}
	}
	if len(layers) == 2 {
		b.Add(outcome.Part{Text: "With IOR installed, the layers between these two are measured as well."})
	}
	return true
}

// largestDrop says so if the intervals of the two layers overlap.
func largestDrop(layers []sample, d side) string {
	const leastLoss = 0.1
	layers = without(layers, func(s sample) bool { return s.rate(d).N == 0 })
	reading, largest := fmt.Sprintf("No layer %ss much slower than the one below it.", d), leastLoss
	for i := 1; i < len(layers); i++ {
		below, above := layers[i-1].rate(d), layers[i].rate(d)
		if lost := 1 - above.Median/below.Median; lost > largest {
			largest = lost
			reading = fmt.Sprintf("The most %s bandwidth is lost from %s to %s: %s, from %s to %s%s.", d, layers[i-1].Label, layers[i].Label, units.Percent(lost),
				units.Rate(below.Median), units.Rate(above.Median), only(below.Overlaps(above), "; the runs vary too much to be sure of it"))
		}
	}
	return reading
}
