/* Programs that careless observing or tuning would harm. The first argument picks one. */
#include <hdf5.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SIZES(...) ((hsize_t[]){__VA_ARGS__})
#define MUST(call) ((call) < 0 ? exit(3) : (void)0)

static int rank, ranks;
static char **arguments;
static double values[1 << 18];

static hid_t start_mpi(void) {
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
  return access;
}

static void end_mpi(hid_t access) {
  H5Pclose(access);
  if (rank == 0) puts("done");
  MPI_Finalize();
}

static hid_t create(const char *name, hid_t access) { return H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, access); }

static hid_t add(hid_t file, const char *name, hsize_t rows, hsize_t columns, hid_t creation) {
  hid_t space = H5Screate_simple(2, SIZES(rows, columns), NULL);
  hid_t dataset = H5Dcreate2(file, name, H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, creation, H5P_DEFAULT);
  H5Sclose(space);
  return dataset;
}

static void write_all(hid_t dataset) {
  MUST(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
}

static void write_block(hid_t dataset, const hsize_t *start, const hsize_t *count) {
  hid_t in_file = H5Dget_space(dataset), in_memory = H5Screate_simple(2, count, NULL);
  H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, count, NULL);
  MUST(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, values));
  H5Sclose(in_memory);
  H5Sclose(in_file);
}

/* The planes that are not written keep the fill value. */
static void planes(void) {
  hid_t creation = H5Pcreate(H5P_DATASET_CREATE), file = create("out.h5", H5P_DEFAULT);
  H5Pset_fill_value(creation, H5T_NATIVE_DOUBLE, &(double){-999});
  hid_t dataset = add(file, "d", 32, 1 << 16, creation);
  for (int plane = 0; plane < atoi(arguments[0]); plane++) write_block(dataset, SIZES(plane, 0), SIZES(1, 1 << 16));
  H5Dclose(dataset);
  MUST(H5Fclose(file));
}

/* Blocks of columns are dealt out in turn, so an odd number leaves two ranks with unequal work. */
static void columns(void) {
  hid_t access = start_mpi(), file = create("out.h5", access);
  int blocks = atoi(arguments[0]);
  hid_t dataset = add(file, "d", 20000, 4 * blocks, H5P_DEFAULT);
  for (int block = rank; block < blocks; block += ranks) write_block(dataset, SIZES(0, 4 * block), SIZES(20000, 4));
  H5Dclose(dataset);
  H5Fclose(file);
  end_mpi(access);
}

/* With a large chunk cache, all the compressing is left to the closing, and that to HDF5. */
static void unclosed(void) {
  if (!strcmp(arguments[0], "finalize")) MPI_Init(NULL, NULL);
  hid_t creation = H5Pcreate(H5P_DATASET_CREATE), file = create("out.h5", H5P_DEFAULT);
  for (size_t i = 0; i < sizeof values / sizeof *values; i++) values[i] = rand() % 100;
  H5Pset_chunk(creation, 2, SIZES(1, 1 << 14));
  H5Pset_deflate(creation, 4);
  write_all(add(file, "d", 16, 1 << 14, creation));
  if (!strcmp(arguments[0], "H5close")) MUST(H5close());
  if (!strcmp(arguments[0], "finalize")) MPI_Finalize();
}

static void named(void) {
  hid_t access = start_mpi(), file = create(arguments[0], access), dataset = add(file, "d", 100, 100, H5P_DEFAULT);
  values[0] = getpid();
  write_all(dataset);
  H5Dclose(dataset);
  H5Fclose(file);
  end_mpi(access);
}

/* With collective metadata reads, all ranks open a dataset and one writes it. */
static void one_rank_writes(void) {
  hid_t access = start_mpi();
  H5Pset_all_coll_metadata_ops(access, 1);
  hid_t file = create("out.h5", access);
  H5Dclose(add(file, "time", 1, 100, H5P_DEFAULT));
  H5Dclose(add(file, "other", 1, 100, H5P_DEFAULT));
  H5Fclose(file);
  file = H5Fopen("out.h5", H5F_ACC_RDWR, access);
  hid_t time = H5Dopen2(file, "time", H5P_DEFAULT);
  H5Fflush(file, H5F_SCOPE_GLOBAL);
  if (rank == atoi(arguments[0])) write_all(time);
  MUST(H5Dclose(H5Dopen2(file, "other", H5P_DEFAULT)));
  H5Dclose(time);
  H5Fclose(file);
  end_mpi(access);
}

static void many_open(void) {
  static hid_t datasets[6000];
  hid_t access = start_mpi();
  H5Pset_all_coll_metadata_ops(access, 1);
  hid_t file = create("out.h5", access);
  for (int i = 0; i < 6000; i++) {
    char name[16];
    snprintf(name, sizeof name, "d%d", i);
    datasets[i] = add(file, name, 1, 10, H5P_DEFAULT);
  }
  for (int i = rank; i < 6000; i += ranks) write_all(datasets[i]);
  for (int i = 0; i < 6000; i++) H5Dclose(datasets[i]);
  MUST(H5Fclose(file));
  end_mpi(access);
}

/* The ranks write alike. Then rank 0 looks at the file alone, through a communicator of its own. */
static void reopens(void) {
  hid_t access = start_mpi(), file = create("out.h5", access), dataset = add(file, "d", 100, 4 * ranks, H5P_DEFAULT);
  write_block(dataset, SIZES(0, 4 * rank), SIZES(100, 4));
  H5Dclose(dataset);
  H5Fclose(file);
  if (rank == 0) {
    H5Pset_fapl_mpio(access, MPI_COMM_SELF, MPI_INFO_NULL);
    file = H5Fopen("out.h5", H5F_ACC_RDONLY, access);
    dataset = H5Dopen2(file, "d", H5P_DEFAULT);
    MUST(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    H5Dclose(dataset);
    H5Fclose(file);
  }
  end_mpi(access);
}

/* Rank 1 never comes to the flush. */
static void hangs(void) {
  hid_t access = start_mpi(), file = create("out.h5", access);
  write_all(add(file, "d", 10, 10, H5P_DEFAULT));
  if (rank == 1) pause();
  H5Fflush(file, H5F_SCOPE_GLOBAL);
}

static void ends_abruptly(void) {
  write_all(add(create("out.h5", H5P_DEFAULT), "d", 10, 100, H5P_DEFAULT));
  if (!strcmp(arguments[0], "signal")) raise(SIGKILL);
  _exit(0);
}

static herr_t dawdle(hid_t group, const char *name, const H5L_info_t *info, void *unused) {
  (void)info, (void)unused;
  hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT);
  write_all(dataset);
  sleep(1);
  return H5Dclose(dataset);
}

static void iterates(void) {
  hid_t file = create("out.h5", H5P_DEFAULT), group = H5Gcreate2(file, "./g/", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  H5Dclose(add(group, "d", 10, 100, H5P_DEFAULT));
  MUST(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, NULL, dawdle, NULL));
}

/* Many datasets of 16 KiB, each filled and then written in two halves. */
static void small(void) {
  hid_t creation = H5Pcreate(H5P_DATASET_CREATE), access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fill_value(creation, H5T_NATIVE_DOUBLE, &(double){-1});
  H5Pset_sieve_buf_size(access, 0);
  H5Pset_libver_bounds(access, H5F_LIBVER_LATEST, H5F_LIBVER_LATEST);
  hid_t file = create("out.h5", access);
  for (int i = 0; i < 40; i++) {
    char name[16];
    snprintf(name, sizeof name, "d%d", i);
    hid_t dataset = add(file, name, 2, 1024, creation);
    for (int row = 0; row < 2; row++) write_block(dataset, SIZES(row, 0), SIZES(1, 1024));
    H5Dclose(dataset);
  }
  H5Fclose(file);
}

static void writes_chunks(void) {
  hid_t creation = H5Pcreate(H5P_DATASET_CREATE), file = create("out.h5", H5P_DEFAULT);
  H5Pset_chunk(creation, 2, SIZES(100, 100));
  MUST(H5Dwrite_chunk(add(file, "d", 100, 100, creation), H5P_DEFAULT, 0, SIZES(0, 0), 80000, values));
}

/* A replay does not have the log driver. */
static void logs_its_io(void) {
  hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  MUST(H5Pset_fapl_log(access, "io.log", 0, 0));
  write_all(add(create("out.h5", access), "d", 100, 100, H5P_DEFAULT));
}

/* Rank 0 makes the file alone. The ranks then take turns at it, and at last each half of them shares another. */
static void takes_turns(void) {
  hid_t access = start_mpi();
  char name[16];
  if (rank == 0) {
    usleep(100000);
    H5Fclose(create("turns.h5", H5P_DEFAULT));
  }
  for (int turn = 0; turn < 2 * ranks; turn++) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (turn % ranks != ranks - 1 - rank) continue;
    hid_t file = H5Fopen("turns.h5", H5F_ACC_RDWR, H5P_DEFAULT);
    snprintf(name, sizeof name, "turn%d", turn);
    hid_t dataset = add(file, name, 100, 1000, H5P_DEFAULT);
    write_all(dataset);
    H5Dclose(dataset);
    H5Fclose(file);
  }
  MPI_Comm half;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
  H5Pset_fapl_mpio(access, half, MPI_INFO_NULL);
  snprintf(name, sizeof name, "half%d.h5", rank % 2);
  if (rank == 0) sleep(1); /* the rank that shares its file waits for this inside HDF5 */
  hid_t file = create(name, access), dataset = add(file, "d", ranks, 100, H5P_DEFAULT);
  write_block(dataset, SIZES(rank, 0), SIZES(1, 100));
  H5Dclose(dataset);
  H5Fclose(file);
  end_mpi(access);
}

static void loops(void) {
  hid_t file = create("out.h5", H5P_DEFAULT), datasets[3];
  for (int i = 0; i < 3; i++) datasets[i] = add(file, (const char *[]){"u", "v", "w"}[i], 1000, 4 << i, H5P_DEFAULT);
  for (long call = 0; call < atol(arguments[0]); call++)
    write_block(datasets[call % 3], SIZES(call / 3 % 1000, 0), SIZES(1, 4 << call % 3));
  if (arguments[1]) raise(SIGKILL);
  puts("done");
}

static void reads_input(void) {
  if (scanf("%lf", values) != 1) exit(4);
  write_all(add(create("out.h5", H5P_DEFAULT), "d", 1, 1, H5P_DEFAULT));
}

int main(int argc, char **argv) {
#define PROGRAM(name) \
  if (argc > 1 && !strcmp(argv[1], #name)) return arguments = argv + 2, name(), 0
  PROGRAM(planes);
  PROGRAM(columns);
  PROGRAM(unclosed);
  PROGRAM(named);
  PROGRAM(one_rank_writes);
  PROGRAM(many_open);
  PROGRAM(reopens);
  PROGRAM(hangs);
  PROGRAM(ends_abruptly);
  PROGRAM(iterates);
  PROGRAM(small);
  PROGRAM(writes_chunks);
  PROGRAM(logs_its_io);
  PROGRAM(takes_turns);
  PROGRAM(loops);
  PROGRAM(reads_input);
  return 2;
}
