package transform

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"hdf5lab/internal/trace"
)

// A table stands for the attributes of one object. It has the type of the first, and room for the names and values of
// all.
type table struct {
	names    map[string]int64
	elements int64
	first    trace.Step
}

// TablePath is the path of the table that stands for the attributes of the object at a path.
func TablePath(path string) string { return "/attributes" + strings.ReplaceAll(path, "/", "_") }

// oneTable writes a table where its first attribute was created, and reads it once for each opening of the file.
func oneTable(all []trace.Steps, _ Options) []trace.Steps {
	tables := sync.OnceValue(func() map[place]*table { return tablesOf(all) })
	return mapProcesses(all, func(_ int, in trace.Steps, out func(trace.Step)) {
		handle, dropped := lastHandle(in)+1, map[int64]bool{}
		written, readIn := map[*table]bool{}, map[*table]*trace.File{}
		in(func(s trace.Step) {
			if dropped[s.Handle()] {
				dropped[s.Handle()] = !isClose(s)
				return
			}
			var t *table
			if s.OnAttribute() && s.Object != nil {
				t = tables()[place{s.Object.File.Path, s.Target}]
			}
			switch {
			case t == nil:
				out(s)
				return
			case s.Result <= 0:
				return
			case s.Activity == trace.Creating && !written[t]:
				written[t], readIn[t] = true, s.Object.File
				t.transfer(s, handle, trace.Write, out)
			case s.Activity != trace.Creating && readIn[t] != s.Object.File:
				readIn[t] = s.Object.File
				t.transfer(s, handle, trace.Read, out)
			}
			dropped[s.Result] = true
		})
	})
}

func (t *table) transfer(at trace.Step, handle int64, direction *trace.Function, out func(trace.Step)) {
	const meanTextLength = 16
	kind, name, dims := t.first.Arguments[t.first.PlaceOf("T")], trace.Name(TablePath(at.Target)), []int64{t.elements}
	call := func(f *trace.Function, result int64, arguments ...trace.Argument) {
		out(trace.Step{Function: f, Result: result, Arguments: arguments, Timed: true})
	}
	buffer, list, own := trace.Argument{Letter: 'r', Fields: []int64{0, 0}}, trace.DefaultList, trace.Handle(handle)
	if direction == trace.Write {
		buffer = trace.Argument{Letter: 'w', Fields: []int64{0, meanTextLength}}
		call(trace.CreateDataset, handle, at.Arguments[0], name, kind, trace.Extent(dims, dims), list, list, list)
	} else {
		call(trace.OpenDataset, handle, at.Arguments[0], name, list)
	}
	out(trace.Describing(handle, trace.Dataset{
		Path: name.Texts[0], Dims: dims, ElementBytes: kind.Fields[2], Created: direction == trace.Write,
	}))
	bytes, whole := product(t.elements, kind.Fields[2]), trace.Selection{Kind: trace.All, Dims: dims}.Argument()
	out(copying(direction.Activity, bytes, int64(len(t.names)), bytes))
	call(direction, 0, own, trace.Argument{Letter: 't', Fields: kind.Fields[1:], Texts: kind.Texts}, whole, whole,
		trace.Argument{Letter: 'd', Fields: make([]int64, 4)}, buffer)
	call(trace.CloseDataset, 0, own)
}

func tablesOf(all []trace.Steps) map[place]*table {
	const manyAttributes, nameBytes = 16, 32
	tables, creations := map[place]*table{}, map[string]int{}
	for _, in := range all {
		own := map[string]int{}
		in(func(s trace.Step) {
			if s.Opening != nil && s.Opening.Created {
				own[s.Opening.Path]++
				creations[s.Opening.Path] = max(creations[s.Opening.Path], own[s.Opening.Path])
			}
			if s.Object != nil && s.Result >= 0 {
				tables[place{s.Object.File.Path, s.Target}].follow(s)
			}
			if !strings.HasPrefix(s.Name, "H5Acreate") || s.Result <= 0 || s.Target == "" || s.PlaceOf("e") < 0 {
				return
			}
			at := place{s.Object.File.Path, s.Target}
			if tables[at] == nil {
				tables[at] = &table{names: map[string]int64{}, first: s}
			}
			kind, name := s.PlaceOf("T"), s.Arguments[s.PlaceOf("T")-1]
			tables[at].names[keyOf(name)] = nameBytes + product(append(slices.Clone(s.Arguments[kind+1].Dims()),
				s.Arguments[kind].Fields[2])...)
		})
	}
	for at, t := range tables {
		for _, bytes := range t.names {
			t.elements += bytes/max(1, t.first.Arguments[t.first.PlaceOf("T")].Fields[2]) + 1
		}
		// The attributes of a file that existed may have readers that the trace does not show.
		if len(t.names) < manyAttributes || creations[at.file] != 1 {
			delete(tables, at)
		}
	}
	return tables
}

func keyOf(name trace.Argument) string { return fmt.Sprint(name.Texts, name.Fields[1]) }

// follow keeps the names up to date. h5py replaces an attribute by a new one, which it then renames. t may be nil.
func (t *table) follow(s trace.Step) {
	first := 1 + strings.Count(s.Name, "_by_name")
	switch {
	case t == nil:
	case s.Name == "H5Adelete" || s.Name == "H5Adelete_by_name":
		delete(t.names, keyOf(s.Arguments[first]))
	case strings.HasPrefix(s.Name, "H5Arename"):
		t.names[keyOf(s.Arguments[first+1])] = t.names[keyOf(s.Arguments[first])]
		delete(t.names, keyOf(s.Arguments[first]))
	}
}
