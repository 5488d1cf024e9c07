package profile

import (
	"slices"

	"hdf5lab/internal/trace"
)

// A thread-safe HDF5 lets one thread in at a time, and the others wait inside their calls. So a process's time in HDF5
// is the union of its calls. Each moment goes to the call that returns first, which is the one that was not waiting.

type interval struct{ startNS, endNS int64 }

// busyTime has the newest intervals in which a thread of the process was in HDF5. They are sorted, and do not overlap.
type busyTime struct {
	intervals  []interval
	hasThreads bool
}

// takeOutOverlap shortens an event by the time that is already counted for earlier events.
func (b *busyTime) takeOutOverlap(e *trace.Event) {
	b.hasThreads = b.hasThreads || e.Thread > 0
	// An iteration's time is that outside its callbacks, so its interval is not known.
	if !b.hasThreads || e.Iterates() {
		return
	}
	// The selections are taken to come right before their call.
	e.SelectingNS = b.add(interval{e.StartNS - e.SelectingNS, e.StartNS})
	ownNS := b.add(interval{e.StartNS, e.EndNS()})
	e.StartNS, e.NS = e.EndNS()-ownNS, ownNS
}

// add returns how much of an interval is new.
func (b *busyTime) add(own interval) (newNS int64) {
	const mostKept = 1 << 16
	if newNS = own.endNS - own.startNS; newNS <= 0 {
		return 0
	}
	if last := len(b.intervals) - 1; last >= 0 && last < 2*mostKept && b.intervals[last].endNS < own.startNS {
		b.intervals = append(b.intervals, own)
		return newNS
	}
	first, _ := slices.BinarySearchFunc(b.intervals, own.startNS, func(i interval, ns int64) int {
		return int(min(max(i.endNS-ns, -1), 1))
	})
	end, merged := first, own
	for ; end < len(b.intervals) && b.intervals[end].startNS <= own.endNS; end++ {
		other := b.intervals[end]
		newNS -= min(own.endNS, other.endNS) - max(own.startNS, other.startNS)
		merged = interval{min(merged.startNS, other.startNS), max(merged.endNS, other.endNS)}
	}
	if b.intervals = slices.Replace(b.intervals, first, end, merged); len(b.intervals) > 2*mostKept {
		b.intervals = slices.Delete(b.intervals, 0, mostKept)
	}
	return newNS
}
