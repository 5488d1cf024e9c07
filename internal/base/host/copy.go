package host

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// RepackedName is where a user is told to put the repacked copy of an input. The copy has the input's name, in a
// directory of its own: beside the input, a pattern such as *.nc would match both, and the program would read its data
// twice. That directory lies in the input's directory, or in the current one if the input's is read-only or belongs to
// someone else. The result is neither in taken nor an existing file, since the tools overwrite without asking.
func RepackedName(input string, taken []string) string {
	parent := filepath.Dir(input)
	if !isOwnAndWritable(parent) {
		parent = "."
	}
	name := filepath.Join(parent, "repacked", filepath.Base(input))
	for number := 2; slices.Contains(taken, name) || isInTheWay(name); number++ {
		name = filepath.Join(parent, fmt.Sprint("repacked-", number), filepath.Base(input))
	}
	return name
}

func isInTheWay(name string) bool {
	_, err := os.Lstat(name)
	return err == nil || errors.Is(err, syscall.ENOTDIR)
}

func isOwnAndWritable(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.Mode()&0o200 != 0 && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid()
}
