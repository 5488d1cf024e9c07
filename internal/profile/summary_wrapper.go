package profile

import "hdf5lab/internal/trace"

// wrapperTime is the time that a process is known to have spent in Python packages, outside HDF5. It has three parts:
// the time around and between the HDF5 calls that one call of a package makes, the time that a line waits for a
// package's threads, and conversions. Each moment counts once, however many threads there are. Its zero value is ready.
type wrapperTime struct {
	ns int64
	// covered has the intervals that are already counted, including those of HDF5 calls. lastEndNS is the end of each
	// thread's newest call.
	covered   busyTime
	lastEndNS map[int]int64
}

// addCall counts the package's time before an HDF5 call. e has been shortened by its overlap with other threads' calls,
// and whole is its interval before that.
func (w *wrapperTime) addCall(e *trace.Event, whole interval, sites *siteCosts) {
	if w.lastEndNS == nil {
		w.lastEndNS = map[int]int64{}
	}
	var ns int64
	if since, isKnown := w.lastEndNS[e.Thread]; e.InWrapper && isKnown {
		ns = w.covered.add(interval{since, whole.startNS})
	}
	// Another thread's time in the package may have covered some of this call.
	if fresh := w.covered.add(whole); len(w.lastEndNS) > 1 && !e.Iterates() {
		ns -= max(0, e.NS+e.SelectingNS-fresh)
	}
	if w.lastEndNS[e.Thread] = whole.endNS; ns != 0 {
		w.ns += ns
		sites.addOutside(e.Site, Wrapper, ns)
	}
}

func (w *wrapperTime) addOwnCall(e *trace.Event, sites *siteCosts) {
	kind, ns := Wrapper, e.NS
	if e.WrapperWork != trace.WrapperSurrounds {
		ns = w.covered.add(interval{e.StartNS, e.EndNS()})
	}
	if e.WrapperWork == trace.WrapperConverts {
		kind = Converting
	}
	w.ns += ns
	sites.addOutside(e.Site, kind, ns)
}
