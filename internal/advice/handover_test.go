package advice_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"hdf5lab/config"
	"hdf5lab/internal/advice"
	"hdf5lab/internal/lab/tuner"
	"hdf5lab/internal/language"
	"hdf5lab/internal/testing/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func snippets(t *testing.T, change string) map[string]string {
	from, _ := config.Default().WithAll(tuner.Parse("process-columns=2 dataset-rank=2 rows=10 columns=20 " +
		"collective-metadata-read=false collective-metadata-write=false"))
	to, err := from.WithAll(tuner.Parse(change))
	if err != nil {
		t.Fatal(err)
	}
	byTitle := map[string]string{}
	for _, s := range (advice.Change{From: from, To: to}).Snippets() {
		byTitle[s.Title] = s.Text
	}
	return byTitle
}

const everything = "layout=chunked chunk=tile chunk-cache=8MiB fill-values=false allocation-time=early " +
	"mpi-io=collective collective-metadata-read=per-dataset " +
	"collective-metadata-write=true alignment-increment=4096 meta-block-size=8KiB metadata-cache=4MiB " +
	"sieve-buffer=1MiB conversion-buffer=2MiB " +
	"libver-bound-low=v110 hint.cb_nodes=2"

var inDump = []string{"CHUNKED ( 10, 20 )", "H5D_FILL_TIME_NEVER", "SUPERBLOCK_VERSION 3"}

func TestTheCSnippetDoesWhatItSays(t *testing.T) {
	dir := t.TempDir()
	program := testbed.CompileC(t, testbed.Write(t, dir, "fix.c", fmt.Sprintf(`#include <hdf5.h>
int main(void) {
  static double data[10][40];
  MPI_Init(NULL, NULL);
  %s
  hid_t file = H5Fcreate("out.h5", H5F_ACC_TRUNC, fcpl, fapl);
  hid_t space = H5Screate_simple(2, (hsize_t[]){10, 40}, NULL);
  hid_t dataset = H5Dcreate2(file, "d", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, dcpl, dapl);
  H5D_mpio_actual_io_mode_t mode;
  int failed = H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, dxpl, data) < 0 ||
    H5Pget_mpio_actual_io_mode(dxpl, &mode) < 0 || mode == H5D_MPIO_NO_COLLECTIVE;
  failed |= H5Dclose(dataset) < 0 || H5Fclose(file) < 0;
  MPI_Finalize();
  return failed;
}`, snippets(t, everything+" file-space=page page-size=8KiB")["C"])))
	exit := testbed.Run(t, dir, testbed.Site.Tools["mpiexec"], "-n", "2", program).Expect(t, 0)
	if strings.Contains(exit.Stderr, "HDF5-DIAG") {
		t.Error(exit.Stderr)
	}
	testbed.Run(t, dir, "h5dump", "-pBH", "out.h5").Expect(t, 0, append(inDump, "PAGE_SIZE 8192")...)
}

func TestTheFortranAndPythonSnippetsDoWhatTheySay(t *testing.T) {
	testbed.UseDebiansLibraries(t)
	dir, all := t.TempDir(), snippets(t, everything)
	testbed.Write(t, dir, "fix.f90", fmt.Sprintf(`program fix
use mpi
use hdf5
implicit none
integer(hid_t) :: file, space, dataset
integer :: status
call MPI_Init(status)
call h5open_f(status)
block
integer :: ierr
%s
call h5fcreate_f('fortran.h5', H5F_ACC_TRUNC_F, file, ierr, access_prp=fapl)
call h5screate_simple_f(2, [40_hsize_t, 10_hsize_t], space, ierr)
call h5dcreate_f(file, 'd', H5T_NATIVE_DOUBLE, space, dataset, ierr, dcpl_id=dcpl, dapl_id=dapl)
end block
call h5dclose_f(dataset, status)
call h5fclose_f(file, status)
call MPI_Finalize(status)
end program
`, all["Fortran"]))
	testbed.Run(t, dir, "h5pfc", "-shlib", "-o", "fix", "fix.f90").Expect(t, 0)
	testbed.Write(t, dir, "fix.py", "import h5py\nfrom mpi4py import MPI\n"+all["h5py"]+`
with h5py.File("python.h5", "w", driver="mpio", comm=MPI.COMM_WORLD) as file:
    rank = MPI.COMM_WORLD.rank
    where = (slice(None), slice(20 * rank, 20 * rank + 20))
    write(create_dataset(file, "d", (10, 40), "f8"), where, [[rank + 41] * 20] * 10)
    assert file.id.get_access_plist().get_cache()[2] == 8 << 20
    assert file.id.get_mdc_size()[0] == 4 << 20
`)
	testbed.Run(t, dir, "mpiexec", "-n", "2", filepath.Join(dir, "fix")).Expect(t, 0)
	testbed.Run(t, dir, "mpiexec", "-n", "2", testbed.Python, "fix.py").Expect(t, 0)
	testbed.Run(t, dir, "h5dump", "-pBH", "fortran.h5").Expect(t, 0, inDump...)
	testbed.Run(t, dir, "h5dump", "-pB", "python.h5").Expect(t, 0, append(inDump, "41, 42")...)
}

func TestThePythonChunksSurviveCompressionAndGrowth(t *testing.T) {
	testbed.UseDebiansLibraries(t)
	for _, c := range []struct{ change, call, never string }{
		{
			"layout=chunked chunk=tile",
			`create_dataset(file, "d", (100, 400), "f8", compression=4, maxshape=(None, 400))`,
			"False",
		},
		{
			"layout=chunked chunk=tile fill-values=false",
			`create_dataset(file, "d", (100, 400), "f8", gzip=4, maxshape=(None, 400))`,
			"True",
		},
	} {
		script := "import h5py\n" + snippets(t, c.change)["h5py"] + "file = h5py.File('f.h5', 'w')\nd = " + c.call +
			"\nprint(d.chunks, d.compression, d.maxshape, d.id.get_create_plist().get_fill_time() == h5py.h5d.FILL_TIME_NEVER)"
		testbed.Run(t, t.TempDir(), testbed.Python, "-c", script).Expect(t, 0, "(10, 20) gzip (None, 400) "+c.never)
	}
}

func TestThePythonChunksAreCutToASmallerDataset(t *testing.T) {
	testbed.UseDebiansLibraries(t)
	const ofBoth = `file = h5py.File("f.h5", "w")
assert create_dataset(file, "small", (4, 400), "f8").chunks == (4, 20)
assert create_dataset(file, "grows", (4, 5), "f8", maxshape=(None, 5)).chunks == (10, 5)
`
	for change, more := range map[string]string{
		"fill-values=false": "",
		"": `assert create_dataset(file, "given", data=[[1, 2, 3]]).chunks == (1, 3)
assert create_dataset(file, "flat", 7, "f8").chunks is None
assert create_dataset(file, "empty", (0, 5), "f8").chunks is None
assert create_dataset(file, "scalar", data=1.5)[()] == 1.5`,
	} {
		script := "import h5py\n" + snippets(t, "layout=chunked chunk=tile "+change)["h5py"] + ofBoth + more
		testbed.Run(t, t.TempDir(), testbed.Python, "-c", script).Expect(t, 0)
	}
}

func TestAHintIsTextAndChoosesNothing(t *testing.T) {
	from := config.Default()
	to, err := from.WithAll(map[string]string{"hint.barrier": "ierr_size_metadata_cache"})
	testbed.Check(t, err)
	for _, in := range []language.Interface{language.Fortran, language.H5py} {
		text := advice.Change{From: from, To: to, Interface: in}.Snippets()[0].Text
		if !strings.Contains(text, "ierr_size_metadata_cache") || strings.Contains(text, "size_metadata_cache(") {
			t.Error(text)
		}
	}
}

func TestEveryKnobIsHandedOver(t *testing.T) {
	others := map[string]string{
		"dataset-rank": "3", "slowest-dimension": "array", "chunk": "tile", "gzip": "4", "szip": "NN,8",
		"allocation-time": "late", "file-space": "page", "mpi-io": "collective",
		"layout": "chunked", "libver-bound-low": "v18", "libver-bound-high": "v110",
		"single-process": "core", "file-groups": "2", "stripe-count": "4", "fill-values": "false",
		"compression": "shuffle+lz4", "layout.NAME": "contiguous", "chunk.NAME": "7", "compression.NAME": "gzip-1",
		"fill-values.NAME": "false", "gzip-library": "libdeflate",
	}
	for _, s := range config.Settings() {
		value, listed := others[s.Key]
		if !listed {
			value = "65536"
			if strings.Contains(s.Takes(), "true") {
				value = "true"
			}
		}
		name := "name"
		if s.AppliesTo() == "program" {
			name = "/name"
		}
		if change := strings.Replace(s.Key, "NAME", name, 1) + "=" + value; s.Role == config.Knob {
			all := snippets(t, change)
			if len(all) < 2 || strings.Contains(fmt.Sprint(all), "%!") {
				t.Errorf("%s: %v", change, all)
			}
		}
	}
	all := snippets(t, "stripe-count=8 hint.cb_buffer_size=4M env.A=$x;y mca.io=^ompio")
	testbed.Contains(t, all["Lustre"], "lfs setstripe -c 8 ")
	const ofSite = "echo cb_nodes 3 > site; export ROMIO_HINTS=site\n"
	testbed.Run(t, t.TempDir(), "sh", "-euc", ofSite+all["MPI-IO hints"]+`cat "$ROMIO_HINTS"`).
		Expect(t, 0, "cb_buffer_size 4194304\ncb_nodes 3\n")
	testbed.Run(t, ".", "sh", "-c", all["Environment"]+`echo "$A $OMPI_MCA_io"`).Expect(t, 0, "$x;y ^ompio")
}

func TestEachGroupOfRanksGetsItsFile(t *testing.T) {
	dir := t.TempDir()
	program := testbed.CompileC(t, testbed.Write(t, dir, "fix.c", fmt.Sprintf(`#include <hdf5.h>
int main(void) {
  MPI_Init(NULL, NULL);
%s
  int size, failed = H5Fclose(H5Fcreate(group ? "b.h5" : "a.h5", H5F_ACC_EXCL, H5P_DEFAULT, fapl)) < 0;
  MPI_Comm_size(group_comm, &size);
  return MPI_Finalize() || failed || size != 1;
}`, snippets(t, "file-groups=2 single-process=mpi-io-uni")["C"])))
	testbed.Run(t, dir, testbed.Site.Tools["mpiexec"], "-n", "2", program).Expect(t, 0)
	testbed.Run(t, dir, "h5diff", "a.h5", "b.h5").Expect(t, 0)
}

func TestAFileForEachRankLeavesMPIIO(t *testing.T) {
	testbed.UseDebiansLibraries(t)
	dir, all := t.TempDir(), snippets(t, "file-groups=2")
	// The lines are made on the list that the program has now, as their comment allows.
	onOwnList := func(snippet, create, own string) string {
		if !strings.Contains(snippet, create) {
			t.Fatalf("no %s in %s", create, snippet)
		}
		return strings.Replace(snippet, create, create+"\n"+own, 1)
	}
	inC := testbed.CompileC(t, testbed.Write(t, dir, "fix.c", fmt.Sprintf(`#include <hdf5.h>
int main(void) {
  MPI_Init(NULL, NULL);
%s
  int failed = H5Pget_driver(fapl) != H5FD_SEC2;
  failed |= H5Fclose(H5Fcreate(group ? "c1.h5" : "c0.h5", H5F_ACC_EXCL, H5P_DEFAULT, fapl)) < 0;
  return MPI_Finalize() || failed;
}`, onOwnList(all["C"], "H5Pcreate(H5P_FILE_ACCESS);", "H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);"))))
	testbed.Write(t, dir, "fix.f90", fmt.Sprintf(`use mpi
use hdf5
integer(hid_t) :: file
integer :: status
call MPI_Init(status)
call h5open_f(status)
block
%s
call h5fcreate_f('f' // achar(48 + group) // '.h5', H5F_ACC_EXCL_F, file, status, access_prp=fapl)
end block
call h5fclose_f(file, status)
call MPI_Finalize(status)
end
`, onOwnList(all["Fortran"], "(H5P_FILE_ACCESS_F, fapl, list_error)",
		"call h5pset_fapl_mpio_f(fapl, MPI_COMM_WORLD, MPI_INFO_NULL, status)")))
	testbed.Run(t, dir, "h5pfc", "-shlib", "-o", "fix", "fix.f90").Expect(t, 0)
	testbed.Write(t, dir, "fix.py", "import h5py\nfrom mpi4py import MPI\n"+all["h5py"]+
		`h5py.File(f"p{group}.h5", "x", driver="mpio", comm=MPI.COMM_WORLD).close()`)
	for _, program := range [][]string{{inC}, {"./fix"}, {testbed.Python, "fix.py"}} {
		testbed.Run(t, dir, append([]string{"mpiexec", "-n", "2"}, program...)...).Expect(t, 0)
	}
	for _, name := range []string{"c0", "c1", "f0", "f1", "p0", "p1"} {
		testbed.Run(t, dir, "h5dump", "-H", name+".h5").Expect(t, 0)
	}
}

func TestTheBlockExampleTakesAnyIndex(t *testing.T) {
	testbed.UseDebiansLibraries(t)
	helper, _, _ := strings.Cut(strings.ReplaceAll("\n"+advice.Example("read-block", language.H5py), "\n+", "\n"), "\n-")
	testbed.Run(t, t.TempDir(), testbed.Python, "-c", "import h5py, numpy"+helper+`
data = h5py.File("f.h5", "w").create_dataset("d", data=numpy.arange(720).reshape(8, 9, 10))
s = numpy.s_
for index in s[[1, 4]], s[:, [0, 8]], s[..., ::3], s[::2, 3], s[-1, 2:7, [2, 9]], s[:, data[0, :, 0] > 30], s[3:3]:
    assert numpy.array_equal(read_block(data, index), data[index]), index
`).Expect(t, 0)
}

func TestCodeSaysThatItNeedsTheEnvironmentToo(t *testing.T) {
	from := config.Default()
	to, err := from.WithAll(map[string]string{"mpi-io": "collective", "mca.io": "romio321"})
	testbed.Check(t, err)
	codes := advice.Change{From: from, To: to, Interface: language.Fortran}.Codes()
	testbed.Contains(t, codes[0].Note+codes[0].Text, "also needs what stands under Environment", "as xfer_prp")
	testbed.Contains(t, codes[1].Text, "OMPI_MCA_io=romio321")
}

func TestTheCopyExampleTakesChunksThatWereNeverWritten(t *testing.T) {
	testbed.UseDebiansLibraries(t)
	changed := regexp.MustCompile(`(?m)^-.*\n|^[ +]`).ReplaceAllString(advice.Example("copy-chunks", language.H5py), "")
	testbed.Run(t, t.TempDir(), testbed.Python, "-c", `import h5py
file = h5py.File("f.h5", "w")
source, target = (file.create_dataset(name, (25, 4), "i4", chunks=(10, 4), compression=4) for name in "ab")
source[20:] = 7
`+changed+"assert (source[...] == target[...]).all() and target[24, 3] == 7").Expect(t, 0)
}
