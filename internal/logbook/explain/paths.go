package explain

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/trace"
)

var absolutePath = regexp.MustCompile(`(?:^|[\s=:,'"])(/[^\s,'"]+)`)

// renamesOf finds the absolute paths in the diagnosis of a trace, whose program ran in a directory.
func renamesOf(d *model.Diagnosis, directory string) (pairs []string) {
	var places []string
	for _, line := range d.Counts.Lines {
		places = append(places, line.Where)
	}
	for _, f := range d.Findings {
		places = append(places, f.Where...)
	}
	renames := map[string]string{}
	for _, line := range d.Lines {
		places = append(append(places, line.Where), line.Callers...)
		if shortened := shortCommand(line.Command, directory); shortened != line.Command {
			renames[line.Command] = shortened
		}
	}
	for _, place := range places {
		if file, line := trace.SplitPlace(place); line > 0 && filepath.IsAbs(file) {
			renames[file+":"] = shortPath(file, directory) + ":"
		}
	}
	if here, _ := os.Getwd(); filepath.IsAbs(d.File) {
		d.PublicFile = shortPath(d.File, here)
	}
	// One path may end with another.
	longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	for _, path := range slices.SortedFunc(maps.Keys(renames), longestFirst) {
		pairs = append(pairs, path, renames[path])
	}
	return pairs
}

func shortCommand(command, directory string) string {
	return absolutePath.ReplaceAllStringFunc(command, func(word string) string {
		slash := strings.Index(word, "/")
		return word[:slash] + shortPath(word[slash:], directory)
	})
}

// shortPath keeps what lies below a directory or an installation of Python, and otherwise only the name.
func shortPath(path, directory string) string {
	if _, inPackage, isInstalled := strings.Cut(path, "-packages/"); isInstalled {
		return inPackage
	}
	if below, err := filepath.Rel(directory, path); err == nil && filepath.IsLocal(below) && directory != "/" {
		return below
	}
	return ".../" + filepath.Base(path)
}
