//go:build libraries

package applied_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hdf5lab/config"
	"hdf5lab/internal/advice"
	"hdf5lab/internal/lab/tuner"
	"hdf5lab/internal/language"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/testing/testbed"
)

func TestTheExamplesInOtherLibraries(t *testing.T) {
	for _, in := range []language.Interface{
		language.H5py, language.Fortran, language.NetCDF, language.NetCDFPython, language.Xarray,
		language.PyTables, language.Pandas,
		language.NetCDFFortran,
	} {
		t.Run(string(in), func(t *testing.T) { expectExamplesToWork(t, in) })
	}
}

const inPython = "import numpy\nvalues = numpy.arange(400 * 60.0).reshape(400, 60)\n"

// users write 400x60 numbers to out.h5. The parts of a snippet for files and for datasets go in at the two %s.
var users = map[language.Interface]string{
	language.H5py: inPython + `import h5py
dataset_options = {}
%s
%s
with h5py.File("out.h5", "w") as file:
    file.create_dataset("values", data=values, **dataset_options)`,
	language.NetCDFPython: inPython + `import netCDF4
%s
%s
with netCDF4.Dataset("out.h5", "w") as file:
    file.createDimension("a", 400), file.createDimension("b", 60)
    file.createVariable("values", "f8", ("a", "b"), **variable_options)[:] = values`,
	language.Xarray: inPython + `import xarray
data, name = xarray.Dataset({"values": (("a", "b"), values)}), "values"
%s
%s
data.to_netcdf("out.h5")`,
	language.PyTables: inPython + `import tables
%s
%s
with tables.open_file("out.h5", "w") as file:
    file.create_carray("/", "values", obj=values, **array_options)`,
	language.Pandas: inPython + `import pandas
%s
%s
with pandas.HDFStore("out.h5", "w", **store_options) as store:
    store.put("values", pandas.DataFrame(values))`,
	language.NetCDF: `#include <netcdf.h>
int main(void) {
  static double values[400 * 60];
  int file, variable, dims[2];
  for (int i = 0; i < 400 * 60; i++) values[i] = i;
  %s
  nc_create("out.h5", NC_NETCDF4, &file), nc_def_dim(file, "a", 400, dims), nc_def_dim(file, "b", 60, dims + 1);
  nc_def_var(file, "values", NC_DOUBLE, 2, dims, &variable);
  %s
  return nc_put_var_double(file, variable, values) || nc_close(file);
}`,
	language.NetCDFFortran: `program user
use netcdf
implicit none
integer :: file, variable, dims(2), status, i
%s
status = nf90_create('out.h5', NF90_NETCDF4, file)
status = nf90_def_dim(file, 'a', 400, dims(2))
status = nf90_def_dim(file, 'b', 60, dims(1))
status = nf90_def_var(file, 'values', NF90_DOUBLE, dims, variable)
%s
if (status /= 0) error stop
status = nf90_put_var(file, variable, reshape([(1d0 * i, i=0, 400 * 60 - 1)], [60, 400]))
status = nf90_close(file)
end program`,
	language.CPlusPlus: `#include <H5Cpp.h>
int main() {
  static double values[400 * 60];
  for (int i = 0; i < 400 * 60; i++) values[i] = i;
  %s
  %s
  hsize_t dims[] = {400, 60};
  H5::H5File file("out.h5", H5F_ACC_TRUNC);
  file.createDataSet("values", H5::PredType::NATIVE_DOUBLE, H5::DataSpace(2, dims), H5::DSetCreatPropList(dcpl),
                     H5::DSetAccPropList(dapl)).write(values, H5::PredType::NATIVE_DOUBLE);
}`,
	language.NCO:    "ncks %s %s in.nc out.h5",
	language.Nccopy: "nccopy %s %s in.nc out.h5",
}

func commandOf(t *testing.T, dir string, in language.Interface, snippet string) []string {
	parts := []string{snippet, ""}
	if last := strings.LastIndex(snippet, "\n\n"); last >= 0 {
		parts = []string{snippet[:last], snippet[last+2:]}
	}
	source := fmt.Sprintf(users[in], parts[0], parts[1])
	switch in {
	case language.NetCDF:
		return []string{testbed.CompileNetCDF(t, testbed.Write(t, dir, "user.c", source))}
	case language.NetCDFFortran:
		return compileNetCDFFortran(t, testbed.Write(t, dir, "user.f90", source))
	case language.CPlusPlus:
		flags := strings.Fields(testbed.Run(t, dir, "pkg-config", "--cflags", "--libs", "hdf5-serial").Expect(t, 0).Stdout)
		argv := []string{"g++", "-o", "user", testbed.Write(t, dir, "user.cpp", source), "-lhdf5_cpp"}
		testbed.Run(t, dir, append(argv, flags...)...).Expect(t, 0)
		return []string{"./user"}
	case language.NCO, language.Nccopy:
		plain := fmt.Sprintf(users[language.NetCDFPython], "", "variable_options = {}")
		testbed.Run(t, dir, testbed.Python, "-c", strings.Replace(plain, "out.h5", "in.nc", 1)).Expect(t, 0)
		names := strings.NewReplacer("DIMENSION1", "a", "DIMENSION2", "b", "VARIABLE", "values")
		return strings.Fields(names.Replace(regexp.MustCompile("#.*").ReplaceAllString(source, "")))
	}
	return []string{testbed.Python, testbed.Write(t, dir, "user.py", source)}
}

// The trace shows which cache, chunks and filters HDF5 was really given.
func TestTheSnippetsTakeEffectInEachLibrary(t *testing.T) {
	from, _ := config.Default().With("command", "any")
	for in := range users {
		for _, c := range []struct{ change, chunk string }{
			{"chunk=50x30 compression=shuffle+gzip-2 chunk-cache=7MiB", "[50 30]"},
			{"chunk./values=50x20 compression./values=shuffle+gzip-2 chunk-cache./values=7MiB", "[50 20]"},
			{"layout=contiguous", "[]"},
		} {
			to, err := from.WithAll(tuner.Parse(c.change))
			testbed.Check(t, err)
			dir, snippet := t.TempDir(), advice.Change{From: from, To: to, Interface: in}.Snippets()[0].Text
			if c.chunk == "[]" && (in == language.PyTables || in == language.Pandas || in == language.CPlusPlus) {
				continue // the programs above cannot take it
			}
			if c.chunk == "[]" {
				snippet = "\n\n" + snippet
			}
			argv := commandOf(t, dir, in, snippet)
			testbed.Run(t, dir, append([]string{"hdf5lab", "record", "-o", "trace", "--"}, argv...)...).Expect(t, 0)
			recorded, seen := observe(t, dir+"/trace")
			d := slices.MaxFunc(seen.Datasets, func(a, b profile.Dataset) int {
				return cmp.Compare(a.Write.Bytes,
					b.Write.Bytes)
			})
			hasChunks := fmt.Sprint(d.Chunk) == c.chunk || strings.Contains(snippet, "no way to say chunk =")
			if !hasChunks || d.Chunk != nil && (d.Gzip != 2 || d.CacheBytes != 7<<20) || seen.Interface(recorded.Command) != in {
				t.Errorf("%s, taken for %s: %s gives %+v", in, seen.Interface(recorded.Command), snippet, d)
			}
			testbed.Run(t, dir, "h5dump", "-y", "-w", "0", "out.h5").Expect(t, 0, "12000, 12001", "23998, 23999")
		}
	}
}
