// Package private keeps a user's files safe from the runs of their program. It starts no process, and never changes or
// removes a file of the user's.
//
// The first run is real, and is never undone. Before it changes a path, the library in csrc/files notes what stood
// there, and keeps a copy of a file. That is the [Earlier] state. Every later run is [Private]: it starts from that
// state, and its changes land in its scratch directory.
//
// In both kinds of run the library leaves notes in a directory. A note is a symbolic link named KEY.KIND, where KEY is
// a hash of what it is about:
//
//	was         real runs: "STATE PATH", from before the first change; for the state "file", the copy is KEY.copy
//	changed     private runs: a path that was changed
//	hdf5        a path that HDF5 opened for writing; the file may have no signature
//	unseen      "KIND NAME": code that can change files behind the library's back
//	contact     "KIND NAME": a server, a batch system or a named pipe
//	uses-ports  the run's processes, or MPI, connect to each other by TCP
package private

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// completeFile is removed by the library when it cannot leave a note.
const completeFile = "complete"

type note struct{ key, text string }

// notes are by their kind, in the order of their texts.
type notes map[string][]note

func readNotes(dir string) (notes, error) {
	entries, err := os.ReadDir(dir)
	all := notes{}
	for _, e := range entries {
		key, kind, _ := strings.Cut(e.Name(), ".")
		if e.Type() != os.ModeSymlink || kind == "copy" {
			continue
		}
		// A job that the program has left in the background may be removing one.
		if text, linkErr := os.Readlink(filepath.Join(dir, e.Name())); linkErr == nil {
			all[kind] = append(all[kind], note{key, text})
		} else if !errors.Is(linkErr, os.ErrNotExist) {
			err = linkErr
		}
	}
	for _, ofKind := range all {
		slices.SortFunc(ofKind, func(a, b note) int { return strings.Compare(a.text, b.text) })
	}
	return all, err
}

func (n notes) texts(kind string) (texts []string) {
	for _, one := range n[kind] {
		texts = append(texts, one.text)
	}
	return texts
}

func (n notes) set(kind string) map[string]bool {
	texts := map[string]bool{}
	for _, one := range n[kind] {
		texts[one.text] = true
	}
	return texts
}

// mostFacts bounds the facts of one kind in a report.
const mostFacts = 20

func (n notes) facts(kind string) (facts []Fact) {
	for _, text := range n.texts(kind)[:min(len(n[kind]), mostFacts)] {
		kind, name, _ := strings.Cut(text, " ")
		facts = append(facts, Fact{FactKind(kind), name})
	}
	return facts
}

// copyingTime is how long, since a start, any process was copying files or waiting for a copy.
func copyingTime(dir string, start time.Time) (total time.Duration) {
	text, _ := os.ReadFile(filepath.Join(dir, "copying")) // most runs copy nothing
	var spans [][2]int64
	for line := range strings.Lines(string(text)) {
		var endNS, lengthNS int64
		if _, err := fmt.Sscan(line, &endNS, &lengthNS); err == nil {
			spans = append(spans, [2]int64{endNS - lengthNS, endNS})
		}
	}
	slices.SortFunc(spans, func(a, b [2]int64) int { return cmp.Compare(a[0], b[0]) })
	counted := start.UnixNano()
	for _, span := range spans {
		total += time.Duration(max(0, span[1]-max(span[0], counted)))
		counted = max(counted, span[1])
	}
	return total
}
