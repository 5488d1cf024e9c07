package profile

import (
	"cmp"
	"slices"

	"hdf5lab/internal/geom"
	"hdf5lab/internal/trace"
)

// datasets sorts the datasets of one process into families, and follows their sizes.
type datasets struct {
	process  *process
	families map[uint64]*family
	order    []*family
	// open has the state of each open identifier, and shared what the identifiers of one dataset have in common.
	open   map[*trace.Object]*datasetState
	shared map[trace.Identity]*sharedState
	// These cache the last lookup in open, for a loop that works on one dataset.
	newest      *trace.Object
	newestState *datasetState
	// newestOfSeries is the last dataset that joined a series. A next one that is stored alike takes its group without
	// a search.
	newestOfSeries *datasetState
	// layouts has the layouts of recent datasets, for when one is opened again and HDF5 could not be asked for its
	// layout.
	layouts map[trace.Identity]trace.Dataset
	// distinct has one bit for each dataset. It undercounts as it fills up: by 1% at 20,000.
	distinct []uint8
	unnamed  int
	moved    transferInfo
	// changed has the paths of the files that the process has opened for writing, and their new paths after a rename.
	changed map[string]bool
}

type datasetState struct {
	*sharedState
	identity   trace.Identity
	file       *trace.File
	layout     trace.Dataset
	chunkBytes float64
	group      *group
	// lastChunks is the box of chunks that the newest transfer touched.
	lastChunks geom.Box
	written    bool
}

type sharedState struct {
	dims  []int64
	users int
}

// maxRemembered bounds the entries of each map that remembers files or datasets after they are closed.
const maxRemembered = 10_000

func newDatasets(p *process) datasets {
	return datasets{
		process: p, families: map[uint64]*family{}, open: map[*trace.Object]*datasetState{}, changed: map[string]bool{},
		shared: map[trace.Identity]*sharedState{}, layouts: map[trace.Identity]trace.Dataset{},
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

// add returns the group that the event counts for, or nil.
func (ds *datasets) add(e *trace.Event) (on *group) {
	switch o := e.Object; {
	case e.Kind == trace.ClosesLibrary:
		for o := range ds.open {
			if o.File.Library == e.Library {
				ds.close(o)
			}
		}
	case e.Opening != nil && e.Opening.Writable && len(ds.changed) < maxRemembered:
		ds.changed[e.Opening.Path] = true
	case e.To != "" && ds.changed[e.From]:
		ds.changed[e.To] = true
	case e.Dataset() == nil || e.Failed():
	case e.Transfer != nil:
		s := ds.stateOf(o)
		ds.addTransfer(s, e)
		return s.group
	case e.Kind == trace.Describes, e.Kind == trace.GivesName:
		ds.describe(o, e.Kind == trace.GivesName)
	case e.Dims != nil:
		ds.resize(ds.stateOf(o), o, e.Dims, e.Kind == trace.Extends)
		on = ds.groupOf(ds.stateOf(o), o)
		on.Resizes.add(e)
	case e.Has(trace.Closes):
		if s := ds.open[o]; s != nil && s.group != nil {
			on = s.group.current()
			on.Closes.add(e)
		}
		ds.close(o)
	}
	return on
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

// describe records a dataset that was created or opened, or that has just got its name: h5py creates a dataset without
// a name, and then links it.
func (ds *datasets) describe(o *trace.Object, wasUnnamed bool) {
	d := *o.Dataset
	if earlier := ds.open[o]; wasUnnamed && earlier != nil {
		d.Dims = earlier.dims
		// What was written before it had a name went into the sums under another identity.
		ds.process.CoverageUnknown = ds.process.CoverageUnknown || earlier.written && d.Large
	}
	ds.close(o)
	s := &datasetState{identity: d.Identity, file: o.File, layout: ds.recall(d)}
	s.chunkBytes = float64(geom.Product(s.layout.Chunk...)) * float64(s.layout.ElementBytes)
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
		*ds.createdSum(o) += s.boxSum(geom.Whole(s.dims))
	}
}

// recall returns the remembered layout of a dataset whose layout is not known. It remembers a layout that is known.
func (ds *datasets) recall(d trace.Dataset) trace.Dataset {
	known, remembered := ds.layouts[d.Identity]
	switch {
	case d.Path == "":
	case !d.Known && remembered && len(known.Dims) == len(d.Dims):
		known.Large, known.Created = d.Large, false
		return known
	case d.Known:
		if len(ds.layouts) >= maxRemembered {
			clear(ds.layouts)
		}
		ds.layouts[d.Identity] = d
	}
	return d
}

// createdSum returns the coverage sum of the created datasets in files of the same kind as o's: shared or private.
func (ds *datasets) createdSum(o *trace.Object) *uint64 {
	if o.File.IsShared() {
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

func (ds *datasets) groupOf(s *datasetState, o *trace.Object) *group {
	if s.group == nil {
		ds.findGroup(s, o)
	} else if s.group.series != nil {
		s.group = s.group.series
	}
	return s.group
}

func (ds *datasets) findGroup(s *datasetState, o *trace.Object) {
	ds.countDistinct(uint64(s.identity))
	l := &s.layout
	if before := ds.newestOfSeries; before != nil && before.file == o.File && isStoredAlike(&before.layout, l) {
		s.group = before.group
		return
	}
	d := Dataset{
		Name: cmp.Or(o.Dataset.Path, "(unnamed dataset)"), Dims: floats(s.dims), Chunk: floats(l.Chunk),
		TypeClass: int(l.TypeClass), ElementBytes: float64(l.ElementBytes), CacheBytes: float64(l.CacheBytes),
		Filtered: l.Filtered, Lossy: l.Filtered && !l.Lossless, StorageUnknown: !l.Known,
		Shared: o.File.IsShared(), Fills: l.Fills && l.Large,
		Input: !o.File.Writable && !ds.changed[o.File.Path], Grows: l.Grows, Virtual: l.Virtual, Gzip: float64(l.Gzip),
	}
	d.Key = keyOf(d, o.Dataset.Family, l.Chunk)
	// A tool such as ncra gives its output the names and the chunks of its input.
	if alike := ds.families[d.Key]; alike != nil && alike.groups[0].Input != d.Input {
		d.Key++
	}
	if ds.families[d.Key] == nil && len(ds.families) >= maxFamilies {
		d = Dataset{Name: otherDatasets}
	}
	if ds.families[d.Key] == nil {
		ds.families[d.Key] = new(family)
		ds.order = append(ds.order, ds.families[d.Key])
	}
	s.group = ds.families[d.Key].groupFor(d)
	s.group.Shared = s.group.Shared || o.File.IsShared()
	s.group.Fills = s.group.Fills || l.Fills && l.Large
	s.group.Lossy = s.group.Lossy || l.Filtered && !l.Lossless
	if ds.families[d.Key].isSeries {
		ds.newestOfSeries = s
	}
}

// isStoredAlike reports two datasets that belong to one family, provided that they are in one file.
func isStoredAlike(a, b *trace.Dataset) bool {
	return a.Family == b.Family && a.ElementBytes == b.ElementBytes && len(a.Dims) == len(b.Dims) &&
		slices.Equal(a.Chunk, b.Chunk) && a.Known == b.Known && a.Filtered == b.Filtered && a.Lossless == b.Lossless &&
		a.Fills == b.Fills && a.Large == b.Large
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
	*ds.createdSum(o) -= s.boxSum(geom.Whole(s.dims))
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
	*ds.createdSum(o) += s.boxSum(geom.Whole(s.dims))
}

func (ds *datasets) finish(p *process) {
	p.CoverageUnknown = p.CoverageUnknown || ds.unnamed != 0
	for _, f := range ds.order {
		p.Datasets = append(p.Datasets, f.finish())
	}
}
