package trace

import (
	"fmt"
	"hash/fnv"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A Call is one record of a function.
type Call struct {
	*Function
	// Number is the function's in this process.
	Number uint8
	// Index counts the process's calls, the trace's own included. Those are not Timed.
	Index         int64
	Timed, Failed bool
	// Activity is the function's, but for a close that flushes what was written.
	Activity Activity
	// GapNS is the time since the call before ended. Of that, SelectingNS went into making selections. The gap is
	// negative for an iteration, which is recorded after the calls of its callback.
	StartNS, GapNS, NS, SelectingNS int64
	// Object is that of its first argument, or nil. Name is its second, for a Named function.
	Object *Object
	Name   string
	// Opening is the file that it opens, or fails to. Closed has those of which it ends the last use.
	Opening *File
	Closed  []*File
	// Transfer is set for H5Dwrite and H5Dread, Dims for a change of extent, and From and To for rename. To is "" for a
	// file that was removed.
	Transfer *Transfer
	Dims     []int64
	From, To string
	// Described is set for dataset and named.
	Described bool

	// result and arguments are as the record has them.
	result    int64
	arguments fields
}

// A Driver is how HDF5 reaches a file.
type Driver int

// The drivers.
const (
	POSIX Driver = iota
	MPIIO
	OtherDriver
)

// A File is one opening of a file.
type File struct {
	// Path is absolute. Bytes is its size before, or -1 if it did not exist.
	Path  string
	Bytes int64
	Driver
	// Members are the ranks of its communicator, as runs of "FIRST STRIDE COUNT "; "" if they are not known.
	Members                            string
	Created, Writable, CollectiveReads bool
	// SWMR: it was opened for writing beside readers.
	SWMR bool
	// Hints are those of its MPI_Info, as a line for each key and each value.
	Hints string
	// Identity is a hash of Path.
	Identity uint64
	// Adopted: the process had it open without opening it.
	Adopted bool
	users   int
}

func hashOf(text string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text)) // a hash takes everything
	return hash.Sum64()
}

// Ranks counts the members; 0 if they are not known.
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
	// IsFile: it is the file's own. Dataset is nil for anything but a dataset.
	IsFile, Written bool
	Dataset         *Dataset
	// Path is where it is in its file, or "". An attribute has that of its object.
	Path string
}

// A Dataset is how one was stored when it was opened or created.
type Dataset struct {
	// Path is "" if it was reached without a name.
	Path        string
	Dims, Chunk []int64
	// TypeClass is HDF5's number for it. Members counts those of a compound.
	TypeClass, ElementBytes, Members, CacheBytes int64
	// Known: its layout could be asked. Fills: HDF5 writes fill values. Large: its storage is worth changing.
	Known, Filtered, Lossless, Fills, Large, Created bool
	// Grows: it has a dimension without a limit. Gzip is its deflate level, or 0.
	Grows              bool
	Virtual, BigEndian bool
	Gzip               int64
}

// IsNumber reports integers and floats.
func (d *Dataset) IsNumber() bool { return d.TypeClass <= 1 }

// Converts reports a type in memory that is not the dataset's. After two bytes of its own, H5Tencode gives the datatype
// message of the file format: the class in the low half of one byte, then the byte order in the lowest bit.
func (d *Dataset) Converts(encoded string, bytes int64) bool {
	const datatypeMessage = 3
	if !d.IsNumber() || len(encoded) < 4 || encoded[0] != datatypeMessage {
		return bytes != d.ElementBytes
	}
	return bytes != d.ElementBytes || int64(encoded[2]&0xf) != d.TypeClass || bytes > 1 && encoded[3]&1 != 0 != d.BigEndian
}

// A SelectionKind says which of a Selection's fields are set.
type SelectionKind int

// The kinds. WholeDataset is H5S_ALL. The last three have bounds alone.
const (
	WholeDataset SelectionKind = iota
	All
	None
	Regular
	Operations
	Points
	NotFollowed
)

// A Selection is a dataspace of a transfer.
type Selection struct {
	Kind                              SelectionKind
	Dims, Start, Stride, Count, Block []int64
	Elements                          int64
	// First and Last are the corners of an irregular selection.
	First, Last []int64
}

// A Transfer is the arguments of a read or a write.
type Transfer struct {
	// MemoryType is as H5Tencode gives it.
	MemoryType                 string
	MemoryBytes, MemoryMembers int64
	Memory, File               Selection
	// Collective: it was asked to be, by the program or by a setting. ActualMode and Causes are HDF5's answer.
	Collective         bool
	ActualMode, Causes int64
	// Key stands for the datasets whose names differ only in digits.
	Key uint32
}

// MaxDims is the most dimensions that are followed.
const MaxDims = 8

// fields are those of a call that have not been taken yet.
type fields struct {
	*reader
	rest []int64
}

var zeros [mostFields]int64

func (f *fields) take(count int64) (taken []int64) {
	if uint64(count) > uint64(len(f.rest)) {
		return f.lacking(count)
	}
	taken, f.rest = f.rest[:count], f.rest[count:]
	return taken
}

func (f *fields) lacking(count int64) []int64 {
	f.fail("a call before byte %d lacks some of its arguments", f.offset)
	return zeros[:min(max(count, 0), mostFields)]
}

func (f *fields) next() int64 { return f.take(1)[0] }

func (f *fields) rank() int64 {
	rank := f.next()
	if rank > MaxDims {
		f.fail("a call before byte %d has too many dimensions", f.offset)
	}
	return max(0, min(rank, MaxDims))
}

// name puts the last run of digits back.
func (f *fields) name() string {
	const widths = 32
	pattern, number := f.definition(f.next()), f.next()
	if number < widths || f.Skim {
		return pattern
	}
	before, after, _ := strings.Cut(pattern, "\x00")
	digits := strconv.FormatInt(number/widths-1, 10)
	return before + strings.Repeat("0", max(0, int(number%widths)-len(digits))) + digits + after
}

func (f *fields) selection(s *Selection) {
	kind, rank := SelectionKind(f.next()), f.rank()
	switch *s = (Selection{Kind: kind}); kind {
	case WholeDataset:
	case All, None:
		s.Dims = f.take(rank)
	case Regular:
		all := f.take(5 * rank)
		s.Dims, s.Start, s.Stride = all[:rank], all[rank:2*rank], all[2*rank:3*rank]
		s.Count, s.Block = all[3*rank:4*rank], all[4*rank:]
	case Operations, Points:
		s.Dims = f.take(rank)
		f.next()
		s.Elements, s.First, s.Last = f.next(), f.take(rank), f.take(rank)
	default:
		s.Kind, s.Dims, s.Elements, s.First, s.Last = NotFollowed, f.take(rank), f.next(), f.take(rank), f.take(rank)
	}
}

// objects are the open ones, by their handles.
type objects struct {
	byHandle map[int64]*Object
	// newest spares the map while a loop works on one object.
	newestHandle int64
	newest       *Object
}

func (all *objects) at(handle int64) *Object {
	if all.newest == nil || all.newestHandle != handle {
		all.newestHandle, all.newest = handle, all.byHandle[handle]
	}
	return all.newest
}

func (all *objects) add(handle int64, o *Object, c *Call) {
	o.File.users++
	all.remove(handle, c)
	all.byHandle[handle] = o
}

func (all *objects) remove(handle int64, c *Call) {
	if o := all.at(handle); o != nil {
		all.newest = nil
		delete(all.byHandle, handle)
		if o.File.users--; o.File.users == 0 {
			c.Closed = append(c.Closed, o.File)
		}
	}
}

// follow takes a call's arguments, and keeps track of the open objects.
func (r *reader) follow(c *Call) {
	result, f := c.result, c.arguments
	var handle int64
	if c.Letters != "" && c.Letters[0] == 'o' {
		handle = f.next()
		c.Object = r.objects.at(handle)
	}
	switch c.Function.Name {
	case "H5Fcreate", "H5Fopen":
		c.Opening = takeFile(c, &f)
	case "H5Dset_extent", "H5Dextend":
		c.Dims = f.take(f.rank())
	case "H5close":
		r.closeAll(c)
	case "adopt":
		c.Opening = r.adopted(f.name())
	case "dataset", "named":
		describe(c, &f)
	case "rename":
		c.From, c.To = f.name(), f.name()
	default:
		if c.Traits&Named != 0 && !r.Skim {
			c.Name = f.name()
		}
	}
	switch o := c.Object; {
	case result > 0 && c.Opening != nil:
		r.objects.add(result, &Object{File: c.Opening, IsFile: c.Timed, Path: rootIf(c.Timed)}, c)
	case result > 0 && o != nil:
		isFile := c.Function.Name == "H5Iget_file_id" || c.Function.Name == "H5Freopen"
		r.objects.add(result, &Object{File: o.File, IsFile: isFile, Path: rootIf(isFile)}, c)
		if !isFile && !r.Skim {
			r.objects.at(result).Path = c.Target()
		}
	case c.Traits&Closes != 0 && o != nil && !c.Failed:
		r.objects.remove(handle, c)
		if o.Written || o.File.Writable && (o.IsFile || c.Closed != nil) {
			c.Activity = Finishing
		}
	}
}

func rootIf(isFile bool) string {
	if isFile {
		return "/"
	}
	return ""
}

// OnAttribute reports a function of attributes.
func (f *Function) OnAttribute() bool { return strings.HasPrefix(f.Name, "H5A") }

// Flushes reports a function that flushes a file or an object.
func (f *Function) Flushes() bool {
	return f.Name == "H5Fflush" || f.Name == "H5Dflush" || f.Name == "H5Gflush" || f.Name == "H5Oflush"
}

// Target is the path of the object that a call names, or whose attribute it names; "" if that is not known.
func (c *Call) Target() string {
	namesObject := c.Traits&Named != 0 && (!c.OnAttribute() || strings.Contains(c.Function.Name, "_by_"))
	switch {
	case namesObject && strings.HasPrefix(c.Name, "/"):
		return path.Clean(c.Name)
	case c.Object == nil || c.Object.Path == "" || !namesObject && !c.OnAttribute():
		return ""
	case !namesObject || c.Name == ".":
		return c.Object.Path
	}
	return path.Join(c.Object.Path, c.Name)
}

func (r *reader) closeAll(c *Call) {
	for _, handle := range slices.Sorted(maps.Keys(r.objects.byHandle)) {
		r.objects.remove(handle, c)
	}
	if !slices.ContainsFunc(c.Closed, func(f *File) bool { return f.Writable }) {
		c.Activity = Opening
	}
}

func (r *reader) adopted(path string) *File {
	for _, o := range r.objects.byHandle {
		if o.File.Path == path {
			return o.File
		}
	}
	return &File{Path: path, Identity: hashOf(path), Bytes: -1, Adopted: true}
}

// followTransfer takes the selections apart only if they have another shape than in the context's last call, or are
// irregular. Most of a large trace is transfers.
func (r *reader) followTransfer(c *Call, in *context) {
	const memoryAt, modeAndBuffer = 4, 6
	f, t := c.arguments, &in.transfer
	all := f.rest
	if fileAt := in.shape[0]; fileAt == 0 || t.Memory.Kind > Regular || t.File.Kind > Regular ||
		in.shape != [5]int64{fileAt, all[memoryAt], all[memoryAt+1], all[fileAt], all[fileAt+1]} {
		f.take(memoryAt)
		f.selection(&t.Memory)
		fileAt = int64(len(all) - len(f.rest))
		f.selection(&t.File)
		if f.take(modeAndBuffer); r.err != nil {
			return
		}
		in.shape = [5]int64{fileAt, all[memoryAt], all[memoryAt+1], all[fileAt], all[fileAt+1]}
	}
	mode := all[len(all)-modeAndBuffer:]
	t.MemoryType, t.MemoryBytes, t.MemoryMembers = r.definition(all[1]), all[2], all[3]
	t.Collective, t.ActualMode, t.Causes, t.Key = mode[1] != 0, mode[2], mode[3], uint32(mode[4])
	if c.Object = r.objects.at(all[0]); c.Object != nil && c.Object.Dataset != nil && !c.Failed {
		c.Transfer = t
		c.Object.Written = c.Object.Written || c.Activity == Writing
	}
}

func takeFile(c *Call, f *fields) *File {
	const readWrite, swmrWrite = 1, 0x20
	file := &File{Path: f.name(), Bytes: f.next(), Created: c.Function.Name == "H5Fcreate"}
	flags := f.next()
	file.Writable, file.SWMR = flags&readWrite != 0 || file.Created, flags&swmrWrite != 0
	if file.Created {
		f.next()
	}
	access := f.take(5)
	file.Driver, file.Members, file.CollectiveReads = Driver(access[1]), f.definition(access[2]), access[4] != 0
	file.Hints, file.Identity = f.definition(access[3]), hashOf(file.Path)
	return file
}

// The flags of a dataset's storage. Its deflate level lies between them.
const (
	known, chunked, filtered, lossless, fills, large, created, grows = 1, 2, 4, 8, 16, 32, 64, 128

	gzipShift          = 8
	virtual, bigEndian = 1 << 12, 1 << 13
)

// skimmed stands for any dataset.
var skimmed Dataset

func describe(c *Call, f *fields) {
	name := f.name()
	if c.Object == nil || f.Skim && c.Function.Name == "named" {
		return
	}
	if c.Function.Name == "named" {
		if c.Described = c.Object.Dataset != nil; c.Described {
			c.Object.Dataset.Path, c.Object.Path = name, name
		}
		return
	}
	if f.Skim {
		c.Object.Dataset = &skimmed
		return
	}
	d, storage := Dataset{Path: name}, f.next()
	d.TypeClass, d.ElementBytes, d.Members, d.CacheBytes = f.next(), f.next(), f.next(), f.next()
	d.Dims, d.Chunk = slices.Clone(f.take(f.rank())), slices.Clone(f.take(f.rank()))
	if len(d.Chunk) == 0 || len(d.Chunk) != len(d.Dims) || slices.Min(d.Chunk) < 1 {
		d.Chunk = nil
	}
	d.Known, d.Filtered, d.Lossless = storage&known != 0, storage&filtered != 0, storage&lossless != 0
	d.Fills, d.Large, d.Created = storage&fills != 0, storage&large != 0, storage&created != 0
	d.Virtual, d.BigEndian = storage&virtual != 0, storage&bigEndian != 0
	d.Grows, d.Gzip = storage&grows != 0, storage>>gzipShift&0xf
	c.Object.Dataset, c.Described = &d, true
}
