/* Has one call for each edit of C. Its argument is the number of rows. */
#include <hdf5.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) \
  if ((call) < 0) abort()

enum { COLUMNS = 512 };

/* The helpers go above this comment. */
int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  hsize_t rows = atoi(argv[1]), dims[] = {2 * rows, COLUMNS}, mine[] = {rows, COLUMNS}, start[] = {rank * rows, 0};
  hsize_t chunk[] = {1, 64}, flat = rows * COLUMNS, most[] = {H5S_UNLIMITED, COLUMNS};
  double *values = calloc(flat + 1, sizeof *values), sum = 0;
  for (hsize_t i = 0; i < flat; i++) values[i] = i % 977 + rank;
  hid_t fapl = H5Pcreate(H5P_FILE_ACCESS), dcpl = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
  H5Pset_chunk(dcpl, 2, chunk);
  hid_t file = H5Fcreate("out.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl), memory = H5Screate_simple(1, &flat, NULL);
  hid_t space = H5Screate_simple(2, dims, rows ? NULL : most), growing = H5Screate_simple(2, dims, most);
  hid_t fixed = H5Dcreate2(file, "fixed, (", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT,
                           dcpl /* , */, H5P_DEFAULT);
  hid_t grows = H5Dcreate2(file, "grows", H5T_NATIVE_DOUBLE, growing, H5P_DEFAULT, dcpl, H5P_DEFAULT);
  H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, mine, NULL);
  for (int i = 0; i < 3; i++) {
    CHECK(H5Dwrite(fixed, H5T_NATIVE_DOUBLE, memory, space, H5P_DEFAULT, values));
    H5Fflush(file, H5F_SCOPE_GLOBAL);
  }
  if (rank == 0) {
    H5Dread(fixed, H5T_NATIVE_DOUBLE, memory, space, H5P_DEFAULT, values);
    for (hsize_t i = 0; i < flat; i++) sum += values[i] * (i % 5);
    printf("%.0f\n", sum);
  }
  H5Dclose(fixed);
  H5Dclose(grows);
  H5Fclose(file);
  free(values);
  return MPI_Finalize();
}
