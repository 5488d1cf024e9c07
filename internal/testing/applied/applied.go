// Package applied builds real programs from the examples that advice shows, as they are before and after the change.
// Tests and benchmarks use it.
package applied

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"hdf5lab/internal/advice"
	"hdf5lab/internal/language"
	"hdf5lab/internal/testing/testbed"
	"hdf5lab/internal/trace/transform"
)

// Sources has the name of the program that holds the examples of each interface. A program takes the name of a rewrite,
// then make, run or show, and a size. run prints what it has read, and show what run has written.
var Sources = map[language.Interface]string{
	language.C: "examples.c", language.Fortran: "examples.f90", language.NetCDF: "netcdf.c", language.H5py: "examples.py",
	language.NetCDFPython: "examples.py", language.Xarray: "examples.py", language.PyTables: "examples.py",
	language.Pandas: "examples.py", language.NetCDFFortran: "netcdf.f90",
}

// Rewrites returns those for which an interface has an example of its own.
func Rewrites(in language.Interface) (own []transform.Rewrite) {
	for _, r := range transform.All {
		if advice.OwnExample(r.Name, in) != "" {
			own = append(own, r)
		}
	}
	return own
}

// Ranks is the number that the example of a rewrite runs on, or 0 if it needs no launcher.
func Ranks(name string) int {
	if name == "match-calls" || name == "broadcast" {
		return 2
	}
	return 0
}

// Reads reports an example that needs an input, which make writes.
func Reads(name string) bool {
	return slices.Contains([]string{
		"keep-open", "read-block", "same-shape", "by-slices", "broadcast", "iterate", "copy-chunks", "read-once",
		"read-runs", "one-selection",
	}, name)
}

var mark = regexp.MustCompile(`(?m)^( *)(?://|!|pass  #) EXAMPLE ([\w-]+)$`)

// Example returns the lines of one, before or after its change.
func Example(name string, in language.Interface, changed bool) (text string) {
	left := map[bool]string{false: "+", true: "-"}[changed]
	for line := range strings.Lines(advice.OwnExample(name, in)) {
		if line[:1] != left {
			text += line[1:]
		}
	}
	return text
}

// Source returns the program of an interface, with each example before or after its change.
func Source(in language.Interface, changed bool) (string, error) {
	text, err := os.ReadFile(filepath.Join(testbed.Root(), "internal/testing/applied/testdata", Sources[in]))
	source := mark.ReplaceAllStringFunc(string(text), func(line string) string {
		parts := mark.FindStringSubmatch(line)
		for own := range strings.Lines(Example(parts[2], in, changed)) {
			line += "\n" + parts[1] + strings.TrimSuffix(own, "\n")
		}
		return line
	})
	return strings.ReplaceAll(source, "INTERFACE", string(in)), err
}
