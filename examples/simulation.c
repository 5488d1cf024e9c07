/* A simulation whose grid is split by columns, and that writes it at every step with HDF5's defaults.
 *
 *     h5pcc -shlib -o simulation simulation.c
 *     hdf5lab tune -n 2 -- ./simulation
 */
#include <hdf5.h>
#include <mpi.h>
#include <stdio.h>

enum { STEPS = 10, ROWS = 20000, OWN_COLUMNS = 8 };

static double grid[ROWS][OWN_COLUMNS];

int main(int argc, char **argv) {
  int rank, ranks, failed = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
  hid_t file = H5Fcreate("simulation.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
  hsize_t whole[] = {ROWS, OWN_COLUMNS * ranks}, own[] = {ROWS, OWN_COLUMNS}, start[] = {0, OWN_COLUMNS * rank};
  hid_t in_file = H5Screate_simple(2, whole, NULL), in_memory = H5Screate_simple(2, own, NULL);
  H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, own, NULL);

  for (int step = 0; step < STEPS; step++) {
    for (int row = 0; row < ROWS; row++)
      for (int column = 0; column < OWN_COLUMNS; column++) grid[row][column] += row + start[1] + column;
    char name[32];
    snprintf(name, sizeof name, "step%d", step);
    hid_t dataset = H5Dcreate2(file, name, H5T_NATIVE_DOUBLE, in_file, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    failed |= H5Dwrite(dataset, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, grid) < 0;
    H5Dclose(dataset);
  }

  H5Sclose(in_memory);
  H5Sclose(in_file);
  H5Pclose(access);
  failed |= H5Fclose(file) < 0;
  MPI_Finalize();
  return failed;
}
