package transform

import (
	"cmp"
	"slices"
	"strings"

	"hdf5lab/internal/trace"
)

// positionOf returns the position in a group at which an event asks for a name or a type, or -1.
func positionOf(e trace.Event) int64 {
	asks := slices.ContainsFunc([]string{"H5Gget_objname", "H5Gget_objtype", "H5Lget_name", "H5Lget_info", "H5Lget_val"},
		func(start string) bool { return strings.HasPrefix(e.Name, start+"_by_idx") })
	if !asks || e.Object == nil || e.Failed() || e.File().Writable {
		return -1
	}
	return e.Argument('l').Fields[0]
}

// iterate lists a group where the program first asks for one of its positions. That is done again for each opening of
// the file.
func iterate(in trace.Events, _ Options, out func(trace.Event)) {
	const leastPositions = 8
	type listing struct{ calls, links int64 }
	groupOf := func(e trace.Event) trace.Identity { return e.File().More(e.Object.Path).More(e.ObjectName) }
	listings := map[trace.Identity]listing{}
	in(func(e trace.Event) {
		if position := positionOf(e); position >= 0 {
			known := listings[groupOf(e)]
			listings[groupOf(e)] = listing{known.calls + 1, max(known.links, position+1)}
		}
	})
	listedIn := map[trace.Identity]*trace.File{}
	in(func(e trace.Event) {
		if positionOf(e) < 0 || listings[groupOf(e)].calls < leastPositions {
			out(e)
			return
		}
		if listedIn[groupOf(e)] != e.File() {
			listedIn[groupOf(e)] = e.File()
			null, callbacks := trace.Argument{Letter: '0'}, trace.Integers(listings[groupOf(e)].links)[0]
			name := trace.Name(cmp.Or(e.ObjectName, "."))
			out(e.Adding(trace.FunctionNamed("H5Giterate"), e.Handle, 0, name, null, callbacks, null))
		}
	})
}
