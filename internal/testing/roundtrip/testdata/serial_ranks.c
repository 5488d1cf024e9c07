/* Ranks that use no MPI-IO. On Debian they are linked with the serial HDF5. */
#include <mpi.h>

#include "hdf5_cases.h"

static int start(void) {
  int rank;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

CASE(a_file_each, "ranks=3") {
  char name[] = {'0' + start(), '.', 'h', '5', 0};
  hid_t file = new_file(name), x = new_vector(file, "x");
  WRITE(x, DOUBLE, values);
  finish(x, file);
  MPI_Finalize();
}

CASE(all_read_one_input, "ranks=3 after=a_file_each") {
  start();
  hid_t file = OK(H5Fopen("0.h5", H5F_ACC_RDONLY, DEFAULT)), x = open_dataset(file, "x");
  READ(x, DOUBLE, values);
  finish(x, file);
  MPI_Finalize();
}

CASE(one_file_in_turn, "ranks=3") {
  int rank = start();
  for (int turn = 0; turn < 3; turn++) {
    if (turn == rank) {
      char name[] = {'x', '0' + rank, 0};
      hid_t file = rank ? OK(H5Fopen("a.h5", H5F_ACC_RDWR, DEFAULT)) : new_file("a.h5"), x = new_vector(file, name);
      WRITE(x, DOUBLE, values);
      finish(x, file);
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Finalize();
}
