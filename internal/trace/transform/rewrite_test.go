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

	"hdf5lab/internal/geom"
	"hdf5lab/internal/replay"
	"hdf5lab/internal/testing/madeup"
	"hdf5lab/internal/testing/testbed"
	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/transform"
)

// A program is made up for all ranks at once. They differ only in their transfers.
type program struct {
	*rand.Rand
	ranks []*madeup.Process
	dims  map[string][]int64
	// The ranks number their handles alike.
	file, dataset int64
}

const columns = 4

// lines gives each call a line of its own, in a file with its name.
var lines = map[string]*trace.Site{}

func (p *program) onAll(line string, call func(*madeup.Process)) {
	if lines[line] == nil {
		lines[line] = &trace.Site{Frame: trace.Frame{IsPython: true, File: line}}
	}
	for _, rank := range p.ranks {
		rank.Site = lines[line]
		call(rank)
	}
}

func (p *program) call(name string, handle, result int64, arguments ...trace.Argument) {
	p.onAll(name, func(rank *madeup.Process) { rank.Call(name, handle, result, arguments...) })
}

func (p *program) use(name string, work func()) {
	isNew := p.dims[name] == nil
	if isNew {
		p.dims[name] = []int64{3, columns}
	}
	d := trace.Dataset{Path: name, Dims: p.dims[name], Created: isNew, Virtual: name == "/input" && len(p.ranks) == 1}
	p.onAll("open", func(rank *madeup.Process) { p.dataset = rank.Dataset(p.file, d) })
	work()
	p.call("H5Dclose", p.dataset, 0)
}

// transfer takes some rows, every second column of them, or the whole dataset.
func (p *program) transfer(name string, f *trace.Function, row int64, onAllRanks bool) {
	dims, one := p.dims[name], []int64{1, 1}
	file := geom.Selection{Kind: geom.Regular, Dims: dims, Start: []int64{row % dims[0], 0}, Stride: one, Count: one,
		Block: []int64{1, columns}}
	switch p.IntN(8) {
	case 0:
		file.Stride, file.Count, file.Block = []int64{1, 2}, []int64{1, columns / 2}, one
	case 1:
		file = geom.Selection{Kind: geom.WholeDataset}
	case 2:
		file.Block[0] = min(2, dims[0]-file.Start[0])
	}
	shape := file.Shape(dims)
	memory := geom.Selection{Kind: geom.All, Dims: []int64{shape[0] * shape[1]}}
	size := int64(8 - 4*(p.IntN(10)/9))
	p.onAll(f.Name, func(rank *madeup.Process) {
		if onAllRanks || p.IntN(3) > 0 {
			t := rank.Transfer(f.Name, p.dataset, file).Transfer
			t.MemoryType, t.Memory = trace.Type{Encoded: fmt.Sprint(size), Bytes: size}, memory
		}
	})
}

func (p *program) workOn(name string) {
	row, writesOnly := int64(0), p.IntN(2) == 0
	for range p.IntN(12) {
		switch choice := p.IntN(12); {
		case choice == 0:
			p.call("H5Fflush", p.file, 0, trace.Integers(1)[0])
		case choice <= 3 && name < "/part":
			p.dims[name] = []int64{max(1, p.dims[name][0]+1-3*int64(p.IntN(20)/19)), columns}
			p.call("H5Dset_extent", p.dataset, 0, trace.Sizes(p.dims[name]))
		case choice == 4 && !writesOnly:
			p.transfer(name, trace.Read, p.Int64N(9), false)
		default:
			p.transfer(name, trace.Write, row, false)
			row += 1 + p.Int64N(8)/7
		}
	}
}

func generate(seed uint64) []*madeup.Process {
	p := &program{Rand: rand.New(rand.NewPCG(seed, 0)), dims: map[string][]int64{"/input": {9, columns}}}
	for rank := range int(1 + seed%2) {
		p.ranks = append(p.ranks, madeup.NewProcess(rank))
		p.ranks[rank].Members = strings.Repeat("0 1 2 ", int(seed%2))
	}
	for opening := range 1 + p.IntN(2)*p.IntN(4) {
		p.onAll("open", func(rank *madeup.Process) {
			if opening == 0 {
				p.file = rank.Create("/out.h5")
			} else {
				p.file = rank.Open("/out.h5", 1)
			}
		})
		for i := range p.IntN(8) {
			name := []string{"/a", "/b", fmt.Sprintf("/part%d%d", opening, i)}[min(2, p.IntN(4))]
			p.use(name, func() { p.workOn(name) })
		}
		for i := range 20 * p.IntN(2) {
			const attribute = 1000
			p.call("H5Acreate2", p.file, attribute, trace.Name(fmt.Sprint("entry", opening, i)), madeup.Doubles,
				trace.Extent(nil, nil), trace.DefaultList, trace.DefaultList)
			p.call("H5Aclose", attribute, 0)
		}
		p.call("H5Fclose", p.file, 0)
	}
	for range p.IntN(4) {
		p.onAll("open", func(rank *madeup.Process) { p.file = rank.Open("/in.h5", 0) })
		p.use("/input", func() {
			for row := range p.Int64N(6) {
				p.transfer("/input", trace.Read, row, seed%4 == 1)
			}
		})
		p.call("H5Fclose", p.file, 0)
	}
	return p.ranks
}

// A model is what the events of one process have done to the files. It counts the writes of each element, which stand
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
	p.Events(func(err error) { t.Fatal(err) })(func(e trace.Event) {
		if e.Handle != 0 && e.Object == nil {
			t.Fatalf("%s is on a closed object", e.Name)
		}
		m.open += int(min(1, e.Result))
		switch {
		case e.Has(trace.Closes):
			m.open--
		case e.Kind == trace.CreatesAttribute:
			m.Attributes++
		case e.Function == trace.Broadcast:
			m.broadcasts++
		case e.Function == trace.CreateDataset:
			m.Dims[e.Target()] = e.Argument('e').Dims()
		case e.Function == trace.Description && m.Dims[e.Object.Path] == nil:
			m.Dims[e.Object.Path] = e.Object.Dataset.Dims
		case e.Kind == trace.Resizes:
			m.Dims[e.Object.Path] = e.Dims
		case e.Function == trace.Write, e.Function == trace.Read:
			m.transfer(t, e)
		}
	})
	return m
}

func elementsOf(s geom.Selection, dims []int64) (all [][]int64) {
	if s.Kind == geom.None {
		return nil
	}
	all = [][]int64{{}}
	for i, extent := range s.Shape(dims) {
		var longer [][]int64
		for _, element := range all {
			for n := range extent {
				if s.Kind == geom.Regular {
					n = s.Start[i] + n/s.Block[i]*s.Stride[i] + n%s.Block[i]
				}
				longer = append(longer, append(slices.Clone(element), n))
			}
		}
		all = longer
	}
	return all
}

func (m *model) transfer(t *testing.T, e trace.Event) {
	path, file := e.Object.Path, e.Transfer.File
	elements := elementsOf(file, m.Dims[path])
	if inMemory := elementsOf(e.Transfer.Memory, m.Dims[path]); len(inMemory) != len(elements) {
		t.Fatalf("%s has %d elements in memory, and %d in the file", e.Name, len(inMemory), len(elements))
	}
	if e.Transfer.AskedCollective {
		m.collective = append(m.collective, e.Name+path)
	}
	for _, element := range elements {
		if !slices.EqualFunc(element, m.Dims[path], func(at, extent int64) bool { return at < extent }) {
			t.Fatalf("%s reaches %v of %s, which has %v", e.Name, element, path, m.Dims[path])
		}
		if key := fmt.Sprint(path, element); e.Function == trace.Write {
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

// changesOnly has the functions at whose lines some of the rewrites work.
var changesOnly = map[string]string{
	"flush-less": "H5Fflush", "read-block": "H5Dread", "by-slices": "H5Dread", "broadcast": "H5Dread",
	"write-block": "H5Dwrite", "same-shape": "H5Dread H5Dwrite", "join": "H5Dread H5Dwrite H5Dset_extent",
	"keep-open": "open H5Fclose H5Dclose",
}

// needOtherPrograms are the rewrites for calls that no generated program makes. Package applied tests them on real
// ones.
var needOtherPrograms = []string{"flush-file", "define-once", "iterate", "copy-chunks", "one-selection"}

func TestEachRewriteKeepsTheDataOfGeneratedPrograms(t *testing.T) {
	const programs = 48
	changed := map[string]int{}
	for seed := range uint64(programs) {
		before := madeup.Store(t, generate(seed)...)
		for _, r := range transform.All {
			t.Run(fmt.Sprint(r.Name, seed), func(t *testing.T) {
				with := transform.Options{Amount: []int64{3, 100, 1 << 20}[seed%3], HasMPI: true, NetCDF: r.Name == "define-once"}
				after, sites, err := replay.Rewrite(before, filepath.Join(before.Dir, r.Name), r, with)
				testbed.Check(t, err)
				if expectSameData(t, r, before, after); len(sites) > 0 {
					changed[r.Name]++
				}
				for _, site := range sites {
					if own, isKnown := changesOnly[r.Name]; isKnown && !strings.Contains(own, site.Site.File) {
						t.Errorf("it says that it has changed the line of %s", site.Site.File)
					}
				}
			})
		}
	}
	for _, r := range transform.All {
		if changed[r.Name] < programs/12 && !slices.Contains(needOtherPrograms, r.Name) {
			t.Errorf("%s changed only %d programs, which shows little", r.Name, changed[r.Name])
		}
	}
}
