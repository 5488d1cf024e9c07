package blocks

import (
	"fmt"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
)

func newEstimate(definition) (block, error) {
	return derived{"Back of the envelope", showEstimate}, nil
}

func showEstimate(v *experiment.View, b *model.Block) (model.State, string) {
	c, files := v.Baseline, v.Baseline.Benchmark()
	rows, columns := files.Tile()
	payload := float64(files.PayloadBytes())
	b.Add(model.Part{Text: fmt.Sprintf(
		"%s × %s × %s with data × a tile of %d × %d values of %d bytes make %s, in writes of %s.",
		units.Plural(c.Steps, "step"), units.Plural(c.Arrays, "array"), units.Plural(c.Ranks()-c.IdleRanks, "rank"),
		rows, columns, files.ElementBytes(), units.Bytes(payload), units.Bytes(float64(rows*columns*files.ElementBytes())))})
	whole := experiment.StorageOf(v).Ceiling(evidence.Total, payload, payload)
	if !whole.Known() {
		const summary = "The time at the ceiling needs the fio block."
		if v.Lacking("fio") != nil {
			return model.Skipped, summary
		}
		return model.Pending, summary
	}
	baseline := v.BaselineSample()
	runs := append(experiment.StorageOf(v).Fio.IDs(), baseline.IDs()...)
	table := &model.Table{
		Title: "The workload at fio's rates", Columns: []string{"Phase", "At fio's rate", "Baseline", "Share of the ceiling"},
	}
	for _, side := range []evidence.Side{evidence.Write, evidence.Read, evidence.Total} {
		table.Add(runs, model.Text(side.String()),
			chart.MedianCell(experiment.StorageOf(v).Ceiling(side, payload, payload).Summary, units.Seconds),
			chart.MedianCell(baseline.Time(side), units.Seconds), shareCell(v, side, baseline.Runs))
	}
	b.Add(model.Part{Table: table})
	b.Warn(wording.Passing(whole))
	return model.Done, fmt.Sprintf("At fio's rates, writing and reading %s would take %s.", units.Bytes(payload),
		wording.Ceiling(whole))
}
