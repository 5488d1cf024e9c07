/* Layouts, selections and filters. */
#include "hdf5_cases.h"

CASE(contiguous, "quick") {
  hid_t file = new_file("a.h5"), x = new_vector(file, "x");
  WRITE(x, DOUBLE, values);
  READ(x, DOUBLE, values);
  finish(x, file);
}

CASE(read_input, "quick after=contiguous") {
  hid_t file = OK(H5Fopen("a.h5", H5F_ACC_RDONLY, DEFAULT)), x = open_dataset(file, "x");
  for (hsize_t i = 0; i < N; i += 100) OK(H5Dread(x, DOUBLE, line_of(100), block_of(x, &i, DIMS(100)), DEFAULT, values));
  finish(x, file);
}

CASE(update_input, "after=contiguous") {
  hid_t file = OK(H5Fopen("a.h5", H5F_ACC_RDWR, DEFAULT)), x = open_dataset(file, "x"), y = new_vector(file, "y");
  READ(x, DOUBLE, values);
  WRITE(y, DOUBLE, values);
  OK(H5Dclose(y));
  finish(x, file);
}

CASE(compact_and_scalar, "") {
  hid_t file = new_file("a.h5"), creation = new_list(H5P_DATASET_CREATE);
  OK(H5Pset_layout(creation, H5D_COMPACT));
  WRITE(new_dataset(file, "small", DOUBLE, line_of(8), creation), DOUBLE, values);
  WRITE(new_dataset(file, "one", DOUBLE, H5Screate(H5S_SCALAR), DEFAULT), DOUBLE, values);
  WRITE(new_dataset(file, "null", DOUBLE, H5Screate(H5S_NULL), DEFAULT), DOUBLE, values);
  WRITE(new_dataset(file, "empty", DOUBLE, line_of(0), DEFAULT), DOUBLE, values);
}

CASE(append_and_shrink, "quick") {
  hid_t file = new_file("a.h5"), space = OK(H5Screate_simple(2, DIMS(0, 50), DIMS(H5S_UNLIMITED, 50)));
  hid_t x = new_dataset(file, "x", DOUBLE, space, chunks_of(2, DIMS(4, 50)));
  for (hsize_t row = 0; row < 30; row++) {
    OK(H5Dset_extent(x, DIMS(row + 1, 50)));
    OK(H5Dwrite(x, DOUBLE, line_of(50), block_of(x, DIMS(row, 0), DIMS(1, 50)), DEFAULT, values));
  }
  OK(H5Dset_extent(x, DIMS(17, 50)));
  finish(x, file);
}

CASE(strided, "") {
  hid_t file = new_file("a.h5"), space = plane_of(100, 100), x = new_dataset(file, "x", DOUBLE, space, DEFAULT);
  OK(H5Sselect_hyperslab(space, H5S_SELECT_SET, DIMS(1, 2), DIMS(10, 7), DIMS(9, 10), DIMS(2, 3)));
  OK(H5Dwrite(x, DOUBLE, line_of(540), space, DEFAULT, values));
  OK(H5Dread(x, DOUBLE, space, space, DEFAULT, values));
  finish(x, file);
}

CASE(ghost_cells, "") {
  hid_t file = new_file("a.h5"), memory = OK(H5Screate_simple(3, DIMS(12, 12, 12), NULL));
  hid_t x = new_dataset(file, "x", DOUBLE, H5Screate_simple(3, DIMS(10, 10, 10), NULL), DEFAULT);
  OK(H5Sselect_hyperslab(memory, H5S_SELECT_SET, DIMS(1, 1, 1), NULL, DIMS(10, 10, 10), NULL));
  OK(H5Dwrite(x, DOUBLE, memory, H5S_ALL, DEFAULT, values));
  finish(x, file);
}

CASE(combined_selections, "quick") {
  hid_t file = new_file("a.h5"), x = new_dataset(file, "x", DOUBLE, plane_of(60, 60), chunks_of(2, DIMS(16, 16)));
  H5S_seloper_t operators[] = {H5S_SELECT_OR, H5S_SELECT_AND, H5S_SELECT_XOR, H5S_SELECT_NOTB, H5S_SELECT_NOTA};
  for (int i = 0; i < 5; i++) {
    hid_t space = block_of(x, DIMS(0, 0), DIMS(30, 30));
    OK(H5Sselect_hyperslab(space, operators[i], DIMS(20, 10), NULL, DIMS(30, 40), NULL));
    OK(H5Dwrite(x, DOUBLE, line_of(H5Sget_select_npoints(space)), space, DEFAULT, values));
  }
  finish(x, file);
}

CASE(points, "") {
  hid_t file = new_file("a.h5"), space = plane_of(40, 40), x = new_dataset(file, "x", DOUBLE, space, DEFAULT);
  OK(H5Sselect_elements(space, H5S_SELECT_SET, 3, DIMS(39, 1, 0, 0, 7, 20)));
  OK(H5Sselect_elements(space, H5S_SELECT_APPEND, 1, DIMS(5, 5)));
  OK(H5Dwrite(x, DOUBLE, line_of(4), space, DEFAULT, values));
  OK(H5Sselect_none(space));
  OK(H5Dread(x, DOUBLE, space, space, DEFAULT, values));
  finish(x, file);
}

CASE(moved_selection, "") {
  hid_t file = new_file("a.h5"), x = new_vector(file, "x"), space = block_of(x, DIMS(0), DIMS(10));
  for (hssize_t offset = 0; offset < 200; offset += 40) {
    OK(H5Soffset_simple(space, &offset));
    OK(H5Dwrite(x, DOUBLE, line_of(10), space, DEFAULT, values));
  }
  finish(x, file);
}

CASE(eight_dimensions, "") {
  hid_t file = new_file("a.h5"), space = OK(H5Screate_simple(8, DIMS(3, 2, 2, 2, 2, 2, 2, 4), NULL));
  hid_t x = new_dataset(file, "x", DOUBLE, space, chunks_of(8, DIMS(1, 2, 2, 2, 1, 2, 2, 4)));
  hid_t part = block_of(x, DIMS(1, 0, 0, 1, 0, 0, 0, 1), DIMS(2, 2, 2, 1, 2, 2, 2, 2));
  OK(H5Dwrite(x, DOUBLE, line_of(128), part, DEFAULT, values));
  finish(x, file);
}

CASE(beyond_32_bits, "") {
  hid_t file = new_file("a.h5"), x = new_dataset(file, "x", DOUBLE, line_of(1ull << 40), chunks_of(1, DIMS(N)));
  OK(H5Dwrite(x, DOUBLE, line_of(N), block_of(x, DIMS(1ull << 39), DIMS(N)), DEFAULT, values));
  finish(x, file);
}

CASE(fill_values, "") {
  hid_t file = new_file("a.h5"), creation = chunks_of(1, DIMS(100));
  OK(H5Pset_fill_value(creation, DOUBLE, &(double){-999}));
  READ(new_dataset(file, "unwritten", DOUBLE, line_of(N), creation), DOUBLE, values);
  OK(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  OK(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  finish(new_dataset(file, "early", DOUBLE, line_of(N), creation), file);
}

static void write_filtered(hid_t creation) {
  hid_t file = new_file("a.h5"), x = new_dataset(file, "x", H5T_NATIVE_INT, line_of(16 * N), creation);
  fill(values, 16 * N, STEPS);
  WRITE(x, DOUBLE, values);
  OK(H5Dclose(x));
  x = open_dataset(file, "x");
  READ(x, DOUBLE, values);
  finish(x, file);
}

CASE(shuffle_deflate_checksum, "") {
  hid_t creation = chunks_of(1, DIMS(4 * N));
  OK(H5Pset_shuffle(creation));
  OK(H5Pset_deflate(creation, 6));
  OK(H5Pset_fletcher32(creation));
  write_filtered(creation);
}

CASE(szip, "") {
  hid_t creation = chunks_of(1, DIMS(4 * N));
  OK(H5Pset_szip(creation, H5_SZIP_NN_OPTION_MASK, 16));
  write_filtered(creation);
}

CASE(scale_offset, "") {
  hid_t creation = chunks_of(1, DIMS(4 * N));
  OK(H5Pset_scaleoffset(creation, H5Z_SO_INT, H5Z_SO_INT_MINBITS_DEFAULT));
  write_filtered(creation);
}

CASE(three_hundred_compressed, "quick") {
  hid_t file = new_file("a.h5"), creation = deflated_chunks_of(1, DIMS(N));
  for (int i = 0; i < 300; i++) {
    char name[32];
    snprintf(name, sizeof name, "field%d", i);
    hid_t x = new_dataset(file, name, DOUBLE, line_of(N), creation);
    fill(values, N, i % 3);
    WRITE(x, DOUBLE, values);
    OK(H5Dclose(x));
  }
  OK(H5Fclose(file));
}

CASE(one_name_in_two_files, "") {
  for (int i = 0; i < 2; i++) {
    hid_t file = new_file(i ? "run1.h5" : "run0.h5");
    hid_t x = new_dataset(file, "x", DOUBLE, line_of(32 * N), deflated_chunks_of(1, DIMS(4 * N)));
    fill(values, 32 * N, i ? NOISE : CONSTANT);
    WRITE(x, DOUBLE, values);
    finish(x, file);
  }
}

CASE(chunk_cache, "") {
  hid_t file = new_file("a.h5"), access = new_list(H5P_DATASET_ACCESS);
  hid_t x = new_dataset(file, "x", DOUBLE, plane_of(100, 100), chunks_of(2, DIMS(10, 100)));
  WRITE(x, DOUBLE, values);
  OK(H5Dclose(x));
  OK(H5Pset_chunk_cache(access, 101, 4096, 1));
  x = OK(H5Dopen2(file, "x", access));
  for (hsize_t i = 0; i < 10; i++) OK(H5Dread(x, DOUBLE, line_of(100), block_of(x, DIMS(0, i), DIMS(100, 1)), DEFAULT, values));
  finish(x, file);
}

CASE(external_storage, "") {
  hid_t file = new_file("a.h5"), creation = new_list(H5P_DATASET_CREATE);
  OK(H5Pset_external(creation, "raw.bin", 0, N * sizeof(double)));
  hid_t x = new_dataset(file, "x", DOUBLE, line_of(N), creation);
  WRITE(x, DOUBLE, values);
  READ(x, DOUBLE, values);
  finish(x, file);
}

CASE(virtual_dataset, "") {
  hid_t creation = new_list(H5P_DATASET_CREATE), whole = plane_of(2, N);
  for (hsize_t i = 0; i < 2; i++) {
    const char *name = i ? "part1.h5" : "part0.h5";
    hid_t part = new_file(name), x = new_vector(part, "x");
    WRITE(x, DOUBLE, values);
    finish(x, part);
    OK(H5Sselect_hyperslab(whole, H5S_SELECT_SET, DIMS(i, 0), NULL, DIMS(1, N), NULL));
    OK(H5Pset_virtual(creation, whole, name, "x", line_of(N)));
  }
  hid_t file = new_file("a.h5"), all = new_dataset(file, "all", DOUBLE, plane_of(2, N), creation);
  READ(all, DOUBLE, values);
  finish(all, file);
}

CASE(anonymous, "") {
  hid_t file = new_file("a.h5"), x = OK(H5Dcreate_anon(file, DOUBLE, line_of(N), DEFAULT, DEFAULT));
  WRITE(x, DOUBLE, values);
  OK(H5Olink(x, file, "named_later", DEFAULT, DEFAULT));
  finish(x, file);
}

CASE(failed_calls, "") {
  OK(H5Eset_auto2(H5E_DEFAULT, NULL, NULL));
  REQUIRE(H5Fopen("absent.h5", H5F_ACC_RDONLY, DEFAULT) < 0);
  hid_t file = new_file("a.h5"), x = new_vector(file, "x");
  REQUIRE(H5Dopen2(file, "absent", DEFAULT) < 0);
  REQUIRE(H5Dwrite(x, DOUBLE, line_of(3), H5S_ALL, DEFAULT, values) < 0);
  REQUIRE(H5Dclose(-1) < 0);
  WRITE(x, DOUBLE, values);
  finish(x, file);
}
