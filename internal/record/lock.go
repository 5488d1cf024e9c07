package record

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Lock makes this process the only one that adds runs to a lab. The kernel drops the lock when the process dies.
func Lock(lab string) (unlock func(), err error) {
	dir := filepath.Join(lab, DirName)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot write in the lab: %w", err)
	}
	lock := flock.New(filepath.Join(dir, ".lock"), flock.SetPermissions(0o666))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the lab: %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("another hdf5lab is measuring in %s; wait for it, since two would disturb each other", lab)
	}
	return func() { _ = lock.Close() }, nil
}
