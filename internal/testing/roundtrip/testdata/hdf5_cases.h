/* Short forms of what most cases do. Transfers are macros, so that their place is a line of the case. */
#include <hdf5.h>

#include "cases.h"

#define DIMS(...) ((hsize_t[]){__VA_ARGS__})
#define DEFAULT H5P_DEFAULT
#define DOUBLE H5T_NATIVE_DOUBLE
#define WRITE(dataset, type, buffer) OK(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, DEFAULT, buffer))
#define READ(dataset, type, buffer) OK(H5Dread(dataset, type, H5S_ALL, H5S_ALL, DEFAULT, buffer))

enum { N = 1000 };
__attribute__((unused)) static double values[64 * N];

static inline hid_t new_file(const char *name) { return OK(H5Fcreate(name, H5F_ACC_TRUNC, DEFAULT, DEFAULT)); }
static inline hid_t new_group(hid_t at, const char *name) { return OK(H5Gcreate2(at, name, DEFAULT, DEFAULT, DEFAULT)); }
static inline hid_t new_list(hid_t class) { return OK(H5Pcreate(class)); }
static inline hid_t line_of(hsize_t count) { return OK(H5Screate_simple(1, &count, NULL)); }
static inline hid_t plane_of(hsize_t rows, hsize_t columns) { return OK(H5Screate_simple(2, DIMS(rows, columns), NULL)); }
static inline hid_t open_dataset(hid_t at, const char *name) { return OK(H5Dopen2(at, name, DEFAULT)); }

static inline hid_t new_dataset(hid_t at, const char *name, hid_t type, hid_t space, hid_t creation) {
  return OK(H5Dcreate2(at, name, type, space, DEFAULT, creation, DEFAULT));
}

/* A contiguous dataset of N doubles. */
static inline hid_t new_vector(hid_t at, const char *name) { return new_dataset(at, name, DOUBLE, line_of(N), DEFAULT); }

static inline hid_t chunks_of(int rank, const hsize_t *shape) {
  hid_t creation = new_list(H5P_DATASET_CREATE);
  OK(H5Pset_chunk(creation, rank, shape));
  return creation;
}

static inline hid_t deflated_chunks_of(int rank, const hsize_t *shape) {
  hid_t creation = chunks_of(rank, shape);
  OK(H5Pset_deflate(creation, 1));
  return creation;
}

static inline hid_t latest_format(void) {
  hid_t access = new_list(H5P_FILE_ACCESS);
  OK(H5Pset_libver_bounds(access, H5F_LIBVER_LATEST, H5F_LIBVER_LATEST));
  return access;
}

/* The dataset's space, with one block selected. */
static inline hid_t block_of(hid_t dataset, const hsize_t *start, const hsize_t *count) {
  hid_t space = OK(H5Dget_space(dataset));
  OK(H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, count, NULL));
  return space;
}

static inline hid_t text_type(size_t size) {
  hid_t type = OK(H5Tcopy(H5T_C_S1));
  OK(H5Tset_size(type, size));
  return type;
}

/* Closes a dataset and then its file. */
static inline void finish(hid_t dataset, hid_t file) {
  OK(H5Dclose(dataset));
  OK(H5Fclose(file));
}
