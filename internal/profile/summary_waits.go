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

// A communicator has one process's collective calls on one MPI communicator. aheadNS is how much less time the process
// has spent computing than the last rank to arrive, since the process last waited.
type communicator struct {
	members            string
	isAlone            bool
	calls              int
	outsideNS, aheadNS int64
	own, last          []arrival
}

// eachCollective returns a visitor that passes each collective call of a process to visit. During visit, the
// communicator's field calls is the index of that call.
func eachCollective(communicators map[string]*communicator,
	visit func(*trace.Event, *communicator, arrival),
) func(*trace.Event) {
	var newest *trace.File
	var on *communicator
	var outsideNS int64
	return func(e *trace.Event) {
		outsideNS += e.GapNS - e.SelectingNS
		file := e.File()
		if file == nil && e.Closed != nil {
			file = e.Closed[0]
		}
		if file == nil || !file.IsShared() || !isCollective(e) {
			return
		}
		if file != newest {
			if newest, on = file, communicators[file.Members]; on == nil {
				on = &communicator{members: file.Members, isAlone: strings.HasSuffix(file.Members, " 1 1 ")}
				communicators[file.Members] = on
			}
		}
		if on.isAlone {
			return
		}
		visit(e, on, arrival{e.StartNS, outsideNS - on.outsideNS})
		on.calls, on.outsideNS = on.calls+1, outsideNS
	}
}

func isCollective(e *trace.Event) bool {
	if e.Transfer != nil {
		return e.Transfer.Collective
	}
	return e.Timed && (e.Opening != nil || e.Closed != nil || e.Function.Activity == Creating ||
		e.Function.Activity == Finishing)
}

// readOwn reads the arrivals of one process. It may run for several processes at once, but not while keepLater runs.
func (all *arrivals) readOwn(p trace.Process) (map[string]*communicator, error) {
	communicators := map[string]*communicator{}
	keep := func(_ *trace.Event, on *communicator, own arrival) {
		if on.calls == 0 {
			on.own = make([]arrival, 0, len(all.byMembers[on.members]))
		}
		if on.calls < maxArrivals/8 {
			on.own = append(on.own, own)
		}
	}
	_, err := p.Read(trace.Visitor{Detail: trace.Skim, Event: eachCollective(communicators, keep)})
	return communicators, err
}

// keepLater merges the arrivals of one process. For each collective call it keeps the latest.
func (all *arrivals) keepLater(communicators map[string]*communicator) {
	for _, members := range slices.Sorted(maps.Keys(communicators)) {
		known := all.byMembers[members]
		for i, own := range communicators[members].own {
			if i < len(known) && own.startNS > known[i].startNS {
				known[i] = own
			} else if i == len(known) && all.count < maxArrivals {
				known, all.count = append(known, own), all.count+1
			}
		}
		all.byMembers[members] = known
	}
}

// waitCounter moves a process's waiting from its activities to WaitingNS. A wait counts only up to the extra time that
// the last rank spent computing. That also bounds the error from clocks that differ between nodes.
func (all *arrivals) waitCounter(p *summariser) func(*trace.Event) {
	return eachCollective(map[string]*communicator{}, func(e *trace.Event, on *communicator, own arrival) {
		if on.calls == 0 {
			on.last = all.byMembers[on.members]
		}
		if on.calls >= len(on.last) {
			return // it is not followed, or the trace has grown since
		}
		last := on.last[on.calls]
		on.aheadNS += last.outsideNS - own.outsideNS
		if e.StartNS+e.NS < last.startNS {
			return // the call did not wait, so a later one may
		}
		waited := float64(max(0, min(last.startNS-e.StartNS, on.aheadNS)))
		on.aheadNS = 0
		p.NS[e.Activity] -= waited
		if p.WaitingNS += waited; waited > 0 && !p.isLeftOut {
			p.sites.countAsWaiting(waited)
		}
		p.bins.add(waiting, e.StartNS-p.originNS, int64(waited))
	})
}
