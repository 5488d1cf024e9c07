package iotest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hdf5lab/internal/testing/testbed"
)

const wallColumn, sizeColumn = 18, 19

// timeless keeps the columns of a CSV that do not depend on the clock.
func timeless(csv string) []string {
	rows := strings.Split(strings.TrimSpace(csv), "\n")
	for i := 1; i < len(rows); i++ {
		fields := strings.Split(rows[i], ",")
		rows[i] = strings.Join(append(fields[:wallColumn], fields[sizeColumn]), ",")
	}
	return rows
}

func TestOutputEqualsTheCPrograms(t *testing.T) {
	if testbed.Site.Library.HDF5 != "1.10.8" {
		t.Skip("the samples were made with HDF5 1.10.8")
	}
	for _, name := range []string{"serial", "two-ranks"} {
		dir := t.TempDir()
		launch(t, dir, testbed.Read(t, testbed.Sample(t, "iotest/"+name+".ini"))).Expect(t, 0)
		want := timeless(testbed.Read(t, testbed.Sample(t, "iotest/"+name+".csv")))
		if diff := cmp.Diff(want, timeless(testbed.Read(t, dir, "out.csv"))); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
	ini := testbed.Read(t, testbed.Sample(t, "iotest/two-ranks.ini"))
	for _, part := range strings.Split(testbed.Read(t, testbed.Sample(t, "iotest/two-ranks.h5dump.txt")), "### ")[1:] {
		choice, want, _ := strings.Cut(part, "\n")
		dir := t.TempDir()
		launch(t, dir, ini+choice+"\n").Expect(t, 0)
		if diff := cmp.Diff(want, testbed.Run(t, dir, "h5dump", "-pH", "out.h5").Stdout); diff != "" {
			t.Errorf("%s:\n%s", choice, diff)
		}
	}
}

func TestCaseNumbersAndFileStructure(t *testing.T) {
	for number, want := range map[int][]string{
		1:  {`GROUP "step=1"`, `DATASET "array=2"`, "( 4, 6 ) / ( 4, 6 )", "CONTIGUOUS", "FILL_TIME_ALLOC"},
		15: {`GROUP "array=2"`, `DATASET "step=1"`, "CHUNKED ( 4, 6 )", "FILL_TIME_NEVER"},
		21: {`DATASET "step=1"`, "( 3, 4, 6 ) / ( 3, 4, 6 )", "CHUNKED ( 1, 4, 6 )"},
		29: {`DATASET "array=2"`, "( 2, 4, 6 ) / ( H5S_UNLIMITED, 4, 6 )"},
		37: {`DATASET "dataset"`, "( 2, 3, 4, 6 ) / ( H5S_UNLIMITED, 3, 4, 6 )", "CHUNKED ( 1, 3, 4, 6 )"},
		45: {"( 3, 2, 4, 6 ) / ( 3, H5S_UNLIMITED, 4, 6 )", "CHUNKED ( 3, 1, 4, 6 )"},
	} {
		dir := t.TempDir()
		launch(t, dir, small+fmt.Sprintf("one-case = %d\n", number)).Expect(t, 0, "Wall clock  [s]:")
		testbed.Run(t, dir, "h5dump", "-pH", "out.h5").Expect(t, 0, want...)
	}
}

func TestBadInputIsRefusedBeforeAnyCase(t *testing.T) {
	cases := map[string][]string{
		"stpes = 9\nwhat is this\ngzip = 12": {
			"test.ini:7: unknown key `stpes`; did you mean `steps`?",
			"test.ini:8: cannot read `what is this`",
			"test.ini:9: gzip cannot be `12`",
		},
		"one-case = 999":                     {"test.ini:7:", "from 1 to 48"},
		"hdf5-file = missing/out.h5":         {"test.ini:7:", "missing does not exist"},
		"hdf5-file = test.ini":               {"would overwrite"},
		"single-process = hermes":            {"posix, core, mpi-io-uni"},
		"steps = 1000000\narrays = 10000000": {"on disk"},
		"stripe-count = 4":                   {"only in a lab"},
		"process-rows = 2\ngzip = 1\nlayout = chunked\nmpi-io = independent": {"cannot compress independent"},
	}
	if !testbed.Site.Library.AtLeast(1, 14, 0) {
		cases["async = 1"] = []string{"async needs HDF5 1.14"}
	}
	for extra, messages := range cases {
		dir := t.TempDir()
		launch(t, dir, small+extra).Expect(t, 2, messages...)
		if entries, _ := os.ReadDir(dir); len(entries) != 1 {
			t.Errorf("%q left %v", extra, entries)
		}
	}
	dir := t.TempDir()
	testbed.Write(t, dir, "hdf5_iotest.ini", small+"process-columns = 2")
	testbed.Run(t, dir, "hdf5_iotest").Expect(t, 2, "hdf5_iotest.ini:7:", "needs 2 ranks, and this job has 1")
}

func TestOnlyItsOwnFilesAreRemoved(t *testing.T) {
	dir := t.TempDir()
	testbed.Write(t, dir, "my", "precious")
	testbed.Write(t, dir, "my out.0003.h5-other.h5", "unrelated")
	launch(t, dir, small+"hdf5-file = my out.#.h5\nsplit = 1\none-case = 3\ndelay = 20ms").
		Expect(t, 0, "Write Computing...", "Read Computing...")
	left, _ := filepath.Glob(filepath.Join(dir, "my*"))
	if r := details(t, dir)[0]; len(left) != 2 || r.Write.PauseS < 0.02 || r.WallS < r.Write.PauseS+r.Read.PauseS {
		t.Errorf("left %q; paused %v s of %v s", left, r.Write.PauseS, r.WallS)
	}
}

func TestImpossibleCasesOfASweepAreSkipped(t *testing.T) {
	const narrow = "process-columns=2 dataset-rank=3 slowest-dimension=step " +
		"fill-values=false libver-bound-low=latest verify=1 "
	dir := t.TempDir()
	launch(t, dir, small+lines(narrow+"gzip=6")).Expect(t, 0, "Skipped case 3: HDF5 cannot compress independent")
	var got []string
	for _, r := range details(t, dir) {
		got = append(got, fmt.Sprint(r.Case, " gzip ", r.InForce["gzip"]))
	}
	if want := []string{"1 gzip off", "2 gzip off", "4 gzip 6"}; !slices.Equal(got, want) {
		t.Errorf("ran %q, want %q", got, want)
	}

	testbed.Write(t, dir, "out.h5-unrelated.h5", "not counted")
	launch(t, dir, small+lines(narrow+"split=1")).Expect(t, 2, "overwrite each other's data")
	launch(t, dir, small+lines(narrow+"split=1 verify=0")).
		Expect(t, 0, "Skipped case 2", "Skipped case 4", "overwrite each other's data")
	results := details(t, dir)
	size := len(testbed.Read(t, dir, "out.h5-m.h5")) + len(testbed.Read(t, dir, "out.h5-r.h5"))
	if len(results) != 2 || results[1].FileBytes != int64(size) {
		t.Errorf("%d cases; the last has %d bytes, and its files %d", len(results), results[1].FileBytes, size)
	}
}

func TestAnHDF5ErrorCarriesItsStackAndEndsAllRanks(t *testing.T) {
	exit := launch(t, t.TempDir(), small+lines("process-rows=2 mpi-io=collective"), sabotaged(t)("FAIL_WRITE=4")...)
	exit.Expect(t, 1, "in the write phase, step 1: HDF5 failed", "#0 H5Dwrite")
}

func TestRestartEndsWithEachCaseOnce(t *testing.T) {
	const writesPerCase = 6
	under, random := sabotaged(t), rand.New(rand.NewPCG(3, 4))
	ini := small + lines("restart=1 dataset-rank=3 slowest-dimension=array fill-values=true "+
		"alignment-increment=1K process-columns=2")
	whole, dir := t.TempDir(), t.TempDir()
	launch(t, whole, ini).Expect(t, 0)
	want := timeless(testbed.Read(t, whole, "out.csv"))

	// The first launch dies in the first case, and each later one in the case after the one that it finishes.
	for done := range len(want) - 1 {
		killAt := min(done, 1)*writesPerCase + 1 + random.IntN(writesPerCase)
		if exit := launch(t, dir, ini, under(fmt.Sprint("KILL_AT_WRITE=", killAt))...); exit.Status == 0 {
			t.Fatalf("the launch after %d cases was not killed", done)
		}
		if rows := csvRows(t, dir); len(rows) != done {
			t.Fatalf("%d rows, want %d", len(rows), done)
		}
	}
	testbed.Write(t, dir, "out.csv", testbed.Read(t, dir, "out.csv")+want[len(want)-1][:70])
	launch(t, dir, ini).Expect(t, 0)
	diff := cmp.Diff(want, timeless(testbed.Read(t, dir, "out.csv")))
	if diff != "" || len(details(t, dir)) != len(want)-1 {
		t.Errorf("%d details\n%s", len(details(t, dir)), diff)
	}

	before := testbed.Read(t, dir, "out.csv")
	launch(t, dir, ini+"steps = 3").Expect(t, 2, "out.csv:2: cannot restart")
	launch(t, dir, ini+"file-type = float32").Expect(t, 2, "other settings")
	if testbed.Read(t, dir, "out.csv") != before {
		t.Error("a refused restart changed the CSV")
	}
}
