package transform

import (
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
	// These are by the identities of the files. The first two are since a file's last flush.
	written, defined, swmr map[trace.Identity]bool
	// lastWritten spares the map in a loop of writes.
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

// flushLess counts for each file, so that the ranks of a shared one keep the same flushes. Those ranks define the same
// objects, but one of them may write nothing, so there the kinds of flush are not told apart by that.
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
