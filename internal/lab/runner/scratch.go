package runner

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/google/uuid"

	"hdf5lab/internal/base/host"
	"hdf5lab/internal/lab/store"
)

// A scratch directory belongs to one run. Its name is unique, and is the only sign that hdf5lab made it.
type scratch struct {
	// recorded is relative to the lab if the scratch setting is, so that a moved lab still finds it.
	recorded, path string
}

const scratchPrefix = "hdf5lab-scratch-"

var scratchName = regexp.MustCompile(`^` + scratchPrefix + `[0-9a-f-]{36}$`)

func newScratch(lab, setting string) scratch {
	recorded := filepath.Join(setting, scratchPrefix+uuid.NewString())
	return scratch{recorded, InLab(lab, recorded)}
}

// InLab resolves a path of lab.ini, which is relative to the lab.
func InLab(lab, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(lab, path)
}

func (s scratch) parent() string { return filepath.Dir(s.path) }

func (s scratch) create(inputs map[string]string) error {
	if err := os.Mkdir(s.path, 0o700); err != nil {
		return err
	}
	var err error
	for name, text := range inputs {
		err = errors.Join(err, os.WriteFile(filepath.Join(s.path, name), []byte(text), 0o666))
	}
	return err
}

func (s scratch) full() bool {
	const nextToNothing = 1 << 20
	free, err := host.FreeBytes(s.path)
	return err == nil && free < nextToNothing
}

// keep copies the files that match into the run, under their base names.
func (s scratch) keep(patterns []string, run *store.Run) error {
	var err error
	for _, pattern := range patterns {
		names, globErr := fs.Glob(os.DirFS(s.path), pattern)
		err = errors.Join(err, globErr)
		for _, name := range names {
			err = errors.Join(err, run.Keep(filepath.Join(s.path, name)))
		}
	}
	return err
}

// remove also removes the directories that a private run has made read-only.
func (s scratch) remove() error {
	if os.RemoveAll(s.path) == nil {
		return nil
	}
	_ = filepath.WalkDir(s.path, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports any error
		}
		return nil
	})
	return os.RemoveAll(s.path)
}

// sharedDirBeside returns the directory that the runs of a lab share. It is named after the lab, so that the next
// command finds what a killed one has left.
func sharedDirBeside(lab, scratch string) string {
	name := fmt.Sprintf("hdf5lab-inputs-%.16x", sha256.Sum256([]byte(lab)))
	return filepath.Join(filepath.Dir(InLab(lab, scratch)), name)
}

func removeSharedDirs(store *store.Store) {
	removed := map[string]bool{}
	for _, run := range store.Runs {
		if parent := filepath.Dir(run.Scratch); run.Case.Trace != "" && !removed[parent] {
			removed[parent] = true
			_ = os.RemoveAll(sharedDirBeside(store.Lab, run.Scratch)) // tried again at the next start
		}
	}
}

// cleanUpAfter ends the processes and removes the scratch data that a killed hdf5lab left.
// The record may come from someone else, so only a directory named in hdf5lab's own pattern is touched.
func cleanUpAfter(lab string, run *store.Run) {
	left := scratch{path: InLab(lab, run.Scratch)}
	if _, err := os.Lstat(left.path); err != nil || !scratchName.MatchString(filepath.Base(left.path)) {
		return
	}
	// If this lab is a copy of one that is being measured, the unfinished run is still going on in the original.
	if filepath.IsAbs(run.Scratch) && !sameDirectory(run.Lab, lab) && store.Holder(run.Lab) != "" {
		return
	}
	if !run.Guard.IsReal() {
		killMarked(scratchVariable, left.path)
	}
	_ = left.remove() // tried again at the next start
}

func sameDirectory(a, b string) bool {
	first, _ := os.Stat(a) // SameFile is false for a directory that is missing
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}
