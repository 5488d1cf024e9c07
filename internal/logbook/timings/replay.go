package timings

import (
	"fmt"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/replay"
)

func showReplay(s evidence.Sample, inDetail bool, b *model.Block) {
	r, total := s.Typical(), s.Time(evidence.Total)
	b.Summary = fmt.Sprintf("The replay takes %s in HDF5, for %s. In the program, the same calls took %s.",
		units.Seconds(total.Median), r.Moved(evidence.Total), units.Seconds(r.Metrics[evidence.RecordedS]))
	times := chart.Dots("Time of each replay", chart.Time, []chart.Row{chart.TimeRow("in HDF5", s.Runs, evidence.Total),
		chart.TimeRow("of that, writing", s.Runs, evidence.Write), chart.TimeRow("of that, reading", s.Runs, evidence.Read)})
	chart.AddMark(times, "recorded", chart.SecondsCell(r.Metrics[evidence.RecordedS]))
	times.Reading = "The replay takes " + chart.MedianText(total, units.Seconds) + ". The mark is the one recorded run."
	b.Add(model.Part{Chart: times})
	seen, _ := subject.Seen(r) // it could be read when the run was
	if expected := subject.Expected(r); seen != nil && expected.Seconds != nil && r.Replay.TimesCompare() {
		b.Add(model.Part{Chart: againstRecording(r, expected, seen)})
	}
	if seen != nil && inDetail {
		b.Add(model.Part{Table: datasetTable(seen, r)}, model.Part{Table: programRankTable(seen, r)})
	}
}

// againstRecording shows in which calls a replay is off.
func againstRecording(r *evidence.Run, expected replay.Expected, seen *profile.Observation) *model.Chart {
	grid := chart.Grid{Series: []string{"recorded", "replayed"}, Runs: []string{r.ID}}
	replayed := seen.Slowest()
	for i, name := range []string{"writing", "reading", "creating", "flushing and closing", "opening", "selecting"} {
		if i < len(expected.Seconds) && expected.Seconds[i]+replayed.Seconds[i] > 0 {
			grid.Labels = append(grid.Labels, name)
			grid.Values = append(grid.Values, []float64{expected.Seconds[i], replayed.Seconds[i]})
		}
	}
	c := chart.Columns("Recorded against replayed time", "kind of call", chart.Time, grid)
	c.Reading = fmt.Sprintf("The program spent %s in these calls of HDF5, and this replay %s. The closer each pair is, "+
		"the more the replay can be trusted.", units.Seconds(expected.TotalS), units.Seconds(replayed.TotalS()))
	return c
}
