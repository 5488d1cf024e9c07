package trace

import (
	"strconv"
	"strings"
)

// Facts are what a trace says of a process as a whole.
type Facts struct {
	PID, ParentPID  int
	Host, Directory string
	// Command is its own command line, or the start of that.
	Command, Executable string
	// StartNS and EndNS are the times of its first and last call, since 1970 by its host's clock.
	StartNS, EndNS int64
	// Libraries has the HDF5s that have opened a file, in that order. If none has, it has the first that was called.
	Libraries []Library
	// Filters are those that the program has registered itself.
	Filters []Filter
	// Python is the interpreter, which such a filter may need. Its Path is that of libpython, or of the program.
	Python Library
	// Software has the releases of the other libraries and packages on the way to HDF5, by their names. It may be nil.
	Software map[string]string
	// MPILibrary is the path of the MPI library that the process had loaded, or "".
	MPI, MPILibrary, Layer string
	WorldSize              int
	Totals                 Totals
	// Exited: the process came to its end, and so did its trace. Failed: writing the trace failed on the way.
	Exited, Failed bool
	// CutShort: records are lost, since they could not be written, or a file has lost its end or is missing.
	CutShort bool
	// Call and Object are the newest call of a process that was killed, and that call's object, if they are known.
	// InCall: that call had not returned.
	Call, Object string
	InCall       bool
	// HasOpenOutput: a file that it had opened for writing was still open after its last call.
	HasOpenOutput bool
}

// A Library is one HDF5 in a process, which may have several.
type Library struct {
	Number        int
	Version, Path string
	// HasOpenedFile is false for one that a package has only loaded.
	HasOpenedFile bool
}

// A Filter has HDF5's number for it, the Number of the Library, and the path of the object that holds its code.
type Filter struct {
	ID, Library int
	Path        string
}

// HDF5 returns the first of the Libraries, or the zero value for a process that has called no HDF5.
func (f *Facts) HDF5() Library {
	if len(f.Libraries) == 0 {
		return Library{}
	}
	return f.Libraries[0]
}

// libraries tracks which of a process's HDF5 libraries have opened a file.
type libraries struct {
	called []Library
	used   []int
	isUsed [MostLibraries]bool
}

func (all *libraries) noteUse(number int) {
	if !all.isUsed[number] {
		all.isUsed[number], all.used = true, append(all.used, number)
	}
}

func (all *libraries) inUse() (used []Library) {
	for _, number := range all.used {
		for _, l := range all.called {
			if l.Number == number {
				l.HasOpenedFile = true
				used = append(used, l)
				break
			}
		}
	}
	if used == nil {
		return all.called[:min(1, len(all.called))]
	}
	return used
}

func (r *reader) takeNote(key, value string) {
	const mostListed = 100
	f := &r.facts
	word := func() (first string) {
		first, value, _ = strings.Cut(value, " ")
		return first
	}
	number := func() int64 {
		n, _ := strconv.ParseInt(word(), 10, 64) // one that cannot be read counts as 0
		return n
	}
	switch key {
	case "process":
		_, f.PID, f.ParentPID, f.StartNS = number(), int(number()), int(number()), number()
		f.EndNS, f.Host, r.previousEndNS = f.StartNS, value, f.StartNS
	case "command":
		f.Command = value
	case "executable":
		f.Executable = value
	case "directory":
		f.Directory = value
	case "hdf5":
		if l := (Library{Number: int(number()), Version: word()}); len(r.libraries.called) < mostListed {
			l.Path = value
			r.libraries.called = append(r.libraries.called, l)
		}
	case "filter":
		if filter := (Filter{ID: int(number()), Library: int(number())}); len(f.Filters) < mostListed {
			filter.Path = value
			f.Filters = append(f.Filters, filter)
		}
	case "python":
		f.Python.Version = word()
		f.Python.Path = value
	case "software":
		if f.Software == nil {
			f.Software = map[string]string{}
		}
		if name := word(); len(f.Software) < mostListed {
			f.Software[name] = value
		}
	case "mpi":
		f.WorldSize = int(number())
		f.MPI = value
	case "mpi-library":
		f.MPILibrary = value
	case "unended":
		r.isUnended = true
	case "layer":
		f.Layer = value
	default:
		if r.Note != nil {
			r.Note(key, value)
		}
	}
}
