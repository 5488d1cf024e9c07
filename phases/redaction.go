package phases

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/redact"
	"hdf5lab/internal/tools"
)

// Redact takes user names, host names and paths out of a logbook and its evidence, in place.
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

// RedactDiagnoses takes paths out of the page that Diagnose made. The files' names go too: Darshan starts them with the user's.
func RedactDiagnoses(book *outcome.Logbook) {
	var names []string
	for i := range book.Blocks {
		b, name := &book.Blocks[i], fmt.Sprint("File ", i+1)
		if rest, named := strings.CutPrefix(book.Detail, b.Title); named {
			book.Detail = name + rest
		}
		names, b.Name, b.Title = append(names, b.Title), name, name
	}
	prose := book.Prose
	book.Prose.Pieces = nil
	redact.New(redact.Known{Users: []string{os.Getenv("USER")}, Paths: names}).All(book)
	book.Prose = prose
}

func (l *Lab) known() (k redact.Known) {
	here, _ := os.Hostname() // a host with no name has none to hide
	users := map[string]bool{os.Getenv("USER"): true, l.config.Baseline.First().Account: true}
	hosts, paths, datasets := map[string]bool{here: true}, map[string]bool{l.dir: true}, map[string]bool{}
	for _, r := range l.evidence.runs {
		users[r.Site.User], users[r.Case.Account] = true, true
		cluster, _, _ := strings.Cut(r.Site.Host, "/")
		for _, name := range []string{r.Site.Host, cluster, r.Environment["SLURM_JOB_NODELIST"], nodeNames(r.Site.Job)} {
			hosts[name] = true
		}
		for _, kind := range r.Site.Job.Kinds {
			hosts[kind.Names] = true
		}
		for _, path := range slices.Concat(slices.Collect(maps.Values(r.Site.Tools)), r.Case.Argv(), []string{r.Lab, r.Case.Scratch, r.Case.Directory, r.Mount.Point}) {
			paths[only(filepath.IsAbs(path), path)] = true
		}
		r.collectNames(hosts, datasets)
	}
	for _, tool := range tools.All {
		k.Programs = append(k.Programs, tool.Name, tool.Name+".openmpi", tool.Name+".mpich", tool.Library)
	}
	k.Users, k.Hosts, k.Paths, k.Keep = slices.Collect(maps.Keys(users)), slices.Collect(maps.Keys(hosts)), slices.Collect(maps.Keys(paths)), slices.Collect(maps.Keys(datasets))
	return k
}

// collectNames adds the hosts that the ranks reported, and the datasets of a program.
func (r *run) collectNames(hosts, datasets map[string]bool) {
	if full, err := r.result(); err == nil {
		for _, rank := range full.Ranks {
			hosts[rank.Host] = true
		}
	}
	if o, _ := r.observation(); o != nil { // a report that cannot be read is not shown either
		for _, rank := range o.Ranks {
			hosts[rank.Host] = true
		}
		for _, d := range o.Datasets {
			datasets[d.Name] = true
		}
	}
}
