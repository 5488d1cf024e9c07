package private

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"

	"hdf5lab/internal/base/host"
	"hdf5lab/internal/base/usertext"
)

// PointerFile lies in a lab during a real run. It is not among the runs, which a user may remove to start over.
const PointerFile = ".hdf5lab-running"

// A Pointer tells the next command of the directory of a real run that has not ended.
type Pointer struct {
	// Lab is where the lab was, with no link in its path. Copies is relative to it, unless it is absolute.
	Lab    string `json:"lab"`
	Copies string `json:"vault"`
	// Directory is where the program started, and Scratch is the run's.
	Directory string `json:"directory"`
	Scratch   string `json:"scratch"`
	// Inode is the inode of the directory Copies. In a lab that was copied, or that came from someone else, it does not
	// match. So such a lab cannot make hdf5lab put a file anywhere.
	Inode uint64 `json:"inode"`
}

func inodeOf(dir string) uint64 {
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() {
		return 0
	}
	return info.Sys().(*syscall.Stat_t).Ino
}

func (p Pointer) copiesFrom(lab string) string {
	if filepath.IsAbs(p.Copies) {
		return p.Copies
	}
	return filepath.Join(lab, p.Copies)
}

// Write stores the pointer in a file.
func (p Pointer) Write(file string) error {
	p.Inode = inodeOf(p.copiesFrom(p.Lab))
	data, _ := json.Marshal(p) // strings and numbers always marshal
	return renameio.WriteFile(file, data, 0o666, renameio.WithTempDir(filepath.Dir(file)))
}

// ReadPointer returns an error that is os.ErrNotExist if there is none.
func ReadPointer(file string) (p Pointer, err error) {
	const limit = 64 << 10
	text, err := usertext.Read(file, limit)
	if err == nil {
		err = json.Unmarshal([]byte(text), &p)
	}
	return p, err
}

// ErrForeign is the error of copies that belong to another copy of the lab.
var ErrForeign = errors.New("this lab was copied during a run, or after hdf5lab was killed in one")

// Open returns the directory of the copies, for the lab at its present place. The error is os.ErrNotExist if it is
// gone.
func (p Pointer) Open(lab string) (string, error) {
	dir := p.copiesFrom(lab)
	inode := inodeOf(dir)
	originalRemains := p.Lab != lab && inodeOf(p.Lab) != 0 && inodeOf(p.Lab) != inodeOf(lab)
	_, lookErr := os.Lstat(dir)
	_, parentErr := os.Stat(filepath.Dir(dir))
	switch {
	case host.IgnoreMissing(lookErr) != nil, parentErr != nil && p.Lab == lab:
		return dir, fmt.Errorf("the earlier copies of an unfinished run cannot be reached (%w); try again once %s is back",
			cmp.Or(lookErr, parentErr), dir)
	case inode == 0:
		return dir, os.ErrNotExist
	case inode != p.Inode || originalRemains:
		return dir, fmt.Errorf("%w. Only the lab in %s can hand back that run's earlier copies, which are in %s",
			ErrForeign, p.Lab, dir)
	}
	return dir, nil
}
