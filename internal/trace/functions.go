package trace

import (
	"slices"
	"strings"
)

// A Function is one of HDF5's functions, or one that only traces have. The functions in the two tables, hooked and own,
// can be compared by their addresses.
type Function struct {
	Name string
	// Letters has one letter for each argument: see functions_table.go.
	Letters  string
	Kind     Kind
	Activity Activity
	Traits   Trait
}

// own has the trace's own functions. Only the first five are in a recording.
var own = []Function{
	// The process has an object that it was not seen to open, as a child of fork has: its file, and its path.
	{"adopt", "ss>o", Adopts, Opening, 0},
	// How a dataset is stored: its path, flags, class, element size, members, chunk cache, dimensions and chunk.
	{"dataset", "osiiiilDD", Describes, Opening, 0},
	// An object that was created without a name has got one.
	{"named", "os", GivesName, Opening, 0},
	// A file has got another name, or none.
	{"rename", "ss", RenamesFile, Opening, 0},
	// A thread of Python has waited for others, or has had HDF5 convert values in memory. A replay has neither.
	{"wrapper", "i", WorksInWrapper, Opening, 0},
	// A changed program copies memory: for which activity, the bytes, their pieces, and the span that they are in.
	{"copy", "illl", Copies, Opening, 0},
	// Rank 0 of a changed program sends so many bytes to all.
	{"broadcast", "l", Broadcasts, Reading, 0},
	// The time of copy and broadcast, in the trace of a replay.
	{"work-for-write", "", OtherCall, Writing, 0},
	{"work-for-read", "", OtherCall, Reading, 0},
	// A replayer waits for the signal with a process's number and a call's, or gives it.
	{"await", "ll", Awaits, Opening, 0},
	{"signal", "ll", Signals, Opening, 0},
}

// Hooked returns HDF5's functions, in the order of their table.
func Hooked() []Function { return slices.Clone(hooked) }

// Own returns the functions that only traces have.
func Own() []Function { return slices.Clone(own) }

var byName = func() map[string]*Function {
	all := map[string]*Function{}
	for _, table := range [][]Function{hooked, own} {
		for i := range table {
			all[table[i].Name] = &table[i]
		}
	}
	return all
}()

// FunctionNamed returns nil for a name that no table has.
func FunctionNamed(name string) *Function { return byName[name] }

// The functions that a transform or a plan adds.
var (
	CreateDataset = byName["H5Dcreate2"]
	OpenDataset   = byName["H5Dopen2"]
	CloseDataset  = byName["H5Dclose"]
	Write         = byName["H5Dwrite"]
	Read          = byName["H5Dread"]
	Description   = byName["dataset"]
	Copy          = byName["copy"]
	Broadcast     = byName["broadcast"]
	Await         = byName["await"]
	Signal        = byName["signal"]
)

// known returns the table's entry for a recorded function. A function that the tables lack, or have with other letters,
// keeps its time but is not replayed.
func known(recorded Function) *Function {
	if f := byName[recorded.Name]; f != nil && f.Letters == recorded.Letters {
		return f
	}
	recorded.Kind, recorded.Traits = OtherCall, recorded.Traits&Opaque
	if !strings.HasPrefix(recorded.Letters, "o") {
		recorded.Letters = "!"
	} else {
		recorded.Letters = "o!"
	}
	return &recorded
}

// Has reports whether the function has one of some traits.
func (f *Function) Has(traits Trait) bool { return f.Traits&traits != 0 }

// Flushes reports a function that flushes a file or an object.
func (f *Function) Flushes() bool { return f.Kind == FlushesFile || f.Kind == FlushesObject }

// isOnObject reports whether the function's first argument is an open object.
func (f *Function) isOnObject() bool { return f.Letters != "" && f.Letters[0] == 'o' }

// Iterates reports a function that calls the program back.
func (f *Function) Iterates() bool { return strings.Contains(f.Letters, "c") }
