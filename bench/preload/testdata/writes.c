/* writes FILE DRIVER ROWS COLUMNS CALLS DATASETS: writes tiles of doubles, and prints the seconds that the loop took.
 * The tiles go round a few places of one dataset, or with DATASETS = many each into a dataset of its own. */
#include <hdf5.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PLACES = 200 };

int main(int argc, char **argv) {
  if (argc != 7) return 2;
  MPI_Init(&argc, &argv);
  hsize_t rows = atol(argv[3]), columns = atol(argv[4]), whole[] = {PLACES, rows, columns}, tile[] = {1, rows, columns};
  int calls = atoi(argv[5]), many = !strcmp(argv[6], "many"), failed = 0;
  double *values = calloc(rows * columns, sizeof *values);
  hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  if (!strcmp(argv[2], "mpi-io")) H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
  hid_t file = H5Fcreate(argv[1], H5F_ACC_TRUNC, H5P_DEFAULT, access);
  hid_t in_file = H5Screate_simple(3, whole, NULL), in_memory = H5Screate_simple(3, tile, NULL);
  hid_t one = H5Dcreate2(file, "one", H5T_NATIVE_DOUBLE, in_file, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);

  double start = MPI_Wtime();
  for (int call = 0; call < calls; call++) {
    char name[32];
    snprintf(name, sizeof name, "tile%d", call);
    hid_t dataset = many ? H5Dcreate2(file, name, H5T_NATIVE_DOUBLE, in_memory, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT) : one;
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, (hsize_t[]){call % PLACES, 0, 0}, NULL, tile, NULL);
    failed |= H5Dwrite(dataset, H5T_NATIVE_DOUBLE, in_memory, many ? in_memory : in_file, H5P_DEFAULT, values) < 0;
    if (many) H5Dclose(dataset);
  }
  printf("%.9f\n", MPI_Wtime() - start);

  H5Dclose(one);
  H5Fclose(file);
  MPI_Finalize();
  return failed | remove(argv[1]);
}
