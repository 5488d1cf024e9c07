package blocks

import (
	"fmt"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
)

func newFio(definition) (block, error) {
	return measuring{
		title: "The ceiling, by fio", needs: []string{"fio"}, wants: probing(experiment.Probes.Fio), show: showFio,
	}, nil
}

// directions are the sides that have rates of their own.
var directions = []evidence.Side{evidence.Write, evidence.Read}

func rateRows(s evidence.Sample) []chart.Row {
	return []chart.Row{chart.RateRow("write", s.Runs, evidence.Write), chart.RateRow("read", s.Runs, evidence.Read)}
}

func showFio(v *experiment.View, samples []evidence.Sample, b *model.Block) {
	s := samples[0]
	writes, reads := s.Rate(evidence.Write), s.Rate(evidence.Read)
	b.Summary = fmt.Sprintf("The storage writes %s and reads %s (%s).",
		units.Rate(writes.Median), units.Rate(reads.Median), s.Newest().Policy)
	rates := chart.Dots("Streaming rate of the storage", chart.Rate, rateRows(s))
	rates.Reading = fmt.Sprintf(
		"fio writes %s. Each writer streams its own file in requests of 1 MiB; their number is %s.",
		chart.MedianText(writes, units.Rate), s.Params["writers"])
	b.Add(model.Part{Chart: rates})
	if v.Baseline.Ranks() > v.Cores()*v.Nodes() {
		b.Warn(fmt.Sprintf("fio ran with one writer for each core of %s, which is fewer than the baseline's ranks. "+
			"If those span more nodes, set ranks-per-node.", units.Plural(v.Nodes(), "node")))
	}
}
