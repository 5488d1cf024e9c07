package blocks

import (
	"fmt"

	"hdf5lab/internal/chart"
	"hdf5lab/internal/evidence"
	"hdf5lab/internal/experiment"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/units"
)

func newEstimate(definition) (block, error) {
	return derived{"Back of the envelope", showEstimate}, nil
}

func showEstimate(v *experiment.View, b *outcome.Block) (outcome.State, string) {
	c := v.Baseline
	rows, columns := c.Tile()
	payload := float64(c.PayloadBytes())
	b.Add(outcome.Part{Text: fmt.Sprintf(
		"%s × %s × %s with data × a tile of %d × %d values of %d bytes make %s, in writes of %s.",
		units.Plural(c.Steps, "step"), units.Plural(c.Arrays, "array"), units.Plural(c.Ranks()-c.IdleRanks, "rank"),
		rows, columns, c.ElementBytes(), units.Bytes(payload), units.Bytes(float64(rows*columns*c.ElementBytes())))})
	whole := v.Ceiling(evidence.Total, payload, payload)
	if !whole.Known() {
		const summary = "The time at the ceiling needs the fio block."
		if v.Lacking("fio") != "" {
			return outcome.Skipped, summary
		}
		return outcome.Pending, summary
	}
	baseline := v.BaselineSample()
	runs := append(v.Sample(v.FioWant()).IDs(), baseline.IDs()...)
	table := &outcome.Table{
		Title: "The workload at the ceiling", Columns: []string{"Phase", "At the ceiling", "Baseline", "Share of the ceiling"},
	}
	for _, side := range []evidence.Side{evidence.Write, evidence.Read, evidence.Total} {
		ceiling, measured, share := v.Ceiling(side, payload, payload), baseline.Time(side), outcome.Text("")
		if measured.N > 0 {
			share = outcome.Number(ceiling.Median/measured.Median, units.Percent)
		}
		table.Add(runs, outcome.Text(side.String()), chart.SecondsCell(ceiling.Median),
			chart.MedianCell(measured, units.Seconds), share)
		if measured.Bounded && measured.High < ceiling.Median && side != evidence.Total {
			b.Warn(fmt.Sprintf("The baseline %ss faster than fio did, so fio's rate is not the limit here: "+
				"the system's speed varies, or the data is compressed or cached.", side))
		}
	}
	b.Add(outcome.Part{Table: table})
	return outcome.Done, fmt.Sprintf("At fio's rates, writing and reading %s would take %s.",
		units.Bytes(payload), units.Seconds(whole.Median))
}
