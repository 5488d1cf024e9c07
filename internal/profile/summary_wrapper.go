package profile

import "hdf5lab/internal/trace"

// wrapperTime is the time that a process is known to have spent in packages of Python, outside its calls of HDF5:
// around and between those in one call of a package, while a line waits for a package's threads, and in conversions.
// Each moment counts once, however many threads there are. Its zero value is ready.
type wrapperTime struct {
	ns int64
	// covered has the calls too. lastEndNS is by thread.
	covered   busyTime
	lastEndNS map[int]int64
}

// addCall takes a call that has been shortened by its overlap with others, and its whole interval.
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
