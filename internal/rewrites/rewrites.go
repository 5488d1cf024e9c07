// Package rewrites is the table of the changes to a program's source that a replay can measure: their names, amounts
// and wording. Package transform applies them to a trace.
package rewrites

import (
	"slices"
	"strconv"
	"strings"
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
}

// An Amount is the kind of a rewrite's value.
type Amount int

// The kinds.
const (
	Switch Amount = iota
	BufferBytes
	OneIn
)

// All has the rewrites in the order in which they are applied: an earlier one may clear the way for a later.
var All = []Rewrite{
	{
		Name: "keep-open", Usual: "true", Change: "open each file and dataset once, outside the loop",
		Price: "Open datasets keep their chunk caches in memory. A file stays locked while it is open, " +
			"and what was written since its last flush is lost in a crash.",
	},
	{
		Name: "flush-less", Amount: OneIn, Usual: "100", Change: "make only one flush in %s",
		Price: "After a crash the file lacks what was written since the last flush, and may not open. " +
			"A reader that follows the file sees new data later.",
	},
	{
		Name: "flush-file", Usual: "true",
		Change: "flush the file once in each cycle, in place of each of its datasets",
		Price:  "A reader that follows the file sees all datasets of a cycle at its end.",
	},
	{
		Name: "define-once", Usual: "true",
		Change: "define all variables and attributes first, and leave netCDF's define mode once",
		Price:  "After a crash in between, the file lacks all definitions.",
	},
	{
		Name: "iterate", Usual: "true",
		Change: "list the group in one iteration, in place of asking for each position", Price: "None.",
	},
	{
		Name: "final-size", Usual: "true",
		Change: "create each dataset at its final size, and never resize it",
		Price:  "The size must be known at the start. After a crash, fill values stand for what was not reached.",
	},
	{
		Name: "join", Amount: BufferBytes, Usual: "4MiB",
		Change: "collect adjacent transfers in a buffer of up to %s, and make them as one",
		Price:  "Up to %s of memory for each dataset. What is still in a buffer is lost in a crash.",
	},
	{
		Name: "copy-chunks", Usual: "true",
		Change: "copy the chunks as they are stored, in place of decompressing and compressing them",
		Price:  "It is right only while the values stay unchanged, and both datasets have the same type, chunks and filters.",
	},
	{
		Name: "read-once", Amount: BufferBytes, Usual: "256MiB",
		Change: "keep what is read again in memory, in a cache that is made before the outermost loop",
		Price:  "Up to %s of memory in each process.",
	},
	{
		Name: "read-runs", Amount: BufferBytes, Usual: "64MiB",
		Change: "sort the wanted rows, read each run of neighbours as one slice, and restore the order in memory",
		Price:  "The rows must be known before they are read, up to %s of them at a time.",
	},
	{
		Name: "read-block", Amount: BufferBytes, Usual: "256MiB",
		Change: "read the block that holds all wanted elements once, before the outermost loop, and select in memory",
		Price:  "Memory for the block: up to %s for each dataset, in each process.",
	},
	{
		Name: "one-selection", Usual: "true",
		Change: "select all points in one call, in place of adding them one by one", Price: "Memory for the list of points.",
	},
	{
		Name: "write-block", Amount: BufferBytes, Usual: "256MiB",
		Change: "read the block that holds all written elements, change it in memory, and write it once",
		Price:  "Memory for the block: up to %s for each dataset. What is only in memory is lost in a crash.",
	},
	{
		Name: "by-slices", Usual: "true",
		Change: "read a virtual dataset one slice at a time", Price: "More calls, and no more memory.",
	},
	{
		Name: "same-shape", Usual: "true",
		Change: "give the memory space the shape of the selection in the file", Price: "None; the buffer stays as it is.",
	},
	{
		Name: "file-type", Usual: "true",
		Change: "use the file's type in memory, and convert in your own loop",
		Price:  "Memory for one transfer in the file's type. Your code now rounds and clips the values.",
	},
	{
		Name: "one-dataset", Usual: "true", Restructures: true,
		Change: "store datasets that differ only in their number as one, with one more dimension",
		Price: "The file has another structure, so its readers must change. The number of parts must be known at the " +
			"start. " +
			"Attributes are kept once: one that differs between the parts needs an array too, which was not measured.",
	},
	{
		Name: "one-table", Usual: "true", Restructures: true,
		Change: "store the many attributes of one object as one table of names and values",
		Price: "The file has another structure, so its readers must change. The table is lost in a crash before it is " +
			"written.",
	},
	{
		Name: "match-calls", Usual: "true",
		Change: "make the same number of transfers on all ranks, with empty ones to fill up, and make them collective",
		Price:  "The ranks wait for each other in every transfer, and the job hangs if one leaves a call out.",
	},
	{
		Name: "broadcast", Usual: "true",
		Change: "read what all ranks need on rank 0 alone, and broadcast it",
		Price:  "All ranks must reach the broadcast together.",
	},
}

// UsualAmount is Usual as a number, or 0 for a Switch.
func (r Rewrite) UsualAmount() int64 {
	digits, isSize := strings.CutSuffix(r.Usual, "MiB")
	amount, _ := strconv.ParseInt(digits, 10, 64) // a switch has none
	if isSize {
		return amount << 20
	}
	return amount
}

// Named finds a rewrite.
func Named(name string) (Rewrite, bool) {
	if i := slices.IndexFunc(All, func(r Rewrite) bool { return r.Name == name }); i >= 0 {
		return All[i], true
	}
	return Rewrite{}, false
}
