package cpuprofile

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
)

// A Frame is a function, with the samples in it (Self) and under it (Total). Callees is filled in the call tree only.
type Frame struct {
	Name, Library string
	Self, Total   float64
	callees       map[string]*Frame
}

// Callees returns the frames below one, by name.
func (f *Frame) Callees() []*Frame {
	return slices.SortedFunc(maps.Values(f.callees), func(a, b *Frame) int { return cmp.Compare(a.Name, b.Name) })
}

// A Summary is one rank's profile, counted in samples.
type Summary struct {
	Root *Frame
	// Functions and Libraries are sorted by Self, largest first.
	Functions, Libraries []*Frame
}

// libraryName groups the files of one product.
func libraryName(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	for _, group := range [][]string{
		{"HDF5", "libhdf5"},
		{"MPI", "libmpi", "mca_", "libmca", "libopen-", "libpmix", "libuc", "libfabric"},
		{"C library and system calls", "libc-", "libpthread", "[vdso"},
	} {
		if slices.ContainsFunc(group[1:], func(prefix string) bool { return strings.HasPrefix(name+"-", prefix) }) {
			return group[0]
		}
	}
	return cmp.Or(name, "unknown")
}

// Summarise reads a profile that Symbolize wrote.
func Summarise(data []byte) (Summary, error) {
	p, err := profile.ParseData(data)
	if err != nil {
		return Summary{}, err
	}
	root, functions, libraries := &Frame{Name: "all"}, &Frame{}, &Frame{}
	for _, sample := range p.Sample {
		if len(sample.Value) == 0 {
			continue
		}
		count := float64(sample.Value[0])
		frame := root
		seen := map[string]bool{}
		root.Total += count
		for _, location := range slices.Backward(sample.Location) {
			if len(location.Line) == 0 || location.Line[0].Function == nil {
				continue
			}
			name, library := location.Line[0].Function.Name, libraryName(location.Line[0].Function.Filename)
			if name == frame.Name {
				continue // recursion, or a run of unnamed frames of one library
			}
			frame = frame.callee(name, library)
			frame.Total += count
			if !seen[name] {
				seen[name] = true
				functions.callee(name, library).Total += count
			}
		}
		functions.callee(frame.Name, frame.Library).Self += count
		libraries.callee(frame.Library, frame.Library).Self += count
	}
	bySelf := func(frames []*Frame) []*Frame {
		slices.SortStableFunc(frames, func(a, b *Frame) int { return cmp.Compare(b.Self, a.Self) })
		return frames
	}
	return Summary{root, bySelf(functions.Callees()), bySelf(libraries.Callees())}, nil
}

func (f *Frame) callee(name, library string) *Frame {
	if f.callees == nil {
		f.callees = map[string]*Frame{}
	}
	if f.callees[name] == nil {
		f.callees[name] = &Frame{Name: name, Library: library}
	}
	return f.callees[name]
}
