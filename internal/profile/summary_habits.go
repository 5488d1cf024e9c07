package profile

import (
	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/transform"
)

// A Cost is some calls of one process, with their time.
type Cost struct {
	Calls float64 `json:"calls"`
	NS    float64 `json:"ns"`
	// BetweenNS sums the gaps before the calls, where a gap is short enough to be a wrapper library's overhead.
	BetweenNS float64 `json:"between_ns"`
}

func (c *Cost) add(e *trace.Event) {
	c.Calls++
	c.NS += float64(e.NS + e.SelectingNS)
	const longestNS = 300_000
	if gap := e.GapNS - e.SelectingNS; gap > 0 && gap < longestNS {
		c.BetweenNS += float64(gap)
	}
}

// keepLarger keeps the cost of the process that has the most.
func (c *Cost) keepLarger(other Cost) {
	if other.NS > c.NS {
		*c = other
	}
}

// combine adds up the costs of one process, and keeps the larger of two processes.
func (c *Cost) combine(other Cost, isSameProcess bool) {
	if isSameProcess {
		*c = Cost{c.Calls + other.Calls, c.NS + other.NS, c.BetweenNS + other.BetweenNS}
	} else {
		c.keepLarger(other)
	}
}

// Habits are the patterns of a program's calls that no single dataset shows. Each figure is that of the process in
// which it is largest.
type Habits struct {
	Flushes Cost `json:"flushes,omitzero"`
	// FlushKinds splits Flushes. It is nil where they were not told apart.
	FlushKinds    *[transform.FlushKinds]Cost `json:"flush_kinds,omitempty"`
	FileCreations Cost                        `json:"file_creations,omitzero"`
	// Reopenings are the openings of files and datasets that were open before. Their time includes an equal number of
	// closes.
	Reopenings Cost `json:"reopenings,omitzero"`
	Attributes Cost `json:"attributes,omitzero"`
	// DeletedAttributes counts those that were removed or replaced.
	DeletedAttributes float64 `json:"deleted_attributes,omitempty"`
	// MostAttributes is the most attributes that one object has gained: those created less those deleted. AttributesOn
	// is the path of that object.
	MostAttributes float64 `json:"most_attributes,omitempty"`
	AttributesOn   string  `json:"attributes_on,omitempty"`
	// MostOpen counts the chunked datasets that were open at one time.
	MostOpen float64 `json:"most_open,omitempty"`
	// Flushed and ReadOnly say when each file was flushed, and when it was read by a process that does not flush it.
	// They are those of all processes, by the identities of the files.
	Flushed  periods `json:"flushed,omitempty"`
	ReadOnly periods `json:"read_only,omitempty"`
}

// periods has the first and the last time, in nanoseconds, at which something was done to each file.
type periods map[trace.Identity][2]int64

func (all *periods) add(file trace.Identity, period [2]int64, mostFiles int) {
	known, isKnown := (*all)[file]
	switch {
	case isKnown:
		(*all)[file] = [2]int64{min(known[0], period[0]), max(known[1], period[1])}
	case *all == nil:
		*all = periods{file: period}
	case len(*all) < mostFiles:
		(*all)[file] = period
	}
}

// HasLiveReader reports that one of the program's processes read a file between another's flushes of it.
func (h Habits) HasLiveReader() bool {
	for file, flushed := range h.Flushed {
		if read, isRead := h.ReadOnly[file]; isRead && read[0] < flushed[1] && flushed[0] < read[1] {
			return true
		}
	}
	return false
}

func (h *Habits) keepLarger(other Habits) {
	if other.Flushes.NS > h.Flushes.NS {
		h.FlushKinds = other.FlushKinds
	}
	for file, period := range other.Flushed {
		h.Flushed.add(file, period, maxRemembered)
	}
	for file, period := range other.ReadOnly {
		h.ReadOnly.add(file, period, maxRemembered)
	}
	h.Flushes.keepLarger(other.Flushes)
	h.FileCreations.keepLarger(other.FileCreations)
	h.Reopenings.keepLarger(other.Reopenings)
	h.Attributes.keepLarger(other.Attributes)
	if other.MostAttributes > h.MostAttributes {
		h.MostAttributes, h.AttributesOn = other.MostAttributes, other.AttributesOn
	}
	h.MostOpen, h.DeletedAttributes = max(h.MostOpen, other.MostOpen), max(h.DeletedAttributes, other.DeletedAttributes)
}

// habitCounter follows the calls of one process.
type habitCounter struct {
	Habits
	opened     map[trace.Identity]bool
	attributes map[trace.Identity]float64
	// newest is the call that opened the object which may be described next.
	newest  Cost
	closes  Cost
	chunked map[*trace.Object]bool
	flushes transform.FlushSorter
}

func newHabitCounter() habitCounter {
	return habitCounter{
		opened: map[trace.Identity]bool{}, attributes: map[trace.Identity]float64{}, chunked: map[*trace.Object]bool{},
	}
}

func (h *habitCounter) addCall(e *trace.Event) {
	h.followFlushes(e)
	switch {
	case e.Failed(), e.Transfer != nil:
	case e.Flushes():
		h.Flushes.add(e)
	case e.Has(trace.OnAttribute):
		h.addAttributeCall(e)
	case e.Kind == trace.CreatesFile:
		h.FileCreations.add(e)
	case e.Kind == trace.OpensFile:
		h.addOpening(e.Opening.Identity, float64(e.NS))
	case e.Kind == trace.Describes && e.Dataset() != nil && e.Dataset().Path != "":
		d := e.Object.Dataset
		if h.newest.Calls > 0 {
			h.addOpening(d.Identity, h.newest.NS)
		}
		if d.Chunk != nil || !d.Known {
			h.chunked[e.Object] = true
			h.MostOpen = max(h.MostOpen, float64(len(h.chunked)))
		}
	case e.Has(trace.Closes):
		h.closes.add(e)
		delete(h.chunked, e.Object)
	}
	if h.newest = (Cost{}); e.Has(trace.Named) && e.Activity == Opening {
		h.newest.add(e)
	}
}

func (h *habitCounter) followFlushes(e *trace.Event) {
	const mostFiles = 256 // every run's summary has them
	if e.Failed() || e.Object == nil {
		return
	}
	file, now := e.Object.File, [2]int64{e.StartNS, e.StartNS + e.NS}
	if !file.Writable && !file.Adopted {
		h.ReadOnly.add(file.Identity, now, mostFiles)
	}
	if kind := h.flushes.Follow(e.Function, file); e.Flushes() {
		if h.FlushKinds == nil {
			h.FlushKinds = new([transform.FlushKinds]Cost)
		}
		h.FlushKinds[kind].add(e)
		h.Flushed.add(file.Identity, now, mostFiles)
	}
}

func (h *habitCounter) addOpening(identity trace.Identity, ns float64) {
	if h.opened[identity] {
		h.Reopenings.Calls++
		h.Reopenings.NS += ns
	} else if len(h.opened) < maxRemembered {
		h.opened[identity] = true
	}
}

func (h *habitCounter) addAttributeCall(e *trace.Event) {
	h.Attributes.add(e)
	deletes := e.Kind == trace.DeletesAttribute
	if e.Object == nil || !deletes && e.Kind != trace.CreatesAttribute {
		return
	}
	if len(h.attributes) >= maxRemembered {
		clear(h.attributes)
	}
	identity := e.Object.File.More(e.Target())
	if deletes {
		h.DeletedAttributes++
		h.attributes[identity]--
	} else if h.attributes[identity]++; h.attributes[identity] > h.MostAttributes && e.Target() != "" {
		h.MostAttributes, h.AttributesOn = h.attributes[identity], e.Target()
	}
}

func (h *habitCounter) finish() Habits {
	for file := range h.Flushed {
		delete(h.ReadOnly, file) // within a process, HDF5 shares what is not yet flushed
	}
	if h.closes.Calls > 0 {
		h.Reopenings.NS += h.closes.NS * min(1, h.Reopenings.Calls/h.closes.Calls)
	}
	return h.Habits
}
