package experiment

import (
	"slices"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/lab/evidence"
)

// A Ceiling is the time that some bytes would take at fio's rates. N is 0 if that is not known.
// Where fio has too few runs for an interval, Low and High are from its best and its worst run.
type Ceiling struct {
	stats.Summary
	// PassedBy is the fastest case of the same work, if that was faster than the ceiling.
	PassedBy *Timing
}

// A Timing is the median time of a case. Its Change is over the baseline, and so empty for the baseline itself.
type Timing struct {
	Change  string
	Seconds float64
}

// Known reports whether fio has run, and there are bytes to move.
func (c Ceiling) Known() bool { return c.N > 0 }

// Holds reports whether the ceiling may be used as a limit. It may not once a case has been faster.
func (c Ceiling) Holds() bool { return c.Known() && c.PassedBy == nil }

// Storage is what fio has measured of the file system under scratch.
type Storage struct {
	Fio  evidence.Sample
	view *View
}

// StorageOf gathers the runs of fio.
func StorageOf(v *View) Storage { return Storage{v.Sample(ProbesOf(v).Fio()), v} }

// CeilingOf is the ceiling for what a run asked of the storage.
func (s Storage) CeilingOf(side evidence.Side, r *evidence.Run) Ceiling {
	return s.Ceiling(side, r.Stored.Written, r.Stored.Read)
}

// Ceiling is the ceiling for bytes to write and bytes to read.
func (s Storage) Ceiling(side evidence.Side, written, read float64) (c Ceiling) {
	add := func(direction evidence.Side, bytes float64) {
		rates := s.Fio.Rates(direction)
		if bytes == 0 || len(rates) == 0 || side != direction && side != evidence.Total {
			return
		}
		rate := summariseWithRange(rates)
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
	if fastest := s.fastest(side); fastest != nil && fastest.Seconds < c.Median {
		c.PassedBy = fastest
	}
	return c
}

// Share is the rate of some runs as a share of fio's. Its span allows for the noise of both.
func (s Storage) Share(side evidence.Side, runs evidence.Runs) stats.Summary {
	ceiling, seconds := s.CeilingOf(side, runs[0]), summariseWithRange(runs.Times(side))
	if !ceiling.Known() || seconds.N == 0 {
		return stats.Summary{}
	}
	return stats.Summary{
		N: seconds.N, Bounded: seconds.Bounded && ceiling.Bounded,
		Median: ceiling.Median / seconds.Median, Low: ceiling.Low / seconds.High, High: ceiling.High / seconds.Low,
	}
}

// fastest returns the case of the baseline's work with the least median time, of all that were timed for any reason.
// One run alone may be luck, so it counts only for the baseline.
func (s Storage) fastest(side evidence.Side) (best *Timing) {
	v := s.view
	consider := func(runs evidence.Runs, least int) {
		times := runs.Times(side)
		if len(times) < least {
			return
		}
		if median := stats.Median(times); best == nil || median < best.Seconds {
			best = &Timing{runs[0].Case.Change(v.Baseline), median}
		}
	}
	consider(v.BaselineSample().Runs, 1)
	_, restart := v.Record.Repeats(v.BaselineWant, v.Site)
	for _, runs := range slices.DeleteFunc(v.Record.Timings(), s.otherWork) {
		consider(runs.Where(func(r *evidence.Run) bool { return r.Number >= restart && r.Site.Comparable(v.Site) }), 2)
	}
	return best
}

// otherWork reports runs of one case that differs from the baseline in more than knobs.
func (s Storage) otherWork(runs evidence.Runs) bool {
	other, known := s.view.isOtherWork[runs[0]]
	if !known {
		other = !evidence.OnlyKnobs(runs[0].Case.Differences(s.view.Baseline)...)
		s.view.isOtherWork[runs[0]] = other
	}
	return other
}
