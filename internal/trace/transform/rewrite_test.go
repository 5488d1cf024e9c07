package transform_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"hdf5lab/internal/replay"
	"hdf5lab/internal/testing/testbed"
	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/transform"
)

var (
	createFile      = &trace.Function{Name: "H5Fcreate", Letters: "fipa>o", Activity: trace.Creating}
	openFile        = &trace.Function{Name: "H5Fopen", Letters: "fia>o", Activity: trace.Opening}
	closeFile       = &trace.Function{Name: "H5Fclose", Letters: "o", Activity: trace.Opening, Traits: trace.Closes}
	flush           = &trace.Function{Name: "H5Fflush", Letters: "oi", Activity: trace.Finishing}
	resize          = &trace.Function{Name: "H5Dset_extent", Letters: "oD", Activity: trace.Creating}
	createAttribute = &trace.Function{Name: "H5Acreate2", Letters: "osTepp>o", Activity: trace.Creating,
		Traits: trace.Named}
	closeAttribute = &trace.Function{Name: "H5Aclose", Letters: "o", Activity: trace.Opening, Traits: trace.Closes}
)

// A program is made up for all ranks at once. They differ only in their transfers.
type program struct {
	*rand.Rand
	steps [][]trace.Step
	dims  map[string][]int64
}

const fileHandle, datasetHandle, attributeHandle, columns = 1, 2, 3, 4

func (p *program) call(f *trace.Function, result int64, arguments ...trace.Argument) {
	for rank := range p.steps {
		p.steps[rank] = append(p.steps[rank], trace.Step{Function: f, Result: result, Arguments: arguments, Timed: true})
	}
}

func (p *program) open(path string, f *trace.Function, flags int64) {
	access := trace.Argument{Letter: 'a', Fields: []int64{0, 0, 0, 0, 0}, Texts: []string{"", "", ""}}
	if len(p.steps) > 1 {
		access.Fields[1], access.Fields[2], access.Texts[1] = int64(trace.MPIIO), 1, "0 1 2 "
	}
	arguments := []trace.Argument{{Letter: 'f', Fields: []int64{1, 0, -1}, Texts: []string{path}},
		trace.Integers(flags)[0]}
	if f == createFile {
		arguments = append(arguments, trace.DefaultList)
	}
	p.call(f, fileHandle, append(arguments, access)...)
}

var doubles = trace.Argument{Letter: 'T', Fields: []int64{0, 1, 8, 0}, Texts: []string{"double"}}

func (p *program) dataset(name string, use func()) {
	file, list, dims := trace.Handle(fileHandle), trace.DefaultList, p.dims[name]
	if dims == nil {
		p.dims[name] = []int64{3, columns}
		p.call(trace.CreateDataset, datasetHandle, file, trace.Name(name), doubles, trace.Extent(p.dims[name], p.dims[name]),
			list, list, list)
	} else {
		p.call(trace.OpenDataset, datasetHandle, file, trace.Name(name), list)
	}
	described := trace.Describing(datasetHandle, trace.Dataset{Path: name, Dims: p.dims[name], ElementBytes: 8,
		Created: dims == nil,
		Virtual: name == "/input" && len(p.steps) == 1})
	for rank := range p.steps {
		p.steps[rank] = append(p.steps[rank], described)
	}
	use()
	p.call(trace.CloseDataset, 0, trace.Handle(datasetHandle))
}

// transfer takes some rows, every second column of them, or the whole dataset.
func (p *program) transfer(name string, f *trace.Function, row int64, onAllRanks bool) {
	dims, one := p.dims[name], []int64{1, 1}
	file := trace.Selection{Kind: trace.Regular, Dims: dims, Start: []int64{row % dims[0], 0}, Stride: one, Count: one,
		Block: []int64{1, columns}}
	switch p.IntN(8) {
	case 0:
		file.Stride, file.Count, file.Block = []int64{1, 2}, []int64{1, columns / 2}, one
	case 1:
		file = trace.Selection{Kind: trace.WholeDataset}
	case 2:
		file.Block[0] = min(2, dims[0]-file.Start[0])
	}
	shape := file.Shape(dims)
	memory := trace.Selection{Kind: trace.All, Dims: []int64{shape[0] * shape[1]}}
	size, letter := int64(8-4*(p.IntN(10)/9)), map[*trace.Function]byte{trace.Write: 'w', trace.Read: 'r'}[f]
	s := trace.Step{Function: f, Timed: true, Arguments: []trace.Argument{
		trace.Handle(datasetHandle), {Letter: 't', Fields: []int64{1, size, 0}, Texts: []string{fmt.Sprint(size)}},
		memory.Argument(), file.Argument(), {Letter: 'd', Fields: make([]int64, 4)}, {Letter: letter, Fields: []int64{0, 0}},
	}}
	for rank := range p.steps {
		if onAllRanks || p.IntN(3) > 0 {
			p.steps[rank] = append(p.steps[rank], s)
		}
	}
}

func (p *program) workOn(name string) {
	row, writesOnly := int64(0), p.IntN(2) == 0
	for range p.IntN(12) {
		switch choice := p.IntN(12); {
		case choice == 0:
			p.call(flush, 0, trace.Handle(fileHandle), trace.Integers(1)[0])
		case choice <= 3 && name < "/part":
			p.dims[name] = []int64{max(1, p.dims[name][0]+1-3*int64(p.IntN(20)/19)), columns}
			p.call(resize, 0, trace.Handle(datasetHandle), trace.Sizes(p.dims[name]))
		case choice == 4 && !writesOnly:
			p.transfer(name, trace.Read, p.Int64N(9), false)
		default:
			p.transfer(name, trace.Write, row, false)
			row += 1 + p.Int64N(8)/7
		}
	}
}

func generate(seed uint64) [][]trace.Step {
	p := &program{Rand: rand.New(rand.NewPCG(seed, 0)), steps: make([][]trace.Step, 1+seed%2)}
	p.dims = map[string][]int64{"/input": {9, columns}}
	for opening := range 1 + p.IntN(2)*p.IntN(4) {
		p.open("/out.h5", []*trace.Function{createFile, openFile}[min(opening, 1)], 1)
		for i := range p.IntN(8) {
			name := []string{"/a", "/b", fmt.Sprintf("/part%d%d", opening, i)}[min(2, p.IntN(4))]
			p.dataset(name, func() { p.workOn(name) })
		}
		for i := range 20 * p.IntN(2) {
			p.call(createAttribute, attributeHandle, trace.Handle(fileHandle), trace.Name(fmt.Sprint("entry", opening, i)),
				doubles,
				trace.Extent(nil, nil), trace.DefaultList, trace.DefaultList)
			p.call(closeAttribute, 0, trace.Handle(attributeHandle))
		}
		p.call(closeFile, 0, trace.Handle(fileHandle))
	}
	for range p.IntN(4) {
		p.open("/in.h5", openFile, 0)
		p.dataset("/input", func() {
			for row := range p.Int64N(6) {
				p.transfer("/input", trace.Read, row, seed%4 == 1)
			}
		})
		p.call(closeFile, 0, trace.Handle(fileHandle))
	}
	return p.steps
}

// A model is what the steps of one process have done to the files. It counts the writes of each element, which stand
// for its values, and notes which of those values were read.
type model struct {
	Dims       map[string][]int64
	Writes     map[string]int
	Attributes int

	read map[string]bool
	// keptValue has the elements that were read before each of their writes.
	keptValue  map[string]bool
	collective []string
	broadcasts int
	open       int
}

func modelOf(t *testing.T, p trace.Process) *model {
	m := &model{Dims: map[string][]int64{}, Writes: map[string]int{}, read: map[string]bool{},
		keptValue: map[string]bool{}}
	p.Steps(func(err error) { t.Fatal(err) })(func(s trace.Step) {
		if s.Handle() != 0 && s.Object == nil {
			t.Fatalf("%s is on a closed object", s.Name)
		}
		m.open += int(min(1, s.Result))
		switch {
		case s.Traits&trace.Closes != 0:
			m.open--
		case s.Is(createAttribute):
			m.Attributes++
		case s.Is(trace.Broadcast):
			m.broadcasts++
		case s.Is(trace.CreateDataset):
			m.Dims[s.Target] = s.Arguments[3].Dims()
		case s.Is(trace.Description) && m.Dims[s.Object.Path] == nil:
			m.Dims[s.Object.Path] = s.Object.Dataset.Dims
		case s.Is(resize):
			m.Dims[s.Object.Path] = s.Arguments[1].Dims()
		case s.Is(trace.Write), s.Is(trace.Read):
			m.transfer(t, s)
		}
	})
	return m
}

func elementsOf(s trace.Selection, dims []int64) (all [][]int64) {
	if s.Kind == trace.None {
		return nil
	}
	all = [][]int64{{}}
	for i, extent := range s.Shape(dims) {
		var longer [][]int64
		for _, element := range all {
			for n := range extent {
				if s.Kind == trace.Regular {
					n = s.Start[i] + n/s.Block[i]*s.Stride[i] + n%s.Block[i]
				}
				longer = append(longer, append(slices.Clone(element), n))
			}
		}
		all = longer
	}
	return all
}

func (m *model) transfer(t *testing.T, s trace.Step) {
	path, file := s.Object.Path, s.Arguments[3].Selection()
	elements := elementsOf(file, m.Dims[path])
	if inMemory := elementsOf(s.Arguments[2].Selection(), m.Dims[path]); len(inMemory) != len(elements) {
		t.Fatalf("%s has %d elements in memory, and %d in the file", s.Name, len(inMemory), len(elements))
	}
	if s.Arguments[4].Fields[0] != 0 {
		m.collective = append(m.collective, s.Name+path)
	}
	for _, element := range elements {
		if !slices.EqualFunc(element, m.Dims[path], func(at, extent int64) bool { return at < extent }) {
			t.Fatalf("%s reaches %v of %s, which has %v", s.Name, element, path, m.Dims[path])
		}
		if key := fmt.Sprint(path, element); s.Is(trace.Write) {
			m.Writes[key]++
			m.keptValue[key] = m.keptValue[key] && m.read[fmt.Sprint(key, m.Writes[key]-1)]
		} else {
			if m.Writes[key] == 0 {
				m.keptValue[key] = true
			}
			m.read[fmt.Sprint(key, m.Writes[key])] = true
		}
	}
}

// restructured moves a model's data to where a rewrite declares that it will be.
func (m *model) restructured(name string, after *model) {
	const parts = "/part"
	if table := transform.TablePath("/"); name == "one-table" && after.Dims[table] != nil {
		if m.Dims[table] = after.Dims[table]; m.Dims[table][0] >= int64(m.Attributes) {
			m.Attributes = 0
		}
		for i := range m.Dims[table][0] {
			m.Writes[fmt.Sprint(table, []int64{i})] = 1
		}
	}
	stack := transform.StackPath(parts)
	if name != "one-dataset" || after.Dims[stack] == nil {
		return
	}
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(m.Dims)), func(path string) bool { return path < parts })
	for row, path := range paths {
		move := strings.NewReplacer(path+"[", fmt.Sprintf("%s[%d ", stack, row))
		m.Writes, m.read = renamed(m.Writes, move), renamed(m.read, move)
		m.Dims[stack] = append([]int64{int64(len(paths))}, m.Dims[path]...)
		delete(m.Dims, path)
	}
}

// rewrittenInBlocks allows that writes of one element become one, and that an element is written back as it was read.
// The program's reads are then checked only for whether they find a written value.
func (m *model) rewrittenInBlocks(after *model) {
	for key, writes := range after.Writes {
		if m.Writes[key] == 0 && !after.keptValue[key] {
			continue
		}
		for version := 1; version <= m.Writes[key]; version++ {
			for own := 1; own <= writes; own++ {
				if after.read[fmt.Sprint(key, own)] {
					delete(m.read, fmt.Sprint(key, version))
				}
			}
		}
		m.Writes[key] = writes
	}
}

func renamed[T any](old map[string]T, move *strings.Replacer) map[string]T {
	moved := map[string]T{}
	for key, value := range old {
		moved[move.Replace(key)] = value
	}
	return moved
}

func store(t *testing.T, all [][]trace.Step) *trace.Trace {
	dir := t.TempDir()
	testbed.Check(t, trace.Header{}.Write(dir))
	for rank, steps := range all {
		p := trace.Process{Stem: filepath.Join(dir, fmt.Sprint(rank, "-0")), Rank: rank}
		testbed.Check(t, p.Write(trace.Facts{Exited: true}, func(visit func(trace.Step)) {
			for _, s := range steps {
				visit(s)
			}
		}))
	}
	stored, err := trace.Open(dir)
	testbed.Check(t, err)
	return stored
}

func expectSameData(t *testing.T, r transform.Rewrite, before, after *trace.Trace) {
	first := modelOf(t, after.Processes[0])
	for rank := range before.Processes {
		was, is := modelOf(t, before.Processes[rank]), modelOf(t, after.Processes[rank])
		if r.Name == "write-block" {
			was.rewrittenInBlocks(is)
		}
		if r.Restructures {
			was.restructured(r.Name, is)
		}
		if difference := cmp.Diff(was, is, cmpopts.IgnoreUnexported(model{})); difference != "" || is.open != 0 {
			t.Fatalf("rank %d leaves %d objects open, and %s", rank, is.open, difference)
		}
		for value := range was.read {
			if !is.read[value] && (is.broadcasts == 0 || !first.read[value]) {
				t.Fatalf("rank %d no longer gets %s", rank, value)
			}
		}
		if !slices.Equal(is.collective, first.collective) || is.broadcasts != first.broadcasts {
			t.Fatalf("rank %d would hang", rank)
		}
	}
}

func TestEachRewriteKeepsTheDataOfGeneratedPrograms(t *testing.T) {
	const programs = 48
	changed := map[string]int{}
	for seed := range uint64(programs) {
		before := store(t, generate(seed))
		for _, r := range transform.All {
			t.Run(fmt.Sprint(r.Name, seed), func(t *testing.T) {
				with := transform.Options{Amount: []int64{3, 100, 1 << 20}[seed%3]}
				after, same, err := replay.Rewrite(before, filepath.Join(before.Dir, r.Name), r, with)
				testbed.Check(t, err)
				if expectSameData(t, r, before, after); !same {
					changed[r.Name]++
				}
			})
		}
	}
	for _, r := range transform.All {
		if changed[r.Name] < programs/12 {
			t.Errorf("%s changed only %d programs, which shows little", r.Name, changed[r.Name])
		}
	}
}
