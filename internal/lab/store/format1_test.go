package store_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"hdf5lab/config"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/testing/testbed"
)

// format1Lab stores good runs of a program as the first release did: with no guard, no marks and one digest.
func format1Lab(t *testing.T, hosts ...string) string {
	const start = `{"format": 1, "kind": "program", "settings": {"command": "sim", "repeats": "2"},
"site": {"host": %q, "program": {"digest": "abc"}}}`
	lab := t.TempDir()
	for i, host := range hosts {
		run := filepath.Join(store.DirName, fmt.Sprintf("%06d-baseline", i+1))
		testbed.Write(t, lab, filepath.Join(run, "start.json"), fmt.Sprintf(start, host))
		testbed.Write(t, lab, filepath.Join(run, "end.json"), `{"status": "ok"}`)
	}
	return lab
}

func TestInFormat1ARunBeyondItsRepeatsStartsOver(t *testing.T) {
	var marked []int
	for _, r := range load(t, format1Lab(t, "a", "a", "b", "a", "b", "a", "a")).Runs {
		if r.Again {
			marked = append(marked, r.Number)
		}
	}
	if !slices.Equal(marked, []int{4, 7}) {
		t.Errorf("the runs that start over are %v", marked)
	}
}

func TestInFormat1APlainRunIsAnOriginWithOneDigest(t *testing.T) {
	here, err := os.Hostname()
	testbed.Check(t, err)
	runs := load(t, format1Lab(t, here, "not-"+here)).Runs
	if guard := runs[0].Guard; !guard.IsOrigin() || guard.KeepsState() {
		t.Errorf("its guard is %q", guard)
	}
	if report, _, err := runs[0].State(); err != nil || report.IsWhollySeen() {
		t.Errorf("nothing watched it, and yet: %+v, %v", report, err)
	}
	if own, other := runs[0].Site.Program.Files, runs[1].Site.Program.Files; own[store.AllFiles] != "abc" || other != nil {
		t.Errorf("the digests are %v on this host, and %v on another", own, other)
	}
}

func TestTheCurrentFormatIsNotConverted(t *testing.T) {
	s := newStore(t)
	c, err := config.Default().WithAll(map[string]string{"command": "sim", "repeats": "1"})
	testbed.Check(t, err)
	for range 2 {
		run, err := s.Begin(store.Start{Block: "baseline", Purpose: store.Purpose{Kind: "program"}}, c, nil)
		testbed.Check(t, err)
		testbed.Check(t, run.Finish(store.End{Status: store.OK}))
	}
	if second := load(t, s.Lab).Runs[1]; second.Again || second.Guard != "" {
		t.Errorf("%+v", second.Start)
	}
}
