// Package madeup writes traces of programs that never ran, for tests that need neither HDF5 nor a clock.
package madeup

import (
	"fmt"
	"path/filepath"
	"testing"

	"hdf5lab/internal/geom"
	"hdf5lab/internal/testing/testbed"
	"hdf5lab/internal/trace"
)

// A Process collects calls. Each takes NS, and starts at NowNS, which then moves to its end.
type Process struct {
	Rank int
	trace.Facts
	// The next calls come from here.
	Thread, Library int
	Site            *trace.Site
	NowNS, NS       int64
	// Members, if set, makes the next files shared ones.
	Members string
	Events  []trace.Event
	handles int64
}

// startNS is when all processes begin.
const startNS = 1e18

// NewProcess has exited, and has one HDF5.
func NewProcess(rank int) *Process {
	libraries := []trace.Library{{Version: "1.14.6", Path: "/opt/lib/libhdf5.so"}}
	return &Process{Rank: rank, NS: 1000, Facts: trace.Facts{StartNS: startNS, Exited: true, Libraries: libraries}}
}

// Line returns a site in job.py.
func Line(number int64, caller *trace.Site) *trace.Site {
	return &trace.Site{Frame: trace.Frame{IsPython: true, File: "job.py", Position: number}, Caller: caller}
}

// Call returns the event, which may be changed until the next call.
func (p *Process) Call(name string, handle, result int64, arguments ...trace.Argument) *trace.Event {
	at := trace.Event{Site: p.Site, Thread: p.Thread, Library: p.Library}
	e := at.Adding(trace.FunctionNamed(name), handle, result, arguments...)
	if e.Index = int64(len(p.Events) + 1); e.Timed {
		e.StartNS, e.NS = startNS+p.NowNS, p.NS
		p.NowNS += p.NS
	}
	p.Events = append(p.Events, e)
	return &p.Events[len(p.Events)-1]
}

// Create and Open return the handle of a file. Open takes HDF5's flags.
func (p *Process) Create(path string) int64 {
	p.handles++
	return p.Call("H5Fcreate", 0, p.handles, fileName(path), trace.Integers(2)[0], trace.DefaultList, p.access()).Result
}

// Open is described at Create.
func (p *Process) Open(path string, flags int64) int64 {
	p.handles++
	return p.Call("H5Fopen", 0, p.handles, fileName(path), trace.Integers(flags)[0], p.access()).Result
}

func fileName(path string) trace.Argument {
	return trace.Argument{Letter: 'f', Fields: []int64{1, 0, -1}, Texts: []string{path}}
}

func (p *Process) access() trace.Argument {
	a := trace.Argument{Letter: 'a', Fields: make([]int64, trace.AccessFields), Texts: []string{"", p.Members, ""}}
	if p.Members != "" {
		a.Fields[trace.AccessDriver], a.Fields[trace.AccessMembers] = int64(trace.MPIDriver), 1
	}
	return a
}

// Doubles is the type of all datasets.
var Doubles = trace.Argument{Letter: 'T', Fields: []int64{0, 1, 8, 0}, Texts: []string{"double"}}

// Dataset creates or opens one, as its description says, and returns its handle.
func (p *Process) Dataset(file int64, d trace.Dataset) int64 {
	p.handles++
	if name, list := trace.Name(d.Path), trace.DefaultList; d.Created {
		p.Call("H5Dcreate2", file, p.handles, name, Doubles, trace.Extent(d.Dims, d.Dims), list,
			trace.DefaultCreationList, list)
	} else {
		p.Call("H5Dopen2", file, p.handles, name, list)
	}
	d.Known, d.ElementBytes = true, 8
	p.Call("dataset", p.handles, 0, trace.Describing(d)...)
	return p.handles
}

// Transfer moves the selected elements of a dataset.
func (p *Process) Transfer(name string, dataset int64, file geom.Selection) *trace.Event {
	e := p.Call(name, dataset, 0)
	e.Transfer = &trace.Transfer{MemoryType: Doubles.Type(), File: file}
	return e
}

// Store writes a trace into a new directory.
func Store(t testing.TB, processes ...*Process) *trace.Trace {
	t.Helper()
	dir := t.TempDir()
	testbed.Check(t, trace.Header{Directory: "/srv/run"}.Write(dir))
	for i, p := range processes {
		own := trace.Process{Stem: filepath.Join(dir, fmt.Sprintf("%d-%x", p.Rank, i)), Rank: p.Rank}
		testbed.Check(t, own.Write(p.Facts, func(visit func(trace.Event)) {
			for _, e := range p.Events {
				visit(e)
			}
		}))
	}
	stored, err := trace.Open(dir)
	testbed.Check(t, err)
	return stored
}
