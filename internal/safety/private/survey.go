package private

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// A Survey is the files around a program, before it runs. It shows what was changed behind the library's back.
type Survey struct {
	directory string
	arguments []string
	files     map[string]File
	// whole: all directories within surveyedLevels were read in full, so a file that the survey lacks is new.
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

// Unexplained returns a file that has changed since the survey, and of which a real run's earlier state knows nothing;
// or "". ours are the files that hdf5lab itself prints to.
func (s Survey) Unexplained(earlier Earlier, ours ...*os.File) string {
	explained, inodes := map[string]bool{}, map[uint64]bool{}
	for _, entry := range earlier.Entries {
		explained[entry.Path] = true
		if file, err := describe(entry.Path); err == nil {
			inodes[file.Inode] = true // it may have other names
		}
	}
	for _, file := range ours {
		if info, err := file.Stat(); err == nil {
			inodes[info.Sys().(*syscall.Stat_t).Ino] = true
		}
	}
	paths := slices.Collect(maps.Keys(s.files))
	if s.whole {
		paths = slices.AppendSeq(paths, maps.Keys(NewSurvey(s.directory, s.arguments).files))
	}
	slices.Sort(paths)
	for _, path := range paths {
		now, _ := describe(path) // one that is gone has the zero value
		// HDF5 changes the time of a file that it opens for writing and leaves as it is.
		isTouched := earlier.opened[path] && now.Bytes == s.files[path].Bytes
		if now != s.files[path] && !explained[path] && !inodes[now.Inode] && !isTouched {
			return path
		}
	}
	return ""
}
