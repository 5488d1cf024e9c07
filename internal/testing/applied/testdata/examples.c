/* The examples of advice for C. Each goes in at its mark, so without them some names are unused. */
#pragma GCC diagnostic ignored "-Wunused"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wunused-function"
#include <hdf5.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *path = "data.h5", *name = "values";
static hsize_t n, columns = 16;
static double *values, row[16], sum;
static hid_t fapl = H5P_DEFAULT, dapl = H5P_DEFAULT;
static int rank;
struct entry {
  char name[32];
  double value;
};

static void compute(double *to, hsize_t i) {
  for (hsize_t c = 0; c < columns; c++) to[c] = (i * 7 + c) % 1001;
}

static void use(const double *from, hsize_t count) {
  for (hsize_t i = 0; i < count; i++) sum = (long long)(sum * 3 + from[i]) % 1000003;
}

static void move_rows(hid_t dataset, hsize_t first, hsize_t count, double *rows, int writes) {
  hid_t space = H5Dget_space(dataset), memory = H5Screate_simple(2, (hsize_t[]){count, columns}, NULL);
  H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){first, 0}, NULL, (hsize_t[]){count, columns}, NULL);
  if (writes) H5Dwrite(dataset, H5T_NATIVE_DOUBLE, memory, space, H5P_DEFAULT, rows);
  else H5Dread(dataset, H5T_NATIVE_DOUBLE, memory, space, H5P_DEFAULT, rows);
  H5Sclose(space), H5Sclose(memory);
}

static void read_part(hid_t dataset, hsize_t i) { move_rows(dataset, i, 1, row, 0), use(row, columns); }
static void write_part(hid_t dataset, hsize_t i) { compute(row, i), move_rows(dataset, i, 1, row, 1); }

static void append_rows(hid_t dataset, hsize_t first, hsize_t count, double *rows) {
  H5Dset_extent(dataset, (hsize_t[]){first + count, columns});
  move_rows(dataset, first, count, rows, 1);
}

static const char *name_of(hsize_t i) {
  static char text[32];
  snprintf(text, sizeof text, "part%08llu", (unsigned long long)i);
  return text;
}

/* Rank 0 has the even columns in two parts, and rank 1 the odd ones in one. */
static void select_part(hid_t space, int i) {
  H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){i * n / 2, rank}, (hsize_t[]){1, 2},
                      (hsize_t[]){rank ? n : n / 2, columns / 2}, NULL);
}

static hid_t create(hid_t file, hid_t type, int dimensions, hsize_t rows, int chunked) {
  hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
  if (chunked) H5Pset_chunk(creation, 2, (hsize_t[]){1024, columns});
  hid_t space = H5Screate_simple(dimensions, (hsize_t[]){rows, columns},
                                 (hsize_t[]){chunked ? H5S_UNLIMITED : rows, columns});
  return H5Dcreate2(file, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
}

static herr_t show_attribute(hid_t group, const char *own, const H5A_info_t *info, void *unused) {
  (void)info, (void)unused;
  hid_t attribute = H5Aopen(group, own, H5P_DEFAULT);
  H5Aread(attribute, H5T_NATIVE_DOUBLE, row), use(row, 1);
  return H5Aclose(attribute);
}

static herr_t show_dataset(hid_t file, const char *own, const H5L_info_t *info, void *unused) {
  (void)info, (void)unused;
  hid_t dataset = H5Dopen2(file, own, H5P_DEFAULT), type = H5T_NATIVE_DOUBLE;
  if (!strcmp(own, "entries")) H5Tinsert(type = H5Tcreate(H5T_COMPOUND, sizeof(double)), "value", 0, H5T_NATIVE_DOUBLE);
  H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
  use(values, H5Sget_simple_extent_npoints(H5Dget_space(dataset)));
  return H5Dclose(dataset);
}

enum { SIDE = 64 };

static void read_slices(hid_t dataset, hsize_t first, hsize_t count, double *to) {
  hsize_t shape[] = {count, 2, SIDE, SIDE};
  hid_t space = H5Dget_space(dataset);
  H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){first, 0, 0, 0}, NULL, shape, NULL);
  H5Dread(dataset, H5T_NATIVE_DOUBLE, H5Screate_simple(4, shape, NULL), space, H5P_DEFAULT, to);
}

/* Each slice has a frame from each of two chunked sources. */
static void make_virtual(void) {
  hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, fapl), type = H5T_NATIVE_DOUBLE;
  hid_t mapping = H5Pcreate(H5P_DATASET_CREATE), chunked = H5Pcreate(H5P_DATASET_CREATE);
  hid_t whole = H5Screate_simple(4, (hsize_t[]){n, 2, SIDE, SIDE}, NULL);
  hid_t part = H5Screate_simple(3, (hsize_t[]){n, SIDE, SIDE}, NULL);
  double *frames = malloc(n * SIDE * SIDE * sizeof *frames);
  H5Pset_chunk(chunked, 3, (hsize_t[]){1, SIDE, SIDE});
  for (hsize_t source = 0; source < 2; source++) {
    for (hsize_t i = 0; i < n * SIDE * SIDE; i++) frames[i] = (i + source) % 1001;
    hid_t dataset = H5Dcreate2(file, name_of(source), type, part, H5P_DEFAULT, chunked, H5P_DEFAULT);
    H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, frames);
    H5Sselect_hyperslab(whole, H5S_SELECT_SET, (hsize_t[]){0, source, 0, 0}, NULL, (hsize_t[]){n, 1, SIDE, SIDE}, NULL);
    H5Pset_virtual(mapping, whole, ".", name_of(source), part);
  }
  H5Dcreate2(file, name, type, whole, H5P_DEFAULT, mapping, H5P_DEFAULT);
}

static herr_t use_link(hid_t group, const char *link, const H5L_info_t *info, void *unused) {
  (void)group, (void)info, (void)unused;
  row[0] = atoi(link + strlen("part")), use(row, 1);
  return 0;
}

enum { CHUNK_ROWS = 10 };

static hid_t create_compressed(hid_t file) {
  hid_t creation = H5Pcreate(H5P_DATASET_CREATE), space = H5Screate_simple(2, (hsize_t[]){n, columns}, NULL);
  H5Pset_chunk(creation, 2, (hsize_t[]){CHUNK_ROWS, columns}), H5Pset_deflate(creation, 4);
  return H5Dcreate2(file, name, H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, creation, H5P_DEFAULT);
}

#define IS(text) (!strcmp(rewrite, text))

static void read_input(const char *rewrite) {
  hid_t file = H5Fopen(path, H5F_ACC_RDONLY, fapl), dataset = H5Dopen2(file, name, dapl), space = H5Dget_space(dataset);
  if (IS("read-block")) {
    hsize_t *wanted = malloc(n * sizeof *wanted);
    for (hsize_t i = 0; i < n; i++) wanted[i] = (i + 7) % n * columns + i % 5; /* in no order */
    // EXAMPLE read-block
    use(values, n);
  } else if (IS("by-slices")) {
    hsize_t slice_elements = 2 * SIDE * SIDE;
    values = calloc(n * slice_elements, sizeof *values);
    // EXAMPLE by-slices
    use(values, n * slice_elements);
  } else if (IS("read-once")) {
    int passes = 5;
    // EXAMPLE read-once
  } else if (IS("read-runs")) {
    hsize_t *wanted = malloc(n * sizeof *wanted), *order = malloc(n * sizeof *order);
    for (hsize_t i = 0; i < n; i++) wanted[i] = i * 7 % n, order[wanted[i]] = i;
    wanted[order[n / 2]]++; /* a gap, and a row that comes twice */
    // EXAMPLE read-runs
    use(values, n * columns);
  } else if (IS("one-selection")) {
    hsize_t(*points)[2] = malloc(n * sizeof *points);
    for (hsize_t i = 0; i < n; i++) points[i][0] = i, points[i][1] = i * i % 13;
    // EXAMPLE one-selection
    use(values, n);
  } else if (IS("same-shape")) {
    hsize_t count[2] = {n, columns};
    // EXAMPLE same-shape
    use(values, n * columns);
  } else {
    n *= columns;
    // EXAMPLE broadcast
    use(values, n);
  }
  H5Dclose(dataset), H5Fclose(file);
}

static void write_dataset(const char *rewrite, hid_t file) {
  int grows = IS("final-size") || IS("join"), own_parts = 2 - rank;
  hid_t dataset = create(file, IS("file-type") ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE, 2, grows ? 0 : n, grows);
  hid_t space = H5Dget_space(dataset), memory = H5S_ALL, dxpl = H5Pcreate(H5P_DATASET_XFER);
  if (IS("flush-less")) {
    // EXAMPLE flush-less
  } else if (IS("final-size")) {
    // EXAMPLE final-size
  } else if (IS("write-block")) {
    // EXAMPLE write-block
  } else if (IS("join")) {
    // EXAMPLE join
  } else if (IS("file-type")) {
    n *= columns;
    // EXAMPLE file-type
  } else {
    memory = H5Screate_simple(2, (hsize_t[]){rank ? n : n / 2, columns / 2}, NULL);
    // EXAMPLE match-calls
  }
  H5Dclose(dataset);
}

static void write_output(const char *rewrite) {
  hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
  if (IS("one-dataset")) {
    hid_t memory = H5Screate_simple(1, &columns, NULL);
    // EXAMPLE one-dataset
  } else if (IS("flush-file")) {
    hid_t datasets[8];
    hsize_t count = 8;
    for (hsize_t s = 0; s < count; s++) name = name_of(s), datasets[s] = create(file, H5T_NATIVE_DOUBLE, 2, n, 0);
    for (hsize_t i = 0; i < n; i++) {
      // EXAMPLE flush-file
    }
  } else if (IS("copy-chunks")) {
    hid_t source = H5Dopen2(H5Fopen("source.h5", H5F_ACC_RDONLY, fapl), name, dapl), target = create_compressed(file);
    hsize_t chunk_rows = CHUNK_ROWS;
    // EXAMPLE copy-chunks
  } else if (IS("one-table")) {
    hid_t group = file, scalar = H5Screate(H5S_SCALAR);
    struct entry *entries = calloc(n, sizeof *entries);
    for (hsize_t i = 0; i < n; i++) strcpy(entries[i].name, name_of(i)), entries[i].value = i % 97;
    // EXAMPLE one-table
  } else {
    write_dataset(rewrite, file);
  }
  H5Fclose(file);
}

int main(int argc, char **argv) {
  const char *rewrite = argv[1], *mode = argv[2];
  n = atoi(argv[argc - 1]);
  values = malloc(n * columns * sizeof *values);
  for (hsize_t i = 0; i < n; i++) compute(values + i * columns, i);
  int reads = IS("keep-open") || IS("read-block") || IS("same-shape") || IS("by-slices") || IS("broadcast") ||
              IS("read-once") || IS("read-runs") || IS("one-selection");
  int uses_mpi = !strcmp(mode, "run") && (IS("match-calls") || IS("broadcast"));
  if (uses_mpi) {
    MPI_Init(NULL, NULL), MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    H5Pset_fapl_mpio(fapl = H5Pcreate(H5P_FILE_ACCESS), MPI_COMM_WORLD, MPI_INFO_NULL);
  }
  if (!strcmp(mode, "make") && IS("by-slices")) {
    make_virtual();
  } else if (!strcmp(mode, "make") && IS("iterate")) {
    hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    for (hsize_t i = 0; i < n; i++) H5Gclose(H5Gcreate2(file, name_of(i), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  } else if (!strcmp(mode, "make") && IS("copy-chunks")) {
    hid_t file = H5Fcreate("source.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    H5Dwrite(create_compressed(file), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
  } else if (!strcmp(mode, "make")) {
    hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, fapl), type = H5T_NATIVE_DOUBLE;
    hid_t dataset = IS("read-block") ? create(file, type, 1, n * columns, 0) : create(file, type, 2, n, 1);
    H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
  } else if (!strcmp(mode, "show")) {
    hid_t file = H5Fopen(path, H5F_ACC_RDONLY, fapl);
    H5Aiterate2(file, H5_INDEX_NAME, H5_ITER_INC, NULL, show_attribute, NULL);
    H5Literate(file, H5_INDEX_NAME, H5_ITER_INC, NULL, show_dataset, NULL);
  } else if (IS("keep-open")) {
    // EXAMPLE keep-open
  } else if (IS("iterate")) {
    hid_t group = H5Fopen(path, H5F_ACC_RDONLY, fapl);
    // EXAMPLE iterate
  } else if (reads) {
    memset(values, 1, n * columns * sizeof *values);
    read_input(rewrite);
  } else {
    write_output(rewrite);
  }
  if (rank == uses_mpi) printf("%.0f\n", sum);
  return uses_mpi ? MPI_Finalize() : 0;
}
