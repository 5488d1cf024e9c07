/* Computes for a minute, and between its steps writes a grid that is split by columns. */
#include <hdf5.h>
#include <mpi.h>
#include <stdio.h>

enum { STEPS = 20, ROWS = 80000, OWN = 8, SECONDS = 3 };
static double grid[ROWS][OWN];

int main(void) {
  int rank, ranks, failed = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
  hid_t file = H5Fcreate("grid.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
  hsize_t own[] = {ROWS, OWN};
  hid_t in_file = H5Screate_simple(2, (hsize_t[]){ROWS, OWN * ranks}, NULL), in_memory = H5Screate_simple(2, own, NULL);
  H5Sselect_hyperslab(in_file, H5S_SELECT_SET, (hsize_t[]){0, OWN * rank}, NULL, own, NULL);
  for (int step = 0; step < STEPS; step++) {
    /* The ranks' work is uneven, as in any simulation. */
    for (double end = MPI_Wtime() + SECONDS - 0.1 * ((step + rank) % 2); MPI_Wtime() < end;)
      for (int row = 0; row < ROWS; row++) grid[row][row % OWN] = step + row;
    char name[16];
    snprintf(name, sizeof name, "step%d", step);
    hid_t dataset = H5Dcreate2(file, name, H5T_NATIVE_DOUBLE, in_file, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    failed |= H5Dwrite(dataset, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, grid) < 0; /* the slow line */
    H5Dclose(dataset);
  }
  failed |= H5Fclose(file) < 0;
  H5Pclose(access);
  MPI_Finalize();
  return failed;
}
