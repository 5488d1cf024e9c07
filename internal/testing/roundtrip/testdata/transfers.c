/* The forms of a transfer, and its property list. Each case prints the transfers that it makes, so that the recorder is
 * checked by code that it does not share. */
#include "hdf5_cases.h"

static void expect(const char *function, const char *datasets, int line) {
  char names[100], *rest = names;
  snprintf(names, sizeof names, "%s", datasets);
  while (rest) printf("%s %s transfers.c:%d\n", function, strsep(&rest, " "), line);
}

/* Each use has to stand on one line. */
#define TRANSFER(datasets, function, ...) (expect(#function, datasets, __LINE__), OK(function(__VA_ARGS__)))
#define WHOLE DOUBLE, H5S_ALL, H5S_ALL

CASE(lines_of_a_loop, "quick oracle") {
  hid_t file = new_file("a.h5"), x = new_vector(file, "x"), y = new_vector(new_group(file, "g"), "y");
  for (int i = 0; i < 50; i++) {
    TRANSFER("/x", H5Dwrite, x, WHOLE, DEFAULT, values);
    if (i % 3 == 0) TRANSFER("/g/y", H5Dwrite, y, WHOLE, DEFAULT, values);
    if (i % 7 == 0) TRANSFER("/x", H5Dread, x, WHOLE, DEFAULT, values);
  }
}

static void save(hid_t dataset, const char *path) {
  TRANSFER(path, H5Dwrite, dataset, WHOLE, DEFAULT, values);
}

CASE(one_line_for_many_datasets, "oracle") {
  hid_t file = new_file("a.h5");
  for (int i = 0; i < 20; i++) {
    char path[32];
    snprintf(path, sizeof path, "/step%d", i);
    hid_t x = new_vector(file, path);
    save(x, path);
    OK(H5Dclose(x));
  }
  OK(H5Fclose(file));
}

CASE(paths_across_openings, "oracle") {
  hid_t file = new_file("a.h5"), outer = new_group(file, "outer"), inner = new_group(outer, "inner");
  OK(H5Dclose(new_vector(inner, "x")));
  TRANSFER("/outer/inner/x", H5Dwrite, open_dataset(outer, "inner/x"), WHOLE, DEFAULT, values);
  TRANSFER("/outer/inner/x", H5Dread, open_dataset(inner, "/outer/inner/x"), WHOLE, DEFAULT, values);
  TRANSFER("/outer/inner/x", H5Dread, H5Oopen(inner, "x", DEFAULT), WHOLE, DEFAULT, values);
}

CASE(data_transform, "quick oracle") {
  hid_t file = new_file("a.h5"), x = new_vector(file, "x"), transfer = new_list(H5P_DATASET_XFER);
  OK(H5Pset_data_transform(transfer, "x*2+1"));
  TRANSFER("/x", H5Dwrite, x, WHOLE, transfer, values);
  OK(H5Pset_data_transform(transfer, "(x-1)/2"));
  TRANSFER("/x", H5Dread, x, WHOLE, transfer, values);
  finish(x, file);
}

CASE(conversion_buffer, "oracle") {
  static char conversion[4096], background[4096];
  hid_t file = new_file("a.h5"), transfer = new_list(H5P_DATASET_XFER);
  hid_t x = new_dataset(file, "x", H5T_IEEE_F32BE, line_of(64 * N), DEFAULT);
  OK(H5Pset_buffer(transfer, 16 << 20, NULL, NULL));
  TRANSFER("/x", H5Dwrite, x, WHOLE, transfer, values);
  OK(H5Pset_buffer(transfer, sizeof conversion, conversion, background));
  TRANSFER("/x", H5Dread, x, WHOLE, transfer, values);
  finish(x, file);
}

CASE(other_transfer_properties, "oracle") {
  hid_t file = new_file("a.h5"), x = new_vector(file, "x"), transfer = new_list(H5P_DATASET_XFER);
  OK(H5Pset_hyper_vector_size(transfer, 4096));
  OK(H5Pset_edc_check(transfer, H5Z_DISABLE_EDC));
  OK(H5Pset_btree_ratios(transfer, 0, 0.5, 1));
  TRANSFER("/x", H5Dwrite, x, WHOLE, transfer, values);
  TRANSFER("/x", H5Dread, x, WHOLE, H5Pcopy(transfer), values);
  finish(x, file);
}

CASE(direct_chunks, "quick oracle") {
  hid_t file = new_file("a.h5"), x = new_dataset(file, "x", DOUBLE, line_of(4 * N), chunks_of(1, DIMS(N)));
  for (hsize_t at = 0; at < 4 * N; at += N) TRANSFER("/x", H5Dwrite_chunk, x, DEFAULT, 0, &at, N * 8, values);
  TRANSFER("/x", H5Dread, x, WHOLE, DEFAULT, values);
  finish(x, file);
}

/* The last read fails unless the chunks that were written hold a valid stream. */
CASE(copied_compressed_chunks, "oracle") {
  hid_t file = new_file("a.h5"), creation = deflated_chunks_of(1, DIMS(N));
  hid_t x = new_dataset(file, "x", DOUBLE, line_of(4 * N), creation);
  hid_t y = new_dataset(file, "y", DOUBLE, line_of(4 * N), creation);
  fill(values, 4 * N, STEPS);
  TRANSFER("/x", H5Dwrite, x, WHOLE, DEFAULT, values);
  OK(H5Dflush(x));
  for (hsize_t at = 0, size; at < 4 * N; at += N) {
    uint32_t mask;
    OK(H5Dget_chunk_storage_size(x, &at, &size));
#if H5_VERSION_GE(2, 0, 0)
    /* From HDF5 2, this name stands for H5Dread_chunk2. */
    TRANSFER("/x", H5Dread_chunk, x, DEFAULT, &at, &mask, values, &(size_t){sizeof values});
#else
    TRANSFER("/x", H5Dread_chunk, x, DEFAULT, &at, &mask, values);
#endif
    TRANSFER("/y", H5Dwrite_chunk, y, DEFAULT, mask, &at, size, values);
  }
  TRANSFER("/y", H5Dread, y, WHOLE, DEFAULT, values);
}

CASE(chunk_that_skips_its_filter, "oracle") {
  hid_t file = new_file("a.h5"), x = new_dataset(file, "x", DOUBLE, line_of(N), deflated_chunks_of(1, DIMS(N)));
  TRANSFER("/x", H5Dwrite_chunk, x, DEFAULT, 1, DIMS(0), N * 8, values);
  OK(H5Dclose(x));
  x = open_dataset(file, "x");
  TRANSFER("/x", H5Dread, x, WHOLE, DEFAULT, values);
  finish(x, file);
}

#if H5_VERSION_GE(1, 14, 0)
CASE(block_memory, "hdf5=1.14 oracle") {
  hid_t file = new_file("a.h5"), x = new_vector(file, "x");
  TRANSFER("/x", H5Dwrite, x, DOUBLE, H5S_BLOCK, block_of(x, DIMS(100), DIMS(50)), DEFAULT, values);
  TRANSFER("/x", H5Dread, x, DOUBLE, H5S_BLOCK, H5S_ALL, DEFAULT, values);
  finish(x, file);
}

CASE(selection_in_the_list, "hdf5=1.14 oracle") {
  hid_t file = new_file("a.h5"), x = new_vector(file, "x"), transfer = new_list(H5P_DATASET_XFER);
  TRANSFER("/x", H5Dwrite, x, WHOLE, DEFAULT, values);
  OK(H5Pset_dataset_io_hyperslab_selection(transfer, 1, H5S_SELECT_SET, DIMS(20), NULL, DIMS(10), NULL));
  TRANSFER("/x", H5Dread, x, DOUBLE, H5S_BLOCK, H5S_PLIST, transfer, values);
  finish(x, file);
}

#define PAIR(...) ((hid_t[]){__VA_ARGS__})

CASE(multi_dataset, "hdf5=1.14 oracle") {
  hid_t file = new_file("a.h5"), both[] = {new_vector(file, "x"), new_vector(file, "y")};
  hid_t *types = PAIR(DOUBLE, H5T_NATIVE_FLOAT), *memory = PAIR(H5S_ALL, line_of(10));
  hid_t *parts = PAIR(H5S_ALL, block_of(both[1], DIMS(5), DIMS(10)));
  TRANSFER("/x /y", H5Dwrite_multi, 2, both, types, memory, parts, DEFAULT, (const void *[]){values, values + N});
  TRANSFER("/x /y", H5Dread_multi, 2, both, types, memory, parts, DEFAULT, (void *[]){values, values + N});
}

static void await(hid_t events) {
  size_t running;
  hbool_t has_failed;
  OK(H5ESwait(events, H5ES_WAIT_FOREVER, &running, &has_failed));
  REQUIRE(!has_failed);
  OK(H5ESclose(events));
}

CASE(asynchronous, "hdf5=1.14 oracle") {
  hid_t events = OK(H5EScreate()), file = OK(H5Fcreate_async("a.h5", H5F_ACC_TRUNC, DEFAULT, DEFAULT, events));
  hid_t group = OK(H5Gcreate_async(file, "g", DEFAULT, DEFAULT, DEFAULT, events));
  hid_t x = OK(H5Dcreate_async(group, "x", DOUBLE, line_of(N), DEFAULT, DEFAULT, DEFAULT, events));
  TRANSFER("/g/x", H5Dwrite_async, x, DOUBLE, H5S_ALL, H5S_ALL, DEFAULT, values, events);
  hid_t attribute = OK(H5Acreate_async(x, "scale", DOUBLE, line_of(1), DEFAULT, DEFAULT, events));
  OK(H5Awrite_async(attribute, DOUBLE, values, events));
  OK(H5Aclose_async(attribute, events));
  OK(H5Dclose_async(x, events));
  OK(H5Gclose_async(group, events));
  OK(H5Fflush_async(file, H5F_SCOPE_LOCAL, events));
  OK(H5Fclose_async(file, events));
  file = OK(H5Fopen_async("a.h5", H5F_ACC_RDONLY, DEFAULT, events));
  x = OK(H5Dopen_async(file, "g/x", DEFAULT, events));
  TRANSFER("/g/x", H5Dread_async, x, DOUBLE, H5S_ALL, H5S_ALL, DEFAULT, values, events);
  await(events);
  finish(x, file);
}

CASE(asynchronous_multi_dataset, "hdf5=1.14 oracle") {
  hid_t events = OK(H5EScreate()), file = new_file("a.h5"), both[] = {new_vector(file, "x"), new_vector(file, "y")};
  hid_t *types = PAIR(DOUBLE, DOUBLE), *all = PAIR(H5S_ALL, H5S_ALL);
  const void *sources[] = {values, values + N};
  void *targets[] = {values, values + N};
  TRANSFER("/x /y", H5Dwrite_multi_async, 2, both, types, all, all, DEFAULT, sources, events);
  TRANSFER("/x /y", H5Dread_multi_async, 2, both, types, all, all, DEFAULT, targets, events);
  await(events);
}
#endif
