package transform

import (
	"cmp"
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

// oneDataset stacks contiguous datasets that are created, written and closed, and never opened again. The stack gets
// the attributes of the first.
func oneDataset(all []trace.Steps, _ Options) []trace.Steps {
	stacks := sync.OnceValue(func() map[place]*stack { return stacksOf(all) })
	return mapProcesses(all, func(_ int, in trace.Steps, out func(trace.Step)) {
		k := stacker{out: out, handles: map[*stack]int64{}, closes: map[*stack]int{}, dropped: map[int64]bool{}}
		k.last = lastHandle(in)
		eachNamed(in, func(s trace.Step, at place) {
			switch own := stacks()[place{at.file, StackPath(at.path)}]; {
			case k.dropped[s.Handle()]:
				k.dropped[s.Handle()] = !isClose(s)
			case own == nil || at.path == "":
				out(s)
			default:
				k.take(s, own, own.rows[at.path])
			}
		})
	})
}

// eachNamed visits all steps. With those that create a dataset or are on one, it gives its place: also before it has
// its name, which h5py gives it only after writing.
func eachNamed(in trace.Steps, visit func(s trace.Step, at place)) {
	createdAt, paths, count := map[int64]int{}, map[int]string{}, 0
	in(func(s trace.Step) {
		if count++; s.Result > 0 {
			createdAt[s.Result] = count
		} else if s.Name == "named" && s.Object != nil {
			paths[createdAt[s.Handle()]] = s.Object.Path
		}
	})
	count = 0
	in(func(s trace.Step) {
		if count++; s.Result > 0 {
			defer func() { createdAt[s.Result] = count }()
		}
		at, _ := datasetOf(s)
		switch {
		case s.Object == nil:
		case createsDataset(s):
			at = place{s.Object.File.Path, cmp.Or(s.Target, paths[count])}
		case s.Object.Dataset != nil && at.path == "":
			at = place{s.Object.File.Path, paths[createdAt[s.Handle()]]}
		}
		visit(s, at)
	})
}

func createsDataset(s trace.Step) bool {
	return strings.HasPrefix(s.Name, "H5Dcreate") && s.Result > 0 && s.PlaceOf("T") > 0 && s.PlaceOf("e") > 0
}

type stacker struct {
	out     func(trace.Step)
	handles map[*stack]int64
	closes  map[*stack]int
	// dropped has the handles of the attributes that are left out.
	dropped map[int64]bool
	last    int64
}

func (k *stacker) take(s trace.Step, own *stack, row int64) {
	onStack := func(s trace.Step) { k.out(s.With(0, trace.Handle(k.handles[own]))) }
	switch {
	case createsDataset(s) && k.handles[own] == 0:
		k.last++
		k.handles[own] = k.last
		list := trace.DefaultList
		s.Function, s.Result, s.Arguments = trace.CreateDataset, k.last, []trace.Argument{
			s.Arguments[0], trace.Name(own.name), s.Arguments[s.PlaceOf("T")], trace.Extent(own.dims, own.dims), list, list,
			list,
		}
		k.out(s)
	case s.Is(trace.Description) && row == 0:
		d := *s.Object.Dataset
		d.Path, d.Dims = own.name, own.dims
		k.out(trace.Describing(k.handles[own], d))
	case movesData(s):
		onStack(inRow(s, row, own.dims))
	case s.OnAttribute() && row == 0:
		onStack(s)
	case isClose(s):
		if k.closes[own]++; k.closes[own] == len(own.rows) {
			onStack(s)
		}
	case s.Result > 0 && !createsDataset(s):
		k.dropped[s.Result] = true
	}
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
	refers := false
	for _, in := range all {
		own := map[string]int{}
		eachNamed(in, func(s trace.Step, at place) {
			if s.Opening != nil {
				own[s.Opening.Path]++
				openings[s.Opening.Path] = max(openings[s.Opening.Path], own[s.Opening.Path])
			}
			if refers = refers || s.Name == "H5Rcreate"; s.Object == nil {
				return
			}
			file := s.Object.File.Path
			changed[file] = changed[file] || changesLinks(s)
			// An attribute's own calls follow from its opening.
			if at.path == "" && (s.Traits&trace.Named != 0 || !s.OnAttribute()) {
				at = place{file, s.Target}
			}
			key := place{file, StackPath(at.path)}
			if stacks[key] == nil && createsDataset(s) {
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
		if st.unfit || refers || len(st.rows) < 2 || len(st.dims) > trace.MaxDims || openings[key.file] > 1 ||
			changed[key.file] {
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
	case createsDataset(s):
		if _, known := st.rows[path]; !known {
			st.rows[path] = int64(len(st.rows))
		}
		st.unfit = st.unfit || recipeOf(s) != recipe || s.Arguments[s.PlaceOf("e")].Fields[0] < 0
	case s.Is(trace.Description):
		st.unfit = st.unfit || s.Object.Dataset.Chunk != nil || !s.Object.Dataset.Created
	case movesData(s):
		kind := s.Arguments[fileAt].Selection().Kind
		st.unfit = st.unfit || kind > trace.Regular || kind == trace.None && len(st.dims) == 0
	case s.OnAttribute():
		st.unfit = st.unfit || s.Object.Dataset == nil // it reaches the dataset by its name
	case !isClose(s) && !slices.Contains([]string{"H5Dget_create_plist", "H5Lexists", "H5Olink", "named"}, s.Name) &&
		s.Result >= 0:
		st.unfit = true
	}
}
