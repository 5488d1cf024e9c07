package rewrite

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"hdf5lab/internal/trace"
)

// A stack is the datasets of one file that are alike, and whose paths differ only in digits.
type stack struct {
	name string
	// rows has the place of each in the new dataset. unfit: one is used in a way that a part of a dataset cannot be.
	rows  map[string]int64
	dims  []int64
	unfit bool
}

// StackPath is the path of the dataset that stands for those like one at a path.
func StackPath(path string) string {
	return "/all" + strings.Map(func(r rune) rune {
		switch {
		case unicode.IsDigit(r):
			return -1
		case r == '/':
			return '_'
		}
		return r
	}, path)
}

// oneDataset stacks contiguous datasets that are created, written and closed, and never opened again.
func oneDataset(all []trace.Steps, _ Options) []trace.Steps {
	stacks := sync.OnceValue(func() map[place]*stack { return stacksOf(all) })
	return mapProcesses(all, func(_ int, in trace.Steps, out func(trace.Step)) {
		handles, closes, last := map[*stack]int64{}, map[*stack]int{}, lastHandle(in)
		in(func(s trace.Step) {
			at, _ := datasetOf(s)
			if isDatasetCreation(s) {
				at = place{s.Object.File.Path, s.Target}
			}
			own := stacks()[place{at.file, StackPath(at.path)}]
			if own == nil || at.path == "" {
				out(s)
				return
			}
			switch {
			case isDatasetCreation(s) && handles[own] == 0:
				last++
				handles[own], s.Result = last, last
				out(s.With(1, trace.Name(own.name)).With(s.PlaceOf("e"), trace.Extent(own.dims, own.dims)))
			case s.Is(trace.Description) && own.rows[at.path] == 0:
				d := *s.Object.Dataset
				d.Path, d.Dims = own.name, own.dims
				out(trace.Describing(handles[own], d))
			case isTransfer(s):
				out(inRow(s, own.rows[at.path], own.dims).With(0, trace.Handle(handles[own])))
			case isClose(s):
				if closes[own]++; closes[own] == len(own.rows) {
					out(s.With(0, trace.Handle(handles[own])))
				}
			}
		})
	})
}

func inRow(s trace.Step, row int64, dims []int64) trace.Step {
	if len(dims) == 1 {
		return ofBox(s, box{[]int64{row}, ones(1)}, dims)
	}
	s = inLarger(s, dims[1:], dims)
	file := s.Arguments[fileAt].Selection()
	if file.Kind == trace.Regular {
		file.Start = slices.Concat([]int64{row}, file.Start[1:])
	}
	return s.With(fileAt, file.Argument())
}

func stacksOf(all []trace.Steps) map[place]*stack {
	stacks, recipes, openings, changed := map[place]*stack{}, map[*stack]string{}, map[string]int{}, map[string]bool{}
	for _, in := range all {
		own := map[string]int{}
		in(func(s trace.Step) {
			if s.Opening != nil {
				own[s.Opening.Path]++
				openings[s.Opening.Path] = max(openings[s.Opening.Path], own[s.Opening.Path])
			}
			if s.Object == nil {
				return
			}
			file := s.Object.File.Path
			changed[file] = changed[file] || changesLinks(s)
			at, onDataset := datasetOf(s)
			if !onDataset {
				at = place{file, s.Target}
			}
			key := place{file, StackPath(at.path)}
			if stacks[key] == nil && isDatasetCreation(s) {
				stacks[key] = &stack{name: key.path, rows: map[string]int64{}, dims: s.Arguments[s.PlaceOf("e")].Dims()}
				recipes[stacks[key]] = recipeOf(s)
			}
			if st := stacks[key]; st != nil && at.path != "" {
				st.take(s, at.path, recipes[st])
			}
		})
	}
	for key, st := range stacks {
		st.dims = slices.Concat([]int64{int64(len(st.rows))}, st.dims)
		if st.unfit || len(st.rows) < 2 || len(st.dims) > trace.MaxDims || openings[key.file] > 1 || changed[key.file] {
			delete(stacks, key)
		}
	}
	return stacks
}

// recipeOf is equal for datasets of one type and one extent.
func recipeOf(s trace.Step) string {
	return fmt.Sprint(s.Arguments[s.PlaceOf("T")].Texts, s.Arguments[s.PlaceOf("e")].Fields)
}

func (st *stack) take(s trace.Step, path, recipe string) {
	switch {
	case isDatasetCreation(s):
		if _, known := st.rows[path]; !known {
			st.rows[path] = int64(len(st.rows))
		}
		st.unfit = st.unfit || recipeOf(s) != recipe || s.Arguments[s.PlaceOf("e")].Fields[0] < 0
	case s.Is(trace.Description):
		st.unfit = st.unfit || s.Object.Dataset.Chunk != nil || !s.Object.Dataset.Created
	case isTransfer(s):
		kind := s.Arguments[fileAt].Selection().Kind
		st.unfit = st.unfit || kind > trace.Regular || kind == trace.None && len(st.dims) == 0
	case !isClose(s) && s.Name != "H5Dget_create_plist" && s.Name != "H5Lexists":
		st.unfit = true
	}
}
