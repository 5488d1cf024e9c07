package timings

import (
	"cmp"
	"fmt"
	"slices"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/tools/result"
)

func showProgram(s evidence.Sample, inDetail bool, b *model.Block) {
	r, whole := s.Typical(), s.Time(evidence.Wall)
	seen, _ := subject.Seen(r) // it could be read when the run was
	rows := []chart.Row{chart.TimeRow("whole run", s.Runs, evidence.Wall)}
	took := "The baseline's one run took " + units.Seconds(whole.Median)
	if whole.N > 1 {
		took = fmt.Sprintf("The baseline's %d runs took a median of %s", whole.N, units.Seconds(whole.Median))
	}
	b.Summary = took + "."
	if seen != nil {
		rows = append(rows, chart.TimeRow("in HDF5", s.Runs, evidence.Total),
			chart.TimeRow("of that, writing", s.Runs, evidence.Write), chart.TimeRow("of that, reading", s.Runs, evidence.Read))
		b.Summary = fmt.Sprintf("%s, of which %s is in HDF5, for %s.", took,
			units.Percent(s.Time(evidence.Total).Median/whole.Median), r.Moved(evidence.Total))
	}
	times := chart.Dots("Time of each run", chart.Time, rows)
	times.Reading = "In these runs, the whole run takes " + chart.MedianText(whole,
		units.Seconds) + ", its start included."
	b.Add(model.Part{Chart: times})
	if inDetail {
		b.Warn(usertext.Sentence(s.OutputDoubt().String()))
	}
	if seen == nil || !inDetail {
		return
	}
	b.Add(model.Part{Facts: programFacts(seen, r)}, model.Part{Table: datasetTable(seen, r)},
		model.Part{Table: programRankTable(seen, r)})
	named := slices.DeleteFunc(r.Case.Keys(), func(key string) bool { return !r.Case.Names(key) })
	if asked := effectTable(r, named); len(asked.Rows) > 0 {
		b.Add(model.Part{Table: asked})
	}
}

func programFacts(seen *profile.Observation, r *evidence.Run) []model.Fact {
	output := units.Plural(subject.Digest(r).Files, "HDF5 file") + ", " + units.Bytes(r.Metrics[evidence.FileBytes])
	facts := []model.Fact{
		{Name: "Command", Value: r.Case.Command}, {Name: "HDF5", Value: seen.Library.HDF5}, {Name: "Output", Value: output},
	}
	if seen.Calls[profile.Writing] > 0 {
		facts = append(facts, seenFact("Every element written once", seen.Covered))
	}
	if seen.SharingRanks > 1 {
		facts = append(facts, model.Fact{Name: "MPI-IO layer", Value: cmp.Or(seen.Layer, subject.CannotTell)},
			seenFact("All ranks read and write alike", seen.SameTransfers), seenFact("All ranks open alike", seen.SameCalls))
	}
	return facts
}

func seenFact(name string, holds bool) model.Fact {
	if holds {
		return model.Fact{Name: name, Value: "yes"}
	}
	return model.Fact{Name: name, Value: "not seen"}
}

// typeClasses are the words for H5T_class_t.
var typeClasses = map[int]string{
	0: "integer", 1: "float", 3: "string", 4: "bit field", 6: "compound", 7: "reference", 8: "enum", 9: "sequence",
	10: "array",
}

func storageCell(d profile.Dataset) model.Cell {
	cell := model.Cell{Text: "contiguous", Note: fmt.Sprintf("%s of %.0f-byte %s",
		cmp.Or(units.Extents(d.Dims), "one"), d.ElementBytes, cmp.Or(typeClasses[d.TypeClass], "other"))}
	switch {
	case d.StorageUnknown:
		cell.Text = "not asked, since that would communicate"
	case d.Chunk != nil && d.Filtered:
		cell.Text = "filtered chunks of " + units.Extents(d.Chunk)
	case d.Chunk != nil:
		cell.Text = "chunks of " + units.Extents(d.Chunk)
	}
	return cell
}

func datasetTable(seen *profile.Observation, r *evidence.Run) *model.Table {
	const shown = 48
	table := &model.Table{
		Title:   "Datasets; one row stands for those whose names differ only in digits",
		Columns: []string{"Dataset", "Stored as", "Access", "Selection", "Calls", "Bytes", "Time"},
	}
	if len(seen.Datasets) > shown {
		table.Title += fmt.Sprintf(". These are the %d costliest of %d", shown, len(seen.Datasets))
	}
	for _, d := range seen.Datasets[:min(shown, len(seen.Datasets))] {
		mode := ""
		if d.Shared {
			phase := result.Phase{Sampled: int64(d.CollectiveAsked), SampledCollective: int64(d.CollectiveDone),
				Causes: d.Causes}
			mode = phase.Mode()
		}
		add := func(access string, f profile.Flow) {
			if f.Calls > 0 {
				table.Add([]string{r.ID}, model.Text(d.Name), storageCell(d), model.Cell{Text: access, Note: mode},
					model.Text(units.Extents(f.Selection)), model.Number(f.Calls, units.Count),
					model.Number(f.Bytes, units.Bytes), chart.SecondsCell(f.NS/1e9))
			}
		}
		add("write", d.Write)
		add("read", d.Read)
	}
	return table
}

func programRankTable(seen *profile.Observation, r *evidence.Run) *model.Table {
	table, shown := newRankTable(len(seen.Ranks), func(i int) float64 { return seen.Ranks[i].TotalS() })
	table.Columns = []string{"Rank", "Host", "Bytes", "Writing", "Reading", "Creating", "Flushing and closing", "Opening"}
	if seen.Calls[profile.Selecting] > 0 {
		table.Columns = append(table.Columns, "Selecting")
	}
	for _, i := range shown {
		rank := seen.Ranks[i]
		cells := []model.Cell{
			chart.CountCell(int64(rank.Number)), model.Text(rank.Host), model.Number(rank.Bytes, units.Bytes),
		}
		for _, seconds := range rank.Seconds[:len(table.Columns)-len(cells)] {
			cells = append(cells, chart.SecondsCell(seconds))
		}
		table.Add([]string{r.ID}, cells...)
	}
	if len(seen.Ranks) == 1 {
		table.Title = "The time in each kind of call"
		table.Columns, table.Rows[0].Cells = table.Columns[1:], table.Rows[0].Cells[1:]
	}
	return table
}
