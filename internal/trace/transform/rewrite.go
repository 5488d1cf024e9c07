// Package transform changes the calls of a trace as a change to the program's source would. Each rewrite is a pure
// function from the steps of all processes to new ones, and leaves alone what it cannot change safely. The work that
// moves into the program becomes a step too, so that a replay times it.
package transform

import (
	"slices"

	"hdf5lab/internal/trace"
)

// A Rewrite is one change to a program.
type Rewrite struct {
	Name string
	// Amount says what its setting holds, and Usual is the value that a finding proposes.
	Amount Amount
	Usual  string
	// Change is an instruction, and Price what it costs. A %s in them stands for the amount.
	Change, Price string
	// Restructures: the files hold the same values in other objects.
	Restructures bool
	Apply        func(all []trace.Steps, with Options) []trace.Steps
}

// An Amount is the kind of a rewrite's value.
type Amount int

// The kinds.
const (
	Switch Amount = iota
	BufferBytes
	OneIn
)

// Options are what a rewrite knows besides the steps.
type Options struct {
	Amount int64
	// HugePages: the program's large arrays get huge pages, as those of NumPy do.
	HugePages bool
	// NetCDF: netCDF makes the program's calls.
	NetCDF bool
}

// All has the rewrites in the order in which they are applied: an earlier one may clear the way for a later.
var All = []Rewrite{
	{
		Name: "keep-open", Usual: "true", Apply: keepOpen, Change: "open each file and dataset once, outside the loop",
		Price: "Open datasets keep their chunk caches in memory. A file stays locked while it is open, " +
			"and what was written since its last flush is lost in a crash.",
	},
	{
		Name: "flush-less", Amount: OneIn, Usual: "100", Apply: eachProcess(flushLess), Change: "make only one flush in %s",
		Price: "After a crash the file lacks what was written since the last flush, and may not open. " +
			"A reader that follows the file sees new data later.",
	},
	{
		Name: "final-size", Usual: "true", Apply: eachProcess(finalSize),
		Change: "create each dataset at its final size, and never resize it",
		Price:  "The size must be known at the start. After a crash, fill values stand for what was not reached.",
	},
	{
		Name: "join", Amount: BufferBytes, Usual: "4MiB", Apply: eachProcess(join),
		Change: "collect adjacent transfers in a buffer of up to %s, and make them as one",
		Price:  "Up to %s of memory for each dataset. What is still in a buffer is lost in a crash.",
	},
	{
		Name: "read-block", Amount: BufferBytes, Usual: "256MiB", Apply: eachProcess(readBlock),
		Change: "read the block that holds all wanted elements once, and select in memory",
		Price:  "Memory for the block: up to %s for each dataset, in each process.",
	},
	{
		Name: "write-block", Amount: BufferBytes, Usual: "256MiB", Apply: eachProcess(writeBlock),
		Change: "read the block that holds all written elements, change it in memory, and write it once",
		Price:  "Memory for the block: up to %s for each dataset. What is only in memory is lost in a crash.",
	},
	{
		Name: "by-slices", Usual: "true", Apply: eachProcess(bySlices),
		Change: "read a virtual dataset one slice at a time", Price: "More calls, and no more memory.",
	},
	{
		Name: "same-shape", Usual: "true", Apply: eachProcess(sameShape),
		Change: "give the memory space the shape of the selection in the file", Price: "None; the buffer stays as it is.",
	},
	{
		Name: "file-type", Usual: "true", Apply: eachProcess(fileType),
		Change: "use the file's type in memory, and convert in your own loop",
		Price:  "Memory for one transfer in the file's type. Your code now rounds and clips the values.",
	},
	{
		Name: "one-dataset", Usual: "true", Apply: oneDataset, Restructures: true,
		Change: "store datasets that differ only in their number as one, with one more dimension",
		Price: "The file has another structure, so its readers must change. The number of parts must be known at the " +
			"start. " +
			"Attributes are kept once: one that differs between the parts needs an array too, which was not measured.",
	},
	{
		Name: "one-table", Usual: "true", Apply: oneTable, Restructures: true,
		Change: "store the many attributes of one object as one table of names and values",
		Price: "The file has another structure, so its readers must change. The table is lost in a crash before it is " +
			"written.",
	},
	{
		Name: "match-calls", Usual: "true", Apply: matchCalls,
		Change: "make the same number of transfers on all ranks, with empty ones to fill up, and make them collective",
		Price:  "The ranks wait for each other in every transfer, and the job hangs if one leaves a call out.",
	},
	{
		Name: "broadcast", Usual: "true", Apply: broadcast,
		Change: "read what all ranks need on rank 0 alone, and broadcast it",
		Price:  "All ranks must reach the broadcast together.",
	},
}

// Named finds a rewrite.
func Named(name string) (Rewrite, bool) {
	if i := slices.IndexFunc(All, func(r Rewrite) bool { return r.Name == name }); i >= 0 {
		return All[i], true
	}
	return Rewrite{}, false
}

// Idea returns the setting that proposes a rewrite.
func Idea(name string) string {
	r, _ := Named(name) // an unknown one gives a setting that does not parse
	return "rewrite." + name + "=" + r.Usual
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
