package privacy

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
)

// IgnoreFile is git's list of what it leaves out of a directory and of those under it.
const IgnoreFile = ".gitignore"

// Ignore adds the patterns that a directory's IgnoreFile lacks, and keeps the lines that it has.
func Ignore(dir string, patterns ...string) error {
	const limit = 1 << 20
	// The directory may be someone else's, so a link that leads out of it is refused.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if info, err := root.Lstat(IgnoreFile); err == nil && !info.Mode().IsRegular() {
		return errors.New(IgnoreFile + " is not a plain file")
	}
	file, err := root.OpenFile(IgnoreFile, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	data, err := io.ReadAll(io.LimitReader(file, limit))
	lines, added := strings.Split(string(data), "\n"), ""
	for _, pattern := range patterns {
		if !slices.Contains(lines, pattern) {
			added += pattern + "\n"
		}
	}
	if lacksNewline := lines[len(lines)-1] != ""; lacksNewline && added != "" {
		added = "\n" + added
	}
	if err == nil {
		_, err = file.WriteString(added)
	}
	return errors.Join(err, file.Close())
}
