package private

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"hdf5lab/internal/base/host"
)

// A watch follows the changes that one run, real or private, makes to files.
type watch struct {
	// Dir has the library's notes.
	Dir string
	// changed lists the paths that the run has changed, and content gives the file that the run sees at one.
	changed func(notes) []string
	content func(path string) string
	// prepared has the files as the commands before the program have left them.
	prepared map[string]File
	started  time.Time
}

// ProgramStarts is called just before the program starts. It notes the files that earlier commands of the run have
// changed, so that they do not count as the program's output.
func (w *watch) ProgramStarts() error {
	all, err := readNotes(w.Dir)
	w.prepared = map[string]File{}
	for _, path := range w.changed(all) {
		w.prepared[path], _ = describe(w.content(path)) // one that is missing has the zero value
	}
	w.started = time.Now()
	return err
}

// HideLab keeps some of the names in a lab's directory out of the run's listings, so that a loop over * or */ finds
// what it finds in a plain run. The library knows the names that a lab can have.
func (w *watch) HideLab(lab string, names ...string) error {
	err := os.Mkdir(filepath.Join(w.Dir, "lab"), 0o700)
	for _, name := range names {
		err = errors.Join(err, os.Symlink(lab, filepath.Join(w.Dir, "lab", name)))
	}
	return err
}

// CopyingTime is the part of the program's time that it would not take without hdf5lab's copies.
func (w *watch) CopyingTime() time.Duration { return copyingTime(w.Dir, w.started) }

// Changes is called when the program has ended. It returns the HDF5 files that it wrote, and fills in a report.
func (w *watch) Changes(report *Report) (outputs []string, err error) {
	all, err := readNotes(w.Dir)
	ofHDF5 := all.set("hdf5")
	for _, path := range w.changed(all) {
		content := w.content(path)
		file, missing := describe(content)
		report.WrittenBytes += host.StoredBytes(content)
		switch before, isPrepared := w.prepared[path]; {
		case missing != nil && ofHDF5[path]:
			report.Removed++
		case missing != nil, isPrepared && before == file:
		case ofHDF5[path] || hasHDF5Ending(path) || hasHDF5Signature(content):
			outputs = append(outputs, path)
		case !isCache(path) && len(report.Others) < MaxNamed:
			report.Others = append(report.Others, OtherFile{path, digestOf(content)})
		}
	}
	report.Unseen, report.Contacts = all.facts("unseen"), all.facts("contact")
	report.UsesPorts = len(all["uses-ports"]) > 0
	_, incomplete := os.Lstat(filepath.Join(w.Dir, completeFile))
	report.Incomplete = incomplete != nil
	return outputs, err
}

// unlessBehindLink returns the path, or "" if a symbolic link has replaced one of its directories. The file behind the
// link then has its own note, under its real path.
func unlessBehindLink(path string) string {
	if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err != nil || dir != filepath.Dir(path) {
		return ""
	}
	return path
}

// isCache reports what interpreters and MPI write for themselves.
func isCache(path string) bool {
	return strings.Contains(path, "/__pycache__/") || strings.Contains(path, "/.cache/") ||
		strings.Contains(path, "/ompi.")
}

// digestOf returns "" for a file that is too large to read after every run.
func digestOf(path string) string {
	const largest = 64 << 20
	if file, err := describe(path); err != nil || file.Bytes > largest {
		return ""
	}
	return wholeDigestOf(path)
}

func wholeDigestOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}
