/* Programs with the faults and traps that the tests need. The first argument picks one. */
#include <hdf5.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROWS = 8192, OWN = 32 };
static double values[ROWS * OWN];
static int rank, ranks;
static const char *mode;

static int is(const char *name) { return !strcmp(mode, name); }

static void write_block(hid_t dataset, hsize_t row, hsize_t rows, hsize_t column, hsize_t stride) {
  hid_t in_file = H5Dget_space(dataset), in_memory = H5Screate_simple(1, (hsize_t[]){rows * OWN}, NULL);
  H5Sselect_hyperslab(in_file, H5S_SELECT_SET, (hsize_t[]){row, column}, (hsize_t[]){1, stride}, (hsize_t[]){rows, OWN}, NULL);
  if (H5Dwrite(dataset, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, values) < 0) exit(3);
  H5Sclose(in_memory);
  H5Sclose(in_file);
}

static void write_field(hid_t file) {
  hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
  hsize_t shape[] = {is("append") ? 0 : ROWS, OWN * ranks}, most[] = {is("append") ? H5S_UNLIMITED : ROWS, OWN * ranks};
  if (is("chunks") || is("partial") || is("append")) H5Pset_chunk(creation, 2, (hsize_t[]){ROWS / 4, OWN});
  if (is("partial")) H5Pset_fill_value(creation, H5T_NATIVE_DOUBLE, &(double){-7});
  if (is("healthy")) shape[0] = most[0] = ROWS * ranks, shape[1] = most[1] = OWN;
  hid_t space = H5Screate_simple(2, shape, most);
  hid_t field = H5Dcreate2(file, "field", is("convert") ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, creation, H5P_DEFAULT);
  int pieces = is("append") ? 4 : is("uneven") ? 1 << rank : 1;
  for (int i = 0; i < pieces; i++) {
    if (is("append")) H5Dset_extent(field, (hsize_t[]){ROWS / 4 * (i + 1), OWN * ranks});
    if (is("healthy")) write_block(field, ROWS * rank, ROWS, 0, 1);
    else if (is("strided")) write_block(field, 0, ROWS, rank, ranks);
    else write_block(field, ROWS / pieces * i, ROWS / pieces - (is("partial") && rank == ranks - 1), is("overlap") ? 0 : OWN * rank, 1);
  }
  H5Dclose(field);
  H5Sclose(space);
  H5Pclose(creation);
}

static void write_stamp(hid_t file, int stamp) {
  MPI_Bcast(&stamp, 1, MPI_INT, 0, MPI_COMM_WORLD);
  hid_t scalar = H5Screate(H5S_SCALAR), attribute = H5Acreate2(file, "stamp", H5T_NATIVE_INT, scalar, H5P_DEFAULT, H5P_DEFAULT);
  H5Awrite(attribute, H5T_NATIVE_INT, &stamp);
  H5Aclose(attribute);
  H5Sclose(scalar);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  mode = argv[1];
  for (int i = 2; i < argc && rank == 0; i++) printf("<%s>", argv[i]);
  for (int i = 0; i < ROWS * OWN; i++) values[i] = i + rank;
  if (getenv("SPOIL")) values[ROWS] = -1;
  while (getenv("HANG")) pause();

  hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
  hid_t file = H5Fcreate("out.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
  write_field(file);
  write_stamp(file, is("varying") ? getpid() : 1);
  H5Fclose(file);

  if (is("lone")) {
    file = H5Fopen("out.h5", H5F_ACC_RDONLY, access);
    for (int i = 0; i < 1500 && rank == 0; i++) H5Dclose(H5Dopen2(file, "field", H5P_DEFAULT));
    H5Fclose(file);
  }
  if (is("missing")) {
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    file = H5Fopen("missing.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    printf("%s\n", file < 0 && H5Eget_num(H5E_DEFAULT) > 0 ? "the error stack is there" : "the error stack is gone");
  }
  H5Pclose(access);
  MPI_Finalize();
  return getenv("FAIL") != NULL;
}
