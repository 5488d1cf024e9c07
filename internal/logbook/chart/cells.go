package chart

import (
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/logbook/model"
)

// CountCell shows a whole number.
func CountCell(n int64) model.Cell { return model.Number(float64(n), units.Count) }

// BytesCell shows a size.
func BytesCell(n int64) model.Cell { return model.Number(float64(n), units.Bytes) }

// SecondsCell shows a time.
func SecondsCell(seconds float64) model.Cell { return model.Number(seconds, units.Seconds) }

// MedianCell shows a median with its interval.
func MedianCell(s stats.Summary, word func(float64) string) model.Cell {
	if s.N == 0 {
		return model.Text("not measured")
	}
	cell := model.Number(s.Median, word)
	if s.Bounded {
		cell.Note, cell.Interval = Span(s.Low, s.High, word), &[2]float64{s.Low, s.High}
	}
	return cell
}

// SpeedupColumns are the titles of SpeedupCells.
var SpeedupColumns = []string{"Speed-up", "Before", "After"}

// SpeedupCells shows a speed-up with its interval, and the two medians that it is the ratio of. They are empty where
// nothing was compared.
func SpeedupCells(c stats.Comparison) []model.Cell {
	if c.Speedup == 0 {
		return make([]model.Cell, len(SpeedupColumns))
	}
	speedup := stats.Summary{N: 1, Median: c.Speedup, Low: c.Low, High: c.High, Bounded: c.Bounded}
	return []model.Cell{MedianCell(speedup, units.Factor), SecondsCell(c.BeforeS), SecondsCell(c.AfterS)}
}

// SpeedupTable returns an empty table with some columns of words on either side of SpeedupColumns.
func SpeedupTable(title string, left []string, right ...string) *model.Table {
	return &model.Table{Title: title, Columns: slices.Concat(left, SpeedupColumns, right)}
}

// AddSpeedup adds a row to a SpeedupTable.
func AddSpeedup(table *model.Table, runs, left []string, c stats.Comparison, right ...string) {
	texts := func(words []string) (cells []model.Cell) {
		for _, word := range words {
			cells = append(cells, model.Text(word))
		}
		return cells
	}
	table.Add(runs, slices.Concat(texts(left), SpeedupCells(c), texts(right))...)
}

// A SpeedupRow is one line of a speed-up chart.
type SpeedupRow struct {
	Label string
	stats.Comparison
	Runs []string
}

// Span words an interval. A unit that both ends share is given once.
func Span(low, high float64, word func(float64) string) string {
	from, to := word(low), word(high)
	if from == to {
		return to
	}
	if _, unit, ok := strings.Cut(to, " "); ok {
		from = strings.TrimSuffix(from, " "+unit)
	}
	return from + " to " + to
}

// MedianText words a median with its interval and the number of runs.
func MedianText(s stats.Summary, word func(float64) string) string {
	runs := units.Plural(s.N, "run")
	if !s.Bounded {
		return fmt.Sprintf("%s (%s, no interval)", word(s.Median), runs)
	}
	return fmt.Sprintf("%s (95%% interval %s, %s)", word(s.Median), Span(s.Low, s.High, word), runs)
}

// SpeedupText words a speed-up with its two medians and its interval.
func SpeedupText(c stats.Comparison) string {
	interval := "no interval"
	if c.Bounded {
		interval = "95% interval " + Span(c.Low, c.High, units.Factor)
	}
	return fmt.Sprintf("%s (from %s to %s; %s)", units.Factor(c.Speedup), units.Seconds(c.BeforeS),
		units.Seconds(c.AfterS), interval)
}
