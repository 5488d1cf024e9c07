package private

import (
	"os"
	"path/filepath"
	"testing"
)

// expectToSee has "" for a file that must be missing.
func expectToSee(t *testing.T, p *Private, dir string, want files) {
	t.Helper()
	for name, text := range want {
		if seen, _ := os.ReadFile(p.Content(filepath.Join(dir, name))); string(seen) != text {
			t.Errorf("a private run sees %q in %s, want %q", seen, name, text)
		}
	}
}

func TestAPrivateRunSeesTheFilesAsTheFirstRunFoundThem(t *testing.T) {
	before := files{"changed.h5": "old", "tree/removed.h5": "gone", "input.h5": "input"}
	r := beginRun(t, before)
	r.write("changed.h5", "new")
	r.write("made.h5", "made")
	r.open("new")
	r.write("new/inside.h5", "made")
	r.remove("tree/removed.h5", "tree")
	p, err := BeginPrivate(tempDir(t), r.earlier(), Confinement{})
	check(t, err)
	expectToSee(t, p, r.home, before)
	expectToSee(t, p, r.home, files{"made.h5": "", "new/inside.h5": ""})

	files{"changed.h5": "private"}.writeTo(t, p.inTree(r.home))
	expectToSee(t, p, r.home, files{"changed.h5": "private"})
	files{"changed.h5": "new", "made.h5": "made", "new/inside.h5": "made", "input.h5": "input"}.expectIn(t, r.home)
}

func TestTheEarlierStateMovesWithItsDirectory(t *testing.T) {
	earlier := Earlier{Directory: "/a/lab", Entries: []Entry{{Path: "/a/lab/x.h5"}, {Path: "/a/lab2/y.h5"}}}
	if moved := earlier.In("/b").Entries; moved[0].Path != "/b/x.h5" || moved[1].Path != "/a/lab2/y.h5" {
		t.Errorf("%+v", moved)
	}
}

func TestADamagedEarlierStateLeadsNowhereOutsideScratch(t *testing.T) {
	top := tempDir(t)
	scratch := filepath.Join(top, "scratch")
	check(t, os.Mkdir(scratch, 0o700))
	p, err := BeginPrivate(scratch, Earlier{Copies: "/copies", Entries: []Entry{
		{Path: "/../../../outside", Was: Directory}, {Path: "../../../beside", Was: Missing},
		{Path: "/a.h5", Was: Kept, Copy: "../1.copy"},
	}}, Confinement{})
	check(t, err)
	if entries, _ := os.ReadDir(top); len(entries) != 1 || p.Content("/a.h5") != "/copies/1.copy" {
		t.Errorf("beside scratch are %v, and the copy is %s", entries, p.Content("/a.h5"))
	}
}

func TestLandlockIsNeededOnlyForWhatWasNotSeen(t *testing.T) {
	unseen := []Fact{{Kind: "static", Name: "solver"}}
	for _, c := range []struct {
		report   Report
		launches bool
		want     string
	}{
		{Report{}, false, "files if-possible"},
		{Report{Unexplained: "/a.h5"}, false, "files"},
		{Report{Unseen: unseen}, false, "files ports"},
		{Report{Unseen: unseen}, true, "files"},
		{Report{Unseen: unseen, UsesPorts: true}, false, "files"},
		{Report{Unseen: []Fact{{Kind: NotWatched}}}, false, "files"},
	} {
		p, err := BeginPrivate(tempDir(t), Earlier{}, c.report.Confinement(true, c.launches))
		check(t, err)
		if got, _ := os.Readlink(filepath.Join(p.Dir, "landlock")); got != c.want {
			t.Errorf("%+v is confined by %q", c, got)
		}
	}
}
