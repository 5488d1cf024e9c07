package transform

import (
	"fmt"
	"slices"
	"sync"

	"hdf5lab/internal/trace"
)

// keepOpen keeps an object from its first opening to its last close. A file that another process needs in between is
// left alone, since it would be locked.
func keepOpen(all []trace.Steps, _ Options) []trace.Steps {
	contested := sync.OnceValue(func() map[string]bool { return contestedFiles(all) })
	return mapProcesses(all, func(_ int, in trace.Steps, out func(trace.Step)) {
		k := &keeper{out: out, openings: map[string]int{}, handles: map[int64]*kept{}, open: map[string]*kept{}}
		counting := newIdentities(contested())
		in(func(s trace.Step) { k.openings[counting.of(s)]++ })
		naming := newIdentities(contested())
		in(func(s trace.Step) { k.take(s, naming.of(s)) })
	})
}

func contestedFiles(all []trace.Steps) map[string]bool {
	users, written, private := map[string]map[int]bool{}, map[string]bool{}, map[string]bool{}
	for process, in := range all {
		in(func(s trace.Step) {
			if f := s.Opening; f != nil {
				if users[f.Path] == nil {
					users[f.Path] = map[int]bool{}
				}
				users[f.Path][process] = true
				written[f.Path] = written[f.Path] || f.Writable
				private[f.Path] = private[f.Path] || f.Driver != trace.MPIIO || f.Ranks() != len(all)
			}
		})
	}
	contested := map[string]bool{}
	for path, processes := range users {
		contested[path] = len(processes) > 1 && written[path] && private[path]
	}
	return contested
}

// identities gives the openings of one object one text, for as long as one identifier could serve them all.
type identities struct {
	contested map[string]bool
	// files has the identity of each path's newest opening, and how has its arguments.
	files, how map[string]string
	// era counts the events that end all identities of some kind.
	era, linkEra int
}

func newIdentities(contested map[string]bool) *identities {
	return &identities{contested: contested, files: map[string]string{}, how: map[string]string{}}
}

// of returns "" for a step that opens nothing which could be kept.
func (ids *identities) of(s trace.Step) string {
	switch {
	case s.Name == "H5close" || s.Name == "rename":
		clear(ids.how)
	case changesLinks(s):
		ids.linkEra++
	case s.Result <= 0:
	case s.Opening != nil:
		path, how := s.Opening.Path, s.Name
		if s.Name == "H5Fopen" {
			how = fmt.Sprint(s.Arguments[1].Fields, s.Arguments[2].Texts)
		}
		if ids.how[path] != how || s.Name != "H5Fopen" || ids.contested[path] {
			ids.era++
			ids.files[path], ids.how[path] = fmt.Sprint(ids.era), how
		}
		return ids.files[path]
	case s.Target != "" && s.Object != nil &&
		slices.Contains([]string{"H5Dopen1", "H5Dopen2", "H5Gopen1", "H5Gopen2", "H5Oopen"}, s.Name):
		return fmt.Sprint(ids.files[s.Object.File.Path], " ", ids.linkEra, " ", s.Name, s.Target)
	}
	return ""
}

// A kept object has its new handle. closesLeft counts the program's closes up to the one that is made.
type kept struct {
	identity   string
	handle     int64
	closesLeft int
	isFile     bool
}

type keeper struct {
	out      func(trace.Step)
	openings map[string]int
	// handles has the objects by the program's handles, and open those that are kept, by their identities.
	handles map[int64]*kept
	open    map[string]*kept
	free    []int64
	last    int64
	files   int
	// reused: the newest step was an opening that has been left out.
	reused bool
}

// A program can hold only so much open.
const mostKeptFiles, mostKeptObjects = 256, 10_000

func (k *keeper) take(s trace.Step, identity string) {
	closed, handle := k.handles[s.Handle()], s.Handle()
	reused := k.reused
	k.reused = false
	s = k.renumbered(s)
	switch {
	case s.Result > 0 && k.open[identity] != nil:
		k.handles[s.Result], k.reused = k.open[identity], true
		return
	case s.Is(trace.Description) && reused:
		return
	case s.Result > 0:
		o := k.add(identity, s.Opening != nil)
		k.handles[s.Result], s.Result = o, o.handle
	case isClose(s) && closed != nil:
		delete(k.handles, handle)
		if closed.closesLeft--; closed.closesLeft > 0 {
			return
		}
		k.remove(closed)
	case s.Name == "H5close":
		clear(k.open)
		k.files = 0
	}
	k.out(s)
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

func (k *keeper) renumbered(s trace.Step) trace.Step {
	for i, a := range s.Arguments {
		if (a.Letter == 'o' || a.Letter == 'T') && a.Fields[0] != 0 {
			a.Fields = slices.Clone(a.Fields)
			if o := k.handles[a.Fields[0]]; o != nil {
				a.Fields[0] = o.handle
			} else {
				a.Fields[0] = 0
			}
			s = s.With(i, a)
		}
	}
	return s
}
