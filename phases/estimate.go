package phases

import (
	"fmt"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/units"
)

func newEstimate(definition) (block, error) {
	return derived{"Back of the envelope", showEstimate}, nil
}

func showEstimate(v *view, b *outcome.Block) bool {
	c := v.baseline
	rows, columns := c.Tile()
	written := float64(c.PayloadBytes())
	b.Add(outcome.Part{Text: fmt.Sprintf("%s × %s × %s with data × a tile of %d × %d values of %d bytes make %s, in writes of %s.",
		units.Plural(c.Steps, "step"), units.Plural(c.Arrays, "array"), units.Plural(c.Ranks()-c.IdleRanks, "rank"),
		rows, columns, c.ElementBytes(), units.Bytes(written), units.Bytes(float64(rows*columns*c.ElementBytes())))})
	seconds, ok := v.ceiling(total, written, written)
	if !ok {
		b.Summary = "The time at the ceiling needs the fio block."
		if v.lacking("fio") != "" {
			b.State = outcome.Skipped
		}
		return false
	}
	b.Summary = fmt.Sprintf("At fio's rates, writing and reading %s would take %s.", units.Bytes(written), units.Seconds(seconds))
	fio, baseline := v.sample(v.fioWant()), v.sample(v.baselineWant())
	table := &outcome.Table{Title: "The workload at the ceiling", Columns: []string{"Phase", "At the ceiling", "Baseline", "Share of the ceiling"}}
	for _, d := range []side{writing, reading, total} {
		ideal, _ := v.ceiling(d, written, written)
		measured, share := baseline.time(d), outcome.Text("")
		if measured.N > 0 {
			share = outcome.Number(ideal/measured.Median, units.Percent)
		}
		table.Add(append(ids(fio.runs), ids(baseline.runs)...), outcome.Text(string(d)), outcome.Number(ideal, units.Seconds), medianCell(measured, units.Seconds), share)
		if measured.Bounded && measured.High < ideal && d != total {
			warn(b, fmt.Sprintf("The baseline %ss faster than fio did, so fio's rate is not the limit here: the system's speed varies, or the data is compressed or cached.", d))
		}
	}
	b.Add(outcome.Part{Table: table})
	return true
}
