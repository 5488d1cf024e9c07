package experiment

import (
	"cmp"
	"fmt"
	"slices"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/logbook/chart"
)

// A Ceiling is the time that some bytes would take at fio's rates. N is 0 if that is not known.
// Where fio has too few runs for an interval, Low and High are from its best and its worst run.
type Ceiling struct {
	stats.Summary
	// PassedBy names the fastest case of the same work that took less, in PassedS. It is "" if there is none.
	PassedBy string
	PassedS  float64
}

// Known reports whether fio has run, and there are bytes to move.
func (c Ceiling) Known() bool { return c.N > 0 }

// Holds reports whether the ceiling may be used as a limit. One that was passed is only fio's time.
func (c Ceiling) Holds() bool { return c.Known() && c.PassedBy == "" }

// Text words the time with its interval.
func (c Ceiling) Text() string { return chart.MedianText(c.Summary, units.Seconds) }

// Passing says that the ceiling was passed, or returns "".
func (c Ceiling) Passing() string {
	if c.PassedBy == "" {
		return ""
	}
	return fmt.Sprintf("At fio's rate the bytes take %s, but %s took %s, so that rate is no ceiling for this workload.",
		c.Text(), c.PassedBy, units.Seconds(c.PassedS))
}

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
		rate := spanned(rates)
		c.N, c.Bounded = rate.N, rate.Bounded
		c.Median += bytes / rate.Median
		c.Low += bytes / rate.High
		c.High += bytes / rate.Low
	}
	add(evidence.Write, written)
	add(evidence.Read, read)
	if !c.Known() {
		return c
	}
	if name, seconds := v.fastest(side); name != "" && seconds < c.Median {
		c.PassedBy, c.PassedS = name, seconds
	}
	return c
}

// fastest returns the case of the baseline's work with the least median time, of all that were timed for any reason.
// One run alone may be luck, so it counts only for the baseline.
func (v *View) fastest(side evidence.Side) (name string, seconds float64) {
	consider := func(runs evidence.Runs, least int) {
		times := runs.Times(side)
		if len(times) < least {
			return
		}
		if median := stats.Median(times); name == "" || median < seconds {
			name, seconds = cmp.Or(runs[0].Case.Change(v.Baseline), "the baseline"), median
		}
	}
	consider(v.BaselineSample().Runs, 1)
	_, restart := v.Repeats(v.baselineWant, v.Site)
	for _, runs := range slices.DeleteFunc(v.Timings(), v.otherWork) {
		consider(runs.Where(func(r *evidence.Run) bool { return r.Number >= restart && r.Site.Comparable(v.Site) }), 2)
	}
	return name, seconds
}

// otherWork reports runs of one case that differs from the baseline in more than knobs.
func (v *View) otherWork(runs evidence.Runs) bool {
	other, known := v.isOtherWork[runs[0]]
	if !known {
		other = !evidence.OnlyKnobs(runs[0].Case.Differences(v.Baseline)...)
		v.isOtherWork[runs[0]] = other
	}
	return other
}
