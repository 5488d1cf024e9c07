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
		places, sizes := map[*trace.Site]string{}, trace.DatasetSizes{}
		_, err = p.Read(trace.Visitor{Detail: detail, Event: func(e *trace.Event) {
			sizes.Follow(*e)
			if !e.Timed || !window.HasTime(t, e) {
				return
			}
			if _, known := places[e.Site]; !known {
				places[e.Site] = lines.Place(e.Site, source.CallOf(e))
			}
			c := call{Event: e, rank: p.Rank, process: number, place: places[e.Site], dims: sizes.Of(*e)}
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
