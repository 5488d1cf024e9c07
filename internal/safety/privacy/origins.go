package privacy

import (
	"os"
	"path/filepath"
	"strings"
)

// Existing returns the paths that name a plain file. A relative one starts at dir.
func Existing(dir string, paths ...string) (files []string) {
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, path)
		}
	}
	return files
}

// NamedBy returns the files that a command's words name, as in `python3 script.py --input=data.csv`.
func NamedBy(dir string, argv ...string) (files []string) {
	for _, word := range argv {
		_, value, _ := strings.Cut(word, "=")
		files = append(files, Existing(dir, word, value)...)
	}
	return files
}

// Contents returns a file, or a directory and the files in it. A path that does not exist gives nothing.
func Contents(path string) []string {
	if _, err := os.Stat(path); err != nil {
		return nil
	}
	all := []string{path}
	entries, _ := os.ReadDir(path) // a file has none
	for _, entry := range entries {
		all = append(all, Existing(path, entry.Name())...)
	}
	return all
}
