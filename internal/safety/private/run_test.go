package private

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A testRun is a real run in a temporary directory. The test plays the parts of the program and of the library.
type testRun struct {
	*Real
	t *testing.T
	// home is the program's directory.
	home  string
	notes int
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tempDir(t *testing.T) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	return dir
}

// files has the content of each, by its path inside a directory.
type files map[string]string

func (all files) writeTo(t *testing.T, dir string) {
	t.Helper()
	for name, text := range all {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
}

// expectIn fails unless a directory holds just these, besides the list of copies.
func (all files) expectIn(t *testing.T, dir string) {
	t.Helper()
	found := files{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != listFile {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, name))
			found[name] = string(data)
		}
		return err
	}))
	if !maps.Equal(found, all) {
		t.Errorf("the files are %q, want %q", found, all)
	}
}

func beginRun(t *testing.T, before files) *testRun {
	home, scratch := tempDir(t), tempDir(t)
	before.writeTo(t, home)
	run, err := BeginReal(filepath.Join(scratch, "copies"), scratch)
	check(t, err)
	return &testRun{Real: run, t: t, home: home}
}

func (r *testRun) path(name string) string { return filepath.Join(r.home, name) }

// note leaves one as the library does, and returns its key.
func (r *testRun) note(kind, text string) string {
	r.notes++
	key := fmt.Sprint(r.notes)
	check(r.t, os.Symlink(text, filepath.Join(r.Dir, key+"."+kind)))
	return key
}

// open notes what stands at a path, and keeps a copy of a file.
func (r *testRun) open(name string) {
	switch path := r.path(name); {
	case !exists(path):
		r.note("was", "missing "+path)
	case isDirectory(path):
		r.note("was", "directory "+path)
	default:
		check(r.t, copyFile(path, filepath.Join(r.Dir, r.note("was", "file "+path)+".copy")))
	}
}

func (r *testRun) write(name, text string) {
	r.open(name)
	files{name: text}.writeTo(r.t, r.home)
}

func (r *testRun) remove(names ...string) {
	for _, name := range names {
		r.open(name)
		check(r.t, os.Remove(r.path(name)))
	}
}

func (r *testRun) earlier() Earlier {
	earlier, err := r.Earlier()
	check(r.t, err)
	earlier.Directory = r.home
	return earlier
}

// report is that of the run, with the names of the HDF5 files that it wrote.
func (r *testRun) report() (report Report, outputs string) {
	report.Directory = r.home
	paths, err := r.Changes(&report)
	check(r.t, err)
	r.Assess(&report, r.earlier(), paths)
	return report, strings.ReplaceAll(strings.Join(paths, " "), r.home+"/", "")
}
