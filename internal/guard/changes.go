package guard

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"slices"
	"strings"
)

// ReportFile is the name under which a run keeps its Report.
const ReportFile = "files.json"

// A Report says what a run did to files.
type Report struct {
	// Directory is where the program started, and Command what it was. The next run of the same hides what this one
	// has Left.
	Directory string `json:"directory"`
	Command   string `json:"command"`
	Left      []File `json:"left,omitempty"`
	// Unprotected are the files that it changed and that were not put back. It has MaxNamed of them at most.
	Unprotected []Unprotected `json:"unprotected,omitempty"`
	// Removed counts the HDF5 files that it wrote and did not leave under that name.
	Removed int `json:"removed,omitempty"`
}

// MaxNamed bounds the unprotected files in a report.
const MaxNamed = 1000

// An Unprotected file has no Digest if it is gone, or too large to read after every run.
type Unprotected struct {
	Path   string `json:"path"`
	Digest string `json:"digest,omitempty"`
}

// isOutput reports an HDF5 file that is the run's own work.
func (r *record) isOutput() bool {
	if _, err := describe(r.path); err != nil {
		return false
	}
	if r.original != "" {
		return !sameFile(r.path, r.original)
	}
	return r.isNew && (r.openedByHDF5 || holdsHDF5(r.path))
}

// Changes is called when the program has ended. It returns the HDF5 files that it wrote, and a report of the rest.
func (v Vault) Changes() (outputs []string, report Report, err error) {
	records, err := v.records()
	began := changedAt(v.entry(noKey, "host"))
	var others []string
	for _, r := range records {
		_, missing := describe(r.path)
		switch {
		case r.isOutput():
			outputs = append(outputs, r.path)
		case r.openedByHDF5 && missing != nil:
			report.Removed++
		case r.original != "", r.isNew && missing != nil, isCache(r.path):
		case missing != nil || !changedAt(r.path).Before(began):
			others = append(others, r.path)
		}
	}
	slices.Sort(outputs)
	slices.Sort(others)
	for _, path := range others[:min(len(others), MaxNamed)] {
		report.Unprotected = append(report.Unprotected, Unprotected{path, digestOf(path)})
	}
	return outputs, report, err
}

// isCache reports what interpreters and MPI write for themselves.
func isCache(path string) bool {
	return strings.Contains(path, "/__pycache__/") || strings.Contains(path, "/.cache/") ||
		strings.Contains(path, "/ompi.") || strings.HasPrefix(path, "/dev/shm/") && strings.Count(path, "/") == 3
}

func digestOf(path string) string {
	const largest = 64 << 20
	if file, err := describe(path); err != nil || file.Bytes > largest {
		return ""
	}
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
