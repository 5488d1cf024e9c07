package profile

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"hdf5lab/internal/trace"
)

// datasets sorts those of one process into groups, and measures their transfers.
type datasets struct {
	process *process
	groups  map[uint64]*group
	order   []*group
	// open has the state of each open identifier, and shared what the identifiers of one dataset have in common.
	open   map[*trace.Object]*datasetState
	shared map[uint64]*sharedState
	// These spare the map while a loop works on one dataset.
	newest      *trace.Object
	newestState *datasetState
	// layouts remembers those of recent datasets, for when one is opened again and HDF5 could not be asked.
	layouts map[uint64]trace.Dataset
	// distinct has one bit for each dataset. It undercounts as it fills up: by 1% at 20,000.
	distinct []uint8
	byKey    map[uint32]*group
	unnamed  int
	// changed has the paths of files that the process has opened to write, or has given their names.
	changed map[string]bool
}

type group struct {
	Dataset
	votes [2]int
	last  [2]lastTransfer
}

type datasetState struct {
	*sharedState
	identity uint64
	layout   trace.Dataset
	group    *group
	// lastChunks is the box of chunks that the newest transfer touched.
	lastChunks           box
	written, transferred bool
}

type sharedState struct {
	dims  []int64
	users int
}

// maxGroups bounds those of one process, and maxRemembered its memory of closed datasets.
const maxGroups, maxRemembered = 200, 10_000

func newDatasets(p *process) datasets {
	return datasets{
		process: p, groups: map[uint64]*group{}, open: map[*trace.Object]*datasetState{}, byKey: map[uint32]*group{},
		shared: map[uint64]*sharedState{}, layouts: map[uint64]trace.Dataset{}, changed: map[string]bool{},
	}
}

func (ds *datasets) stateOf(o *trace.Object) *datasetState {
	if ds.newest != o {
		if ds.open[o] == nil {
			ds.describe(o, false)
		}
		ds.newest, ds.newestState = o, ds.open[o]
	}
	return ds.newestState
}

func (ds *datasets) addCall(c *trace.Call) {
	switch o := c.Object; {
	case c.Function.Name == "H5close":
		ds.newest = nil
		clear(ds.open)
		clear(ds.shared)
	case c.Opening != nil && c.Opening.Writable && len(ds.changed) < maxRemembered:
		ds.changed[c.Opening.Path] = true
	case c.To != "" && ds.changed[c.From]:
		ds.changed[c.To] = true
	case o == nil || o.Dataset == nil || c.Failed:
	case c.Described:
		ds.describe(o, c.Function.Name == "named")
	case c.Transfer != nil:
		ds.addTransfer(ds.stateOf(o), o, c)
	case c.Dims != nil:
		ds.resize(ds.stateOf(o), o, c.Dims, c.Function.Name == "H5Dextend")
		ds.groupOf(ds.stateOf(o), o).Resizes.add(c)
	case c.Traits&trace.Closes != 0:
		if s := ds.open[o]; s != nil && s.group != nil {
			s.group.Closes.add(c)
		}
		ds.close(o)
	}
}

func (ds *datasets) close(o *trace.Object) {
	ds.newest = nil
	if s := ds.open[o]; s != nil {
		delete(ds.open, o)
		if s.users--; s.users == 0 && ds.shared[s.identity] == s.sharedState {
			delete(ds.shared, s.identity)
		}
	}
}

// describe takes a dataset that was created or opened, or that has got its name: h5py creates one without, and links
// it.
func (ds *datasets) describe(o *trace.Object, wasUnnamed bool) {
	d := *o.Dataset
	if earlier := ds.open[o]; wasUnnamed && earlier != nil {
		d.Dims = earlier.dims
		// What was written before it had a name went into the sums under another identity.
		ds.process.CoverageUnknown = ds.process.CoverageUnknown || earlier.written && d.Large
	}
	ds.close(o)
	s := &datasetState{identity: hashText(o.File.Identity, d.Path)}
	s.layout = ds.recall(d, s.identity)
	s.sharedState = ds.shared[s.identity]
	if s.sharedState == nil || d.Path == "" || d.Created {
		s.sharedState = new(sharedState)
		ds.shared[s.identity] = s.sharedState
	}
	s.dims = slices.Clone(d.Dims)
	s.users++
	ds.open[o] = s
	switch {
	case d.Created && d.Path == "":
		ds.unnamed++
	case d.Created:
		if wasUnnamed {
			ds.unnamed--
		}
		ds.groupOf(s, o).Created++
		*ds.existingSum(o) += s.boxSum(box{end: padded(s.dims)})
	}
}

func (ds *datasets) recall(d trace.Dataset, identity uint64) trace.Dataset {
	known, remembered := ds.layouts[identity]
	switch {
	case d.Path == "":
	case !d.Known && remembered && len(known.Dims) == len(d.Dims):
		known.Large, known.Created = d.Large, false
		return known
	case d.Known:
		if len(ds.layouts) >= maxRemembered {
			clear(ds.layouts)
		}
		ds.layouts[identity] = d
	}
	return d
}

func (ds *datasets) existingSum(o *trace.Object) *uint64 {
	if o.File.Driver == trace.MPIIO {
		return &ds.process.SharedSum
	}
	return &ds.process.PrivateSum
}

func floats(values []int64) (all []float64) {
	for _, value := range values {
		all = append(all, float64(value))
	}
	return all
}

// groupOf puts a dataset with those that are stored alike, and whose names differ only in digits.
func (ds *datasets) groupOf(s *datasetState, o *trace.Object) *group {
	if s.group != nil {
		return s.group
	}
	ds.countDistinct(s.identity)
	l := s.layout
	d := Dataset{
		Name: cmp.Or(o.Dataset.Path, "(opened without a name)"), Dims: floats(s.dims), Chunk: floats(l.Chunk),
		TypeClass: int(l.TypeClass), ElementBytes: float64(l.ElementBytes), CacheBytes: float64(l.CacheBytes),
		Filtered: l.Filtered, Lossy: l.Filtered && !l.Lossless, StorageUnknown: !l.Known,
		Shared: o.File.Driver == trace.MPIIO, Fills: l.Fills && l.Large,
		Input: !o.File.Writable && !ds.changed[o.File.Path], Grows: l.Grows, Virtual: l.Virtual, Gzip: float64(l.Gzip),
	}
	d.Key = hashText(uint64(l.ElementBytes)<<8|uint64(len(s.dims)), strings.Map(withoutDigits, d.Name))
	for _, extent := range l.Chunk {
		d.Key = hashMore(d.Key, uint64(extent))
	}
	for _, trait := range []bool{d.Filtered, d.Lossy, d.StorageUnknown, d.Shared, d.Fills} {
		if d.Key = mix(d.Key); trait {
			d.Key++
		}
	}
	// A tool such as ncra gives its output the names and the chunks of its input.
	if alike := ds.groups[d.Key]; alike != nil && alike.Input != d.Input {
		d.Key++
	}
	if ds.groups[d.Key] == nil && len(ds.groups) >= maxGroups {
		d = Dataset{Name: "other datasets"}
	}
	if ds.groups[d.Key] == nil {
		ds.groups[d.Key] = &group{Dataset: d}
		ds.order = append(ds.order, ds.groups[d.Key])
	}
	s.group = ds.groups[d.Key]
	s.group.Shared = s.group.Shared || o.File.Driver == trace.MPIIO
	s.group.Fills = s.group.Fills || l.Fills && l.Large
	s.group.Lossy = s.group.Lossy || l.Filtered && !l.Lossless
	return s.group
}

func withoutDigits(r rune) rune {
	if unicode.IsDigit(r) {
		return -1
	}
	return r
}

func (ds *datasets) countDistinct(identity uint64) {
	if ds.distinct == nil {
		ds.distinct = make([]uint8, 1<<17)
	}
	place, bit := &ds.distinct[identity/8%uint64(len(ds.distinct))], uint8(1)<<(identity%8)
	if *place&bit == 0 {
		ds.process.DatasetCount++
	}
	*place |= bit
}

func (ds *datasets) resize(s *datasetState, o *trace.Object, dims []int64, onlyGrows bool) {
	if len(dims) != len(s.dims) {
		return
	}
	g := ds.groupOf(s, o)
	*ds.existingSum(o) -= s.boxSum(box{end: padded(s.dims)})
	for i, extent := range dims {
		if onlyGrows {
			extent = max(extent, s.dims[i])
		}
		// Shrinking drops what was written, which the sums cannot follow.
		ds.process.CoverageUnknown = ds.process.CoverageUnknown || s.layout.Large && extent < s.dims[i]
		s.dims[i] = extent
		if i < len(g.Dims) {
			g.Dims[i] = max(g.Dims[i], float64(extent))
		}
	}
	*ds.existingSum(o) += s.boxSum(box{end: padded(s.dims)})
}

func (ds *datasets) addTransfer(s *datasetState, o *trace.Object, c *trace.Call) {
	const chunksWereIndependent = 1
	t, g, writes := c.Transfer, ds.groupOf(s, o), c.Activity == Writing
	flow, votes, last := &g.Read, &g.votes[1], &g.last[1]
	if writes {
		flow, votes, last = &g.Write, &g.votes[0], &g.last[0]
	}
	if s.layout.Virtual && len(t.File.Dims) > 0 {
		s.dims = slices.Clone(t.File.Dims) // asking for them would have opened its sources
	}
	var m measured
	s.measure(&m, &t.File, writes)
	g.CacheBytes = float64(s.layout.CacheBytes) // netCDF opens a dataset again to give it another
	flow.Calls++
	flow.All.add(c)
	flow.NS += float64(c.NS)
	flow.Bytes += m.elements * float64(s.layout.ElementBytes)
	if m.elements > 0 {
		s.vote(flow, votes, &m)
		s.countWays(&flow.Ways, last, c, &m)
		s.countChunks(flow, &m)
	}
	if !s.transferred && len(ds.byKey) < maxRemembered {
		s.transferred, ds.byKey[t.Key] = true, g
	}
	converts := s.layout.Converts(t.MemoryType, t.MemoryBytes)
	if converts {
		g.Converted++
	}
	if t.Collective {
		g.CollectiveAsked++
		g.Causes |= uint32(t.Causes)
		// A rank with nothing selected touches no chunk, so it has no mode; it took part if nothing stood in the way.
		if t.ActualMode > chunksWereIndependent || m.elements == 0 && t.Causes == 0 {
			g.CollectiveDone++
		}
	}
	if !s.layout.Large {
		return
	}
	// A write of some members leaves the others to the fill value. So does a read before any write, as += makes.
	partial := s.layout.Members > 0 && (t.MemoryMembers < s.layout.Members || converts)
	if writes && (!m.sumKnown || partial) || !writes && s.layout.Created && !s.written {
		ds.process.CoverageUnknown = true
	}
	if writes {
		ds.process.WrittenSum += m.sum
		s.written = true
	}
}

func (ds *datasets) finish(p *process) {
	p.CoverageUnknown = p.CoverageUnknown || ds.unnamed != 0
	for _, g := range ds.order {
		p.Datasets = append(p.Datasets, g.Dataset)
	}
}

// nameOf returns that of the group whose transfers have a key, or "".
func (ds *datasets) nameOf(key uint32) string {
	if g := ds.byKey[key]; g != nil {
		return g.Name
	}
	return ""
}
