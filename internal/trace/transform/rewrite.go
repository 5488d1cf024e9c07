// Package transform changes the calls of a trace as a change to the program's source would. Each rewrite is a pure
// function from the steps of all processes to new ones, and leaves alone what it cannot change safely. The work that
// moves into the program becomes a step too, so that a replay times it.
package transform

import (
	"hdf5lab/internal/rewrites"
	"hdf5lab/internal/trace"
)

// A Rewrite is a row of the table of rewrites, with the function that applies it.
type Rewrite struct {
	rewrites.Rewrite
	Apply func(all []trace.Steps, with Options) []trace.Steps
}

// Options are what a rewrite knows besides the steps.
type Options struct {
	Amount int64
	// HugePages: the program's large arrays get huge pages, as those of NumPy do.
	HugePages bool
	// NetCDF: netCDF makes the program's calls.
	NetCDF bool
}

var functions = map[string]func([]trace.Steps, Options) []trace.Steps{
	"keep-open":   keepOpen,
	"flush-less":  eachProcess(flushLess),
	"final-size":  eachProcess(finalSize),
	"join":        eachProcess(join),
	"read-block":  eachProcess(readBlock),
	"write-block": eachProcess(writeBlock),
	"by-slices":   eachProcess(bySlices),
	"same-shape":  eachProcess(sameShape),
	"file-type":   eachProcess(fileType),
	"one-dataset": oneDataset,
	"one-table":   oneTable,
	"match-calls": matchCalls,
	"broadcast":   broadcast,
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
func eachProcess(one func(in trace.Steps, with Options, out func(trace.Step))) func([]trace.Steps,
	Options) []trace.Steps {
	return func(all []trace.Steps, with Options) []trace.Steps {
		return mapProcesses(all, func(_ int, in trace.Steps, out func(trace.Step)) { one(in, with, out) })
	}
}

func mapProcesses(all []trace.Steps, one func(process int, in trace.Steps,
	out func(trace.Step))) (changed []trace.Steps) {
	for i, in := range all {
		changed = append(changed, func(out func(trace.Step)) { one(i, in, out) })
	}
	return changed
}
