/* Ranks with a parallel HDF5. */
#include <mpi.h>

#include "hdf5_cases.h"

static int rank, ranks;

static void start(void) {
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
}

static hid_t access_by(MPI_Comm group, MPI_Info hints) {
  hid_t access = new_list(H5P_FILE_ACCESS);
  OK(H5Pset_fapl_mpio(access, group, hints));
  return access;
}

static hid_t start_with_file(void) {
  start();
  return OK(H5Fcreate("a.h5", H5F_ACC_TRUNC, DEFAULT, access_by(MPI_COMM_WORLD, MPI_INFO_NULL)));
}

static void end(hid_t dataset, hid_t file) {
  finish(dataset, file);
  MPI_Finalize();
}

static hid_t together(void) {
  hid_t transfer = new_list(H5P_DATASET_XFER);
  OK(H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE));
  return transfer;
}

static hid_t row_of(hid_t dataset, int row) { return block_of(dataset, DIMS(row, 0), DIMS(1, N)); }

static hid_t write_rows(hid_t file, hid_t creation, hid_t transfer) {
  hid_t x = new_dataset(file, "x", DOUBLE, plane_of(ranks, N), creation);
  fill(values, N, STEPS);
  OK(H5Dwrite(x, DOUBLE, line_of(N), row_of(x, rank), transfer, values));
  return x;
}

CASE(collective, "quick ranks=2") {
  hid_t file = start_with_file();
  end(write_rows(file, DEFAULT, together()), file);
}

CASE(independent, "ranks=3") {
  hid_t file = start_with_file();
  end(write_rows(file, chunks_of(2, DIMS(1, N)), DEFAULT), file);
}

CASE(compressed, "ranks=2") {
  hid_t file = start_with_file();
  end(write_rows(file, deflated_chunks_of(2, DIMS(1, N)), together()), file);
}

CASE(restart, "ranks=2 after=collective") {
  start();
  hid_t access = access_by(MPI_COMM_WORLD, MPI_INFO_NULL);
  OK(H5Pset_all_coll_metadata_ops(access, 1));
  hid_t file = OK(H5Fopen("a.h5", H5F_ACC_RDONLY, access)), x = open_dataset(file, "x");
  OK(H5Dread(x, DOUBLE, line_of(N), row_of(x, (rank + 1) % ranks), together(), values));
  end(x, file);
}

CASE(idle_rank, "ranks=3") {
  hid_t file = start_with_file(), x = new_dataset(file, "x", DOUBLE, plane_of(ranks, N), DEFAULT);
  hid_t memory = line_of(N), part = row_of(x, rank);
  if (rank == 1) OK(H5Sselect_none(memory) | H5Sselect_none(part));
  OK(H5Dwrite(x, DOUBLE, memory, part, together(), values));
  end(x, file);
}

CASE(hints_and_chunk_options, "ranks=2") {
  MPI_Info hints;
  start();
  MPI_Info_create(&hints);
  MPI_Info_set(hints, "cb_buffer_size", "1048576");
  hid_t access = access_by(MPI_COMM_WORLD, hints), transfer = together();
  OK(H5Pset_coll_metadata_write(access, 1));
  OK(H5Pset_dxpl_mpio_chunk_opt(transfer, H5FD_MPIO_CHUNK_MULTI_IO));
  hid_t file = OK(H5Fcreate("a.h5", H5F_ACC_TRUNC, DEFAULT, access));
  end(write_rows(file, chunks_of(2, DIMS(2, N / 4)), transfer), file);
}

CASE(a_file_for_each_group, "ranks=4") {
  MPI_Comm group;
  start();
  const char *name = rank % 2 ? "odd.h5" : "even.h5";
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &group);
  MPI_Comm_rank(group, &rank);
  MPI_Comm_size(group, &ranks);
  hid_t file = OK(H5Fcreate(name, H5F_ACC_TRUNC, DEFAULT, access_by(group, MPI_INFO_NULL)));
  end(write_rows(file, DEFAULT, together()), file);
}

CASE(first_rank_adds_a_summary, "ranks=2") {
  hid_t file = start_with_file();
  finish(write_rows(file, DEFAULT, together()), file);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) {
    file = OK(H5Fopen("a.h5", H5F_ACC_RDWR, DEFAULT));
    hid_t summary = new_vector(file, "summary");
    WRITE(summary, DOUBLE, values);
    finish(summary, file);
  }
  MPI_Finalize();
}

#if H5_VERSION_GE(1, 14, 0)
CASE(collective_multi_dataset, "hdf5=1.14 ranks=2") {
  hid_t file = start_with_file(), both[2], parts[2], types[] = {DOUBLE, DOUBLE}, memory[] = {line_of(N), line_of(N)};
  for (int i = 0; i < 2; i++) {
    both[i] = new_dataset(file, i ? "y" : "x", DOUBLE, plane_of(ranks, N), DEFAULT);
    parts[i] = row_of(both[i], rank);
  }
  OK(H5Dwrite_multi(2, both, types, memory, parts, together(), (const void *[]){values, values}));
  OK(H5Dclose(both[0]));
  end(both[1], file);
}
#endif
