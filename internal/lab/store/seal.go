package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"hdf5lab/internal/patch"
	"hdf5lab/internal/safety/privacy"
	"hdf5lab/internal/trace"
)

// The run of a program or a replay holds the user's output, data and source. Who may read those is known only once it
// has ended, so it begins sealed: only the user can open its directory, which has this file. The file's mode is the one
// that the directory would have had.
const sealFile = ".sealed"

func seal(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	// A file system that has no modes refuses this, and has nothing to protect with them.
	_ = os.Chmod(dir, 0o700|info.Mode()&fs.ModeSetgid)
	return os.WriteFile(filepath.Join(dir, sealFile), nil, 0o777)
}

// IsSealed reports a run that waits for Unseal.
func (r *Run) IsSealed() bool {
	_, err := os.Lstat(filepath.Join(r.Dir, sealFile))
	return err == nil
}

// Unseal lets some readers read a sealed run, as far as the umask allowed when the run began.
func (r *Run) Unseal(readers privacy.Readers) error {
	mark := filepath.Join(r.Dir, sealFile)
	usual, err := os.Lstat(mark)
	if err != nil || !usual.Mode().IsRegular() {
		return err
	}
	entries, err := os.ReadDir(r.Dir)
	for _, entry := range entries {
		if entry.Type().IsRegular() && entry.Name() != sealFile {
			err = errors.Join(err, readers.Limit(filepath.Join(r.Dir, entry.Name()), usual.Mode()&0o666))
		}
	}
	if err == nil {
		err = readers.Limit(r.Dir, usual.Mode())
	}
	if err != nil {
		return err
	}
	return os.Remove(mark)
}

// KeepOutOfGit lists the copies of the user's data and source, and the files of a runner at work, in the .gitignore of
// the runs. An error is ignored, since a lab works without that file.
func (s *Store) KeepOutOfGit() {
	patterns := []string{lockPrefix + "*", ".starting/", ".earlier-*", sealFile, patch.ProposalsFile}
	_ = privacy.Ignore(filepath.Join(s.Lab, DirName), append(patterns, trace.CopiedFiles...)...)
}
