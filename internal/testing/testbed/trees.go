package testbed

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"hdf5lab/internal/base/host"
)

// MoreSeeds multiplies the seeds of the property tests of files.
var MoreSeeds = flag.Int("more-seeds", 1, "run the property tests of files on this many `times` their seeds")

// labsOwn are the names that a lab has in its directory while no run goes on.
var labsOwn = []string{"lab.ini", "doit.md", "runs", "logbook.html"}

// Tree describes all in a directory but the lab: names, modes and contents. With identity, it adds what changes
// whenever a file is written, linked or replaced.
func Tree(t testing.TB, dir string, identity bool) string {
	t.Helper()
	var lines []string
	Check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, dir+"/")
		switch {
		case err != nil || path == dir:
			return err
		case name == "runs":
			return fs.SkipDir
		case slices.Contains(labsOwn, name):
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		line, status := fmt.Sprint(name, " ", info.Mode()), info.Sys().(*syscall.Stat_t)
		if target, notLink := os.Readlink(path); notLink == nil {
			line += " -> " + strings.ReplaceAll(target, dir, "")
		} else if info.Mode().IsRegular() {
			line += fmt.Sprintf(" %d names %.6x", status.Nlink, sha256.Sum256([]byte(Read(t, path))))
		}
		if identity {
			line += fmt.Sprint(" ", status.Ino, info.ModTime().UnixNano())
		}
		lines = append(lines, line)
		return nil
	}))
	return strings.Join(lines, "\n")
}

// NeedLandlock skips a test on a kernel that cannot show what it is about.
func NeedLandlock(t testing.TB) {
	if !host.HasLandlock() {
		t.Skip("this kernel has no Landlock, and no package can add that")
	}
}

// CompilePlainC builds a C file that needs no library.
func CompilePlainC(t testing.TB, source string, flags ...string) string {
	t.Helper()
	product := filepath.Join(t.TempDir(), strings.TrimSuffix(filepath.Base(source), ".c"))
	Run(t, ".", append([]string{"cc", "-O2", "-o", product, source}, flags...)...).Expect(t, 0)
	return product
}
