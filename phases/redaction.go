package phases

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/internal/evidence"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/redact"
	"hdf5lab/internal/subject"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/usertext"
)

// Redact takes user names, host names, paths, commands, the names of datasets and source text out of a logbook and its
// evidence, in place.
func (l *Lab) Redact(book *outcome.Logbook, evidence []outcome.Evidence) {
	r := redact.New(l.known())
	pieces := book.Prose.Pieces
	book.Prose.Pieces = nil
	r.All(book)
	r.All(&evidence)
	for _, piece := range pieces {
		book.Prose.Pieces = append(book.Prose.Pieces, r.HTML(piece))
	}
}

// RedactDiagnoses takes the same out of the page that Diagnose made.
// The files' names go too: Darshan starts them with the user's.
func RedactDiagnoses(book *outcome.Logbook) {
	known := redact.Known{Users: []string{os.Getenv("USER")}}
	for i := range book.Blocks {
		b, name := &book.Blocks[i], fmt.Sprint("File ", i+1)
		if rest, named := strings.CutPrefix(book.Detail, b.Title); named {
			book.Detail = name + rest
		}
		if start, named := strings.CutSuffix(book.Next, " "+usertext.ShellLine(b.Title)); named {
			book.Next = start + " TRACE"
		}
		known.Paths, known.Commands = append(known.Paths, b.Title), append(known.Commands, b.Command)
		known.Datasets = append(known.Datasets, b.Datasets...)
		b.Name, b.Title = name, name
	}
	prose := book.Prose
	book.Prose.Pieces = nil
	redact.New(known).All(book)
	book.Prose = prose
}

// A nameSet keeps each name once, however many runs and ranks have it.
type nameSet map[string]bool

func (s nameSet) add(names ...string) {
	for _, name := range names {
		s[name] = true
	}
}

func (s nameSet) list() []string { return slices.Collect(maps.Keys(s)) }

func (l *Lab) known() redact.Known {
	here, _ := os.Hostname() // a host with no name has none to hide
	users, hosts, paths, datasets := nameSet{}, nameSet{here: true}, nameSet{l.dir: true}, nameSet{}
	commands := nameSet{}
	users.add(os.Getenv("USER"), l.baseline().Account)
	for _, r := range l.record.Runs {
		users.add(r.Site.User, r.Case.Account)
		cluster, _, _ := strings.Cut(r.Site.Host, "/")
		hosts.add(r.Site.Host, cluster, r.Environment["SLURM_JOB_NODELIST"], evidence.NodeNames(r.Site.Job))
		for _, kind := range r.Site.Job.Kinds {
			hosts.add(kind.Names)
		}
		reported, used := subject.Names(r)
		hosts.add(reported...)
		datasets.add(used...)
		paths.add(r.Lab, r.Case.Scratch, r.Case.Directory, r.Mount.Point)
		paths.add(r.Case.Argv()...)
		commands.add(r.Case.Command, usertext.ShellLine(r.Case.Argv()...))
		paths.add(slices.Collect(maps.Values(r.Site.Tools))...)
	}
	maps.DeleteFunc(paths, func(path string, _ bool) bool { return !filepath.IsAbs(path) })
	k := redact.Known{Users: users.list(), Hosts: hosts.list(), Paths: paths.list(), Datasets: datasets.list()}
	k.Commands = commands.list()
	for _, tool := range tools.All {
		k.Programs = append(k.Programs, tool.Name, tool.Name+".openmpi", tool.Name+".mpich", tool.Library)
	}
	return k
}
