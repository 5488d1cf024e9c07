package native_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hdf5lab/internal/profile"
	"hdf5lab/internal/testing/testbed"
)

// The generated programs keep their identifiers in numbered places, and use them whether they are open or not. So many
// of their calls fail, and each prints whether it did and how deep the error stack is.
const generatedPrelude = `#include <hdf5.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
hid_t f, g[2], d[3], fapl, dxpl;
int rank, ranks = 1, failures, values[1 << 16];
FILE *out;
hid_t note(int line, hid_t result) {
  fprintf(out, "%d %d %d\n", line, result < 0, (int)H5Eget_num(H5E_DEFAULT));
  failures += result < 0;
  return result;
}
#define DO(call) note(__LINE__, call)
hid_t create(hid_t at, const char *name, int rows, int chunk, int filter, int fill) {
  hid_t list = H5Pcreate(H5P_DATASET_CREATE);
  hid_t space = H5Screate_simple(2, (hsize_t[]){rows, 64}, (hsize_t[]){chunk ? H5S_UNLIMITED : (hsize_t)rows, 64});
  H5Pset_obj_track_times(list, 0);
  if (chunk) H5Pset_chunk(list, 2, (hsize_t[]){chunk, 32});
  if (chunk && filter) H5Pset_deflate(list, 1);
  if (fill) H5Pset_fill_value(list, H5T_NATIVE_INT, &fill);
  if (name[0] != '-') return H5Dcreate2(at, name, H5T_NATIVE_INT, space, H5P_DEFAULT, list, H5P_DEFAULT);
  hid_t unnamed = H5Dcreate_anon(at, H5T_NATIVE_INT, space, list, H5P_DEFAULT);
  return H5Olink(unnamed, at, name + 1, H5P_DEFAULT, H5P_DEFAULT) < 0 ? H5Dclose(unnamed), -1 : unnamed;
}
int transfer(hid_t dataset, int writes, int first, int stride, int count, hid_t list) {
  hid_t space = H5Dget_space(dataset), memory = H5Screate_simple(1, (hsize_t[]){count * 16}, NULL);
  H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){first, 16 * rank}, (hsize_t[]){stride, 1},
                      (hsize_t[]){count, 16}, NULL);
  if (writes) return H5Dwrite(dataset, H5T_NATIVE_INT, memory, space, list, values + first);
  static int got[1 << 16];
  return H5Dread(dataset, H5T_NATIVE_INT, memory, space, list, got);
}
int attribute(hid_t object, const char *name, int value) {
  hid_t a = H5Acreate2(object, name, H5T_NATIVE_INT, H5Screate(H5S_SCALAR), H5P_DEFAULT, H5P_DEFAULT);
  return a < 0 || H5Awrite(a, H5T_NATIVE_INT, &value) < 0 ? -1 : H5Aclose(a);
}
herr_t list(hid_t at, const char *name, const H5L_info_t *info, void *unused) {
  (void)info, (void)unused;
  fprintf(out, "%s\n", name);
  return H5Oclose(H5Oopen(at, name, H5P_DEFAULT));
}
void close_all(void) {
  for (int i = 0; i < 3; i++) H5Oclose(d[i]), d[i] = -1;
  for (int i = 0; i < 2; i++) H5Oclose(g[i]), g[i] = -1;
  DO(H5Fclose(f));
}
void start(int mpi, int collective_reads) {
  char name[16];
  if (mpi) MPI_Init(NULL, NULL), MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  fapl = H5Pcreate(H5P_FILE_ACCESS), dxpl = H5Pcreate(H5P_DATASET_XFER);
  if (mpi) H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL), H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE);
  if (mpi) H5Pset_all_coll_metadata_ops(fapl, collective_reads);
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  for (int i = 0; i < 1 << 16; i++) values[i] = i * 7 + rank;
  sprintf(name, "rank%d.txt", rank);
  out = fopen(name, "w");
  f = H5Fcreate("a.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
}
`

// generate returns the statements of one program. Those of an MPI program are the same on all ranks, but for
// independent transfers.
func generate(random *rand.Rand, mpi bool) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	dataset, group := func() string { return pick("d[0]", "d[1]", "d[2]") }, func() string { return pick("g[0]", "g[1]") }
	at, name := func() string { return pick("f", "f", group()) }, func() string { return pick("x", "y", "z", "/g/x") }
	flag := func(possible bool) int {
		if possible {
			return random.IntN(2)
		}
		return 0
	}
	replace := func(place, call string) string { return fmt.Sprintf("H5Oclose(%s); %[1]s = DO(%s);", place, call) }
	create := func() string {
		return replace(dataset(), fmt.Sprintf(`create(f, "%s%s", %d, %d, %d, %d)`, pick("", "-"), name(),
			40+random.IntN(400), 16*random.IntN(3), flag(!mpi), random.IntN(3)))
	}
	transfer := func(list string) string {
		return fmt.Sprintf("DO(transfer(%s, %d, %d, %d, %d, %s));", dataset(), min(1, random.IntN(4)), random.IntN(10),
			1+random.IntN(3), 1+random.IntN(10), list)
	}
	statements := []func() string{
		create, create,
		func() string { return transfer("dxpl") },
		func() string { return transfer("H5P_DEFAULT") },
		func() string { return fmt.Sprintf("if (rank == %d) %s", flag(mpi), transfer("H5P_DEFAULT")) },
		func() string {
			return replace(dataset(), fmt.Sprintf(`%s(f, "%s", H5P_DEFAULT)`, pick("H5Dopen2", "H5Oopen"), name()))
		},
		func() string { return replace(group(), `H5Gcreate2(f, "g", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)`) },
		func() string { return replace(group(), `H5Gopen2(f, "g", H5P_DEFAULT)`) },
		func() string {
			return fmt.Sprintf("DO(H5Dset_extent(%s, (hsize_t[]){%d, 64}));", dataset(), 450+random.IntN(50))
		},
		func() string {
			return fmt.Sprintf(`DO(attribute(%s, "%s", 5));`, pick(at(), dataset()), pick("a", "b"))
		},
		func() string {
			return fmt.Sprintf("DO(H5Literate(%s, H5_INDEX_NAME, H5_ITER_INC, NULL, list, NULL));", at())
		},
		func() string {
			return fmt.Sprintf(`DO(H5Lmove(f, "%s", f, "%s", H5P_DEFAULT, H5P_DEFAULT));`, name(), name())
		},
		func() string { return "DO(H5Fflush(f, H5F_SCOPE_GLOBAL));" },
		func() string {
			return "close_all(); f = DO(" + pick(`H5Fopen("a.h5", H5F_ACC_RDWR, fapl)`, `H5Fopen("old.h5", H5F_ACC_RDWR, fapl)`,
				`H5Fcreate("b.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl)`) + ");"
		},
	}
	lines := []string{fmt.Sprintf("start(%t, %d);", mpi, flag(mpi)), create(), create()}
	for range 60 {
		lines = append(lines, statements[random.IntN(len(statements))]())
	}
	if mpi {
		return strings.Join(lines, "\n") + "\nclose_all(); MPI_Finalize(); return 0;"
	}
	return strings.Join(lines, "\n") + "\n" + pick("", "close_all();", "H5close();") + "return failures % 100;"
}

// filesOf returns the text files of a directory as they are, and the HDF5 files as h5dump shows them, with addresses.
func filesOf(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	testbed.Check(t, err)
	files := map[string]string{}
	for _, e := range entries {
		files[e.Name()] = testbed.Read(t, dir, e.Name())
		if filepath.Ext(e.Name()) == ".h5" {
			dump := testbed.Run(t, dir, "h5dump", "-pB", e.Name()).Expect(t, 0).Stdout
			files[e.Name()] = fmt.Sprint(len(files[e.Name()]), " bytes\n", dump)
		}
	}
	return files
}

const programs = 24

func ranksOf(seed int) int { return 2 * (seed % 3 / 2) }

// generatedProgram runs the one whose seed it is given. With -1, it makes the file that they start from.
func generatedProgram(t *testing.T) string {
	source := "#include <stdbool.h>\n" + generatedPrelude +
		"int main(int argc, char **argv) {\nswitch (atoi(argv[argc - 1])) {\n" +
		"case -1: return H5Fclose(H5Fcreate(\"old.h5\", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));\n"
	for seed := range programs {
		source += fmt.Sprintf("case %d:\n%s\n", seed, generate(rand.New(rand.NewPCG(uint64(seed), 0)), ranksOf(seed) > 0))
	}
	return testbed.CompileC(t, testbed.Write(t, t.TempDir(), "generated.c", source+"}\n}\n"), "-O0",
		"-Wno-misleading-indentation")
}

func TestGeneratedProgramsDoTheSameWhenObserved(t *testing.T) {
	t.Parallel()
	program, transfers := generatedProgram(t), 0.0
	for seed := range programs {
		plainDir, observedDir := t.TempDir(), t.TempDir()
		testbed.Run(t, plainDir, program, "-1").Expect(t, 0)
		testbed.Write(t, observedDir, "old.h5", testbed.Read(t, plainDir, "old.h5"))
		plain := testbed.Run(t, plainDir, onRanks(ranksOf(seed), program, fmt.Sprint(seed))...)
		o := observeIn(t, observedDir, ranksOf(seed), "", program, fmt.Sprint(seed))
		if o.exit != plain || plain.Status < 0 {
			t.Errorf("seed %d ends with %+v, and observed with %+v", seed, plain, o.exit)
		}
		if difference := cmp.Diff(filesOf(t, plainDir), filesOf(t, observedDir)); difference != "" {
			t.Errorf("seed %d: %.2000s", seed, difference)
		}
		transfers += o.Sum(func(d profile.Dataset) float64 { return d.Write.Calls + d.Read.Calls })
	}
	if transfers < 3*programs {
		t.Errorf("only %v transfers succeeded, so the programs show little", transfers)
	}
}

func TestTheReplayOfAGeneratedProgramLeavesItsFiles(t *testing.T) {
	t.Parallel()
	program := generatedProgram(t)
	for seed := range programs / 2 {
		dir := t.TempDir()
		testbed.Run(t, dir, program, "-1").Expect(t, 0)
		old := testbed.Read(t, dir, "old.h5")
		testbed.Run(t, dir, onRanks(ranksOf(seed), "hdf5lab", "record", "--", program, fmt.Sprint(seed))...)
		// The replay is to start from what the program did.
		written := testbed.Run(t, dir, "sh", "-c", "for f in *.h5; do h5dump -pH $f; done").Stdout
		testbed.Write(t, dir, "old.h5", old)
		exit := testbed.Run(t, dir, "hdf5lab", "replay", "hdf5lab-trace", "--keep", "kept", "--json")
		exit.Expect(t, 0, `"unreplayed": []`)
		testbed.Run(t, dir, "cp", "-n", "old.h5", "kept")
		kept := testbed.Run(t, dir+"/kept", "sh", "-c", "for f in *.h5; do h5dump -pH $f; done").Stdout
		if difference := cmp.Diff(testbed.Structure(written), testbed.Structure(kept)); difference != "" ||
			strings.Contains(exit.Stdout, "it made") {
			t.Errorf("seed %d: %.2000s\n%s", seed, difference, exit.Stdout)
		}
	}
}
