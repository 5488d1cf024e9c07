package native_test

import (
	"debug/elf"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hdf5lab/internal/testing/testbed"
	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/source"
)

// libraryUnderTest is the path of the HDF5 that test programs are linked with.
func libraryUnderTest(t *testing.T) string {
	o := observe(t, 1, "", testbed.CompileC(t, "testdata/program.c"), "columns")
	path, err := os.Readlink(filepath.Join(o.scratch, "library-0-0"))
	testbed.Check(t, err)
	return path
}

func TestEveryFunctionOfHDF5IsRecordedOrListedAsIgnored(t *testing.T) {
	t.Parallel()
	library, err := elf.Open(libraryUnderTest(t))
	testbed.Check(t, err)
	symbols, err := library.DynamicSymbols()
	testbed.Check(t, err)
	ignored := strings.Fields(regexp.MustCompile(`#.*`).ReplaceAllString(testbed.Read(t, "testdata/ignored.txt"), ""))
	// HDF5 also exports its private functions, which have an underscore after their package.
	isPublic, recorded := regexp.MustCompile(`^H5[A-Z]*[a-z]`).MatchString, 0
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Section == elf.SHN_UNDEF || !isPublic(s.Name) {
			continue
		}
		isRecorded := trace.FunctionNamed(s.Name) != nil ||
			slices.ContainsFunc(trace.Variants, func(v trace.Variant) bool { return v.Name == s.Name })
		isIgnored := slices.ContainsFunc(ignored, func(pattern string) bool {
			matches, _ := path.Match(pattern, s.Name) // a bad pattern matches nothing
			return matches
		})
		if isRecorded {
			recorded++
		} else if !isIgnored {
			t.Errorf("%s is neither in trace/functions_table.go nor in testdata/ignored.txt", s.Name)
		}
	}
	if recorded < 150 {
		t.Errorf("only %d recorded functions were found in the library", recorded)
	}
}

// A hook passes integers and pointers on, and may overwrite the registers that hold floating-point numbers.
func TestNoHookedFunctionTakesAFloatingPointNumber(t *testing.T) {
	t.Parallel()
	headers := testbed.Run(t, ".", "sh", "-c", "echo '#include <hdf5.h>' | cc -E -P $HDF5_CFLAGS -").Expect(t, 0).Stdout
	found := regexp.MustCompile(`(H5\w+)\s*\([^()]*\b(double|float)\s+\w+\s*[,)]`).FindAllStringSubmatch(headers, -1)
	if len(found) == 0 {
		t.Error("H5Pset_chunk_cache was not found in the headers")
	}
	for _, declaration := range found {
		if trace.FunctionNamed(declaration[1]) != nil {
			t.Errorf("%s is hooked", declaration[1])
		}
	}
}

// The library reads Python's frames by a table of each release's layout. PYTHONS may name more releases to check.
func TestEveryPythonCallHasTheLineThatPythonGivesIt(t *testing.T) {
	t.Parallel()
	library := libraryUnderTest(t)
	script, _ := filepath.Abs("testdata/python_lines.py")
	for _, python := range append(strings.Fields(os.Getenv("PYTHONS")), testbed.H5py(t)) {
		o := observe(t, 0, "", "env", "LC_ALL=C.UTF-8", python, script, library)
		processes, err := trace.Processes(o.scratch)
		testbed.Check(t, err)
		lines, got := source.LinesOf(&trace.Trace{Dir: o.scratch, Header: trace.Header{Directory: o.dir}}), ""
		_, err = processes[0].Read(trace.Visitor{Event: func(e *trace.Event) {
			if e.Kind == trace.AsksForLink {
				got += lines.Place(e.Site, source.CallOf(e)) + "\n"
			}
		}})
		testbed.Check(t, err)
		if difference := cmp.Diff(o.exit.Stdout, got); difference != "" || got == "" {
			t.Errorf("%s: %.2000s", python, difference)
		}
	}
}
