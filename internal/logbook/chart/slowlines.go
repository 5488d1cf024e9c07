package chart

import (
	"strings"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/logbook/model"
)

// SlowLinesTitle is that of the table.
const SlowLinesTitle = "The slow lines"

// SlowLines is the table of where the time of each line goes, or nothing.
func SlowLines(lines []diagnose.Line, runs []string) []model.Part {
	if len(lines) == 0 {
		return nil
	}
	table := &model.Table{Title: SlowLinesTitle, Columns: []string{"Line", "Time", "Where it goes", "Why"}}
	for _, l := range lines {
		why := usertext.Sentences(strings.Join(l.Measures, " "), l.Verdict())
		table.Add(runs, model.Text(l.Where), SecondsCell(l.Seconds), model.Text(l.Account()), model.Text(why))
	}
	return []model.Part{{Table: table}}
}
