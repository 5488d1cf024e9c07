package applied_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hdf5lab/internal/advice"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/geom"
	"hdf5lab/internal/language"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/replay"
	"hdf5lab/internal/testing/applied"
	"hdf5lab/internal/testing/testbed"
	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/transform"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// faults measure what each rewrite is meant to lessen.
var faults = map[string]func(*profile.Observation) float64{
	"keep-open":   func(o *profile.Observation) float64 { return o.Reopenings.Calls },
	"flush-less":  func(o *profile.Observation) float64 { return o.Flushes.Calls },
	"flush-file":  func(o *profile.Observation) float64 { return o.Flushes.Calls },
	"define-once": func(o *profile.Observation) float64 { return o.Flushes.Calls },
	"read-once":   sumOf(func(d profile.Dataset) float64 { return d.Read.Calls }),
	"read-runs":   sumOf(func(d profile.Dataset) float64 { return d.Read.Calls }),
	"one-dataset": func(o *profile.Observation) float64 { return o.DatasetCount },
	"one-table":   func(o *profile.Observation) float64 { return o.MostAttributes },
	"final-size":  sumOf(func(d profile.Dataset) float64 { return d.Resizes.Calls }),
	"join":        sumOf(func(d profile.Dataset) float64 { return d.Write.Calls }),
	"read-block":  sumOf(func(d profile.Dataset) float64 { return d.Read.Calls + d.Read.SparsePieces }),
	"write-block": sumOf(func(d profile.Dataset) float64 { return d.Write.Calls }),
	"by-slices":   sumOf(func(d profile.Dataset) float64 { return d.Read.Bytes / max(1, d.Read.Calls) }),
	"same-shape":  sumOf(func(d profile.Dataset) float64 { return d.Read.Flat.Calls }),
	"file-type":   sumOf(func(d profile.Dataset) float64 { return d.Converted }),
	"match-calls": sumOf(func(d profile.Dataset) float64 { return d.Write.Calls - d.CollectiveAsked }),
	"broadcast":   sumOf(func(d profile.Dataset) float64 { return d.Read.Calls - 1 }),
}

// faultyCalls tell the calls that the other rewrites are meant to replace.
var faultyCalls = map[string]func(trace.Event) bool{
	"iterate":       func(e trace.Event) bool { return strings.Contains(e.Name, "by_idx") },
	"copy-chunks":   func(e trace.Event) bool { return e.Function == trace.Read || e.Function == trace.Write },
	"one-selection": func(e trace.Event) bool { return e.Transfer != nil && e.Transfer.File.Kind == geom.Operations },
}

func faultOf(t *testing.T, name, dir string) (amount float64) {
	recorded, seen := observe(t, dir)
	if faults[name] != nil {
		return faults[name](seen)
	}
	recorded.Processes[0].Events(func(err error) { t.Fatal(err) })(func(e trace.Event) {
		if faultyCalls[name](e) {
			amount++
		}
	})
	return amount
}

func sumOf(each func(profile.Dataset) float64) func(*profile.Observation) float64 {
	return func(o *profile.Observation) float64 { return o.Sum(each) }
}

func build(t *testing.T, in language.Interface, changed bool) []string {
	text, err := applied.Source(in, changed)
	testbed.Check(t, err)
	dir := t.TempDir()
	source := testbed.Write(t, dir, applied.Sources[in], text)
	switch in {
	case language.C:
		return []string{testbed.CompileC(t, source, "-g")}
	case language.NetCDF:
		return []string{testbed.CompileNetCDF(t, source)}
	case language.NetCDFFortran:
		return compileNetCDFFortran(t, source)
	case language.Fortran:
		testbed.Run(t, dir, testbed.FortranCompiler("-g", "-o", "examples", source)...).Expect(t, 0)
		return []string{filepath.Join(dir, "examples")}
	}
	return []string{testbed.H5py(t), source}
}

func compileNetCDFFortran(t *testing.T, source string) []string {
	product := strings.TrimSuffix(source, ".f90")
	const line = `gfortran -g -o "$0" "$1" $(nf-config --fflags --flibs)`
	testbed.Run(t, filepath.Dir(source), "sh", "-c", line, product, source).Expect(t, 0)
	return []string{product}
}

func observe(t *testing.T, dir string) (*trace.Trace, *profile.Observation) {
	recorded, err := trace.Open(dir)
	testbed.Check(t, err)
	summary, err := profile.Summarise(recorded)
	testbed.Check(t, err)
	return recorded, summary.Observation()
}

// record returns the directory of the run, and what the program has read and written.
func record(t *testing.T, program []string, name string) (dir, data string) {
	dir = t.TempDir()
	in := func(mode string) []string { return append(slices.Clone(program), name, mode, "120") }
	if applied.Reads(name) {
		testbed.Run(t, dir, in("make")...).Expect(t, 0)
	}
	argv := append([]string{"hdf5lab", "record", "-o", "trace", "-n", fmt.Sprint(applied.Ranks(name)), "--"}, in("run")...)
	if applied.Ranks(name) == 0 {
		argv = slices.Delete(argv, 4, 6)
	}
	if data = testbed.Run(t, dir, argv...).Expect(t, 0).Stdout; data == "0\n" {
		data = testbed.Run(t, dir, in("show")...).Expect(t, 0).Stdout
	}
	return dir, data
}

// The example must keep the data and lessen the fault. So must the rewrite of the unchanged program's trace, and its
// replay must make every call.
func expectExamplesToWork(t *testing.T, in language.Interface) {
	t.Parallel()
	before, after := build(t, in, false), build(t, in, true)
	for _, r := range applied.Rewrites(in) {
		t.Run(r.Name, func(t *testing.T) {
			dir, data := record(t, before, r.Name)
			changedDir, changedData := record(t, after, r.Name)
			if data != changedData || data == "0\n" {
				t.Errorf("the data sums to %q, and after the change to %q", data, changedData)
			}
			recorded, seen := observe(t, dir+"/trace")
			_, _, err := replay.Rewrite(recorded, dir+"/rewritten", r,
				transform.Options{Amount: 1 << 20, NetCDF: seen.UsesNetCDF(), HasMPI: applied.Ranks(r.Name) > 1})
			testbed.Check(t, err)
			had, byHand := faultOf(t, r.Name, dir+"/trace"), faultOf(t, r.Name, changedDir+"/trace")
			rewritten := faultOf(t, r.Name, dir+"/rewritten")
			// netCDF refers to each variable from its dimensions, and pandas flushes after each append.
			isOutOfReach := in == language.NetCDFPython && r.Name == "one-dataset" || in == language.Pandas && r.Name == "join"
			if had == 0 || byHand > had/4 || rewritten > had/4 && !isOutOfReach {
				t.Errorf("the fault is %v, by hand %v, and rewritten %v", had, byHand, rewritten)
			}
			if own := seen.Interface(recorded.Command); own != in {
				t.Errorf("it is taken for %q", own)
			}
			if !isOutOfReach {
				expectReplay(t, dir, r)
			}
		})
	}
}

func expectReplay(t *testing.T, dir string, r transform.Rewrite) {
	var replayed model.Replayed
	change := cure.Rewriting(r.Name).String()
	exit := testbed.Run(t, dir, "hdf5lab", "replay", "trace", change, "--keep", "kept", "--json").Expect(t, 0)
	testbed.Check(t, json.Unmarshal([]byte(exit.Stdout), &replayed))
	if !replayed.SameWork || replayed.Fidelity != "not-checked" || len(replayed.Warnings) > 0 {
		t.Errorf("%+v", replayed)
	}
	if kept, _ := filepath.Glob(dir + "/kept/*.h5"); kept != nil {
		structure := func(path string) string {
			_, rest, _ := strings.Cut(testbed.Run(t, dir, "h5dump", "-H", path).Expect(t, 0).Stdout, "\n")
			return rest
		}
		if difference := cmp.Diff(structure("data.h5"), structure(kept[0])); difference != "" != r.Restructures {
			t.Errorf("it declares a new structure: %v; the difference is %.1000s", r.Restructures, difference)
		}
	}
}

func TestTheExamplesInC(t *testing.T) {
	for _, r := range transform.All {
		if advice.OwnExample(r.Name, language.C)+advice.OwnExample(r.Name, language.NetCDF) == "" {
			t.Errorf("%s has no example", r.Name)
		}
	}
	expectExamplesToWork(t, language.C)
}
