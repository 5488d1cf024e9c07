package native_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hdf5lab/config"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/lab/tuner"
	"hdf5lab/internal/native"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/safety/compare"
	"hdf5lab/internal/safety/private"
	"hdf5lab/internal/testing/testbed"
	"hdf5lab/internal/tools/result"
	"hdf5lab/internal/trace"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// An observed run has its files in dir. Its observation is nil if no HDF5 call was seen.
type observed struct {
	*profile.Observation
	config.Case
	dir, scratch string
	exit         testbed.Exit
	binaries     native.Binaries
}

func observe(t *testing.T, ranks int, knobs string, argv ...string) observed {
	t.Helper()
	return observeIn(t, t.TempDir(), ranks, knobs, argv...).expect(t, 0)
}

// observeIn starts a program in a directory as the runner does, but leaves its files there.
func observeIn(t *testing.T, dir string, ranks int, knobs string, argv ...string) observed {
	t.Helper()
	binaries, err := runner.NativeBinaries(t.Context())
	testbed.Check(t, err)
	c, _ := config.Default().With("command", usertext.ShellLine(argv...))
	c, err = c.WithAll(tuner.Parse(knobs))
	testbed.Check(t, err)
	o := observed{Case: c, dir: dir, scratch: t.TempDir(), binaries: binaries}
	files, err := private.BeginReal(filepath.Join(t.TempDir(), "copies"), o.scratch)
	testbed.Check(t, err)

	start := testbed.Write(t, o.scratch, "program.start",
		native.Launch{Binaries: binaries, Case: c, Directory: dir, Argv: argv}.StartFile())
	o.exit = testbed.Run(t, o.scratch, onRanks(ranks, binaries.Starter(), "-f", start)...)
	outputs, err := files.Changes(new(private.Report))
	testbed.Check(t, err)
	testbed.Write(t, o.scratch, native.WrittenFile, strings.Join(append(outputs, ""), "\x00"))
	processes, err := trace.Processes(o.scratch)
	testbed.Check(t, err)
	summary, err := profile.Summarise(&trace.Trace{Dir: o.scratch, Processes: processes})
	testbed.Check(t, err)
	o.Observation = summary.Observation()
	for i, facts := range summary.Facts {
		for j, library := range facts.Libraries {
			testbed.Check(t, os.Symlink(library.Path, filepath.Join(o.scratch, fmt.Sprintf("library-%d-%d", i, j))))
		}
	}
	return o
}

func onRanks(ranks int, argv ...string) []string {
	if ranks == 0 {
		return argv
	}
	return append([]string{testbed.Site.Tools["mpiexec"], "-n", fmt.Sprint(ranks)}, argv...)
}

func (o observed) expect(t *testing.T, status int, texts ...string) observed {
	t.Helper()
	o.exit.Expect(t, status, texts...)
	return o
}

func (o observed) digest(t *testing.T, patterns ...string) compare.Digest {
	t.Helper()
	argv := append([]string{o.binaries.Digest(), native.WrittenFile}, patterns...)
	return compare.ParseDigest(testbed.Run(t, o.scratch, argv...).Expect(t, 0).Stdout)
}

// difference is "" only if all could be compared, and is equal.
func difference(a, b compare.Digest) string {
	if m := a.Compare(b); m.Kind != compare.None {
		return m.String()
	}
	return ""
}

func TestTheDeclarationsAreHDF5s(t *testing.T) {
	testbed.Run(t, ".", testbed.CompileC(t, "testdata/constants.c")).Expect(t, 0)
}

func TestWhatIsSeenToBeSafe(t *testing.T) {
	program := testbed.CompileC(t, "testdata/program.c")
	for mode, want := range map[string]string{
		"chunks": "covered transfers calls", "strided": "covered transfers calls", "append": "covered transfers calls",
		"partial": "transfers calls", "overlap": "transfers calls", "uneven": "covered", "lone": "covered transfers",
	} {
		o := observe(t, 2, "", program, mode)
		var got []string
		for i, holds := range []bool{o.Covered, o.SameTransfers, o.SameCalls} {
			if holds {
				got = append(got, []string{"covered", "transfers", "calls"}[i])
			}
		}
		if strings.Join(got, " ") != want || o.WorldSize != 2 || o.SharingRanks != 2 ||
			o.Library.HDF5 != testbed.Site.Library.HDF5 {
			t.Errorf("%s: saw %q, want %q; %+v", mode, got, want, o.Observation)
		}
	}
}

func TestWhatAProgramDoesAlreadyIsNotWorthATry(t *testing.T) {
	program := testbed.CompileC(t, "testdata/program.c")
	plain := observe(t, 2, "", program, "columns")
	changed := observe(t, 2, "mpi-io=collective layout=chunked chunk=8192x64", program, "columns")
	for key, asPlain := range map[string]string{"mpi-io": "independent", "layout": "contiguous"} {
		to, err := plain.With(key, asPlain)
		if err != nil || !subject.PointlessFor(plain.Observation, to, key) ||
			subject.PointlessFor(changed.Observation, to, key) || subject.PointlessFor(plain.Observation, changed.Case, key) {
			t.Errorf("%s = %s is pointless for the plain program: %v, and for the changed one: %v; the change is: %v; %v",
				key, asPlain, subject.PointlessFor(plain.Observation, to, key), subject.PointlessFor(changed.Observation, to, key),
				subject.PointlessFor(plain.Observation, changed.Case, key), err)
		}
	}
}

const payload = 2 * 8192 * 32 * 8

func TestKnobsReachTheProgramAndKeepItsData(t *testing.T) {
	program := testbed.CompileC(t, "testdata/program.c")
	plain := observe(t, 2, "", program, "columns")
	d := plain.Datasets[0]
	if d.Name != "/field" || d.Write.Bytes != payload || d.Write.Calls != 2 || d.Write.PieceBytes != 256 ||
		!slices.Equal(d.Write.Selection, []float64{8192, 32}) {
		t.Errorf("saw %+v", d)
	}
	for knobs, inDump := range map[string][]string{
		"mpi-io=collective collective-metadata-write=true collective-metadata-read=per-dataset": {"CONTIGUOUS"},
		"layout=chunked chunk=99999x32 fill-values=false allocation-time=early chunk-cache=8MiB": {
			"CHUNKED ( 8192, 32 )", "H5D_FILL_TIME_NEVER",
		},
		"alignment-increment=1MiB alignment-threshold=64KiB " +
			"meta-block-size=8KiB metadata-cache=4MiB conversion-buffer=2MiB": {"OFFSET 1048576"},
		"libver-bound-low=v110 libver-bound-high=v110 file-space=page page-size=8KiB": {
			"SUPERBLOCK_VERSION 3", "STRATEGY_PAGE", "PAGE_SIZE 8192",
		},
	} {
		o := observe(t, 2, knobs, program, "columns")
		for key := range tuner.Parse(knobs) {
			if effect := subject.EffectOn(o.Observation, o.Case, key); effect.State != result.InEffect {
				t.Errorf("%+v", effect)
			}
		}
		testbed.Run(t, o.dir, "h5dump", "-pBH", "out.h5").Expect(t, 0, inDump...)
		if differs := difference(o.digest(t), plain.digest(t)); differs != "" || o.digest(t).Objects() != 3 {
			t.Errorf("%s: %s, among %d objects", knobs, differs, o.digest(t).Objects())
		}
	}
	filled, unfilled := observe(t, 2, "", program, "chunks"), observe(t, 2, "fill-values=false", program, "chunks")
	if filled.WrittenBytes < 2*payload || unfilled.WrittenBytes > 1.05*payload || unfilled.WrittenBytes < payload {
		t.Errorf("%v bytes were written with fill values, and %v without", filled.WrittenBytes, unfilled.WrittenBytes)
	}
	o := observe(t, 2, "mpi-io=collective sieve-buffer=1MiB", program, "convert")
	effect := subject.EffectOn(o.Observation, o.Case, "mpi-io")
	if !subject.EffectOn(o.Observation, o.Case, "sieve-buffer").LacksFullEffect() {
		t.Error("a sieve buffer was called effective under MPI-IO")
	} else if !effect.LacksFullEffect() || !strings.Contains(effect.Detail, "type conversion") {
		t.Errorf("%+v", effect)
	}
}

func TestItStaysOutOfTheWay(t *testing.T) {
	program := testbed.CompileC(t, "testdata/program.c")
	testbed.Contains(t, observe(t, 1, "chunk-cache=1MiB", program, "missing").exit.Stdout, "the error stack is there")
	if o := observe(t, 0, "chunk-cache=1MiB", "sh", "-c", "echo a | cat"); o.Observation != nil || o.exit.Stdout != "a\n" {
		t.Errorf("a program without HDF5 gave %+v", o)
	}
}

func TestTheDigestSeesContentOnly(t *testing.T) {
	program := testbed.CompileC(t, "testdata/program.c")
	plain, stamped := observe(t, 1, "", program, "columns"), observe(t, 1, "", program, "varying")
	spoilt := observe(t, 1, "", "env", "SPOIL=1", program, "columns")
	for _, c := range []struct {
		other    observed
		patterns []string
		want     string
	}{
		{spoilt, nil, "out.h5:/field differs"},
		{stamped, nil, "out.h5:/@stamp differs"},
		{stamped, []string{"!/@stamp"}, ""},
		{stamped, []string{"field"}, ""},
		{stamped, []string{"other.h5:/"}, ""},
		{spoilt, []string{"out.*:/f*"}, "out.h5:/field differs"},
	} {
		if got := difference(plain.digest(t, c.patterns...), c.other.digest(t, c.patterns...)); got != c.want {
			t.Errorf("%q: got %q, want %q", c.patterns, got, c.want)
		}
	}
}

const h5pyTypes = `import h5py, numpy as np, sys
with h5py.File("out.h5", "w") as f:
    f["text"] = ["a", sys.argv[1]]
    f.create_dataset("lzf", data=np.arange(50000) * len(sys.argv[2]), compression="lzf")
    f.create_dataset("ragged", (2,), h5py.vlen_dtype("i4"))[1] = range(len(sys.argv[3]))
    f["record"] = np.array([(1, sys.argv[4])], dtype=[("n", "i1"), ("s", h5py.string_dtype())])
    f.attrs["link"] = f["text" if sys.argv[5] == "x" else "lzf"].ref
`

func TestOtherLanguagesAndLibraries(t *testing.T) {
	testbed.UseDebiansLibraries(t)
	same := []string{testbed.Python, testbed.Write(t, t.TempDir(), "kinds.py", h5pyTypes), "x", "x", "x", "x", "x"}
	plain := observe(t, 0, "", same...).digest(t)
	moved := observe(t, 0, "alignment-increment=4096 libver-bound-low=latest fill-values=false", same...).digest(t)
	if differs := difference(moved, plain); differs != "" {
		t.Error(differs)
	}
	for i, object := range []string{"/text differs", "/lzf cannot be decoded", "/ragged differs", "/record differs",
		"/@link differs"} {
		changed := slices.Clone(same)
		changed[2+i] = "yy"
		testbed.Contains(t, difference(observe(t, 0, "", changed...).digest(t), plain), object)
	}

	dir := t.TempDir()
	source, _ := filepath.Abs("testdata/program.f90")
	testbed.Run(t, dir, "h5pfc", "-shlib", "-o", "writer", source).Expect(t, 0)
	cdl := testbed.Write(t, dir, "in.cdl",
		"netcdf in { dimensions: y = 100, x = 300; variables: double field(y, x); data: field = 1; }")
	isField := func(d profile.Dataset) bool { return d.Name == "/field" && d.Write.Bytes == 240000 }
	for _, argv := range [][]string{{filepath.Join(dir, "writer")}, {"ncgen", "-4", "-o", "out.h5", cdl}} {
		o := observe(t, 0, "layout=chunked chunk=10x300", argv...)
		if o.Observation == nil || !slices.ContainsFunc(o.Datasets, isField) {
			t.Errorf("%s: %+v", argv[0], o.Observation)
		}
		testbed.Run(t, o.dir, "h5dump", "-pH", "out.h5").Expect(t, 0, "CHUNKED ( 10, 300 )")
	}
}

// Random boxes that tile a dataset count as covering it, and the same boxes with one left out or moved do not.
func TestCoverageOfRandomTilings(t *testing.T) {
	testbed.UseDebiansLibraries(t)
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 0))
		boxes := [][2][3]int{{{}, {30, 20, 40}}}
		for range 25 {
			i, axis := random.IntN(len(boxes)), random.IntN(3)
			if length := boxes[i][1][axis] - boxes[i][0][axis]; length > 1 {
				boxes = append(boxes, boxes[i])
				boxes[i][1][axis] -= 1 + random.IntN(length-1)
				boxes[len(boxes)-1][0][axis] = boxes[i][1][axis]
			}
		}
		switch seed % 3 {
		case 1:
			boxes = boxes[1:]
		case 2:
			boxes = append(boxes[1:], boxes[1])
		}
		script := "import h5py\nf = h5py.File('out.h5', 'w')\nf.create_dataset('d', (30, 20, 40), 'f8')\n"
		for _, b := range boxes {
			script += fmt.Sprintf("f['d'][%d:%d, %d:%d, %d:%d] = 1\n", b[0][0], b[1][0], b[0][1], b[1][1], b[0][2], b[1][2])
		}
		o := observe(t, 0, "", testbed.Python, testbed.Write(t, t.TempDir(), "tiles.py", script))
		if o.Covered != (seed%3 == 0) {
			t.Errorf("seed %d: covered is %v", seed, o.Covered)
		}
	}
}
