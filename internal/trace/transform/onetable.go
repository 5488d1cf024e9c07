package transform

import (
	"strings"
	"sync"

	"hdf5lab/internal/geom"
	"hdf5lab/internal/trace"
)

// A table is a dataset that replaces the attributes of one object. It has the type of the first attribute, and room for
// the names and values of all.
type table struct {
	names    map[string]int64
	elements int64
	first    trace.Event
}

// TablePath is the path of the table that stands for the attributes of the object at a path.
func TablePath(path string) string { return "/attributes" + strings.ReplaceAll(path, "/", "_") }

// oneTable writes a table where its first attribute was created, and reads it once for each opening of the file.
func oneTable(all []trace.Events, _ Options) []trace.Events {
	tables := sync.OnceValue(func() map[place]*table { return tablesOf(all) })
	return mapProcesses(all, func(_ int, in trace.Events, out func(trace.Event)) {
		handle, dropped := lastHandle(in)+1, map[int64]bool{}
		written, readIn := map[*table]bool{}, map[*table]*trace.File{}
		in(func(e trace.Event) {
			if dropped[e.Handle] {
				dropped[e.Handle] = !isClose(e)
				return
			}
			var t *table
			if e.Has(trace.OnAttribute) && e.Object != nil {
				t = tables()[place{e.Object.File.Path, e.Target()}]
			}
			switch {
			case t == nil:
				out(e)
				return
			case e.Result <= 0:
				return
			case e.Activity == trace.Creating && !written[t]:
				written[t], readIn[t] = true, e.Object.File
				t.transfer(e, handle, trace.Write, out)
			case e.Activity != trace.Creating && readIn[t] != e.Object.File:
				readIn[t] = e.Object.File
				t.transfer(e, handle, trace.Read, out)
			}
			dropped[e.Result] = true
		})
	})
}

func (t *table) transfer(at trace.Event, handle int64, direction *trace.Function, out func(trace.Event)) {
	const meanTextLength = 16
	elementType, name, dims := t.first.Argument('T'), TablePath(at.Target()), []int64{t.elements}
	transfer, whole := at.Adding(direction, handle, 0), geom.Dense(dims...)
	transfer.Transfer = &trace.Transfer{MemoryType: elementType.Type(), Memory: whole, File: whole}
	if direction == trace.Write {
		transfer.Transfer.MeanLength = meanTextLength
		out(at.Adding(trace.CreateDataset, at.Handle, handle, creating(name, elementType, dims)...))
	} else {
		out(at.Adding(trace.OpenDataset, at.Handle, handle, trace.Name(name), trace.DefaultList))
	}
	out(at.Adding(trace.Description, handle, 0, trace.Describing(trace.Dataset{
		Path: name, Dims: dims, ElementBytes: elementType.Type().Bytes, Known: true, Large: true,
		Created: direction == trace.Write,
	})...))
	bytes := bytesOf(transfer, t.elements)
	out(copying(transfer, bytes, int64(len(t.names)), bytes))
	out(transfer)
	out(at.Adding(trace.CloseDataset, handle, 0))
}

func tablesOf(all []trace.Events) map[place]*table {
	const manyAttributes, nameBytes = 16, 32
	tables, creations := map[place]*table{}, map[string]int{}
	for _, in := range all {
		own := map[string]int{}
		in(func(e trace.Event) {
			if e.Opening != nil && e.Opening.Created {
				own[e.Opening.Path]++
				creations[e.Opening.Path] = max(creations[e.Opening.Path], own[e.Opening.Path])
			}
			if e.Object != nil && !e.Failed() {
				tables[place{e.Object.File.Path, e.Target()}].follow(e)
			}
			if e.Kind != trace.CreatesAttribute || e.Result <= 0 || e.Object == nil || e.Target() == "" {
				return
			}
			at := place{e.Object.File.Path, e.Target()}
			if tables[at] == nil {
				tables[at] = &table{names: map[string]int64{}, first: e}
			}
			bytes := geom.Product(geom.Product(e.Argument('e').Dims()...), e.Argument('T').Type().Bytes)
			tables[at].names[attributeNames(e)[0]] = nameBytes + bytes
		})
	}
	for at, t := range tables {
		for _, bytes := range t.names {
			t.elements += bytes/max(1, t.first.Argument('T').Type().Bytes) + 1
		}
		// The attributes of a file that existed may have readers that the trace does not show.
		if len(t.names) < manyAttributes || creations[at.file] != 1 {
			delete(tables, at)
		}
	}
	return tables
}

// attributeNames returns the attribute names among the arguments of a call on an attribute.
func attributeNames(e trace.Event) (names []string) {
	for i, a := range e.Arguments {
		if a.Letter == 's' && (i > 0 || !e.Has(trace.ByName)) {
			names = append(names, a.Text())
		}
	}
	return names
}

// follow keeps the names up to date. h5py replaces an attribute by a new one, which it then renames. t may be nil.
func (t *table) follow(e trace.Event) {
	if t == nil || e.Kind != trace.DeletesAttribute && e.Kind != trace.RenamesAttribute {
		return
	}
	// One that is deleted by its index has no name.
	if names := attributeNames(e); len(names) > 0 {
		t.names[names[len(names)-1]] = t.names[names[0]]
		delete(t.names, names[0])
	}
}
