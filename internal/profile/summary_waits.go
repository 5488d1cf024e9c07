package profile

import (
	"maps"
	"slices"
	"strings"

	"hdf5lab/internal/trace"
)

// A rank that comes early to a collective call waits inside HDF5 for the others' computing. No setting shortens that,
// and a replay does not have it, so it is taken out of the time in HDF5.

// An arrival is when a rank came to a collective call, and for how long it had been outside HDF5 since the one before.
type arrival struct{ startNS, outsideNS int64 }

// arrivals has the last rank's arrival at each collective call, by the members of the communicator.
type arrivals struct {
	byMembers map[string][]arrival
	count     int
}

// maxArrivals bounds the calls that are followed, on all communicators together.
const maxArrivals = 8 << 20

// A course is what one process has done on one communicator.
type course struct {
	members           string
	isAlone           bool
	calls             int
	outsideNS, owedNS int64
	own, last         []arrival
}

// eachCollective returns a visitor that finds a process's collective calls. A course counts a call after its visit.
func eachCollective(courses map[string]*course, visit func(*trace.Call, *course, arrival)) func(*trace.Call) {
	var newest *trace.File
	var on *course
	var outsideNS int64
	return func(c *trace.Call) {
		outsideNS += c.GapNS - c.SelectingNS
		file := c.Opening
		if c.Object != nil {
			file = c.Object.File
		} else if c.Closed != nil {
			file = c.Closed[0]
		}
		if file == nil || file.Driver != trace.MPIIO || !isCollective(c) {
			return
		}
		if file != newest {
			if newest, on = file, courses[file.Members]; on == nil {
				on = &course{members: file.Members, isAlone: strings.HasSuffix(file.Members, " 1 1 ")}
				courses[file.Members] = on
			}
		}
		if on.isAlone {
			return
		}
		visit(c, on, arrival{c.StartNS, outsideNS - on.outsideNS})
		on.calls, on.outsideNS = on.calls+1, outsideNS
	}
}

func isCollective(c *trace.Call) bool {
	if c.Transfer != nil {
		return c.Transfer.Collective
	}
	return c.Timed && (c.Opening != nil || c.Closed != nil || c.Function.Activity == Creating ||
		c.Function.Activity == Finishing)
}

// readOwn may run for several processes at once, but not beside keepLater.
func (all *arrivals) readOwn(p trace.Process) (map[string]*course, error) {
	courses := map[string]*course{}
	_, err := p.Read(trace.Visitor{Skim: true, Call: eachCollective(courses, func(_ *trace.Call, on *course, own arrival) {
		if on.calls == 0 {
			on.own = make([]arrival, 0, len(all.byMembers[on.members]))
		}
		if on.calls < maxArrivals/8 {
			on.own = append(on.own, own)
		}
	})})
	return courses, err
}

func (all *arrivals) keepLater(courses map[string]*course) {
	for _, members := range slices.Sorted(maps.Keys(courses)) {
		known := all.byMembers[members]
		for i, own := range courses[members].own {
			if i < len(known) && own.startNS > known[i].startNS {
				known[i] = own
			} else if i == len(known) && all.count < maxArrivals {
				known, all.count = append(known, own), all.count+1
			}
		}
		all.byMembers[members] = known
	}
}

// excuser moves a process's waiting from its activities to WaitingNS. It counts no more than the last rank computed
// longer, which also bounds the error of clocks that differ between nodes.
func (all *arrivals) excuser(p *summariser) func(*trace.Call) {
	return eachCollective(map[string]*course{}, func(c *trace.Call, on *course, own arrival) {
		if on.calls == 0 {
			on.last = all.byMembers[on.members]
		}
		if on.calls >= len(on.last) {
			return // it is not followed, or the trace has grown since
		}
		last := on.last[on.calls]
		on.owedNS += last.outsideNS - own.outsideNS
		if c.StartNS+c.NS < last.startNS {
			return // the call did not wait, so a later one may
		}
		waited := float64(max(0, min(last.startNS-c.StartNS, on.owedNS)))
		on.owedNS = 0
		p.NS[c.Activity] -= waited
		p.WaitingNS += waited
		p.strip.add(waiting, c.StartNS-p.originNS, int64(waited))
	})
}

// wrapperTime estimates the time in a Python package between two HDF5 calls. The library probes a few gaps. Where all
// the probed gaps between two functions lay inside one call of the package, all such gaps count. That leaves out what
// the package does before its first HDF5 call and after its last, so it is a lower bound.
type wrapperTime struct {
	// gaps are by the numbers of the function before and after.
	gaps     [256]*[256]gaps
	previous uint8
	newest   *gaps
}

type gaps struct {
	ns              float64
	inside, outside int
}

func (w *wrapperTime) addCall(c *trace.Call) {
	if w.gaps[w.previous] == nil {
		w.gaps[w.previous] = new([256]gaps)
	}
	w.newest, w.previous = &w.gaps[w.previous][c.Number], c.Number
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
	for _, after := range w.gaps {
		for i := 0; after != nil && i < len(after); i++ {
			if g := after[i]; g.inside >= leastProbes && g.outside == 0 {
				ns += g.ns
			}
		}
	}
	return ns
}
