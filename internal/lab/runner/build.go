package runner

import (
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"hash"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/native"
)

// inspectProgram hashes the executable, and its standard input, and the scripts and executables among its arguments.
// It leaves out other files, since they may be the program's output.
func inspectProgram(argv []string, stdin, dir string) (program store.Program) {
	executable, err := exec.LookPath(argv[0])
	if strings.Contains(argv[0], "/") {
		executable = argv[0]
		_, err = exec.LookPath(InLab(dir, executable))
	}
	if err != nil {
		return program
	}
	program = store.Program{Linking: linking(InLab(dir, executable)), Files: map[string]string{}}
	program.IsScript = isScript(InLab(dir, executable))
	all := sha256.New()
	program.Files[executable] = digestOf(InLab(dir, executable), all)
	for _, argument := range argv[1:] {
		if path := InLab(dir, argument); isScriptOrExecutable(path) {
			program.Files[argument] = digestOf(path, all)
		}
	}
	if stdin != "" {
		program.Files[stdin] = digestOf(InLab(dir, stdin), all)
	}
	program.Digest = shortSum(all)
	return program
}

func isScript(path string) bool {
	file, err := usertext.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 2)) // one that cannot be read cannot be interpreted
	return string(start) == "#!"
}

func shortSum(h hash.Hash) string { return fmt.Sprintf("%x", h.Sum(nil)[:8]) }

// digestOf also copies the file to another writer. It returns "" for a file that cannot be opened.
func digestOf(path string, also io.Writer) string {
	file, err := usertext.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	own := sha256.New()
	_, _ = io.Copy(io.MultiWriter(own, also), file) // after a read error, the part that was read identifies the file
	return shortSum(own)
}

func isScriptOrExecutable(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	extension := filepath.Ext(path)
	return slices.Contains([]string{".py", ".sh", ".jl", ".R"}, extension) || extension == "" && info.Mode()&0o100 != 0
}

// ChangedSince names the files of a program that have other content now than at a run. It starts nothing. A missing
// file counts as unchanged, so that an archived lab reads as before. In a lab that has moved, so does a file with an
// absolute path, since that path may now lead to another machine's copy.
func ChangedSince(run *store.Run, was store.Program, lab string, c config.Case) (changed []string) {
	dir, inPlace := InLab(lab, c.Directory), sameDirectory(run.Lab, lab)
	for _, name := range slices.Sorted(maps.Keys(was.Files)) {
		var now string
		switch argv := c.Program().Argv(); {
		case name == store.AllFiles && inPlace && len(argv) > 0:
			now = inspectProgram(argv, "", dir).Digest
		case name != store.AllFiles && (inPlace || !filepath.IsAbs(name)):
			now = digestOf(InLab(dir, name), io.Discard)
		}
		if now != "" && now != was.Files[name] {
			changed = append(changed, name)
		}
	}
	return changed
}

func linking(path string) string {
	file, err := elf.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close() //nolint:errcheck // it was only read
	if file.Section(".interp") == nil {
		return store.FullyStatic
	}
	// Every HDF5 carries the text of its build settings, which stripping leaves in place.
	var data []byte
	for _, name := range []string{".data", ".rodata"} {
		if section := file.Section(name); section != nil {
			own, _ := section.Data() // an unreadable section holds nothing
			data = append(data, own...)
		}
	}
	if bytes.Contains(data, []byte("SUMMARY OF THE HDF5 CONFIGURATION")) &&
		!bytes.Contains(data, []byte(native.RelinkedMark)) {
		return store.StaticHDF5
	}
	return ""
}
