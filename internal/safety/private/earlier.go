package private

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"hdf5lab/internal/base/usertext"
)

// EarlierFile is the name under which a first run keeps its Earlier.
const EarlierFile = "earlier.json"

// Earlier is the state that files had before a first run, for the paths that the run has changed.
type Earlier struct {
	// Copies is the directory of the copies. In a stored one it may be relative to the run.
	Copies string `json:"copies,omitempty"`
	// Directory is where the program started.
	Directory string `json:"directory"`
	// Input is the copy of what the program read of a standard input that its command does not name.
	Input string `json:"input,omitempty"`
	// Entries are in the order of their paths, so a directory comes before what it holds.
	Entries []Entry `json:"entries"`

	// opened has the paths that HDF5 opened for writing, until the state is stored.
	opened map[string]bool
}

// An Entry says what stood at one path.
type Entry struct {
	Path string `json:"path"`
	Was  State  `json:"was"`
	// Copy is set for a file that is Kept, and Cause for one that is Lost.
	Copy  string        `json:"copy,omitempty"`
	Cause syscall.Errno `json:"cause,omitempty"`
}

// A State is a word from the library's notes. A word that is not listed here means a named pipe, a socket or a device.
type State string

// The states.
const (
	Missing   State = "missing"
	Kept      State = "file"
	Lost      State = "lost"
	Directory State = "directory"
)

// ReadEarlier reads the EarlierFile in a run's directory. The error is os.ErrNotExist for a run that has none.
func ReadEarlier(run string) (e Earlier, err error) {
	const mostBytes = 1 << 30
	file, err := os.OpenInRoot(run, EarlierFile)
	if err != nil {
		return e, err
	}
	defer file.Close()
	if err := json.NewDecoder(io.LimitReader(file, mostBytes)).Decode(&e); err != nil {
		return e, fmt.Errorf("%s: %w", EarlierFile, err)
	}
	if e.Copies != "" && !filepath.IsAbs(e.Copies) {
		e.Copies, err = filepath.Abs(filepath.Join(run, e.Copies))
	}
	return e, err
}

// FromFile is the name under which a later run keeps the id of its first run.
const FromFile = "from.txt"

// EarlierOf is ReadEarlier for a first run or a later one.
func EarlierOf(run string) (Earlier, error) {
	if first, err := usertext.Read(filepath.Join(run, FromFile), 1<<10); err == nil {
		run = filepath.Join(run, "..", filepath.Base(first))
	}
	return ReadEarlier(run)
}

// HasCopies is false once the user has removed the copies, or has moved the lab without them.
func (e Earlier) HasCopies() bool {
	_, err := os.Stat(e.Copies)
	return e.Copies == "" || err == nil
}

// CopyOf returns where an entry's copy lies.
func (e Earlier) CopyOf(entry Entry) string {
	return filepath.Join(e.Copies, filepath.Base(entry.Copy))
}

// InputCopy returns "" if the later runs need no standard input.
func (e Earlier) InputCopy() string {
	if e.Input == "" {
		return ""
	}
	return e.CopyOf(Entry{Copy: e.Input})
}

// In returns the state with its paths moved to the program's present directory, which may have moved with the lab.
func (e Earlier) In(directory string) Earlier {
	moved := e
	moved.Directory, moved.Entries = directory, nil
	for _, entry := range e.Entries {
		entry.Path = rebased(entry.Path, e.Directory, directory)
		moved.Entries = append(moved.Entries, entry)
	}
	return moved
}

// rebased follows a path that lies in a directory which has moved.
func rebased(path, from, to string) string {
	if inside, is := strings.CutPrefix(path+"/", from+"/"); is && from != "" && to != "" {
		return filepath.Join(to, inside)
	}
	return path
}
