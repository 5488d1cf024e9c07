package chart

import (
	"fmt"
	"strings"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/stats"
	"hdf5lab/internal/units"
)

// CountCell shows a whole number.
func CountCell(n int64) outcome.Cell { return outcome.Number(float64(n), units.Count) }

// BytesCell shows a size.
func BytesCell(n int64) outcome.Cell { return outcome.Number(float64(n), units.Bytes) }

// SecondsCell shows a time.
func SecondsCell(seconds float64) outcome.Cell { return outcome.Number(seconds, units.Seconds) }

// MedianCell shows a median with its interval.
func MedianCell(s stats.Summary, word func(float64) string) outcome.Cell {
	if s.N == 0 {
		return outcome.Text("not measured")
	}
	cell := outcome.Number(s.Median, word)
	if s.Bounded {
		cell.Note = Span(s.Low, s.High, word)
	}
	return cell
}

// SpeedupCell shows a speed-up with its interval. It is empty where nothing was compared.
func SpeedupCell(c stats.Comparison) outcome.Cell {
	if c.Speedup == 0 {
		return outcome.Text("")
	}
	return MedianCell(stats.Summary{N: 1, Median: c.Speedup, Low: c.Low, High: c.High, Bounded: c.Bounded}, units.Factor)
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

// SpeedupText words a speed-up with its interval.
func SpeedupText(c stats.Comparison) string {
	if !c.Bounded {
		return units.Factor(c.Speedup) + " (no interval)"
	}
	return fmt.Sprintf("%s (95%% interval %s)", units.Factor(c.Speedup), Span(c.Low, c.High, units.Factor))
}
