// Package transform changes the calls of a trace as a change to the program's source would, or cuts a slice of them.
// Each rewrite is a pure function from the events of all processes to new ones, and leaves alone what it cannot change
// safely. The work that moves into the program becomes an event too, so that a replay times it.
package transform

import (
	"hdf5lab/internal/rewrites"
	"hdf5lab/internal/trace"
)

// A Rewrite is a row of the table of rewrites, with the function that applies it.
type Rewrite struct {
	rewrites.Rewrite
	Apply func(all []trace.Events, with Options) []trace.Events
}

// Options are what a rewrite knows besides the events.
type Options struct {
	Amount int64
	// HugePages: the program's large arrays get huge pages, as those of NumPy do.
	HugePages bool
	// NetCDF: netCDF makes the program's calls.
	NetCDF bool
	// HasMPI: the processes are the ranks of one MPI job.
	HasMPI bool
}

var functions = map[string]func([]trace.Events, Options) []trace.Events{
	"keep-open":     keepOpen,
	"flush-less":    eachProcess(flushLess),
	"flush-file":    eachProcess(flushFile),
	"define-once":   eachProcess(defineOnce),
	"iterate":       eachProcess(iterate),
	"copy-chunks":   eachProcess(copyChunks),
	"read-once":     eachProcess(readOnce),
	"read-runs":     eachProcess(readRuns),
	"one-selection": eachProcess(oneSelection),
	"final-size":    eachProcess(finalSize),
	"join":          eachProcess(join),
	"read-block":    eachProcess(readBlock),
	"write-block":   eachProcess(writeBlock),
	"by-slices":     eachProcess(bySlices),
	"same-shape":    eachProcess(sameShape),
	"file-type":     eachProcess(fileType),
	"one-dataset":   oneDataset,
	"one-table":     oneTable,
	"match-calls":   matchCalls,
	"broadcast":     broadcast,
}

// All has the rewrites in the order in which they are applied.
var All = func() (all []Rewrite) {
	for _, r := range rewrites.All {
		all = append(all, Rewrite{r, functions[r.Name]})
	}
	return all
}()

// Named finds a rewrite.
func Named(name string) (Rewrite, bool) {
	r, found := rewrites.Named(name)
	return Rewrite{r, functions[name]}, found
}

// eachProcess is for a rewrite that needs to see only one process at a time.
func eachProcess(one func(in trace.Events, with Options, out func(trace.Event))) func([]trace.Events,
	Options) []trace.Events {
	return func(all []trace.Events, with Options) []trace.Events {
		return mapProcesses(all, func(_ int, in trace.Events, out func(trace.Event)) { one(in, with, out) })
	}
}

func mapProcesses(all []trace.Events, one func(process int, in trace.Events,
	out func(trace.Event))) (changed []trace.Events) {
	for i, in := range all {
		changed = append(changed, func(out func(trace.Event)) { one(i, in, out) })
	}
	return changed
}
