package transform

import (
	"math"
	"slices"

	"hdf5lab/internal/trace"
)

// A slice is the start of a program, the first rounds of each of its loops, and its end. No loop has to be found for
// that: the calls of one kind keep a share of their count, which is the same for all kinds, and so they all stop in
// about the same round. Whatever a kept call needs is kept too.

// A SliceSize is the recorded time in HDF5 that a slice aims at, and the number of its calls.
type SliceSize struct{ NS, Calls int64 }

// Slice returns nil for a trace that a slice would not make much shorter.
func Slice(all []trace.Events, size SliceSize) []trace.Events {
	const mostShare = 0.6
	c := countCalls(all)
	share := c.shareFor(size)
	wholeNS, wholeCalls := c.sizeAt(1)
	if ns, calls := c.sizeAt(share); ns > mostShare*wholeNS && calls > mostShare*wholeCalls {
		return nil
	}
	kept := make([][]bool, len(all))
	graphs := make([]*needsGraph, len(all))
	for process, in := range all {
		graphs[process] = c.graphOf(process, in, share)
		graphs[process].keepNeeded()
	}
	if c.isLockstep {
		keepSameCollectives(graphs)
	}
	for process, graph := range graphs {
		kept[process] = graph.finish()
	}
	return mapProcesses(all, func(process int, in trace.Events, out func(trace.Event)) {
		position := 0
		in(func(e trace.Event) {
			if position++; position <= len(kept[process]) && kept[process][position-1] {
				out(e)
			}
		})
	})
}

// A callKind is one function at one site, on one family of datasets. On a shared file it has no site, so that the ranks
// count alike.
type callKind struct {
	function     *trace.Function
	site, family trace.Identity
}

// A siteCache has the identity of each site, for one reading of a trace.
type siteCache map[*trace.Site]trace.Identity

func (known siteCache) kindOf(e trace.Event) callKind {
	kind := callKind{function: e.Function}
	if e.Transfer != nil {
		kind.family = e.Dataset().Family
	}
	if e.File() == nil || !e.File().IsShared() {
		if _, isKnown := known[e.Site]; !isKnown {
			known[e.Site] = identityOf(e.Site)
		}
		kind.site = known[e.Site]
	}
	return kind
}

// A tally counts the calls of one kind in one process. sums has the running totals of their time and of their repeated
// reads, after every stride-th call. produces: the calls write or create something in file.
type tally struct {
	calls, stride int64
	sum           runningSum
	sums          []runningSum
	file          trace.Identity
	produces      bool
}

type runningSum struct{ ns, repeats float64 }

func (t *tally) add(e trace.Event, isRepeat bool) {
	const mostSums = 256
	t.calls, t.sum.ns = t.calls+1, t.sum.ns+float64(e.NS+e.SelectingNS)
	if isRepeat {
		t.sum.repeats++
	}
	if t.calls%t.stride == 0 {
		t.sums = append(t.sums, t.sum)
	}
	if len(t.sums) == mostSums {
		for i := range mostSums / 2 {
			t.sums[i] = t.sums[2*i+1]
		}
		t.sums, t.stride = t.sums[:mostSums/2], 2*t.stride
	}
}

// nsOf estimates the time of the first so many calls.
func (t *tally) nsOf(calls int64) float64 {
	if at := (calls + t.stride - 1) / t.stride; calls < t.calls && at <= int64(len(t.sums)) {
		return t.sums[at-1].ns * float64(calls) / float64(at*t.stride)
	}
	return t.sum.ns * min(1, float64(calls)/float64(t.calls))
}

// shareWithRepeats returns the least share of the calls, from the first on, in which reads repeat at least half as
// often as in all calls. It is 0 if few reads repeat.
func (t *tally) shareWithRepeats() float64 {
	const leastRepeats = 0.25
	whole := t.sum.repeats / float64(t.calls)
	for i, own := range t.sums {
		if calls := float64(int64(i+1) * t.stride); whole >= leastRepeats && own.repeats >= calls*whole/2 {
			return calls / float64(t.calls)
		}
	}
	return 0
}

// callCounts is what one pass over a trace tells about its calls.
type callCounts struct {
	processes []map[callKind]*tally
	// most has the highest count of each kind in any process, and mostNS the highest time. wholeNS is the time of the
	// slowest process.
	most    map[callKind]int64
	mostNS  map[callKind]float64
	wholeNS float64
	// isCommon has the files that several processes use and one writes, or that are shared. isLockstep: all processes
	// make the same calls on them, but for independent transfers.
	isCommon   map[trace.Identity]bool
	isLockstep bool
	// netReadingNS is the time spent reading and opening each file, minus the time spent writing and creating it.
	netReadingNS map[trace.Identity]float64
}

func countCalls(all []trace.Events) *callCounts {
	const mostSeen = 1 << 20
	c := &callCounts{
		most: map[callKind]int64{}, mostNS: map[callKind]float64{},
		isCommon: map[trace.Identity]bool{}, netReadingNS: map[trace.Identity]float64{},
	}
	users, written, sequenceHashes := map[trace.Identity]int{}, map[trace.Identity]bool{}, map[trace.Identity]bool{}
	for process, in := range all {
		tallies, known, seen := map[callKind]*tally{}, siteCache{}, map[trace.Identity]bool{}
		var sequenceHash trace.Identity
		in(func(e trace.Event) {
			if f := e.Opening; f != nil {
				written[f.Identity] = written[f.Identity] || f.Writable
				isOthers := users[f.Identity] != 0 && users[f.Identity] != process+1
				c.isCommon[f.Identity] = c.isCommon[f.Identity] || f.IsShared() || isOthers && written[f.Identity]
				if !isOthers {
					users[f.Identity] = process + 1
				}
			}
			if mayBeCollective(e) {
				sequenceHash = sequenceHash.More(e.Name).More(e.ObjectName)
			}
			if goesWithOpening(e) {
				return
			}
			kind := known.kindOf(e)
			if tallies[kind] == nil {
				tallies[kind] = &tally{stride: 1}
			}
			isRepeat := false
			if e.Transfer != nil && e.Activity == trace.Reading && len(seen) < mostSeen {
				isRepeat, seen[readStartOf(e)] = seen[readStartOf(e)], true
			}
			tallies[kind].add(e, isRepeat)
			c.addUse(tallies[kind], e)
		})
		var ns float64
		for kind, t := range tallies {
			c.most[kind], c.mostNS[kind], ns = max(c.most[kind], t.calls), max(c.mostNS[kind], t.sum.ns), ns+t.sum.ns
		}
		c.wholeNS = max(c.wholeNS, ns)
		c.processes, sequenceHashes[sequenceHash] = append(c.processes, tallies), true
	}
	c.isLockstep = len(all) > 1 && len(sequenceHashes) == 1
	return c
}

func (c *callCounts) addUse(t *tally, e trace.Event) {
	if e.File() == nil {
		return
	}
	t.file, t.produces = e.File().Identity, e.Activity == trace.Writing || e.Activity == trace.Creating
	if t.produces {
		c.netReadingNS[t.file] -= float64(e.NS)
	} else if e.Activity != trace.Finishing {
		c.netReadingNS[t.file] += float64(e.NS)
	}
}

// readStartOf is equal for two reads that start in the same filtered chunk, or else at the same element.
func readStartOf(read trace.Event) trace.Identity {
	d := read.Dataset()
	id := d.Identity
	for i, start := range read.Transfer.File.Start {
		if d.Filtered && i < len(d.Chunk) {
			start /= d.Chunk[i]
		}
		id = trace.Identity(trace.Mix(uint64(id)) + uint64(start))
	}
	return id
}

// limit is how many calls of a kind are kept. A file that the program mostly reads is made whole, since its size is
// what the reads have to deal with.
func (c *callCounts) limit(kind callKind, t *tally, share float64) int64 {
	const costlyShare, costlyRounds = 0.05, 4
	if t == nil || t.produces && c.netReadingNS[t.file] > 0 && !c.isCommon[t.file] {
		return math.MaxInt64
	}
	// A cheap kind keeps one round: more would bring in the calls that they need, which may cost far more.
	leastRounds := int64(1)
	if c.mostNS[kind] >= costlyShare*c.wholeNS {
		leastRounds = costlyRounds
	}
	return max(leastRounds, int64(math.Ceil(share*float64(c.most[kind]))))
}

// sizeAt returns the time of the slowest process, and the calls of all.
func (c *callCounts) sizeAt(share float64) (ns, calls float64) {
	for _, tallies := range c.processes {
		var ownNS float64
		for kind, t := range tallies {
			kept := min(t.calls, c.limit(kind, t, share))
			ownNS, calls = ownNS+t.nsOf(kept), calls+float64(kept)
		}
		ns = max(ns, ownNS)
	}
	return ns, calls
}

// shareFor returns the share of the calls that makes a slice of the given size. It allows a few times that size if the
// slice would otherwise have too few repeated reads to show the effect of a cache.
func (c *callCounts) shareFor(size SliceSize) float64 {
	const stretch, costlyShare = 4, 0.2
	fitting := func(times float64) float64 {
		low, high := 0.0, 1.0
		for range 20 {
			if ns, calls := c.sizeAt((low + high) / 2); ns <= times*float64(size.NS) && calls <= times*float64(size.Calls) {
				low = (low + high) / 2
			} else {
				high = (low + high) / 2
			}
		}
		return low
	}
	shares := []float64{0}
	for _, tallies := range c.processes {
		for _, t := range tallies {
			if t.sum.ns >= costlyShare*c.wholeNS {
				shares = append(shares, t.shareWithRepeats())
			}
		}
	}
	return max(fitting(1), min(slices.Max(shares), fitting(stretch)))
}
