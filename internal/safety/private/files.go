package private

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A File is a plain file as it was at one time. One that was changed or replaced since does not compare equal.
type File struct {
	Path       string `json:"path"`
	Inode      uint64 `json:"inode"`
	Bytes      int64  `json:"bytes"`
	ModifiedNS int64  `json:"modified_ns"`
}

var errNotPlain = errors.New("not a plain file")

func describe(path string) (File, error) {
	var status unix.Stat_t
	if err := unix.Lstat(path, &status); err != nil {
		return File{}, err
	}
	if status.Mode&unix.S_IFMT != unix.S_IFREG {
		return File{}, errNotPlain
	}
	return File{path, status.Ino, status.Size, status.Mtim.Nano()}, nil
}

func sameDevice(a, b string) bool {
	var first, second unix.Stat_t
	return unix.Lstat(a, &first) == nil && unix.Lstat(b, &second) == nil && first.Dev == second.Dev
}

func sameFile(a, b string) bool {
	first, _ := os.Lstat(a) // SameFile is false for a file that is missing
	second, _ := os.Lstat(b)
	return os.SameFile(first, second)
}

// hasHDF5Ending finds HDF5 files that have no signature, such as the later members under the family driver.
func hasHDF5Ending(path string) bool {
	return slices.Contains([]string{".h5", ".hdf5", ".he5", ".nc", ".nc4"}, strings.ToLower(filepath.Ext(path)))
}

func hasHDF5Signature(path string) bool {
	const signature, firstUserBlock = "\x89HDF\r\n\x1a\n", 512
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	found := make([]byte, len(signature))
	for at := int64(0); ; at = max(2*at, firstUserBlock) {
		if _, err := file.ReadAt(found, at); err != nil || string(found) == signature {
			return err == nil
		}
	}
}

// copyFile makes a new file with the content, mode and time of another, and leaves holes as holes.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode())
	if err != nil {
		return err
	}
	err = errors.Join(copyData(source, target, info.Size()), target.Truncate(info.Size()), target.Sync(), target.Close())
	if err != nil {
		return errors.Join(err, os.Remove(to))
	}
	return os.Chtimes(to, time.Time{}, info.ModTime())
}

func copyData(source, target *os.File, size int64) error {
	for at := int64(0); at < size; {
		start, err := source.Seek(at, unix.SEEK_DATA)
		if errors.Is(err, unix.ENXIO) {
			return nil
		}
		end, holeErr := source.Seek(start, unix.SEEK_HOLE)
		if err != nil || holeErr != nil {
			start, end = at, size
		}
		_, sourceErr := source.Seek(start, io.SeekStart)
		_, targetErr := target.Seek(start, io.SeekStart)
		if err := errors.Join(sourceErr, targetErr); err != nil {
			return err
		}
		if _, err := io.CopyN(target, source, end-start); err != nil {
			return err
		}
		at = end
	}
	return nil
}
