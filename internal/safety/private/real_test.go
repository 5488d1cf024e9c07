package private

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestTheChangesOfARunAreSorted(t *testing.T) {
	r := beginRun(t, nil)
	r.write("prepared.h5", "by the command before the program")
	check(t, r.ProgramStarts())
	for name, text := range (files{
		"by-ending.nc": "x", "by-signature": strings.Repeat("u", 512) + "\x89HDF\r\n\x1a\n", "by-library": "x",
		"result.txt": "42", "__pycache__/m.pyc": "x", "temporary": "x",
	}) {
		r.write(name, text)
	}
	r.note("hdf5", r.path("by-library"))
	r.note("hdf5", r.path("temporary"))
	check(t, os.Remove(r.path("temporary")))
	report, outputs := r.report()
	if outputs != "by-ending.nc by-library by-signature" || report.Removed != 1 || report.Obstacle(false) != nil {
		t.Errorf("%s: %+v", outputs, report)
	}
	if others := report.Others; len(others) != 1 || others[0].Path != r.path("result.txt") || others[0].Digest == "" {
		t.Errorf("%+v", others)
	}
}

func TestWhatRulesOutAPrivateRun(t *testing.T) {
	for want, c := range map[string]struct {
		during          func(*testRun)
		landlockHoldsIt bool
	}{
		"talks to a server": {func(r *testRun) { r.note("contact", "server a-database") }, false},
		"statically linked": {func(r *testRun) { r.note("unseen", "static /bin/solver") }, true},
		"permission denied": {func(r *testRun) { r.note("was", "lost:13 "+r.path("a.h5")) }, false},
		"could be noted":    {func(r *testRun) { check(t, os.Remove(filepath.Join(r.Dir, completeFile))) }, false},
		"changed a.h5, and there was no room": {func(r *testRun) {
			r.write("a.h5", "new")
			r.ReserveBytes = math.Inf(1) // no disk has that much left
			r.LeaveRoom(nil)
		}, false},
		"in /dev/shm": {func(r *testRun) {
			r.note("unseen", "static /bin/solver")
			r.note("was", "directory /dev/shm/results")
		}, false},
	} {
		r := beginRun(t, files{"a.h5": "old"})
		c.during(r)
		report, _ := r.report()
		without, with := report.Obstacle(false), report.Obstacle(true)
		if without == nil || (with == nil) != c.landlockHoldsIt || !strings.Contains(fmt.Sprint(without, with), want) {
			t.Errorf("want %q; without Landlock: %v; with it: %v", want, without, with)
		}
	}
}

func TestSettlingKeepsOnlyTheCopies(t *testing.T) {
	r := beginRun(t, files{"a.h5": "old"})
	r.write("a.h5", "new")
	lasting := filepath.Join(tempDir(t), "lasting")
	if dir, err := r.Settle(r.earlier(), lasting); dir != lasting || err != nil {
		t.Fatalf("%s: %v", dir, err)
	}
	files{"1.copy": "old", ".gitignore": "*\n"}.expectIn(t, lasting)
	files{"a.h5": "new"}.expectIn(t, r.home)

	r = beginRun(t, nil)
	r.write("a.h5", "new")
	if dir, err := r.Settle(r.earlier(), lasting); dir != "" || err != nil || exists(r.Dir) {
		t.Errorf("with no copy, %q is left: %v", dir, err)
	}
}

func TestCopyingSideBySideCountsOnce(t *testing.T) {
	dir := tempDir(t)
	// Each line has an end and a length. The first span begins before the program, and the third lies in the second.
	files{"copying": "110 20\n150 30\n140 10\n"}.writeTo(t, dir)
	if got := copyingTime(dir, time.Unix(0, 100)); got != 10+30 {
		t.Errorf("%v", got)
	}
}

func TestASurveyFindsAChangeThatWasNotNoted(t *testing.T) {
	for name, c := range map[string]struct {
		unseen files
		want   string
	}{
		"nothing":        {nil, ""},
		"a changed file": {files{"in/b.dat": "longer"}, "in/b.dat"},
		"a new file":     {files{"c.dat": "new"}, "c.dat"},
		"the lab's own":  {files{"runs/1/run.json": "{}", ".git/index": "x"}, ""},
	} {
		r := beginRun(t, files{"a.h5": "old", "in/b.dat": "old", "lab.ini": ""})
		check(t, os.Link(r.path("a.h5"), r.path("other name.h5")))
		survey := NewSurvey(r.home, nil)
		r.write("a.h5", "longer")
		c.unseen.writeTo(t, r.home)
		if got := (Report{Directory: r.home}).Short(survey.Unexplained(r.earlier())); got != c.want {
			t.Errorf("after %s, %q is unexplained", name, got)
		}
	}
}
