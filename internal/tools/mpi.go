package tools

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

var launcherBanner = regexp.MustCompile(`(OpenRTE|Open MPI|HYDRA|Intel\(R\) MPI)\D*(\d[\w.]*)`)

// MPIOfLauncher names the MPI from what `mpiexec --version` prints, as the benchmark names it. It returns "" for an
// unknown one.
func MPIOfLauncher(banner string) string {
	m := launcherBanner.FindStringSubmatch(banner)
	if m == nil {
		return ""
	}
	name := map[string]string{"OpenRTE": "Open MPI", "HYDRA": "MPICH"}[m[1]]
	if name == "" {
		name = m[1]
	}
	return name + " " + m[2]
}

// IsIntelMPI takes a name and a version.
func IsIntelMPI(mpi string) bool { return strings.HasPrefix(mpi, "Intel") }

// IsCrayMPI takes a name and a version, or MPI's own banner.
func IsCrayMPI(mpi string) bool { return strings.Contains(mpi, "CRAY MPICH") }

var ioComponent = regexp.MustCompile(`(?m)^mca:io:(\w+):version:`)

// ParseIOComponents returns the implementations of MPI-IO that `ompi_info --parsable` lists.
func ParseIOComponents(text string) (names []string) {
	for _, m := range ioComponent.FindAllStringSubmatch(text, -1) {
		names = append(names, m[1])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// CrayHintsVariable is where Cray MPICH takes hints from. Unlike those of ROMIO's file, they beat the program's own.
const CrayHintsVariable = "MPICH_MPIIO_HINTS"

// CrayHints adds some hints to a value of CrayHintsVariable, which is PATTERN:KEY=VALUE:... for each kind of file, with
// commas between. The hints go into every entry, so it does not matter which pattern a file matches.
func CrayHints(inherited string, hints map[string]string) string {
	var entries []string
	coversAll := false
	merge := func(words []string) {
		words = slices.DeleteFunc(words, func(word string) bool {
			key, _, isHint := strings.Cut(word, "=")
			return isHint && hints[key] != ""
		})
		for _, key := range slices.Sorted(maps.Keys(hints)) {
			value := hints[key]
			if strings.ContainsAny(value, ":,") {
				value = "#" + value + "#"
			}
			words = append(words, key+"="+value)
		}
		entries, coversAll = append(entries, strings.Join(words, ":")), coversAll || words[0] == "*"
	}
	for _, entry := range crayEntry.FindAllString(inherited, -1) {
		if words := crayWord.FindAllString(strings.TrimSpace(entry), -1); len(words) > 0 {
			merge(words)
		}
	}
	if !coversAll {
		merge([]string{"*"})
	}
	return strings.Join(entries, ",")
}

// Between two number signs, a comma or a colon separates nothing.
var crayEntry, crayWord = regexp.MustCompile(`(?:#[^#]*#|[^,])+`), regexp.MustCompile(`(?:#[^#]*#|[^:])+`)
