package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// A lab under test.
type lab struct {
	*testing.T
	dir string
}

const tiny = "[DEFAULT]\nsteps = 2\narrays = 3\nrows = 8\ncolumns = 8\nprocess-columns = 2\n" +
	"repeats = 1\nmax-ranks = 2\nverify = true\n"

// newLab writes a lab whose notebook has the given blocks in phase 1. A block's body follows its first line.
func newLab(t *testing.T, ini string, blocks ...string) lab {
	l := lab{t, filepath.Join(t.TempDir(), "a lab")}
	notebook := "# Test\n## Phase 1\n"
	for _, block := range blocks {
		notebook += "```hdf5lab " + block + "\n```\n"
	}
	l.write("lab.ini", ini)
	l.write("doit.md", notebook)
	return l
}

func (l lab) write(name, text string) { testbed.Write(l, l.dir, name, text) }
func (l lab) read(name string) string { return testbed.Read(l, l.dir, name) }

func (l lab) edit(name, old, text string) {
	l.Helper()
	testbed.Contains(l, l.read(name), old)
	l.write(name, strings.Replace(l.read(name), old, text, 1))
}

func (l lab) hdf5lab(args ...string) testbed.Exit {
	l.Helper()
	return testbed.Run(l, l.dir, append([]string{"hdf5lab"}, args...)...)
}

func (l lab) ok(args ...string) testbed.Exit {
	l.Helper()
	return l.hdf5lab(args...).Expect(l, 0)
}

func decode[T any](t testing.TB, exit testbed.Exit) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(exit.Stdout), &value); err != nil {
		t.Fatalf("stdout is not one JSON value: %v\n%s%s", err, exit.Stdout, exit.Stderr)
	}
	return value
}

func (l lab) runs() []model.Run {
	return decode[[]model.Run](l, l.ok("export", "--format", "json"))
}

func (l lab) status() model.Logbook { return decode[model.Logbook](l, l.ok("status", "--json")) }

func (l lab) states() map[string]model.State {
	states := map[string]model.State{}
	for _, b := range l.status().Blocks {
		states[b.Name] = b.State
	}
	return states
}

func (l lab) expectNoScratch() {
	l.Helper()
	entries, _ := os.ReadDir(l.dir)
	for _, entry := range entries {
		if strings.Contains(entry.Name(), "hdf5lab-") || strings.HasSuffix(entry.Name(), ".h5") {
			l.Errorf("%s was left behind", entry.Name())
		}
	}
}
