package evidence

import (
	"cmp"
	"slices"

	"hdf5lab/internal/base/stats"
)

// A Side is the part of a run that a figure is about.
type Side string

// The sides. Total is all of the I/O, and Wall is the whole run, its computing included.
const (
	Write Side = "write"
	Read  Side = "read"
	Total Side = "total"
	Wall  Side = "wall"
)

func (s Side) String() string {
	if s == Wall {
		return "whole run"
	}
	return string(s)
}

// Activity words what the side's time is spent on.
func (s Side) Activity() string {
	return map[Side]string{Write: "writing", Read: "reading", Total: "I/O", Wall: "whole run"}[s]
}

// Seconds is the run's time on a side, or 0 if that was not measured.
func (r *Run) Seconds(side Side) float64 { return r.Metrics[string(side)+"_s"] }

// Bytes is the payload that the run moved on a side.
func (r *Run) Bytes(side Side) float64 {
	switch side {
	case Write:
		return r.Metrics[PayloadBytes]
	case Read:
		return r.Metrics[ReadBytes]
	case Total:
		return r.Metrics[PayloadBytes] + r.Metrics[ReadBytes]
	}
	return 0
}

// Runs are ordered oldest first.
type Runs []*Run

// Where returns a new list of the runs that pass a test.
func (runs Runs) Where(keep func(*Run) bool) (kept Runs) {
	for _, r := range runs {
		if keep(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

// Newest returns the last run, or nil.
func (runs Runs) Newest() *Run {
	if len(runs) == 0 {
		return nil
	}
	return runs[len(runs)-1]
}

// Typical is the run whose total time is the median, or next below it. Its parts add up, which medians of parts would
// not. The list must not be empty.
func (runs Runs) Typical() *Run {
	sorted := slices.Clone(runs)
	slices.SortStableFunc(sorted, func(a, b *Run) int { return cmp.Compare(a.Seconds(Total), b.Seconds(Total)) })
	return sorted[(len(sorted)-1)/2]
}

// Distinct returns the different answers that the runs give, sorted, without the empty one.
func (runs Runs) Distinct(of func(*Run) string) (answers []string) {
	for _, r := range runs {
		if answer := of(r); answer != "" {
			answers = append(answers, answer)
		}
	}
	slices.Sort(answers)
	return slices.Compact(answers)
}

// IDs names the runs.
func (runs Runs) IDs() []string { return runs.Distinct(func(r *Run) string { return r.ID }) }

// Timeable returns the side that these runs can be compared on, given the one that is asked for. Where the I/O of any
// of them was not seen, only the whole run is known for all.
func (runs Runs) Timeable(asked Side) Side {
	if asked == Total && slices.ContainsFunc(runs, func(r *Run) bool { return r.Policy.WholeRun }) {
		return Wall
	}
	return asked
}

// Times leaves out a run that did not measure the side.
func (runs Runs) Times(side Side) (seconds []float64) {
	for _, r := range runs {
		if r.Seconds(side) > 0 {
			seconds = append(seconds, r.Seconds(side))
		}
	}
	return seconds
}

// Rates are in bytes per second. A run that moved nothing has none.
func (runs Runs) Rates(side Side) (rates []float64) {
	for _, r := range runs {
		if r.Seconds(side) > 0 && r.Bytes(side) > 0 {
			rates = append(rates, r.Bytes(side)/r.Seconds(side))
		}
	}
	return rates
}

// Time is the median time with its interval.
func (runs Runs) Time(side Side) stats.Summary { return stats.Summarise(runs.Times(side)) }

// Rate is the median rate with its interval.
func (runs Runs) Rate(side Side) stats.Summary { return stats.Summarise(runs.Rates(side)) }

// FileBytes is the median size of the files that the runs have left.
func (runs Runs) FileBytes() float64 {
	var sizes []float64
	for _, r := range runs {
		sizes = append(sizes, r.Metrics[FileBytes])
	}
	return stats.Median(sizes)
}

// WholeRunS is the time of the program that the runs are of, or are replays of.
func (runs Runs) WholeRunS() float64 {
	if len(runs) > 0 && runs[0].Metrics[ProgramS] > 0 {
		return runs[0].Metrics[ProgramS]
	}
	return runs.Time(Wall).Median
}
