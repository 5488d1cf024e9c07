package store_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"hdf5lab/config"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/testing/testbed"
)

// newStore returns an empty lab that this test has locked.
func newStore(t *testing.T) *store.Store {
	lab := t.TempDir()
	_, unlock, err := store.Lock(t.Context(), lab, nil)
	testbed.Check(t, err)
	t.Cleanup(unlock)
	return load(t, lab)
}

func load(t *testing.T, lab string) *store.Store {
	store, err := store.Load(lab)
	testbed.Check(t, err)
	return store
}

func begin(t *testing.T, s *store.Store, block string) *store.Run {
	c, _ := config.Default().WithAll(map[string]string{"layout": "chunked", "env.A": "b c"})
	run, err := s.Begin(store.Start{Block: block, Purpose: store.Purpose{Kind: "k"}}, c, map[string]string{"in": "text"})
	testbed.Check(t, err)
	return run
}

func TestRunsComeBackAsTheyWereStored(t *testing.T) {
	s := newStore(t)
	first := begin(t, s, "Sweep ../x")
	testbed.Check(t, first.Finish(store.End{Status: store.Failed, Exits: []store.Exit{{Name: "a", Seconds: 2}}}))
	begin(t, s, "cut off")
	loaded := load(t, s.Lab)
	got := loaded.Runs[0]
	input, err := got.Read("in")
	if got.ID != "000001-sweep-x" || got.Status != store.Failed || got.ElapsedS() != 2 || string(input) != "text" ||
		err != nil || store.Key(got.Purpose, got.Case) != store.Key(first.Purpose, first.Case) {
		t.Errorf("%+v, %v", got, err)
	}
	if loaded.Runs[1].Status != store.Interrupted || loaded.NextNumber() != 3 {
		t.Errorf("a run with no end is %s", loaded.Runs[1].Status)
	}
}

func TestADamagedRunIsSkippedAndKeepsItsNumber(t *testing.T) {
	for _, damage := range [][2]string{
		{"start.json", "{"}, {"start.json", "{}"}, {"end.json", `{"status": "fine"}`},
		{"start.json", `{"format": 1, "kind": "k", "settings": {"steps": "many"}}`},
	} {
		s := newStore(t)
		testbed.Write(t, begin(t, s, "b").Dir, damage[0], damage[1])
		if loaded := load(t, s.Lab); len(loaded.Runs) != 0 || len(loaded.Damaged) != 1 || loaded.NextNumber() != 2 {
			t.Errorf("%q: %+v", damage, loaded)
		}
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	s := newStore(t)
	testbed.Write(t, begin(t, s, "b").Dir, "start.json", `{"format": 99, "kind": ["new"]}`)
	if _, err := store.Load(s.Lab); err == nil || !strings.Contains(err.Error(), "upgrade hdf5lab") {
		t.Error(err)
	}
}

func TestALargeReportIsPackedAndReadsTheSame(t *testing.T) {
	run, text := begin(t, newStore(t), "b"), strings.Repeat(`{"rank": 1}`, 200_000)
	testbed.Check(t, run.Keep(testbed.Write(t, t.TempDir(), "result.json", text)))
	if data, err := run.Read("result.json"); err != nil || string(data) != text || len(run.Files("*.json.gz")) != 1 {
		t.Errorf("%d bytes, %v", len(data), err)
	}
}

func TestAnExcerptHasTheStartAndTheEnd(t *testing.T) {
	run := begin(t, newStore(t), "b")
	testbed.Write(t, run.Dir, "out", "start"+strings.Repeat(".", 5000)+"end")
	excerpt := run.Excerpt("out", 100)
	if !strings.HasPrefix(excerpt, "start") || !strings.HasSuffix(excerpt, "end") || len(excerpt) > 200 {
		t.Error(excerpt)
	}
}

func TestARunGivesNoFileFromOutsideIt(t *testing.T) {
	run := begin(t, newStore(t), "b")
	secret := testbed.Write(t, t.TempDir(), "secret", "secret")
	testbed.Check(t, errors.Join(os.Symlink(secret, filepath.Join(run.Dir, "link")),
		syscall.Mkfifo(filepath.Join(run.Dir, "pipe"), 0o666)))
	for _, name := range []string{"link", "pipe"} {
		if data, err := run.Read(name); err == nil {
			t.Errorf("%s gave %q", name, data)
		}
	}
}

func TestOnlyOneHoldsTheLock(t *testing.T) {
	lab := t.TempDir()
	_, unlock, err := store.Lock(t.Context(), lab, nil)
	testbed.Check(t, err)
	if _, _, err := store.Lock(t.Context(), lab, nil); err == nil || store.Holder(lab) == "" {
		t.Errorf("a second lock gave %v, and the holder is %q", err, store.Holder(lab))
	}
	unlock()
	host, _ := os.Hostname()
	testbed.Write(t, lab, "runs/.lock-4", "000000000007 "+host+"\n") // as a killed runner leaves it
	if holder := store.Holder(lab); holder != "" {
		t.Errorf("%s counts as the holder", holder)
	}
	_, unlock, err = store.Lock(t.Context(), lab, nil)
	testbed.Check(t, err)
	unlock()
}

func TestSitesAreComparableOnlyWithTheSameBuild(t *testing.T) {
	site := store.Site{Host: "a", User: "u", Program: store.Program{Digest: "1"}}
	for i, change := range []func(*store.Site){
		func(s *store.Site) { s.User = "another" },
		func(s *store.Site) { s.Host = "b" },
		func(s *store.Site) { s.Program.Digest = "2" },
		func(s *store.Site) { s.Library.HDF5 = "2.0.0" },
		func(s *store.Site) { s.Variables = map[string]string{"A": "b"} },
	} {
		other := site
		if change(&other); site.Comparable(other) != (i == 0) {
			t.Errorf("%+v against %+v", other, site)
		}
	}
}
