package experiment

import (
	"slices"

	"hdf5lab/internal/evidence"
	"hdf5lab/internal/stats"
)

// A Ceiling is the time that some bytes would take at fio's rates. N is 0 if that is not known.
// Where fio has too few runs for an interval, Low and High are from its best and its worst run.
type Ceiling struct {
	stats.Summary
}

// Known reports whether fio has run, and there are bytes to move.
func (c Ceiling) Known() bool { return c.N > 0 }

// Holds reports whether the ceiling may be used as a limit.
func (c Ceiling) Holds() bool { return c.Known() }

// CeilingOf is the ceiling for what a run asked of the storage.
func (v *View) CeilingOf(side evidence.Side, r *evidence.Run) Ceiling {
	return v.Ceiling(side, r.Stored.Written, r.Stored.Read)
}

// Ceiling is the ceiling for bytes to write and bytes to read.
func (v *View) Ceiling(side evidence.Side, written, read float64) (c Ceiling) {
	fio := v.Sample(v.FioWant())
	add := func(direction evidence.Side, bytes float64) {
		rates := fio.Rates(direction)
		if bytes == 0 || len(rates) == 0 || side != direction && side != evidence.Total {
			return
		}
		rate := stats.Summarise(rates)
		if !rate.Bounded {
			rate.Low, rate.High = slices.Min(rates), slices.Max(rates)
		}
		c.N, c.Bounded = rate.N, rate.Bounded
		c.Median += bytes / rate.Median
		c.Low += bytes / rate.High
		c.High += bytes / rate.Low
	}
	add(evidence.Write, written)
	add(evidence.Read, read)
	return c
}
