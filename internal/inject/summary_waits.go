package inject

import (
	"strings"

	"hdf5lab/internal/trace"
)

// A rank that comes early to a collective call waits inside HDF5 for the others' computing. No setting shortens that,
// and a replay does not have it, so it is taken out of the time in HDF5.

// An arrival is when a rank came to a collective call, and for how long it had been outside HDF5 since the one before.
type arrival struct{ startNS, outsideNS int64 }

// arrivals has the last rank's arrival at each collective call, by the members of the communicator.
type arrivals map[string][]arrival

// maxArrivals bounds the calls that are followed on one communicator.
const maxArrivals = 4 << 20

// eachCollective returns a visitor that finds a process's collective calls, and numbers them for each communicator.
func eachCollective(visit func(c *trace.Call, members string, number int, own arrival)) func(*trace.Call) {
	counts, outsideAt, outsideNS := map[string]int{}, map[string]int64{}, int64(0)
	return func(c *trace.Call) {
		outsideNS += c.GapNS - c.SelectingNS
		file := c.Opening
		if c.Object != nil {
			file = c.Object.File
		} else if c.Closed != nil {
			file = c.Closed[0]
		}
		if file == nil || file.Driver != trace.MPIIO || !isCollective(c) || strings.HasSuffix(file.Members, " 1 1 ") {
			return
		}
		if number := counts[file.Members]; number < maxArrivals {
			visit(c, file.Members, number, arrival{c.StartNS, outsideNS - outsideAt[file.Members]})
		}
		counts[file.Members]++
		outsideAt[file.Members] = outsideNS
	}
}

func isCollective(c *trace.Call) bool {
	if c.Transfer != nil {
		return c.Transfer.Collective
	}
	return c.Timed && (c.Opening != nil || c.Closed != nil || c.Function.Activity == Creating ||
		c.Function.Activity == Finishing)
}

func (all arrivals) recorder() func(*trace.Call) {
	return eachCollective(func(_ *trace.Call, members string, number int, own arrival) {
		if known := all[members]; number == len(known) {
			all[members] = append(known, own)
		} else if own.startNS > known[number].startNS {
			known[number] = own
		}
	})
}

// excuser moves a process's waiting from its activities to WaitingNS. It counts no more than the last rank computed
// longer, which also bounds the error of clocks that differ between nodes.
func (all arrivals) excuser(p *process) func(*trace.Call) {
	owed := map[string]int64{}
	return eachCollective(func(c *trace.Call, members string, number int, own arrival) {
		if number >= len(all[members]) {
			return // the trace has grown since
		}
		last := all[members][number]
		owed[members] += last.outsideNS - own.outsideNS
		if c.StartNS+c.NS < last.startNS {
			return // the call did not wait, so a later one may
		}
		waited := float64(max(0, min(last.startNS-c.StartNS, owed[members])))
		owed[members] = 0
		p.NS[c.Activity] -= waited
		p.WaitingNS += waited
	})
}

// wrapperTime estimates the time in a Python package between two HDF5 calls. The library probes a few gaps. Where all
// the probed gaps between two functions lay inside one call of the package, all such gaps count. That leaves out what
// the package does before its first HDF5 call and after its last, so it is a lower bound.
type wrapperTime struct {
	gaps     map[[2]*trace.Function]*gaps
	previous *trace.Function
	newest   *gaps
}

type gaps struct {
	ns              float64
	inside, outside int
}

func (w *wrapperTime) addCall(c *trace.Call) {
	pair := [2]*trace.Function{w.previous, c.Function}
	w.previous = c.Function
	if w.newest = w.gaps[pair]; w.newest == nil {
		w.newest = new(gaps)
		w.gaps[pair] = w.newest
	}
	// A long gap holds something else, such as an import or the collection of garbage.
	const longestNS = 1_000_000
	w.newest.ns += float64(max(0, min(c.GapNS-c.SelectingNS, longestNS)))
}

func (w *wrapperTime) addSite(site trace.Site) {
	switch {
	case w.newest == nil || !site.Probed:
	case site.InWrapper:
		w.newest.inside++
	default:
		w.newest.outside++
	}
}

func (w *wrapperTime) total() (ns float64) {
	const leastProbes = 3
	for _, g := range w.gaps {
		if g.inside >= leastProbes && g.outside == 0 {
			ns += g.ns
		}
	}
	return ns
}
