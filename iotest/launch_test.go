package iotest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"hdf5lab/config"
	"hdf5lab/internal/testing/testbed"
	"hdf5lab/internal/tools/result"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const small = "steps = 2\narrays = 3\nrows = 4\ncolumns = 6\ncsv-file = out.csv\nhdf5-file = out.h5\n"

// lines turns "a=1 b=2" into INI lines.
func lines(settings string) string { return strings.Join(strings.Fields(settings), "\n") + "\n" }

func parse(t *testing.T, ini string) config.Case {
	t.Helper()
	section, err := config.ParseIotest("test.ini", ini)
	if err != nil {
		t.Fatal(err)
	}
	return section.First()
}

// launch runs the benchmark in dir on as many ranks as the file asks for. The words come before the file's name.
func launch(t *testing.T, dir, ini string, words ...string) testbed.Exit {
	t.Helper()
	testbed.Write(t, dir, "test.ini", ini)
	section, _ := config.ParseIotest("test.ini", ini)
	ranks := section.First().Ranks()
	if ranks > 2 && !testbed.Site.Library.IsOpenMPI() {
		t.Skip("MPICH is too slow with more ranks than cores")
	}
	if len(words) == 0 {
		words = []string{"hdf5_iotest"}
	}
	argv := append([]string{testbed.Site.Tools["mpiexec"], "-n", fmt.Sprint(ranks)}, words...)
	return testbed.Run(t, dir, append(argv, "test.ini")...)
}

func details(t *testing.T, dir string) []*result.Result {
	t.Helper()
	var all []*result.Result
	for line := range strings.Lines(testbed.Read(t, dir, "out.details.jsonl")) {
		r := new(result.Result)
		if err := json.Unmarshal([]byte(line), r); err != nil {
			t.Fatal(err)
		}
		all = append(all, r)
	}
	return all
}

// one runs a single verified case: the small workload with the given changes.
func one(t *testing.T, settings string) (*result.Result, config.Case) {
	t.Helper()
	dir, ini := t.TempDir(), small+lines("verify=1 "+settings)
	launch(t, dir, ini, "hdf5_iotest", "--exact").Expect(t, 0)
	return details(t, dir)[0], parse(t, ini)
}

func csvRows(t *testing.T, dir string) []string {
	t.Helper()
	return strings.Split(strings.TrimSpace(testbed.Read(t, dir, "out.csv")), "\n")[1:]
}

func sabotaged(t *testing.T) func(order string) []string {
	t.Helper()
	library := testbed.CompileC(t, "testdata/saboteur.c", "-shared", "-fPIC")
	return func(order string) []string { return []string{"env", "LD_PRELOAD=" + library, order, "hdf5_iotest"} }
}
