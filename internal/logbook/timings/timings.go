// Package timings shows the timed runs of a subject: their times, and what happened in the median run.
package timings

import (
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
)

// Show adds the times of a measured sample to a block; in detail, also what happened in its median run.
func Show(on subject.Medium, s evidence.Sample, inDetail bool, b *model.Block) {
	switch on {
	case subject.OnBenchmark:
		showBenchmark(s, inDetail, b)
	case subject.OnProgram:
		showProgram(s, inDetail, b)
	case subject.OnReplay:
		showReplay(s, inDetail, b)
	default:
		b.Summary = "It takes " + chart.MedianText(s.Time(evidence.Total), units.Seconds) + "."
	}
}
