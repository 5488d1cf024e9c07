package trace

import (
	"path"
	"slices"
	"strings"

	"hdf5lab/internal/geom"
)

// An Event is one call: what was called, from where, when, and on what.
type Event struct {
	*Function
	// Index numbers the process's events from 1. An event that a transform has added has 0.
	Index int64
	// Activity is that of the function, except that a close which flushes written data is Finishing.
	Activity Activity

	// Site is nil where it is not known. SelectingSite is where a slow selection was made, or nil for the call's own.
	Site, SelectingSite *Site
	// Thread numbers the process's threads from 0, in the order of their first calls. Library is the Number of the HDF5
	// that was called.
	Thread, Library int
	// Batch is the same for the transfers that one call has made on several datasets, and 0 for any other.
	Batch int64
	Async bool

	// Timed is false for the trace's own functions. InWrapper: since its last call, the thread has stayed inside one
	// call of a Python package.
	Timed, InWrapper bool
	// GapNS is the time since the event before ended. It is negative if the two overlap, as those of two threads can,
	// and for an iteration, which is recorded after the calls of its callback. SelectingNS went into making selections
	// since the thread's last call.
	StartNS, GapNS, NS, SelectingNS int64

	// Work has the parts of NS that were timed by themselves.
	Work Work

	// Handle identifies the call's first argument, and Object is what it stands for; they are 0 and nil if that
	// argument is no open object. Result is -1 for a failure, or the handle of the object that the call opened, or 0.
	Handle, Result int64
	Object         *Object
	// ObjectName is the second argument of a Named function.
	ObjectName string
	// Opening is the file that the call opens, or fails to open. Closed has the files whose last open object it closes.
	Opening *File
	Closed  []*File
	// Transfer is set if the call has moved a dataset's data. Dims are the new dimensions of a resized dataset.
	Transfer *Transfer
	Dims     []int64
	// WrapperWork is the argument of the function "wrapper".
	WrapperWork int64
	// From and To are the paths of a file that is renamed. To is "" for one that is removed.
	From, To string
	// Arguments has the arguments after the Handle. It is set only at the detail Whole, and only without a Transfer.
	Arguments []Argument
}

// Work is what HDF5 has done inside a call.
type Work struct {
	// StorageNS is the time in system calls on files. Requests counts their reads and writes.
	StorageNS, Requests, StorageBytes int64
	// These are of HDF5's deflate filter, with the bytes of the plain data.
	CompressingNS, CompressedBytes, DecompressingNS, DecompressedBytes int64
}

// Events gives the events of one process to a visitor, in order. It can be called again.
type Events func(visit func(Event))

// Failed reports a call that HDF5 refused.
func (e *Event) Failed() bool { return e.Result < 0 }

// Symbol is the name of the function in the form that was called.
func (e *Event) Symbol() string {
	if form := Async*Trait(numberOf(e.Async)) | Multi*Trait(numberOf(e.Batch != 0)); form != 0 {
		for _, v := range Variants {
			if v.Function == e.Name && v.Traits&(Async|Multi) == form {
				return v.Name
			}
		}
	}
	return e.Name
}

// EndNS is when the call returned.
func (e *Event) EndNS() int64 { return e.StartNS + e.NS }

// File returns the file that the event works on, or nil.
func (e *Event) File() *File {
	if e.Object != nil {
		return e.Object.File
	}
	return e.Opening
}

// Dataset returns the dataset that the event works on, or nil.
func (e *Event) Dataset() *Dataset {
	if e.Object == nil {
		return nil
	}
	return e.Object.Dataset
}

// Target is the path of the object that a call names, or whose attribute it names; "" if that is not known.
func (e *Event) Target() string {
	namesObject := e.Has(Named) && (!e.Has(OnAttribute) || e.Has(ByName))
	switch {
	case namesObject && strings.HasPrefix(e.ObjectName, "/"):
		return path.Clean(e.ObjectName)
	case e.Object == nil || e.Object.Path == "" || !namesObject && !e.Has(OnAttribute):
		return ""
	case !namesObject || e.ObjectName == ".":
		return e.Object.Path
	}
	return path.Join(e.Object.Path, e.ObjectName)
}

// PlaceOf returns the index of the first of the Arguments that has this letter, or -1.
func (e *Event) PlaceOf(letter byte) int {
	return slices.IndexFunc(e.Arguments, func(a Argument) bool { return a.Letter == letter })
}

// Argument returns the first argument that has this letter. The function must have one.
func (e *Event) Argument(letter byte) Argument { return e.Arguments[e.PlaceOf(letter)] }

// With returns the event with a in place of its first argument with that letter.
func (e *Event) With(a Argument) Event {
	changed := *e
	changed.Arguments = slices.Clone(e.Arguments)
	changed.Arguments[e.PlaceOf(a.Letter)] = a
	return changed
}

// WithTransfer returns the event with a changed copy of its Transfer.
func (e *Event) WithTransfer(change func(*Transfer)) Event {
	changed, t := *e, *e.Transfer
	change(&t)
	changed.Transfer = &t
	return changed
}

// Adding returns a new event with this event's site, thread and library. The new event takes no time.
func (e *Event) Adding(f *Function, handle, result int64, arguments ...Argument) Event {
	return Event{
		Function: f, Activity: f.Activity, Site: e.Site, Thread: e.Thread, Library: e.Library,
		Timed: f.Kind < Adopts, Handle: handle, Result: result, Arguments: arguments,
	}
}

// A Transfer is a read or a write of one dataset.
type Transfer struct {
	// MemoryType has no encoding where it is the dataset's own.
	MemoryType   Type
	Memory, File geom.Selection
	// List is the program's transfer list as H5Pencode gives it; "" if it has nothing but its mode.
	List string
	// AskedCollective is the mode that the program asked for, and Collective the mode after the settings were applied.
	// ActualMode and Causes are what HDF5 reported of the transfer.
	AskedCollective, Collective bool
	ActualMode, Causes          int64
	// Sample stands for the data of a write, and MeanLength for the length of its strings or sequences.
	Sample     Sample
	MeanLength int64
	Pages      Pages
	// A direct write of a chunk has its size as it is stored, and the mask of the filters that it has not gone through.
	StoredBytes, SkippedFilters int64
}

// A Type is as H5Tencode gives it. Members counts those of a compound.
type Type struct {
	Encoded        string
	Bytes, Members int64
}

// A Sample is a range of bytes in the process's file of samples, and may be empty. File is set only for a replay, which
// numbers those files.
type Sample struct{ File, Offset, Bytes int64 }

// A Site is one frame of the program's stack. Frames in HDF5 and netCDF are left out. In Python, only the frames of the
// user's code are kept.
type Site struct {
	Frame
	// Caller is the next frame above, or nil.
	Caller *Site
}

// A Frame is a place in the program.
type Frame struct {
	// In Python, File is the source and Position the line. Otherwise they are the loaded object and the address in it,
	// and Function is known only if it is exported.
	IsPython       bool
	File, Function string
	Position       int64
	// Wrapper is the Python package through which the frame has reached HDF5, if any.
	Wrapper string
	Span
}

// A Span says where an expression of Python starts and ends, in bytes from the start of its first and last line. It
// is the zero value before Python 3.11.
type Span struct{ MoreLines, Column, EndColumn int }
