// Package dump writes the calls of a trace as text, as a timeline or as a profile. It streams, and draws no conclusion.
package dump

import (
	"bufio"
	"cmp"
	"io"
	"slices"

	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/source"
)

// A Format has the name that users type.
type Format struct {
	Name     string
	Write    func(io.Writer, *trace.Trace, trace.Window) error
	IsBinary bool
}

// Formats has the default first.
var Formats = []Format{{"text", Text, false}, {"perfetto", Timeline, false}, {"pprof", Profile, true}}

// A call is an event with the names of its file, object and place. process numbers the processes inside the window.
type call struct {
	*trace.Event
	rank, process       int
	file, object, place string
	// dims is the size that its dataset has by now.
	dims []int64
}

// eachCall flushes out after each process, which also reports the errors of the visitor's writes.
func eachCall(t *trace.Trace, window trace.Window, detail trace.Detail, out *bufio.Writer, visit func(*call)) error {
	processes, err := inOrderOfStart(window.ProcessesOf(t))
	if err != nil {
		return err
	}
	lines := source.LinesOf(t)
	for number, p := range processes {
		places, sizes := map[*trace.Site]string{}, datasetSizes{}
		_, err = p.Read(trace.Visitor{Detail: detail, Event: func(e *trace.Event) {
			dims := sizes.after(e)
			if !e.Timed || !window.HasTime(t, e) {
				return
			}
			if _, known := places[e.Site]; !known {
				places[e.Site] = lines.Place(e.Site, source.CallOf(e))
			}
			c := call{Event: e, rank: p.Rank, process: number, place: places[e.Site], dims: dims}
			if e.File() != nil {
				c.file = e.File().Path
			}
			if e.Object != nil {
				c.object = cmp.Or(e.Target(), e.Object.Path)
			}
			visit(&c)
		}})
		if err = cmp.Or(out.Flush(), err); err != nil {
			return err
		}
	}
	return out.Flush()
}

// datasetSizes has the datasets of a process that were resized since it has last opened them.
type datasetSizes map[trace.Identity][]int64

// after takes in an event, and returns the size that its dataset then has.
func (all datasetSizes) after(e *trace.Event) []int64 {
	d := e.Dataset()
	if d == nil {
		return nil
	} else if e.Kind == trace.Describes {
		delete(all, d.Identity)
	}
	dims, isResized := all[d.Identity]
	if !isResized {
		dims = d.Dims
	}
	if len(e.Dims) == 0 || len(e.Dims) != len(dims) || e.Failed() {
		return dims
	}
	resized := slices.Clone(e.Dims)
	if e.Kind == trace.Extends { // H5Dextend never shrinks
		for i := range resized {
			resized[i] = max(resized[i], dims[i])
		}
	}
	all[d.Identity] = resized
	return resized
}

// inOrderOfStart sorts processes by rank, and the processes of one rank by their start.
func inOrderOfStart(all []trace.Process) ([]trace.Process, error) {
	starts := map[trace.Process]int64{}
	for i, p := range all {
		if i > 0 && all[i-1].Rank == p.Rank || i+1 < len(all) && all[i+1].Rank == p.Rank {
			facts, err := p.Read(trace.Visitor{Detail: trace.Skim})
			if err != nil {
				return nil, err
			}
			starts[p] = facts.StartNS
		}
	}
	return slices.SortedStableFunc(slices.Values(all), func(a, b trace.Process) int {
		return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(starts[a], starts[b]))
	}), nil
}
