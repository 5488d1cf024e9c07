package private

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"hdf5lab/internal/base/host"
)

// BesideSuffix ends the name of the earlier copy that a real run leaves if it ends badly.
const BesideSuffix = ".before-hdf5lab"

// listFile, in a program's directory, lists the earlier copies that were left in other directories. Each path in it
// ends with a zero byte.
const listFile = ".hdf5lab-copies"

// HandBack ends a real run that went wrong. It puts each earlier copy beside its file, and removes the run's directory.
// It can be cut off at any point and called again.
func HandBack(dir, programDir string) error {
	return HandBackMoved(dir, Pointer{Lab: programDir, Directory: programDir}, programDir)
}

// HandBackMoved is HandBack for a lab that may have moved since, with the files in it.
func HandBackMoved(dir string, p Pointer, lab string) error {
	unreachable := checkReachable(dir)
	earlier, err := earlierIn(dir)
	err = cmp.Or(unreachable, err, checkReachable(dir))
	earlier.Directory = p.Lab
	earlier, programDir := earlier.In(lab), rebased(p.Directory, p.Lab, lab)
	for _, entry := range earlier.Entries {
		if kept := earlier.CopyOf(entry); entry.Was == Kept && !isCache(entry.Path) && !isUnchanged(kept, entry.Path) {
			err = errors.Join(err, placeBeside(kept, entry.Path, programDir))
		}
	}
	if err != nil {
		return fmt.Errorf("not every earlier copy could be put beside its file: %w. The rest are safe in %s; mend the "+
			"cause, and any hdf5lab command in this lab tries again", err, dir)
	}
	return os.RemoveAll(dir)
}

// checkReachable fails while a part of a directory cannot be reached. A distributed file system may list a directory
// without the entries of a server that is down, and give no error. But removing a directory needs all servers, so this
// makes one and removes it.
func checkReachable(dir string) error {
	probe := filepath.Join(dir, "probe")
	err := os.Mkdir(probe, 0o700)
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return nil
	} else if err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	return host.IgnoreMissing(syscall.Rmdir(probe))
}

func isUnchanged(kept, path string) bool {
	was, wasErr := describe(kept)
	now, nowErr := describe(path)
	return wasErr == nil && nowErr == nil && was.Bytes == now.Bytes && was.ModifiedNS == now.ModifiedNS &&
		(sameFile(kept, path) || wholeDigestOf(kept) == wholeDigestOf(path))
}

// placeBeside moves a copy to its file's path plus BesideSuffix, and replaces no file. If a directory of the path is
// gone, the topmost missing directory gets the suffix in place of the file.
func placeBeside(kept, path, programDir string) error {
	top := path
	for !isDirectory(filepath.Dir(top)) {
		top = filepath.Dir(top)
	}
	name := top + BesideSuffix + strings.TrimPrefix(path, top)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	name = freeName(name)
	if filepath.Dir(top) != programDir {
		list, err := os.OpenFile(filepath.Join(programDir, listFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err == nil {
			_, _ = list.WriteString(name + "\x00") // the copy is moved even if it cannot be listed
			list.Close()
		}
	}
	return move(kept, name)
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func freeName(wanted string) string {
	name := wanted
	for number := 2; exists(name); number++ {
		name = fmt.Sprint(wanted, "-", number)
	}
	return name
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// move renames a file to a name that must be free. It also works from one file system to another.
func move(from, to string) error {
	err := os.Rename(from, to)
	if !errors.Is(err, syscall.EXDEV) {
		return err
	}
	if target, notLink := os.Readlink(from); notLink == nil {
		err = os.Symlink(target, to)
	} else if free, _ := host.FreeBytes(filepath.Dir(to)); free < host.StoredBytes(from) {
		err = &fs.PathError{Op: "copy to", Path: to, Err: syscall.ENOSPC}
	} else {
		err = copyWhole(from, to)
	}
	if err != nil {
		return err
	}
	return os.Remove(from)
}

// copyWhole gives the copy its name only when it is complete, so that nobody restores half a file after a kill. The
// next try removes what a kill has left.
func copyWhole(from, to string) error {
	partial := partialName(to)
	_ = os.Remove(partial) // if it stays, the copy fails
	if err := copyFile(from, partial); err != nil {
		return err
	}
	if exists(to) {
		return errors.Join(&fs.PathError{Op: "copy to", Path: to, Err: fs.ErrExist}, os.Remove(partial))
	}
	return os.Rename(partial, to)
}

func partialName(path string) string {
	return filepath.Join(filepath.Dir(path), fmt.Sprintf(".hdf5lab-partial-%x", sha256.Sum224([]byte(path))))
}

// CopiesLeft returns the earlier copies that runs of a program in a directory have left, and that are still there.
func CopiesLeft(programDir string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(programDir), "*"+BesideSuffix+"*") // the pattern is sound
	for _, name := range names {
		paths = append(paths, filepath.Join(programDir, name))
	}
	list := filepath.Join(programDir, listFile)
	if _, err := describe(list); err != nil {
		return paths
	}
	text, _ := os.ReadFile(list) // another user's list may be unreadable
	elsewhere := slices.DeleteFunc(strings.Split(string(text), "\x00"), func(path string) bool { return !exists(path) })
	if len(text) > 0 && len(elsewhere) == 0 {
		_ = os.Remove(list) // a list that stays is harmless
	}
	return append(paths, elsewhere...)
}
