package private

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"hdf5lab/internal/base/host"
)

func TestHandingBackChangesNoFileOfTheUsers(t *testing.T) {
	r := beginRun(t, files{
		"changed.h5": "old", "changed.h5" + BesideSuffix: "from a run before", "opened.h5": "same", "removed.h5": "gone",
		"tree/deep.h5": "deep", "__pycache__/m.pyc": "old code",
	})
	r.write("changed.h5", "new")
	r.open("opened.h5")
	r.write("made.h5", "made")
	r.write("__pycache__/m.pyc", "new code")
	r.remove("removed.h5", "tree/deep.h5", "tree")
	check(t, HandBack(r.Dir, r.home))
	files{
		"changed.h5": "new", "changed.h5" + BesideSuffix: "from a run before", "changed.h5" + BesideSuffix + "-2": "old",
		"opened.h5": "same", "made.h5": "made", "removed.h5" + BesideSuffix: "gone",
		"tree" + BesideSuffix + "/deep.h5": "deep", "__pycache__/m.pyc": "new code",
	}.expectIn(t, r.home)
	if exists(r.Dir) {
		t.Error("the run's directory is left")
	}
}

func TestAChangeThatKeepsSizeAndTimeIsHandedBack(t *testing.T) {
	r := beginRun(t, files{"a.h5": "old"})
	before, err := os.Stat(r.path("a.h5"))
	check(t, err)
	r.write("a.h5", "new")
	check(t, os.Chtimes(r.path("a.h5"), before.ModTime(), before.ModTime()))
	check(t, HandBack(r.Dir, r.home))
	files{"a.h5": "new", "a.h5" + BesideSuffix: "old"}.expectIn(t, r.home)
}

func TestCopiesThatCannotBePlacedStaySafeForTheNextTry(t *testing.T) {
	r := beginRun(t, files{"a.h5": "old a", "tree/b.h5": "old b"})
	r.write("a.h5", "new a")
	r.remove("tree/b.h5", "tree")
	inTheWay := "tree" + BesideSuffix
	files{inTheWay: "mine"}.writeTo(t, r.home)
	if HandBack(r.Dir, r.home) == nil {
		t.Fatal("a file stands where a directory is needed, and there was no error")
	}
	check(t, os.Rename(r.path(inTheWay), r.path("moved")))
	check(t, HandBack(r.Dir, r.home))
	files{"a.h5": "new a", "a.h5" + BesideSuffix: "old a", inTheWay + "/b.h5": "old b", "moved": "mine"}.
		expectIn(t, r.home)
}

func TestCopiesInOtherDirectoriesAreListedWhileTheyExist(t *testing.T) {
	r := beginRun(t, files{"a.h5": "old", "out/b.h5": "old"})
	r.write("a.h5", "newer")
	r.write("out/b.h5", "newer")
	check(t, HandBack(r.Dir, r.home))
	want := []string{r.path("a.h5" + BesideSuffix), r.path("out/b.h5" + BesideSuffix)}
	if left := CopiesLeft(r.home); !slices.Equal(left, want) {
		t.Errorf("%q", left)
	}
	check(t, os.Remove(want[1]))
	if left := CopiesLeft(r.home); !slices.Equal(left, want[:1]) || exists(r.path(listFile)) {
		t.Errorf("once the user has removed one: %q", left)
	}
}

// killedRun leaves a lab as a kill does, with the copies inside it.
func killedRun(t *testing.T) (lab string, p Pointer) {
	r := beginRun(t, files{"a.h5": "old"})
	r.write("a.h5", "newer")
	check(t, os.Rename(r.Dir, r.path("copies")))
	check(t, Pointer{Lab: r.home, Copies: "copies", Directory: r.home}.Write(r.path(PointerFile)))
	p, err := ReadPointer(r.path(PointerFile))
	check(t, errors.Join(err, os.Remove(r.path(PointerFile))))
	return r.home, p
}

func TestALabThatHasMovedGetsItsCopiesAtTheNewPlace(t *testing.T) {
	lab, p := killedRun(t)
	moved := filepath.Join(tempDir(t), "moved")
	check(t, os.Rename(lab, moved))
	dir, err := p.Open(moved)
	check(t, err)
	check(t, HandBackMoved(dir, p, moved))
	files{"a.h5": "newer", "a.h5" + BesideSuffix: "old"}.expectIn(t, moved)
	if _, err := p.Open(moved); !errors.Is(err, os.ErrNotExist) || exists(lab) {
		t.Errorf("afterwards: %v", err)
	}
}

func TestACopyOfALabCannotHandBack(t *testing.T) {
	lab, p := killedRun(t)
	copied := tempDir(t)
	check(t, os.Mkdir(filepath.Join(copied, "copies"), 0o700))
	if _, err := p.Open(copied); !errors.Is(err, ErrForeign) {
		t.Errorf("with the copies in the lab: %v", err)
	}
	p.Copies = filepath.Join(lab, "copies")
	if _, err := p.Open(copied); !errors.Is(err, ErrForeign) {
		t.Errorf("with the copies elsewhere: %v", err)
	}
	if _, err := p.Open(lab); err != nil {
		t.Errorf("the lab itself: %v", err)
	}
}

func TestOriginalsOfAnEarlierReleaseTakeOnlyFreeNames(t *testing.T) {
	r := beginRun(t, files{"taken.h5": "output"})
	for _, name := range []string{"free.h5", "taken.h5"} {
		files{r.note("old", r.path(name)) + ".saved": "original " + name}.writeTo(t, r.Dir)
	}
	restored, err := Pointer{Lab: r.home}.HandBackOriginals(r.Dir, r.home)
	if err != nil || !slices.Equal(restored, []string{r.path("free.h5")}) {
		t.Errorf("%q: %v", restored, err)
	}
	files{"free.h5": "original free.h5", "taken.h5": "output", "taken.h5" + BesideSuffix: "original taken.h5"}.
		expectIn(t, r.home)
}

func TestACopyHasTheHolesAndReplacesNothing(t *testing.T) {
	const dataAt = 1 << 20
	dir := tempDir(t)
	from, to := filepath.Join(dir, "from"), filepath.Join(dir, "to")
	file, err := os.Create(from)
	check(t, err)
	_, err = file.WriteAt([]byte("data"), dataAt)
	check(t, errors.Join(err, file.Truncate(2*dataAt), file.Close()))
	check(t, os.WriteFile(partialName(to), []byte("left by a kill"), 0o600))
	check(t, copyWhole(from, to))
	if !isUnchanged(from, to) || host.StoredBytes(to) > host.StoredBytes(from) {
		t.Errorf("the copy differs, or takes %v bytes for %v", host.StoredBytes(to), host.StoredBytes(from))
	}
	files{"to": "mine"}.writeTo(t, dir)
	if err := errors.Join(copyWhole(from, to), os.Remove(from)); !errors.Is(err, os.ErrExist) {
		t.Errorf("copying onto a file gave %v", err)
	}
	files{"to": "mine"}.expectIn(t, dir)
}
