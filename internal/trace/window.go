package trace

import (
	"slices"
	"time"
)

// A Window picks calls by rank and time. Its zero value picks all.
type Window struct {
	// Ranks has the first and the last of each range, or is nil.
	Ranks [][2]int
	// A call has to end from From on and before To, which count from the start of the run. To may be 0.
	From, To time.Duration
}

// ProcessesOf returns those on its ranks.
func (w Window) ProcessesOf(t *Trace) []Process {
	if w.Ranks == nil {
		return t.Processes
	}
	return slices.DeleteFunc(slices.Clone(t.Processes), func(p Process) bool {
		return !slices.ContainsFunc(w.Ranks, func(r [2]int) bool { return r[0] <= p.Rank && p.Rank <= r[1] })
	})
}

// HasTime reports an event that ends within its time.
func (w Window) HasTime(t *Trace, e *Event) bool {
	if w.From == 0 && w.To == 0 {
		return true
	}
	end := time.Duration(e.EndNS() - t.Started.UnixNano())
	return (w.From == 0 || w.From <= end) && (w.To == 0 || end < w.To)
}
