package guard

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/internal/host"
	"hdf5lab/internal/units"
)

// A Survey is the files around a program, before it runs. It shows what was changed behind the library's back.
type Survey struct {
	directory string
	arguments []string
	files     map[string]File
	// whole: no directory in reach was left out, so a file that it lacks is new.
	whole bool
}

// The reach of a survey, below the program's directory.
const surveyedLevels, surveyedEntries = 3, 20_000

// NewSurvey looks at a directory without links in its path, and at the files that a program's arguments name.
func NewSurvey(directory string, arguments []string) Survey {
	s := Survey{directory: directory, arguments: arguments, files: map[string]File{}, whole: true}
	for _, argument := range arguments {
		if !filepath.IsAbs(argument) {
			argument = filepath.Join(directory, argument)
		}
		if path, err := filepath.EvalSymlinks(argument); err == nil {
			s.add(path)
		}
	}
	entries := 0
	for level, next := 0, []string{directory}; level < surveyedLevels && len(next) > 0; level++ {
		var below []string
		for _, dir := range next {
			found, err := readSome(dir, surveyedEntries-entries)
			entries += len(found)
			s.whole = s.whole && err == nil && entries < surveyedEntries
			below = append(below, s.addAll(dir, found)...)
		}
		next = below
	}
	return s
}

func readSome(dir string, most int) ([]fs.DirEntry, error) {
	file, err := os.Open(dir)
	if err != nil || most <= 0 {
		return nil, errors.Join(err, file.Close())
	}
	defer file.Close()
	entries, _ := file.ReadDir(most) // an empty directory gives EOF
	return entries, nil
}

func (s Survey) addAll(dir string, entries []fs.DirEntry) (directories []string) {
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		isOwn := strings.HasPrefix(e.Name(), ".") || strings.HasPrefix(e.Name(), "hdf5lab-scratch-") ||
			e.Name() == "runs" && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "lab.ini" })
		if !e.IsDir() {
			s.add(path)
		} else if !isOwn {
			directories = append(directories, path)
		}
	}
	return directories
}

func (s Survey) add(path string) {
	if file, err := describe(path); err == nil {
		s.files[path] = file
	}
}

// Escaped returns the HDF5 files that have changed since the survey, and of which the vault knows nothing.
func (v Vault) Escaped(before Survey) (paths []string) {
	for _, path := range slices.Sorted(maps.Keys(before.files)) {
		now, err := describe(path)
		if err == nil && now != before.files[path] && !v.knows(path) && holdsHDF5(path) && !v.isCopied(now) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (v Vault) knows(path string) bool {
	return slices.ContainsFunc([]string{"old", "new", "other"}, func(kind string) bool {
		return !changedAt(v.entry(keyOf(path), kind)).IsZero()
	})
}

// isCopied reports another name of a file that is protected by a copy.
func (v Vault) isCopied(file File) bool {
	records, _ := v.records() // without them, the file counts as escaped
	return slices.ContainsFunc(slices.Collect(maps.Values(records)), func(r *record) bool {
		return r.copiedInode == strconv.FormatUint(file.Inode, 10)
	})
}

// SaveAll copies every HDF5 file of a survey that may be written. It is for a program that cannot load the library.
func (v Vault) SaveAll(s Survey) error {
	for _, path := range slices.Sorted(maps.Keys(s.files)) {
		if !holdsHDF5(path) {
			continue
		}
		file, key := s.files[path], keyOf(path)
		if free, err := host.FreeBytes(v.Dir); err == nil && free < float64(file.Bytes) {
			return fmt.Errorf("%s cannot be protected: the program is statically linked, so every HDF5 file in its "+
				"directory is copied. That needs %s, and %s are free under scratch. Make room, or move the file away",
				path, units.Bytes(float64(file.Bytes)), units.Bytes(free))
		}
		if err := copyFile(path, v.entry(key, "saved")); err != nil {
			return fmt.Errorf("%s cannot be protected: %w", path, err)
		}
		if err := errors.Join(v.add(key, "copied", strconv.FormatUint(file.Inode, 10)), v.add(key, "old", path)); err != nil {
			return err
		}
	}
	return nil
}

// Discover follows SaveAll, after the run. It records the new files, and drops the copies of those that are unchanged.
func (v Vault) Discover(before Survey) (err error) {
	for path, now := range NewSurvey(before.directory, before.arguments).files {
		was, existed := before.files[path]
		switch key := keyOf(path); {
		case was == now && v.knows(path):
			err = errors.Join(err, os.Remove(v.entry(key, "old")))
		case was == now, v.knows(path):
		case existed:
			err = errors.Join(err, v.add(key, "other", path))
		case before.whole:
			err = errors.Join(err, v.add(key, "new", path))
		}
	}
	return err
}
