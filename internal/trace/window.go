package trace

import (
	"slices"
	"time"
)

// A Window picks calls by rank and time. Its zero value picks all.
type Window struct {
	// Ranks has the first and the last rank of each range, or is nil for all ranks.
	Ranks [][2]int
	// A call has to end at or after From, and before To. Both count from the start of the run. A To of 0 is no limit.
	From, To time.Duration
}

// ProcessesOf returns the trace's processes whose ranks are in the window.
func (w Window) ProcessesOf(t *Trace) []Process {
	if w.Ranks == nil {
		return t.Processes
	}
	return slices.DeleteFunc(slices.Clone(t.Processes), func(p Process) bool {
		return !slices.ContainsFunc(w.Ranks, func(r [2]int) bool { return r[0] <= p.Rank && p.Rank <= r[1] })
	})
}

// HasTime reports whether an event ends within the window's time.
func (w Window) HasTime(t *Trace, e *Event) bool {
	if w.From == 0 && w.To == 0 {
		return true
	}
	end := time.Duration(e.EndNS() - t.Started.UnixNano())
	return (w.From == 0 || w.From <= end) && (w.To == 0 || end < w.To)
}
