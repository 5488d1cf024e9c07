package transform

import (
	"slices"

	"hdf5lab/internal/trace"
)

// A FlushKind says what a flush is there for. Summaries store the numbers.
type FlushKind int

// The kinds.
const (
	// AfterWrites flushes a file in which only data was written since its last flush.
	AfterWrites FlushKind = iota
	// AfterDefinitions flushes one in which objects or attributes were defined, or nothing was written. In netCDF that is
	// the library's own flush, as it leaves define mode.
	AfterDefinitions
	// OfObject flushes one dataset or group, which is done for a reader that follows it.
	OfObject
	// UnderSWMR flushes a file that is open to readers while it is written.
	UnderSWMR
	FlushKinds
)

// A FlushSorter tells the kinds of one process's flushes from the calls before them. Its zero value is ready.
type FlushSorter struct {
	// These maps are by the identities of the files. written and defined cover the time since a file's last flush.
	written, defined, swmr map[trace.Identity]bool
	// lastWritten avoids a map access for each write of a loop.
	lastWritten *trace.File
}

// Follow takes every call that succeeded on an object of a file. Its result has a meaning only for a flush.
func (s *FlushSorter) Follow(function *trace.Function, file *trace.File) FlushKind {
	if s.swmr == nil {
		s.written, s.defined, s.swmr = map[trace.Identity]bool{}, map[trace.Identity]bool{}, map[trace.Identity]bool{}
	}
	switch function.Kind {
	case trace.CreatesDataset, trace.CreatesGroup, trace.CommitsType, trace.CreatesAttribute, trace.WritesAttribute,
		trace.DeletesAttribute, trace.RenamesAttribute:
		s.defined[file.Identity] = true
	case trace.StartsSWMR:
		s.swmr[file.Identity] = true
	case trace.FlushesObject:
		return OfObject
	case trace.FlushesFile:
		return s.flush(file)
	default:
		if function.Activity == trace.Writing && s.lastWritten != file {
			s.written[file.Identity], s.lastWritten = true, file
		}
	}
	return AfterWrites
}

func (s *FlushSorter) flush(file *trace.File) FlushKind {
	onlyWritten := s.written[file.Identity] && !s.defined[file.Identity]
	s.lastWritten = nil
	delete(s.written, file.Identity)
	delete(s.defined, file.Identity)
	switch {
	case s.swmr[file.Identity] || file.SWMR:
		return UnderSWMR
	case onlyWritten:
		return AfterWrites
	}
	return AfterDefinitions
}

// MayBeLeftOut is false for a flush that a reader waits for, or that netCDF makes by itself.
func (k FlushKind) MayBeLeftOut(inNetCDF bool) bool {
	return k == AfterWrites || k == AfterDefinitions && !inNetCDF
}

// flushLess keeps one flush in every Amount. It counts for each file, so that the ranks of a shared file keep the same
// flushes. One of those ranks may write nothing, so a shared file always counts as written.
func flushLess(in trace.Events, with Options, out func(trace.Event)) {
	var sorter FlushSorter
	flushes := map[string]int64{}
	in(func(e trace.Event) {
		if e.Object != nil && !e.Failed() {
			file := e.Object.File
			if isFlush(e) && file.IsShared() {
				sorter.Follow(trace.Write, file)
			}
			if kind := sorter.Follow(e.Function, file); isFlush(e) && kind.MayBeLeftOut(with.NetCDF) {
				if flushes[file.Path]++; flushes[file.Path]%with.Amount != 0 {
					return
				}
			}
		}
		out(e)
	})
}

// A cycle has the objects of one file whose flushes are held back, and the last of those flushes.
type cycle struct {
	flushed map[int64]bool
	last    trace.Event
}

// flushFile replaces the flushes of a file's objects in one cycle by one flush of the file. A cycle ends when a flushed
// object is used again.
func flushFile(in trace.Events, _ Options, out func(trace.Event)) {
	const localScope = 0
	var cycles []*cycle
	end := func(which func(*cycle) bool) {
		cycles = takeOut(cycles, which, func(c *cycle) {
			if len(c.flushed) > 1 {
				c.last = c.last.Adding(trace.FunctionNamed("H5Fflush"), c.last.Handle, 0, trace.Integers(localScope)...)
			}
			out(c.last)
		})
	}
	in(func(e trace.Event) {
		end(func(c *cycle) bool {
			return c.flushed[e.Handle] || e.Kind == trace.ClosesLibrary || e.Kind == trace.RenamesFile ||
				e.File() == c.last.File() && (e.Kind == trace.FlushesFile || isClose(e) && e.Object.IsFile)
		})
		if e.Kind != trace.FlushesObject || e.Object == nil || e.Failed() || e.File().IsShared() {
			out(e)
			return
		}
		i := slices.IndexFunc(cycles, func(c *cycle) bool { return c.last.File() == e.File() })
		if i < 0 {
			i, cycles = len(cycles), append(cycles, &cycle{flushed: map[int64]bool{}})
		}
		cycles[i].flushed[e.Handle], cycles[i].last = true, e
	})
	end(func(*cycle) bool { return true })
}

// defineOnce thins out the flushes that netCDF makes as it leaves define mode: it drops one if the next follows with no
// transfer in between. It leaves shared files alone, whose ranks could not agree on which flushes to drop.
func defineOnce(in trace.Events, with Options, out func(trace.Event)) {
	var sorter FlushSorter
	newest, needless := map[*trace.File]int64{}, map[int64]bool{}
	in(func(e trace.Event) {
		if !with.NetCDF || e.Object == nil || e.Failed() || e.File().IsShared() {
			return
		}
		switch kind := sorter.Follow(e.Function, e.File()); {
		case e.Kind == trace.FlushesFile && kind == AfterDefinitions:
			needless[newest[e.File()]], newest[e.File()] = true, e.Index
		case e.Kind == trace.FlushesFile, e.Transfer != nil, e.Closed != nil:
			delete(newest, e.File())
		}
	})
	in(func(e trace.Event) {
		if e.Index == 0 || !needless[e.Index] {
			out(e)
		}
	})
}
