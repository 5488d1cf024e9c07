//go:build libraries

package applied_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"hdf5lab/config"
	"hdf5lab/internal/advice"
	"hdf5lab/internal/lab/tuner"
	"hdf5lab/internal/language"
	"hdf5lab/internal/testing/applied"
	"hdf5lab/internal/testing/testbed"
)

func snippetOf(t *testing.T, in language.Interface, change string) string {
	from, _ := config.Default().With("command", "any")
	to, err := from.WithAll(tuner.Parse(change))
	testbed.Check(t, err)
	return advice.Change{From: from, To: to, Interface: in}.Snippets()[0].Text
}

// PYTHON can name another interpreter than Debian's, such as one with the newest releases.
func TestPythonKeepsAwkwardData(t *testing.T) {
	codes := map[string][2]string{}
	for _, in := range []language.Interface{
		language.H5py, language.NetCDFPython, language.Xarray, language.PyTables, language.Pandas,
	} {
		for _, r := range applied.Rewrites(in) {
			codes[fmt.Sprint(in, " ", r.Name)] = [2]string{applied.Example(r.Name, in, false), applied.Example(r.Name, in, true)}
		}
		for name, change := range map[string]string{
			"chunk": "chunk=10x20", "compression": "compression=shuffle+gzip-2", "lzf": "compression=lzf allocation-time=late",
		} {
			codes[fmt.Sprint(in, " ", name)] = [2]string{"", snippetOf(t, in, change)}
		}
	}
	dir := t.TempDir()
	text, err := json.Marshal(codes)
	testbed.Check(t, err)
	script := filepath.Join(testbed.Root(), "internal/testing/applied/testdata/awkward.py")
	python := cmp.Or(os.Getenv("PYTHON"), testbed.Python)
	testbed.Run(t, dir, python, script, testbed.Write(t, dir, "codes.json", string(text))).Expect(t, 0, "all the same")
}

func TestTheCSnippetKeepsAChecksumAndMakesLZFOptional(t *testing.T) {
	for change, filter := range map[string]string{"shuffle+gzip-2": "LEVEL 2", "lzf": "FILTER_ID 32000"} {
		dir := t.TempDir()
		// The user's own list takes the place of the new one, as the snippet's comment allows.
		program := testbed.CompileC(t, testbed.Write(t, dir, "user.c", fmt.Sprintf(`#include <hdf5.h>
int main(void) {
  hid_t own = H5Pcreate(H5P_DATASET_CREATE);
  hsize_t size = 4;
  H5Pset_chunk(own, 1, &size), H5Pset_shuffle(own), H5Pset_deflate(own, 9), H5Pset_fletcher32(own);
#define H5Pcreate(class) own
%s
  hid_t file = H5Fcreate("out.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  hid_t set = H5Dcreate2(file, "d", H5T_NATIVE_INT, H5Screate_simple(1, &size, NULL), H5P_DEFAULT, dcpl, H5P_DEFAULT);
  return H5Dwrite(set, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, (int[]){5, 6, 7, 8}) < 0 || H5Dclose(set) < 0;
}`, snippetOf(t, language.C, "compression="+change))))
		testbed.Run(t, dir, program).Expect(t, 0)
		testbed.Run(t, dir, "h5dump", "-p", "out.h5").Expect(t, 0, "FLETCHER32", filter, "5, 6, 7, 8")
	}
}

func TestNetCDFKeepsItsFillValueWithoutFilling(t *testing.T) {
	dir := t.TempDir()
	put := "\nstatus = status + nf90_put_att(file, variable, '_FillValue', -5d0)"
	source := fmt.Sprintf(users[language.NetCDFFortran], "", snippetOf(t, language.NetCDFFortran, "fill-values=false")+put)
	testbed.Run(t, dir, compileNetCDFFortran(t, testbed.Write(t, dir, "user.f90", source))...).Expect(t, 0)
	testbed.Run(t, dir, "ncdump", "-s", "out.h5").Expect(t, 0, "_FillValue = -5.", "_NoFill", "23998, 23999")
}
