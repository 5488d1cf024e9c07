package trace

import (
	"fmt"
	"slices"

	"hdf5lab/internal/geom"
)

// fields holds the fields of a call that have not been decoded yet.
type fields struct {
	*reader
	rest []int64
}

var zeros [MostFields]int64

func (f *fields) take(count int64) (taken []int64) {
	if uint64(count) > uint64(len(f.rest)) {
		return f.lacking(count)
	}
	taken, f.rest = f.rest[:count], f.rest[count:]
	return taken
}

func (f *fields) lacking(count int64) []int64 {
	f.fail("a call before byte %d lacks some of its arguments", f.offset)
	return zeros[:min(max(count, 0), MostFields)]
}

func (f *fields) next() int64 { return f.take(1)[0] }

// rank takes the rank of a dataspace, and returns the count of its dimensions.
func (f *fields) rank() int64 {
	rank := f.next()
	if rank > geom.MaxDims {
		f.fail("a call before byte %d has too many dimensions", f.offset)
	}
	return max(0, min(rank, geom.MaxDims))
}

func (f *fields) name() string {
	pattern, number := f.definition(f.next()), f.next()
	if f.Detail == Skim {
		return pattern
	}
	return nameOf(pattern, number)
}

// path takes the name of a file. Unlike other names, it is complete in a Skim too.
func (f *fields) path() string { return nameOf(f.definition(f.next()), f.next()) }

func (f *fields) selection(s *geom.Selection) {
	*s = geom.Selection{Kind: geom.SelectionKind(f.next())}
	s.IsNull = len(f.rest) > 0 && f.rest[0] == NullRank
	switch rank := f.rank(); s.Kind {
	case geom.WholeDataset:
	case geom.All, geom.None:
		s.Dims = f.take(rank)
	case geom.Regular:
		all := f.take(5 * rank)
		s.Dims, s.Start, s.Stride = all[:rank], all[rank:2*rank], all[2*rank:3*rank]
		s.Count, s.Block = all[3*rank:4*rank], all[4*rank:]
	case geom.Operations, geom.Points:
		s.Dims, s.Listed = f.take(rank), f.definition(f.next())
		s.Elements, s.First, s.Last = f.next(), f.take(rank), f.take(rank)
	default:
		s.Kind, s.Dims, s.Elements = geom.NotFollowed, f.take(rank), f.next()
		s.First, s.Last = f.take(rank), f.take(rank)
	}
}

// countOf returns how many of the next fields belong to a letter.
func (f fields) countOf(letter byte) int64 {
	switch letter {
	case 'e':
		return 1 + 2*f.rank()
	case 'D':
		return 1 + f.rank()
	case 'S':
		before := len(f.rest)
		f.selection(new(geom.Selection))
		return int64(before - len(f.rest))
	}
	return fieldCounts[letter]
}

// arguments decodes all arguments after the handle.
func (f fields) arguments(function *Function) []Argument {
	f.rest = slices.Clone(f.rest)
	all := make([]Argument, 0, len(function.Letters))
	for i, letter := range []byte(function.Letters) {
		if letter == '>' || letter == '!' {
			break
		}
		a := Argument{Letter: letter, Fields: slices.Clip(f.take(f.countOf(letter)))}
		if f.err != nil || i == 0 && function.isOnObject() {
			continue
		}
		for _, at := range a.definitions() {
			a.Texts = append(a.Texts, f.definition(a.Fields[at]))
		}
		all = append(all, a)
	}
	return all
}

// decode fills in what an event is on, and keeps track of the open objects.
func (r *reader) decode(e *Event, f fields) {
	if e.isOnObject() {
		e.Handle = f.next()
		e.Object = r.objects.at(e.Handle)
	}
	switch e.Kind {
	case CreatesFile, OpensFile:
		e.Opening = f.file(e)
	case Resizes, Extends:
		e.Dims = f.take(f.rank())
	case ClosesLibrary:
		if r.objects.removeThoseOfLibrary(e); !slices.ContainsFunc(e.Closed, func(f *File) bool { return f.Writable }) {
			e.Activity = Opening
		}
	case Adopts:
		e.Opening = r.objects.fileToAdopt(f.path(), e.Library)
	case Describes:
		f.describe(e.Object)
	case GivesName:
		if name := f.name(); e.Dataset() != nil && r.Detail != Skim {
			e.Object.Path = name
			e.Object.setDatasetPath(name)
		}
	case WorksInWrapper:
		e.Timed, e.WrapperWork = false, f.next()
	case RenamesFile:
		// It has a time of day, which orders it among the calls of other processes, but is no call of HDF5.
		e.From, e.To, e.Timed = f.path(), f.path(), false
	default:
		if e.Has(Named) && r.Detail != Skim {
			e.ObjectName = f.name()
		}
	}
	switch o := e.Object; {
	case e.Result > 0 && e.File() != nil:
		r.objects.add(r.openedBy(e, f), e)
	case e.Has(Closes) && o != nil && !e.Failed():
		r.objects.remove(e.Handle, e)
		if o.Written || o.File.Writable && (o.IsFile || e.Closed != nil) {
			e.Activity = Finishing
		}
	}
}

// openedBy returns the object that an event has opened. f has the fields that decode has not taken.
func (r *reader) openedBy(e *Event, f fields) *Object {
	o := &Object{File: e.File(), IsFile: e.Kind == CreatesFile || e.Kind == OpensFile || e.Kind == ReopensFile}
	r.libraries.noteUse(o.File.Library)
	switch {
	case o.IsFile:
		o.Path = "/"
	case r.Detail == Skim:
	case e.Kind == Adopts:
		o.Path = f.name()
	default:
		o.Path = e.Target()
	}
	if o.Path == "" && r.Detail != Skim {
		// The ranks of a shared file create their datasets in one order.
		if o.unnamed = fmt.Sprint(f.rest); e.Activity == Creating {
			r.unnamedCount++
			o.unnamed = fmt.Sprint(r.unnamedCount)
		}
	}
	return o
}

func (f *fields) file(e *Event) *File {
	const readWrite, swmrWrite = 1, 0x20
	file := &File{Path: f.path(), Bytes: f.next(), Created: e.Kind == CreatesFile, Library: e.Library}
	flags := f.next()
	file.Writable, file.SWMR = flags&readWrite != 0 || file.Created, flags&swmrWrite != 0
	if file.Created {
		f.next()
	}
	access := f.take(AccessFields)
	file.Driver, file.CollectiveReads = Driver(access[AccessDriver]), access[AccessCollectiveReads] != 0
	file.Members, file.Hints = f.definition(access[AccessMembers]), f.definition(access[AccessHints])
	file.Identity = Identity(0).More(file.Path)
	return file
}

// skimmed stands for every dataset in a Skim, which does not decode their descriptions.
var skimmed Dataset

func (f *fields) describe(o *Object) {
	if o == nil {
		return
	}
	if f.Detail == Skim {
		o.Dataset = &skimmed
		return
	}
	d, path, storage := new(Dataset), f.name(), f.next()
	d.TypeClass, d.ElementBytes, d.Members, d.CacheBytes = f.next(), f.next(), f.next(), f.next()
	d.Dims, d.Chunk = slices.Clone(f.take(f.rank())), slices.Clone(f.take(f.rank()))
	if len(d.Chunk) == 0 || len(d.Chunk) != len(d.Dims) || slices.Min(d.Chunk) < 1 {
		d.Chunk = nil
	}
	for _, flag := range d.storageFlags() {
		*flag.isSet = storage&flag.bit != 0
	}
	d.Gzip, o.Dataset = storage>>StorageGzipShift&0xf, d
	o.setDatasetPath(path)
}

// A knownTransfer is the newest transfer of a context. Its selections point into the context's fields, so they need no
// decoding while their kinds and ranks stay the same. shape has the index of the file selection among the fields, then
// the kind and the rank of the memory selection, then those of the file selection.
type knownTransfer struct {
	Transfer
	shape [5]int64
}

// decodeTransfer is the hot path, since most of a large trace is transfers.
func (r *reader) decodeTransfer(e *Event, f fields, t *knownTransfer) {
	const memoryAt, lastFields = 1 + TypeFields, ListFields + BufferFields
	all := f.rest
	if fileAt := t.shape[0]; fileAt == 0 || t.Memory.IsIrregular() || t.File.IsIrregular() ||
		t.shape[1] != all[memoryAt] || t.shape[2] != all[memoryAt+1] ||
		t.shape[3] != all[fileAt] || t.shape[4] != all[fileAt+1] {
		f.take(memoryAt)
		f.selection(&t.Memory)
		fileAt = int64(len(all) - len(f.rest))
		f.selection(&t.File)
		if f.take(lastFields); r.err != nil {
			return
		}
		t.shape = [5]int64{fileAt, all[memoryAt], all[memoryAt+1], all[fileAt], all[fileAt+1]}
	}
	e.Handle, e.Object = all[0], r.objects.at(all[0])
	if e.Dataset() == nil || e.Failed() {
		return
	}
	e.Transfer, e.Object.Written = &t.Transfer, e.Object.Written || e.Activity == Writing
	list := (*[ListFields]int64)(all[len(all)-lastFields:])
	if t.Collective = list[ListUsedMode] != 0; r.Detail == Skim {
		return
	}
	t.MemoryType = Type{r.definition(all[1+TypeDefinition]), all[1+TypeBytes], all[1+TypeMembers]}
	t.List, t.AskedCollective = r.definition(list[ListDefinition]), list[ListAskedMode] != 0
	t.ActualMode, t.Causes = list[ListActualMode], list[ListCauses]
	buffer := (*[BufferFields]int64)(all[len(all)-BufferFields:])
	t.Sample = Sample{buffer[BufferSampleFile], buffer[BufferSampleOffset], buffer[BufferSampleBytes]}
	t.MeanLength, t.Pages = buffer[BufferMeanLength], Pages(buffer[BufferPages])
	t.StoredBytes, t.SkippedFilters = buffer[BufferStoredBytes], buffer[BufferSkippedFilters]
}
