package transform

import (
	"fmt"
	"slices"
	"sync"

	"hdf5lab/internal/trace"
)

// keepOpen keeps an object from its first opening to its last close. A file that another process needs in between is
// left alone, since it would be locked.
func keepOpen(all []trace.Events, _ Options) []trace.Events {
	contested := sync.OnceValue(func() map[string]bool { return contestedFiles(all) })
	return mapProcesses(all, func(_ int, in trace.Events, out func(trace.Event)) {
		k := &keeper{out: out, openings: map[string]int{}, handles: map[int64]*kept{}, open: map[string]*kept{},
			skipped: map[int64]bool{}}
		counting := newIdentities(contested())
		in(func(e trace.Event) { k.openings[counting.of(e)]++ })
		naming := newIdentities(contested())
		in(func(e trace.Event) { k.take(e, naming.of(e)) })
	})
}

func contestedFiles(all []trace.Events) map[string]bool {
	users, written, private := map[string]map[int]bool{}, map[string]bool{}, map[string]bool{}
	for process, in := range all {
		in(func(e trace.Event) {
			if f := e.Opening; f != nil {
				if users[f.Path] == nil {
					users[f.Path] = map[int]bool{}
				}
				users[f.Path][process] = true
				written[f.Path] = written[f.Path] || f.Writable
				private[f.Path] = private[f.Path] || !f.IsShared() || f.Ranks() != len(all)
			}
		})
	}
	contested := map[string]bool{}
	for path, processes := range users {
		contested[path] = len(processes) > 1 && written[path] && private[path]
	}
	return contested
}

// identities gives all openings of one object the same text, for as long as one open identifier could serve them all.
type identities struct {
	contested map[string]bool
	// files has the identity of each path's newest opening, and how has the arguments of that opening.
	files, how map[string]string
	// generation counts the identities of files. linkGeneration counts the changes of links, each of which ends the
	// identities of all objects inside files.
	generation, linkGeneration int
}

func newIdentities(contested map[string]bool) *identities {
	return &identities{contested: contested, files: map[string]string{}, how: map[string]string{}}
}

// of returns "" for an event that opens nothing which could be kept.
func (ids *identities) of(e trace.Event) string {
	switch {
	case e.Kind == trace.ClosesLibrary || e.Kind == trace.RenamesFile:
		clear(ids.how)
	case changesLinks(e):
		ids.linkGeneration++
	case e.Result <= 0:
	case e.Opening != nil:
		path, how := e.Opening.Path, e.Name
		if e.Kind == trace.OpensFile {
			how = fmt.Sprint(e.Library, e.Argument('i').Fields, e.Argument('a').Texts)
		}
		if ids.how[path] != how || e.Kind != trace.OpensFile || ids.contested[path] {
			ids.generation++
			ids.files[path], ids.how[path] = fmt.Sprint(ids.generation), how
		}
		return ids.files[path]
	case e.Target() != "" && e.Object != nil && e.Has(trace.Named) &&
		(e.Kind == trace.OpensDataset || e.Kind == trace.OpensObject || e.Kind == trace.OpensOther):
		return fmt.Sprint(ids.files[e.Object.File.Path], " ", ids.linkGeneration, " ", e.Name, e.Target())
	}
	return ""
}

// A kept is an open object with its new handle. closesLeft counts the program's remaining closes of it, of which only
// the last is made.
type kept struct {
	identity   string
	handle     int64
	closesLeft int
	isFile     bool
}

type keeper struct {
	out      func(trace.Event)
	openings map[string]int
	// handles has the objects by the program's handles. open has the objects that are kept open, by their identities.
	handles map[int64]*kept
	open    map[string]*kept
	free    []int64
	last    int64
	files   int
	// reused: the newest event was an opening that has been left out.
	reused bool
	// openingSite is the site of a file's opening that was left out, for as long as the calls from that site only read
	// metadata. skipped has the attributes that those calls have opened.
	openingSite *trace.Site
	skipped     map[int64]bool
}

// isPartOfOpening reports a call that is left out with a file's opening. netCDF, for example, reads all metadata of a
// file as it opens it.
func (k *keeper) isPartOfOpening(e trace.Event) bool {
	switch {
	case k.skipped[e.Handle]:
		k.skipped[e.Handle] = !isClose(e)
		return true
	case k.openingSite == nil || isClose(e) || e.Kind == trace.Describes || !e.Timed:
	case e.Site != k.openingSite || e.Activity != trace.Opening:
		k.openingSite = nil
	case e.Result > 0 && e.Has(trace.OnAttribute):
		k.skipped[e.Result] = true
		return true
	default:
		return e.Result == 0
	}
	return false
}

// A program can hold only so much open.
const mostKeptFiles, mostKeptObjects = 256, 10_000

func (k *keeper) take(e trace.Event, identity string) {
	if k.isPartOfOpening(e) {
		return
	}
	closed, handle := k.handles[e.Handle], e.Handle
	reused := k.reused
	k.reused = false
	e = k.renumbered(e)
	switch {
	case e.Result > 0 && k.open[identity] != nil:
		k.handles[e.Result], k.reused = k.open[identity], true
		if e.Opening != nil {
			k.openingSite = e.Site
		}
		return
	case e.Kind == trace.Describes && reused:
		return
	case e.Result > 0:
		o := k.add(identity, e.Opening != nil)
		k.handles[e.Result], e.Result = o, o.handle
	case isClose(e) && closed != nil:
		delete(k.handles, handle)
		if closed.closesLeft--; closed.closesLeft > 0 {
			return
		}
		k.remove(closed)
	case e.Kind == trace.ClosesLibrary:
		clear(k.open)
		k.files = 0
	}
	k.out(e)
}

func (k *keeper) add(identity string, isFile bool) *kept {
	o := &kept{closesLeft: 1}
	if last := len(k.free) - 1; last >= 0 {
		o.handle, k.free = k.free[last], k.free[:last]
	} else {
		k.last++
		o.handle = k.last
	}
	// An object can be kept only with its file.
	hasRoom := k.files < mostKeptFiles && len(k.open) < mostKeptObjects
	if identity != "" && k.openings[identity] > 1 && hasRoom {
		o.identity, o.closesLeft, o.isFile = identity, k.openings[identity], isFile
		k.open[identity] = o
		if isFile {
			k.files++
		}
	}
	k.openings[identity]--
	return o
}

func (k *keeper) remove(o *kept) {
	delete(k.open, o.identity)
	k.free = append(k.free, o.handle)
	if o.isFile {
		k.files--
	}
}

func (k *keeper) renumbered(e trace.Event) trace.Event {
	renumber := func(handle *int64) {
		if o := k.handles[*handle]; o != nil {
			*handle = o.handle
		} else {
			*handle = 0
		}
	}
	renumber(&e.Handle)
	e.Arguments = slices.Clone(e.Arguments)
	for i, a := range e.Arguments {
		if a.Letter == 'o' || a.Letter == 'T' {
			e.Arguments[i].Fields = slices.Clone(a.Fields)
			renumber(&e.Arguments[i].Fields[0])
		}
	}
	return e
}
