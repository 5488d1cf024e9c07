package roundtrip

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"hdf5lab/internal/native"
	"hdf5lab/internal/testing/testbed"
)

// buildBinaries puts the binaries into hdf5lab's cache, where cases that start together would otherwise each build
// them. Under -keep, it is built only when its source has changed.
var buildBinaries = sync.OnceValues(func() (native.Binaries, error) {
	run := func(argv ...string) error {
		if output, err := exec.Command(argv[0], argv[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
		return nil
	}
	if *keep == "" {
		return native.Find(run)
	}
	cache, err := native.CacheDir()
	if err = errors.Join(err, os.MkdirAll(*keep, 0o777)); err != nil {
		return "", err
	}
	binaries, err := native.Build(*keep, run)
	if err != nil {
		return "", err
	}
	return native.Binaries(filepath.Join(cache, filepath.Base(string(binaries)))), run("cp", "-a", string(binaries), cache)
})

func kitUnderTest(t *testing.T) native.Binaries {
	binaries, err := buildBinaries()
	testbed.Check(t, err)
	return binaries
}

// commandOf builds a source file if it needs that, and returns the command to which a case's name is added.
func commandOf(t *testing.T, source string) []string {
	switch filepath.Ext(source) {
	case ".py":
		return []string{testbed.H5py(t), "-B", source}
	case ".f90":
		dir := programDir(t, source)
		testbed.Run(t, dir, testbed.FortranCompiler("-g", "-O1", "-o", "program", source)...).Expect(t, 0)
		return []string{filepath.Join(dir, "program")}
	}
	dir := programDir(t, source)
	compile := strings.Fields("cc -g -O2 -Wall -Wextra -Werror -pthread -o program")
	testbed.Run(t, dir, slices.Concat(compile, []string{source}, librariesOf(t, source))...).Expect(t, 0)
	return []string{filepath.Join(dir, "program")}
}

func programDir(t *testing.T, source string) string {
	return newDir(t, filepath.Join(filepath.Base(source), "build"))
}

// librariesOf returns the compiler's flags for the libraries that a C file uses.
func librariesOf(t *testing.T, source string) []string {
	isDebian := os.Getenv("HDF5_DIR") == ""
	underTest := strings.Fields(os.Getenv("HDF5_CFLAGS") + " " + os.Getenv("HDF5_LDFLAGS"))
	if len(underTest) == 0 {
		t.Fatal("these tests have to run under scripts/with-hdf5")
	}
	switch name := filepath.Base(source); {
	case name == "loading.c":
		// It links no HDF5, and is told which ones to load.
		return []string{
			`-DLIBRARY="` + libraryUnderTest(t) + `"`, `-DOTHER_LIBRARY="libhdf5_serial.so"`, "-ldl",
		}
	case name == "netcdf.c" && isDebian:
		return packageFlags(t, "netcdf")
	case name == "netcdf_mpi.c" && isDebian:
		return append(packageFlags(t, "netcdf-mpi", "ompi-c"), "-I"+testbed.DebianNetCDF(t))
	case strings.HasPrefix(name, "netcdf"):
		return append(underTest, "-lnetcdf")
	case name == "threads.c" && isDebian:
		return packageFlags(t, "hdf5-serial") // Debian's parallel build is not thread-safe
	case name == "serial_ranks.c" && isDebian:
		return packageFlags(t, "hdf5-serial", "ompi-c")
	case name == "high_level.c":
		return append(underTest, "-lhdf5_hl")
	}
	return underTest
}

func packageFlags(t *testing.T, names ...string) []string {
	argv := append([]string{"pkg-config", "--cflags", "--libs"}, names...)
	return strings.Fields(testbed.Run(t, ".", argv...).Expect(t, 0).Stdout)
}

func libraryUnderTest(t *testing.T) string {
	if prefix := os.Getenv("HDF5_DIR"); prefix != "" {
		return filepath.Join(prefix, "lib", "libhdf5.so")
	}
	dir := testbed.Run(t, ".", "cc", "-print-file-name=libhdf5_openmpi.so").Expect(t, 0).Stdout
	return filepath.Clean(strings.TrimSpace(dir))
}

func releaseUnderTest(t *testing.T) string {
	text := testbed.Run(t, ".", "h5dump", "--version").Expect(t, 0).Stdout
	release := regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(text)
	if release == "" {
		t.Fatalf("h5dump names no release: %s", text)
	}
	return release
}
