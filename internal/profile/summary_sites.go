package profile

import (
	"cmp"
	"math/bits"
	"slices"

	"hdf5lab/internal/geom"
	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/source"
)

// A Site is a place in the program's source, with its calls of one activity on one dataset.
type Site struct {
	// Place is "file:line", or "function in object" where there is no debug information.
	Place    string   `json:"place"`
	Activity Activity `json:"activity"`
	// Dataset is the name of the group that the calls were on, if any.
	Dataset string  `json:"dataset,omitempty"`
	NS      float64 `json:"ns"`
	Calls   float64 `json:"calls,omitempty"`
	// Callers are the lines above it, the nearest first, in the stack that has the most time.
	Callers []string `json:"callers,omitempty"`
	// Call is the function with the most time. Command is that of its process, for a place that has no line.
	Call    string `json:"call,omitempty"`
	Command string `json:"command,omitempty"`
	Work    Work   `json:"work,omitzero"`
	// Growth is the time of a late call divided by that of an early one, where the calls get slower; otherwise 0.
	Growth float64 `json:"growth,omitempty"`
	// Threads counts the threads of one process that have made the calls. It is 0 for a single thread.
	Threads int `json:"threads,omitempty"`
	// IsPython is not set in the summaries of earlier releases.
	IsPython bool `json:"python,omitempty"`
}

type siteKey struct {
	site     *trace.Site
	function *trace.Function
	activity Activity
	group    *group
}

type siteCost struct {
	siteKey
	ns, calls int64
	work      Work
	counts    Counts
	growth    growth
	// threads has a bit for each thread that has made a call here.
	threads uint64
}

// siteCosts has the costs of all sites of one process.
type siteCosts struct {
	byKey map[siteKey]*siteCost
	all   []*siteCost
	// newest caches the last lookup in byKey for each activity, for a loop that repeats one call.
	newest [activities]*siteCost
	// last is the site of the newest call. lastRest is the kind of work that got the part of the call that was not
	// timed by itself.
	last     *siteCost
	lastRest WorkKind
	repeats  repeatFinder
	backlog  compressionBacklog
}

func (s *siteCosts) at(key siteKey) *siteCost {
	const maxSites = 100_000
	cost := s.newest[key.activity]
	if cost != nil && cost.site == key.site && cost.group == key.group && cost.function == key.function {
		return cost
	}
	if cost = s.byKey[key]; cost == nil && len(s.all) >= maxSites {
		key.site, key.group = nil, nil
		cost = s.byKey[key]
	}
	if cost == nil {
		cost = &siteCost{siteKey: key}
		s.byKey[key], s.all = cost, append(s.all, cost)
	}
	s.newest[key.activity] = cost
	return cost
}

// addEvent adds a call to its site. on is the group of the call's dataset, or nil. m is valid only for a transfer.
// waitedNS is the time that the call has waited for a lock.
func (s *siteCosts) addEvent(e *trace.Event, on *group, m *transferInfo, waitedNS int64) {
	cost := s.at(siteKey{e.Site, e.Function, e.Activity, on})
	cost.ns, cost.calls, cost.threads = cost.ns+e.NS, cost.calls+1, cost.threads|1<<(e.Thread&63)
	cost.growth.add(cost.calls, e.NS)
	cost.counts.addEvent(e, m)
	compressingNS, gzipBytes := cost.work.NS[Compressing], cost.work.GzipBytes
	s.last, s.lastRest = cost, cost.work.addCall(e, e.Transfer != nil && m.converts)
	cost.work.NS[Waiting] += float64(waitedNS)
	if e.Transfer != nil {
		s.addTransfer(cost, e, m)
	} else if ns := cost.work.NS[Compressing] - compressingNS; ns > 0 && e.File() != nil {
		s.backlog.chargeToWrites(e.File(), cost, ns, cost.work.GzipBytes-gzipBytes)
	}
	if e.SelectingNS > 0 {
		site := e.SelectingSite
		if site == nil {
			site = e.Site
		}
		selecting := s.at(siteKey{site, nil, Selecting, on})
		selecting.ns += e.SelectingNS
		selecting.work.NS[Selections] += float64(e.SelectingNS)
	}
}

func (s *siteCosts) addTransfer(cost *siteCost, e *trace.Event, m *transferInfo) {
	cost.work.Bytes += m.bytes
	if e.Activity != Writing {
		datasetBytes := float64(geom.Product(m.state.dims...)) * float64(m.state.layout.ElementBytes)
		version := uint64(cost.group.writeCount())
		s.repeats.addRead(&cost.work, e, &m.measure, version, m.bytes, max(m.bytes, datasetBytes))
		return
	}
	if cost.work.NeededBytes += m.bytes; e.Transfer.Pages == trace.EchoedPages {
		cost.work.EchoedBytes += m.bytes
	}
	if m.state.layout.Filtered {
		s.backlog.add(e.File(), cost, m.bytes-float64(e.Work.CompressedBytes))
	}
}

// addOutside adds time that a line has spent in a Python package, outside HDF5. ns is negative to correct earlier time.
func (s *siteCosts) addOutside(site *trace.Site, kind WorkKind, ns int64) {
	s.at(siteKey{site, nil, Opening, nil}).work.NS[kind] += float64(ns)
}

// countAsWaiting makes some of the newest call's time a wait for another rank.
func (s *siteCosts) countAsWaiting(ns float64) {
	work := &s.last.work.NS
	s.last.ns -= int64(ns)
	work[Waiting] += ns
	for _, kind := range []WorkKind{s.lastRest, Storage} {
		taken := min(ns, work[kind])
		work[kind], ns = work[kind]-taken, ns-taken
	}
}

// A Stack is the calls of one function that one process has made from one stack, on one dataset. Its Site has no Call
// for time that is spent on selections, or in a package of Python.
type Stack struct {
	Site
	Rank   int
	Frames *trace.Site
	Counts Counts
}

// finish names the places, and the Python package that they have called, if any. visit gets every stack.
func (s *siteCosts) finish(lines *source.Lines, command string, visit func(Stack)) (sites []Site, wrapper string) {
	slices.SortStableFunc(s.all, func(a, b *siteCost) int { return cmp.Compare(b.ns, a.ns) })
	var sum siteSum
	for _, cost := range s.all {
		site := Site{Activity: cost.activity, Work: cost.work, Growth: cost.growth.ratio(cost.calls)}
		if cost.function != nil {
			site.Call = cost.function.Name
		}
		site.Place = lines.Place(cost.site, source.Call{Activity: cost.activity, Function: site.Call})
		if !source.HasLine(site.Place) {
			site.Place, site.Command = cmp.Or(site.Place, Nowhere), command
		}
		if site.NS, site.Calls = float64(cost.ns), float64(cost.calls); cost.group != nil {
			site.Dataset = cost.group.current().Name
		}
		if threads := bits.OnesCount64(cost.threads); threads > 1 {
			site.Threads = threads
		}
		if cost.site != nil {
			wrapper, site.IsPython = cmp.Or(wrapper, cost.site.Wrapper), cost.site.IsPython
		}
		visit(Stack{Site: site, Frames: cost.site, Counts: cost.counts})
		if sum.add(site) && len(sum.sites) <= keptSites {
			sum.sites[len(sum.sites)-1].Callers = lines.Callers(cost.site)
		}
	}
	return sum.costliest(), wrapper
}

// Nowhere is the place of the calls whose caller has no name, as in code that was compiled on the fly.
const Nowhere = "(no line)"

// WrapperNS is the time in a Python package, including the type conversions that the package has asked HDF5 for.
func (s *Site) WrapperNS() float64 {
	if s.Call != "" {
		return 0
	}
	return max(0, s.Work.NS[Wrapper]) + s.Work.NS[Converting]
}

// totalNS includes the time in a package of Python.
func (s *Site) totalNS() (ns float64) {
	for kind, own := range s.Work.NS {
		if WorkKind(kind) != Waiting {
			ns += max(0, own)
		}
	}
	return cmp.Or(ns, s.NS)
}

// keptSites bounds the sites of a summary.
const keptSites = 100

// A siteSum adds up the sites that have one place, activity and dataset. Its zero value is ready.
type siteSum struct {
	sites  []Site
	places map[siteName]int
}

type siteName struct {
	place, dataset, command string
	activity                Activity
}

// add reports whether the site is the first of its kind.
func (sum *siteSum) add(s Site) (isNew bool) {
	name := siteName{s.Place, s.Dataset, s.Command, s.Activity}
	if i, known := sum.places[name]; known {
		sum.sites[i].NS += s.NS
		sum.sites[i].Calls += s.Calls
		sum.sites[i].Work.add(&s.Work)
		return false
	}
	if sum.places == nil {
		sum.places = map[siteName]int{}
	}
	sum.places[name], sum.sites = len(sum.sites), append(sum.sites, s)
	return true
}

func (sum *siteSum) costliest() []Site {
	sites := slices.SortedStableFunc(slices.Values(sum.sites), func(a, b Site) int {
		return cmp.Or(cmp.Compare(b.totalNS(), a.totalNS()), cmp.Compare(a.Place, b.Place),
			cmp.Compare(a.Activity, b.Activity))
	})
	return sites[:min(len(sites), keptSites)]
}
