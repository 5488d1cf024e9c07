package native_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/safety/compare"
	"hdf5lab/internal/testing/testbed"
	"hdf5lab/internal/tools/result"
)

func TestOneRankMayTransferUnderCollectiveMetadataReads(t *testing.T) {
	t.Parallel()
	program := testbed.CompileC(t, "testdata/hazards.c")
	for _, argv := range [][]string{
		{program, "one_rank_writes", "0"}, {program, "one_rank_writes", "1"}, {program, "many_open"},
		{testbed.CompileNetCDF(t, "testdata/netcdf.c")},
	} {
		if argv[0] == "" {
			continue
		}
		o := observe(t, 2, "", argv...).expect(t, 0, "done")
		if o.SameTransfers || o.Calls[profile.Writing] == 0 || !strings.HasPrefix(o.Datasets[0].Name, "/") {
			t.Errorf("%s: %+v", argv, o.Observation)
		}
	}
}

func TestARankThatOpensAFileAloneStillTransfersAlike(t *testing.T) {
	t.Parallel()
	if o := observe(t, 2, "", testbed.CompileC(t, "testdata/hazards.c"), "reopens"); !o.SameTransfers || !o.SameCalls {
		t.Errorf("%+v", o.Observation)
	}
}

// The cache holds all chunks until the end, so the closing is seen only if the system calls in it are.
func TestTheClosingThatIsLeftToHDF5IsTimed(t *testing.T) {
	t.Parallel()
	program := testbed.CompileC(t, "testdata/hazards.c")
	for _, ending := range []string{"H5close", "exit", "finalize"} {
		o := observe(t, 0, "chunk-cache=64MiB", program, "unclosed", ending)
		if o.Calls[profile.Finishing] == 0 || o.WrittenBytes < 0.99*o.digest(t).FileBytes {
			t.Errorf("%s: %v of %v bytes were seen, in %v", ending, o.WrittenBytes, o.digest(t).FileBytes, o.Calls)
		}
	}
}

func TestAProcessThatDoesNotExitIsCounted(t *testing.T) {
	t.Parallel()
	program := testbed.CompileC(t, "testdata/hazards.c")
	for _, ending := range []string{"_exit", "signal"} {
		o := observeIn(t, t.TempDir(), 0, "", program, "ends_abruptly", ending)
		if o.Observation == nil || o.Datasets[0].Write.Bytes != 8000 {
			t.Errorf("%s: %+v", ending, o.Observation)
		}
	}
}

// The callback sleeps for a second.
func TestACallbackIsTheProgramsOwnTime(t *testing.T) {
	t.Parallel()
	o := observe(t, 0, "", testbed.CompileC(t, "testdata/hazards.c"), "iterates")
	if d := o.Datasets[0]; d.Name != "/g/d" || d.Write.Bytes != 8000 ||
		o.Slowest().Seconds[profile.Opening] >= 1 {
		t.Errorf("%+v", o.Observation)
	}
}

func TestASmallProgramHasFindingsAndKnobsToo(t *testing.T) {
	t.Parallel()
	program := testbed.CompileC(t, "testdata/hazards.c")
	plain, unfilled := observe(t, 0, "", program, "small"), observe(t, 0, "fill-values=false", program, "small")
	findings := diagnose.Findings(profile.FromObservation(plain.Observation, 1))
	if !slices.ContainsFunc(findings, func(f diagnose.Finding) bool { return f.Rule == "fill-values" }) || !plain.Covered {
		t.Errorf("%+v in %+v", findings, plain.Observation)
	}
	if unfilled.WrittenBytes > 0.6*plain.WrittenBytes {
		t.Errorf("%v bytes were written with fill values, and %v without", plain.WrittenBytes, unfilled.WrittenBytes)
	}
	same := observe(t, 0, "libver-bound-low=latest", program, "small")
	if effect := subject.EffectOn(same.Observation, same.Case, "libver-bound-low"); effect.State != result.NotInEffect ||
		!subject.PointlessFor(plain.Observation, same.Case, "libver-bound-low") {
		t.Errorf("the program has that format already: %+v", effect)
	}
}

func TestAChunkIsNotWrittenIntoAnotherShape(t *testing.T) {
	t.Parallel()
	program := testbed.CompileC(t, "testdata/hazards.c")
	observe(t, 0, "chunk=100x100", program, "writes_chunks")
	observeIn(t, t.TempDir(), 0, "chunk=50x100", program, "writes_chunks").expect(t, 3, "H5Dwrite_chunk is refused")
}

func TestEachCallerReachesItsOwnHDF5(t *testing.T) {
	testbed.UseDebiansLibraries(t)
	dir := t.TempDir()
	source, _ := filepath.Abs("testdata")
	build := func(format string, args ...any) {
		testbed.Run(t, dir, "sh", "-ec", fmt.Sprintf(format, args...)).Expect(t, 0)
	}
	part := "cc -O2 -shared -fPIC -DPART=%s -o lib%[1]s.so '%s/part.c' $(pkg-config --cflags --libs %s) %s"
	first, second := filepath.Join(dir, "libfirst.so"), filepath.Join(dir, "libsecond.so")
	build("cc -O2 -o loads '%s/parts.c' -ldl", source)
	for _, binding := range []string{"-Wl,-z,lazy", "-Wl,-z,now,-z,relro -fno-plt"} {
		build(part, "first", source, "hdf5-serial", binding)
		build(part, "second", source, "hdf5-openmpi", binding)
		build("cc -O2 -o links '%s/parts.c' -Wl,--no-as-needed '%s' '%s' -ldl", source, second, first)
		for _, host := range []string{"loads", "links"} {
			o := observe(t, 0, "chunk-cache=2MiB", filepath.Join(dir, host), first, second).expect(t, 0, "done")
			if o.FilesCreated != 2 || o.Calls[profile.Finishing] != 4 || o.digest(t).Objects() != 4 || o.exit.Stderr != "" {
				t.Errorf("%s %s: %+v\n%s", host, binding, o.Observation, o.exit.Stderr)
			}
		}
	}
	observeIn(t, t.TempDir(), 0, "", filepath.Join(dir, "loads"), first, second, "ambiguous").
		expect(t, 1, "it is not clear for which of them a call of H5Fopen is meant")
}

func TestEqualValuesAreEqualHoweverTheyAreStored(t *testing.T) {
	t.Parallel()
	script, _ := filepath.Abs("testdata/hazards.py")
	for kind, rechunk := range map[string]string{
		"padding": "100x100", "longdouble": "", "lzf": "", "sparse": "70x300", "holes": "10x1000", "growing": "7x900",
		"split": "", "family": "",
	} {
		t.Run(kind, func(t *testing.T) {
			run := func(knobs string, env ...string) compare.Digest {
				argv := slices.Concat([]string{"env"}, env, []string{testbed.H5py(t), script, "objects", kind})
				return observe(t, 0, knobs, argv...).digest(t)
			}
			plain, spoilt, want := run(""), run("", "SPOIL=1"), ":/d differs"
			if kind == "lzf" {
				want = ":/d cannot be decoded"
				if m := run("chunk=100x100").Compare(plain); m.Kind != compare.Undecoded {
					t.Errorf("other chunks: %s", m)
				}
			}
			knobs := "alignment-increment=512"
			if rechunk != "" {
				knobs = "layout=chunked chunk=" + rechunk
			}
			if differs := difference(run(knobs), plain); differs != "" {
				t.Error(differs)
			}
			testbed.Contains(t, difference(spoilt, plain), want)
		})
	}
}

func TestAFileIsSyncedWhicheverCallClosesIt(t *testing.T) {
	t.Parallel()
	spy := testbed.Write(t, t.TempDir(), "spy.c",
		"#include <unistd.h>\nint fsync(int file) { return write(2, \"synced\", 6) < file - file; }\n")
	library := testbed.CompileC(t, spy, "-shared", "-fPIC")
	program := testbed.CompileC(t, "testdata/hazards.c")
	for knobs, want := range map[string]int{"sync=true": 1, "sync=false": 0} {
		o := observe(t, 0, knobs, "sh", "-c", `LD_PRELOAD="$LD_PRELOAD:$1" exec "$0" unclosed exit`, program, library)
		if _, err := os.Stat(filepath.Join(o.dir, "out.h5")); err != nil || strings.Count(o.exit.Stderr, "synced") != want {
			t.Errorf("%s: %q, %v", knobs, o.exit.Stderr, err)
		}
	}
}
