package trace

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// An Identity is a hash that is the same in every process, and for every opening.
type Identity uint64

// More returns the identity of something that is inside this one.
func (id Identity) More(text string) Identity {
	for i := range len(text) {
		id = (id ^ Identity(text[i])) * 0x100000001b3
	}
	return Identity(Mix(uint64(id) + 1))
}

// Mix is the finalizer of SplitMix64: every bit of the result depends on every bit of x.
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// A File is one opening of a file.
type File struct {
	// Path is absolute. Bytes is its size before, or -1 if it did not exist.
	Path  string
	Bytes int64
	Identity
	Driver
	// Library is the Number of the HDF5 that has it open.
	Library int
	// Members are the ranks of its communicator, as runs of "FIRST STRIDE COUNT "; "" if they are not known.
	Members                            string
	Created, Writable, CollectiveReads bool
	// SWMR: it was opened for writing beside readers.
	SWMR bool
	// Hints are those of its MPI_Info, as a line for each key and each value.
	Hints string
	// Adopted: the process had it open without opening it.
	Adopted bool
	users   int
}

// IsShared reports a file that is open through MPI-IO.
func (f *File) IsShared() bool { return f.Driver == MPIDriver }

// Ranks counts the ranks of the file's communicator; 0 if they are not known.
func (f *File) Ranks() (ranks int) {
	f.eachRun(func(_, _, count int) { ranks += count })
	return ranks
}

// IsSharedWith reports whether a rank is known to be a member.
func (f *File) IsSharedWith(rank int) (found bool) {
	f.eachRun(func(first, stride, count int) {
		found = found || stride != 0 && (rank-first)%stride == 0 && (rank-first)/stride >= 0 && (rank-first)/stride < count
	})
	return found
}

func (f *File) eachRun(visit func(first, stride, count int)) {
	for text := strings.NewReader(f.Members); ; {
		var first, stride, count int
		if _, err := fmt.Fscan(text, &first, &stride, &count); err != nil {
			return
		}
		visit(first, stride, count)
	}
}

// An Object is an open identifier.
type Object struct {
	File *File
	// IsFile: it identifies the file itself. Dataset is nil for anything but a dataset.
	IsFile, Written bool
	Dataset         *Dataset
	// Path is where it is in its file, or "". An attribute has that of its object.
	Path string
	// unnamed identifies an object that has no path: by the reference that led to it, or the call that made it.
	unnamed string
}

// A Dataset says how a dataset was stored when it was opened or created.
type Dataset struct {
	// Path is "" if it was reached without a name. Identity is that of its file and its path.
	Path string
	Identity
	// Family is the same for all datasets whose paths differ only in digits, in any file.
	Family      Identity
	Dims, Chunk []int64
	// TypeClass is HDF5's number for the class of its datatype. Members counts the members of a compound type.
	TypeClass, ElementBytes, Members, CacheBytes int64
	// Known: its layout could be asked. Fills: HDF5 writes fill values. Large: its storage is worth changing.
	Known, Filtered, Lossless, Fills, Large, Created bool
	// Grows: it has a dimension without a limit. Gzip is its deflate level, or 0.
	Grows              bool
	Virtual, BigEndian bool
	Gzip               int64
	// HasOtherFilters: one of its filters is not deflate.
	HasOtherFilters bool
}

// WithoutDigits returns what the paths of one family have in common.
func WithoutDigits(path string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, path)
}

func (o *Object) setDatasetPath(path string) {
	d := o.Dataset
	d.Path, d.Identity, d.Family = path, o.File.More(path), Identity(0).More(WithoutDigits(path))
	if path == "" {
		d.Identity = o.File.More(o.unnamed)
	}
}

// IsNumber reports integers and floats.
func (d *Dataset) IsNumber() bool { return d.TypeClass <= 1 }

// Converts reports a type in memory that is not the dataset's. After two bytes of its own, H5Tencode gives the datatype
// message of the file format: the class in the low half of one byte, then the byte order in the lowest bit.
func (d *Dataset) Converts(t Type) bool {
	const datatypeMessage = 3
	if !d.IsNumber() || len(t.Encoded) < 4 || t.Encoded[0] != datatypeMessage {
		return t.Bytes != d.ElementBytes
	}
	return t.Bytes != d.ElementBytes || int64(t.Encoded[2]&0xf) != d.TypeClass ||
		t.Bytes > 1 && t.Encoded[3]&1 != 0 != d.BigEndian
}

// openObjects has the open objects of one process, by their handles.
type openObjects struct {
	byHandle map[int64]*Object
	// newest caches the last lookup, since a loop often works on one object.
	newestHandle int64
	newest       *Object
}

func (all *openObjects) at(handle int64) *Object {
	if all.newest == nil || all.newestHandle != handle {
		all.newestHandle, all.newest = handle, all.byHandle[handle]
	}
	return all.newest
}

func (all *openObjects) add(o *Object, e *Event) {
	o.File.users++
	all.remove(e.Result, e)
	all.byHandle[e.Result] = o
}

func (all *openObjects) remove(handle int64, e *Event) {
	if o := all.at(handle); o != nil {
		all.newest = nil
		delete(all.byHandle, handle)
		if o.File.users--; o.File.users == 0 {
			e.Closed = append(e.Closed, o.File)
		}
	}
}

func (all *openObjects) removeThoseOfLibrary(e *Event) {
	for _, handle := range slices.Sorted(maps.Keys(all.byHandle)) {
		if all.byHandle[handle].File.Library == e.Library {
			all.remove(handle, e)
		}
	}
}

// fileToAdopt returns the opening that the process has of a path, or a new one.
func (all *openObjects) fileToAdopt(path string, library int) *File {
	for _, o := range all.byHandle {
		if o.File.Path == path && o.File.Library == library {
			return o.File
		}
	}
	return &File{Path: path, Identity: Identity(0).More(path), Library: library, Bytes: -1, Adopted: true}
}

func (all *openObjects) hasWritable() bool {
	for _, o := range all.byHandle {
		if o.File.Writable {
			return true
		}
	}
	return false
}
