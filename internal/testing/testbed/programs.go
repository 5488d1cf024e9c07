package testbed

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// CompileC builds a C file against the HDF5 and MPI under test, and returns the product's path.
func CompileC(t testing.TB, source string, flags ...string) string {
	t.Helper()
	link := os.Getenv("HDF5_CFLAGS") + " " + os.Getenv("HDF5_LDFLAGS")
	if strings.TrimSpace(link) == "" {
		link = Run(t, ".", "pkg-config", "--cflags", "--libs", "hdf5-openmpi").Expect(t, 0).Stdout
	}
	product := filepath.Join(t.TempDir(), strings.TrimSuffix(filepath.Base(source), ".c"))
	argv := append([]string{"cc", "-O2", "-Wall", "-Wextra", "-Werror", "-o", product, source}, flags...)
	Run(t, ".", append(argv, strings.Fields(link)...)...).Expect(t, 0)
	return product
}

// H5py returns a Python whose h5py uses the HDF5 under test.
func H5py(t testing.TB) string {
	if prefix := os.Getenv("HDF5_DIR"); prefix != "" {
		if found, _ := filepath.Glob(prefix + "/lib/python3*/site-packages/h5py"); found != nil {
			return filepath.Join(prefix, "bin", "python3")
		}
		t.Logf("%s has no h5py, so Debian's is used", prefix)
	}
	return Python
}

// CompileNetCDF is CompileC for a program of parallel netCDF. It returns "" for an HDF5 under test that comes without.
func CompileNetCDF(t testing.TB, source string) string {
	prefix := os.Getenv("HDF5_DIR")
	if prefix == "" {
		flags := Run(t, ".", "pkg-config", "--cflags", "--libs", "netcdf-mpi").Expect(t, 0).Stdout
		return CompileC(t, source, append(strings.Fields(flags), "-I"+DebianNetCDF(t))...)
	}
	if _, err := os.Stat(filepath.Join(prefix, "include", "netcdf_par.h")); err != nil {
		t.Logf("%s has no parallel netCDF, so %s is left out", prefix, source)
		return ""
	}
	return CompileC(t, source, "-lnetcdf")
}

// DebianNetCDF is the directory of the parallel headers, which Debian's netcdf-mpi.pc does not name.
func DebianNetCDF(t testing.TB) string {
	found, _ := filepath.Glob("/usr/lib/*/netcdf/mpi/include")
	if found == nil {
		t.Fatal("libnetcdf-mpi-dev is not installed; `make test` installs it")
	}
	return found[0]
}

var dependsOnValues = regexp.MustCompile(`(?m)^ *(OFFSET \d+|SIZE \d+ \(.*COMPRESSION\))\n`)

// Structure takes what h5dump -pH prints, and leaves out the addresses and the compressed sizes.
func Structure(dump string) string { return dependsOnValues.ReplaceAllString(dump, "") }

// FortranCompiler returns the command that builds a Fortran program against the HDF5 under test.
func FortranCompiler(args ...string) []string {
	prefix := os.Getenv("HDF5_DIR")
	if prefix == "" {
		return append([]string{"h5pfc", "-shlib"}, args...)
	}
	compiler := "gfortran"
	if found, _ := filepath.Glob(prefix + "/bin/*-gfortran"); found != nil {
		compiler = found[0]
	}
	return slices.Concat([]string{compiler}, args, []string{
		"-I" + prefix + "/include", "-I" + prefix + "/mod/shared", "-L" + prefix + "/lib", "-Wl,-rpath," + prefix + "/lib",
		"-lhdf5_fortran", "-lhdf5",
	})
}

// RewritePart replaces a text by one of the same length in a file of calls that has one part, and mends the checksum.
func RewritePart(t testing.TB, path, old, text string) {
	t.Helper()
	const sumAt, partAt = 16, 20
	Contains(t, Read(t, path), old)
	data := []byte(strings.Replace(Read(t, path), old, text, 1))
	binary.LittleEndian.PutUint32(data[sumAt:], crc32.ChecksumIEEE(data[partAt:]))
	Check(t, os.WriteFile(path, data, 0o666))
}
