package host

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// RepackedName is where a user is told to put the repacked copy of an input: beside it, or in the current directory if
// the input's is read-only or someone else's. It is none of the names that are taken, and no file has it, since
// the tools overwrite without asking.
func RepackedName(input string, taken []string) string {
	ending := filepath.Ext(input)
	stem := strings.TrimSuffix(input, ending) + "-repacked"
	if !isOwnAndWritable(filepath.Dir(input)) {
		stem = "./" + filepath.Base(stem)
	}
	name := stem + ending
	for number := 2; slices.Contains(taken, name) || exists(name); number++ {
		name = fmt.Sprintf("%s-%d%s", stem, number, ending)
	}
	return name
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func isOwnAndWritable(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.Mode()&0o200 != 0 && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid()
}
