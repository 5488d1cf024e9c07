package transform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"hdf5lab/internal/geom"
	"hdf5lab/internal/trace"
)

// A stack is the datasets of one file that are alike, and whose paths differ only in digits.
type stack struct {
	name string
	// rows has each dataset's index in the new dataset. isRuledOut: one of the datasets is used in a way that would not
	// work on a part of a dataset.
	rows       map[string]int64
	dims       []int64
	isRuledOut bool
}

// A place is an object by its file's path and its own.
type place struct{ file, path string }

// StackPath is the path of the new dataset that replaces the dataset at a path and all that differ from it in digits.
func StackPath(path string) string {
	return "/all" + strings.ReplaceAll(trace.WithoutDigits(path), "/", "_")
}

// oneDataset stacks contiguous datasets that are created, written and closed, and never opened again. The stack gets
// the attributes of the first.
func oneDataset(all []trace.Events, _ Options) []trace.Events {
	stacks := sync.OnceValue(func() map[place]*stack { return stacksOf(all) })
	return mapProcesses(all, func(_ int, in trace.Events, out func(trace.Event)) {
		k := stacker{out: out, handles: map[*stack]int64{}, closes: map[*stack]int{}, dropped: map[int64]bool{}}
		k.last = lastHandle(in)
		eachNamed(in, func(e trace.Event, at place) {
			switch own := stacks()[place{at.file, StackPath(at.path)}]; {
			case k.dropped[e.Handle]:
				k.dropped[e.Handle] = !isClose(e)
			case own == nil || at.path == "":
				out(e)
			default:
				k.take(e, own, own.rows[at.path])
			}
		})
	})
}

// eachNamed visits all events. For an event that creates a dataset or works on one, it gives the dataset's place, even
// before the dataset has a name: h5py names it only after writing.
func eachNamed(in trace.Events, visit func(e trace.Event, at place)) {
	createdAt, paths, count := map[int64]int{}, map[int]string{}, 0
	in(func(e trace.Event) {
		if count++; e.Result > 0 {
			createdAt[e.Result] = count
		} else if e.Kind == trace.GivesName && e.Object != nil {
			paths[createdAt[e.Handle]] = e.Object.Path
		}
	})
	count = 0
	in(func(e trace.Event) {
		if count++; e.Result > 0 {
			defer func() { createdAt[e.Result] = count }()
		}
		var at place
		switch {
		case e.Object == nil:
		case createsDataset(e):
			at = place{e.Object.File.Path, cmp.Or(e.Target(), paths[count])}
		case e.Dataset() != nil:
			at = place{e.Object.File.Path, cmp.Or(e.Dataset().Path, paths[createdAt[e.Handle]])}
		}
		visit(e, at)
	})
}

type stacker struct {
	out     func(trace.Event)
	handles map[*stack]int64
	closes  map[*stack]int
	// dropped has the handles of the attributes that are left out.
	dropped map[int64]bool
	last    int64
}

func (k *stacker) take(e trace.Event, own *stack, row int64) {
	onStack := func(e trace.Event) {
		e.Handle, e.Batch = k.handles[own], 0
		k.out(e)
	}
	switch {
	case createsDataset(e) && k.handles[own] == 0:
		k.last++
		k.handles[own] = k.last
		k.out(e.Adding(trace.CreateDataset, e.Handle, k.last, creating(own.name, e.Argument('T'), own.dims)...))
	case e.Kind == trace.Describes && row == 0:
		d := *e.Dataset()
		d.Path, d.Dims, d.Large, d.Fills = own.name, own.dims, true, false
		k.out(e.Adding(trace.Description, k.handles[own], 0, trace.Describing(d)...))
	case movesData(e):
		onStack(inRow(e, row, own.dims))
	case e.Has(trace.OnAttribute) && row == 0:
		onStack(e)
	case isClose(e):
		if k.closes[own]++; k.closes[own] == len(own.rows) {
			onStack(e)
		}
	case e.Result > 0 && !createsDataset(e):
		k.dropped[e.Result] = true
	}
}

// creating returns the arguments that create a contiguous dataset.
func creating(name string, elementType trace.Argument, dims []int64) []trace.Argument {
	list := trace.DefaultList
	return []trace.Argument{trace.Name(name), elementType, trace.Extent(dims, dims), list, trace.DefaultCreationList, list}
}

func inRow(e trace.Event, row int64, dims []int64) trace.Event {
	if len(dims) == 1 {
		return ofBox(e, new(geom.BoxAt([]int64{row}, []int64{1})), dims)
	}
	e = inLarger(e, dims[1:], dims)
	if file := &e.Transfer.File; file.Kind == geom.Regular {
		file.Start = slices.Concat([]int64{row}, file.Start[1:])
	}
	return e
}

func stacksOf(all []trace.Events) map[place]*stack {
	stacks, typesAndExtents := map[place]*stack{}, map[*stack]string{}
	openings, changed := map[string]int{}, map[string]bool{}
	refers := false
	for _, in := range all {
		own := map[string]int{}
		eachNamed(in, func(e trace.Event, at place) {
			if e.Opening != nil {
				own[e.Opening.Path]++
				openings[e.Opening.Path] = max(openings[e.Opening.Path], own[e.Opening.Path])
			}
			if refers = refers || e.Kind == trace.MakesOldReference || e.Kind == trace.MakesReference; e.Object == nil {
				return
			}
			file := e.Object.File.Path
			changed[file] = changed[file] || changesLinks(e)
			// An attribute's own calls follow from its opening.
			if at.path == "" && (e.Has(trace.Named) || !e.Has(trace.OnAttribute)) {
				at = place{file, e.Target()}
			}
			key := place{file, StackPath(at.path)}
			if stacks[key] == nil && createsDataset(e) {
				stacks[key] = &stack{name: key.path, rows: map[string]int64{}, dims: e.Argument('e').Dims()}
				typesAndExtents[stacks[key]] = typeAndExtentOf(e)
			}
			if st := stacks[key]; st != nil && at.path != "" {
				st.take(e, at.path, typesAndExtents[st])
			}
		})
	}
	for key, st := range stacks {
		st.dims = slices.Concat([]int64{int64(len(st.rows))}, st.dims)
		if st.isRuledOut || refers || len(st.rows) < 2 || len(st.dims) > geom.MaxDims || openings[key.file] > 1 ||
			changed[key.file] {
			delete(stacks, key)
		}
	}
	return stacks
}

// typeAndExtentOf is equal for datasets of one type and one extent.
func typeAndExtentOf(e trace.Event) string {
	return fmt.Sprint(e.Argument('T').Texts, e.Argument('e').Fields)
}

func (st *stack) take(e trace.Event, path, typeAndExtent string) {
	switch {
	case createsDataset(e):
		if _, known := st.rows[path]; !known {
			st.rows[path] = int64(len(st.rows))
		}
		st.isRuledOut = st.isRuledOut || typeAndExtentOf(e) != typeAndExtent || !e.Argument('e').IsSimple()
	case e.Kind == trace.Describes:
		st.isRuledOut = st.isRuledOut || e.Object.Dataset.Chunk != nil || !e.Object.Dataset.Created
	case movesData(e):
		file := &e.Transfer.File
		st.isRuledOut = st.isRuledOut || file.IsIrregular() || file.Kind == geom.None && len(st.dims) == 0
	case e.Has(trace.OnAttribute):
		st.isRuledOut = st.isRuledOut || e.Object.Dataset == nil // it reaches the dataset by its name
	case isClose(e), e.Failed(), e.Has(trace.Local):
	case e.Kind != trace.GetsCreationList && e.Kind != trace.AsksForLink && e.Kind != trace.LinksObject &&
		e.Kind != trace.GivesName:
		st.isRuledOut = true
	}
}
