/* Datatypes and references. */
#include "hdf5_cases.h"

struct particle {
  int id;
  double position[3];
  char *label;
};

static hid_t particle_type(void) {
  hid_t type = OK(H5Tcreate(H5T_COMPOUND, sizeof(struct particle)));
  OK(H5Tinsert(type, "id", HOFFSET(struct particle, id), H5T_NATIVE_INT));
  OK(H5Tinsert(type, "position", HOFFSET(struct particle, position), H5Tarray_create2(DOUBLE, 1, DIMS(3))));
  OK(H5Tinsert(type, "label", HOFFSET(struct particle, label), text_type(H5T_VARIABLE)));
  return type;
}

CASE(compound, "quick") {
  struct particle particles[] = {{1, {0, 1, 2}, "proton"}, {2, {3, 4, 5}, "muon"}};
  hid_t file = new_file("a.h5"), type = particle_type(), x = new_dataset(file, "x", type, line_of(2), DEFAULT);
  WRITE(x, type, particles);
  READ(x, type, particles);
  OK(H5Dvlen_reclaim(type, line_of(2), DEFAULT, particles));
  hid_t only_id = OK(H5Tcreate(H5T_COMPOUND, sizeof(int)));
  OK(H5Tinsert(only_id, "id", 0, H5T_NATIVE_INT));
  READ(x, only_id, values);
  finish(x, file);
}

CASE(committed_type, "") {
  hid_t file = new_file("a.h5"), type = particle_type();
  OK(H5Tcommit2(file, "particle", type, DEFAULT, DEFAULT, DEFAULT));
  OK(H5Tclose(type));
  type = OK(H5Topen2(file, "particle", DEFAULT));
  hid_t x = new_dataset(file, "x", type, line_of(1), DEFAULT);
  WRITE(x, particle_type(), (&(struct particle){1, {0}, "pion"}));
  OK(H5Dclose(new_dataset(file, "like_x", H5Dget_type(x), line_of(1), DEFAULT)));
  finish(x, file);
}

CASE(anonymous_committed_type, "") {
  hid_t file = new_file("a.h5"), type = OK(H5Tcopy(DOUBLE));
  OK(H5Tcommit_anon(file, type, DEFAULT, DEFAULT));
  WRITE(new_dataset(file, "x", type, line_of(N), DEFAULT), DOUBLE, values);
}

CASE(strings, "") {
  const char *words[] = {"alpha", "", NULL, "a rather longer text"};
  char *copies[4];
  hid_t file = new_file("a.h5"), type = text_type(H5T_VARIABLE);
  OK(H5Tset_cset(type, H5T_CSET_UTF8));
  hid_t x = new_dataset(file, "variable", type, line_of(4), DEFAULT);
  WRITE(x, type, words);
  READ(x, type, copies);
  WRITE(new_dataset(file, "fixed", text_type(8), line_of(2), DEFAULT), text_type(4), "one\0two");
  finish(x, file);
}

CASE(string_fill_value, "quick") {
  const char *missing = "missing";
  char *texts[8];
  hid_t file = new_file("a.h5"), type = text_type(H5T_VARIABLE), creation = chunks_of(1, DIMS(4));
  OK(H5Pset_fill_value(creation, type, &missing));
  hid_t x = new_dataset(file, "x", type, line_of(8), creation);
  OK(H5Dwrite(x, type, line_of(1), block_of(x, DIMS(1), DIMS(1)), DEFAULT, &(const char *){"present"}));
  READ(x, type, texts);
  finish(x, file);
}

CASE(nested_sequences, "") {
  hvl_t rows[] = {{3, values}, {0, NULL}, {500, values}}, tables[] = {{3, rows}, {1, rows}}, copies[3];
  hid_t file = new_file("a.h5"), row = OK(H5Tvlen_create(DOUBLE)), table = OK(H5Tvlen_create(row));
  hid_t x = new_dataset(file, "rows", row, line_of(3), DEFAULT);
  hsize_t bytes;
  WRITE(x, row, rows);
  OK(H5Dvlen_get_buf_size(x, row, line_of(3), &bytes));
  READ(x, row, copies);
  WRITE(new_dataset(file, "tables", table, line_of(2), DEFAULT), table, tables);
  finish(x, file);
}

static hid_t phases(hid_t base) {
  hid_t type = OK(H5Tenum_create(base));
  const char *names[] = {"solid", "liquid", "gas"};
  for (int i = 0; i < 3; i++) {
    int64_t value = 10 + i;
    OK(H5Tconvert(H5T_NATIVE_INT64, base, 1, &value, NULL, DEFAULT));
    OK(H5Tenum_insert(type, names[i], &value));
  }
  return type;
}

CASE(enumeration, "") {
  int states[] = {10, 12, 11, 10};
  hid_t file = new_file("a.h5"), x = new_dataset(file, "x", phases(H5T_STD_I16BE), line_of(4), DEFAULT);
  WRITE(x, phases(H5T_NATIVE_INT), states);
  READ(x, phases(H5T_NATIVE_INT), states);
  finish(x, file);
}

CASE(opaque_bits_and_odd_sizes, "") {
  hid_t file = new_file("a.h5"), blob = OK(H5Tcreate(H5T_OPAQUE, 7)), narrow = OK(H5Tcopy(H5T_NATIVE_INT));
  hid_t packed = chunks_of(1, DIMS(N));
  OK(H5Tset_tag(blob, "seven bytes"));
  OK(H5Tset_precision(narrow, 24));
  OK(H5Pset_nbit(packed));
  WRITE(new_dataset(file, "blob", blob, line_of(N), DEFAULT), blob, values);
  WRITE(new_dataset(file, "bits", H5T_STD_B16BE, line_of(N), DEFAULT), H5T_NATIVE_B16, values);
  WRITE(new_dataset(file, "narrow", narrow, line_of(N), packed), H5T_NATIVE_INT, values);
  WRITE(new_dataset(file, "wide", H5T_NATIVE_LDOUBLE, line_of(N), DEFAULT), DOUBLE, values);
}

CASE(old_object_references, "quick") {
  hobj_ref_t references[2];
  hid_t file = new_file("a.h5"), x = new_vector(file, "x");
  hid_t index = new_dataset(file, "index", H5T_STD_REF_OBJ, line_of(2), DEFAULT);
  WRITE(x, DOUBLE, values);
  OK(H5Gclose(new_group(file, "g")));
  OK(H5Rcreate(&references[0], file, "x", H5R_OBJECT, -1));
  OK(H5Rcreate(&references[1], file, "g", H5R_OBJECT, -1));
  WRITE(index, H5T_STD_REF_OBJ, references);
  READ(index, H5T_STD_REF_OBJ, references);
  READ(H5Rdereference2(file, DEFAULT, H5R_OBJECT, &references[0]), DOUBLE, values);
  OK(H5Gclose(H5Rdereference1(file, H5R_OBJECT, &references[1])));
}

CASE(old_region_reference, "") {
  hdset_reg_ref_t region;
  hid_t file = new_file("a.h5"), x = new_vector(file, "x");
  hid_t index = new_dataset(file, "index", H5T_STD_REF_DSETREG, line_of(1), DEFAULT);
  WRITE(x, DOUBLE, values);
  OK(H5Rcreate(&region, file, "x", H5R_DATASET_REGION, block_of(x, DIMS(10), DIMS(20))));
  WRITE(index, H5T_STD_REF_DSETREG, &region);
  READ(index, H5T_STD_REF_DSETREG, &region);
  hid_t target = OK(H5Rdereference2(index, DEFAULT, H5R_DATASET_REGION, &region));
  OK(H5Dread(target, DOUBLE, line_of(20), H5Rget_region(index, H5R_DATASET_REGION, &region), DEFAULT, values));
}

#if H5_VERSION_GE(1, 12, 0)
CASE(new_references, "hdf5=1.12") {
  H5R_ref_t references[3];
  hid_t file = new_file("a.h5"), x = new_vector(file, "x");
  hid_t index = new_dataset(file, "index", H5T_STD_REF, line_of(3), DEFAULT);
  WRITE(x, DOUBLE, values);
  OK(H5Aclose(H5Acreate2(x, "scale", DOUBLE, line_of(1), DEFAULT, DEFAULT)));
  OK(H5Rcreate_object(file, "x", DEFAULT, &references[0]));
  OK(H5Rcreate_region(file, "x", block_of(x, DIMS(10), DIMS(20)), DEFAULT, &references[1]));
  OK(H5Rcreate_attr(file, "x", "scale", DEFAULT, &references[2]));
  WRITE(index, H5T_STD_REF, references);
  for (int i = 0; i < 3; i++) OK(H5Rdestroy(&references[i]));
  OK(H5Dclose(index));
  finish(x, file);
}

CASE(follow_new_references, "hdf5=1.12 after=new_references") {
  H5R_ref_t references[3];
  hid_t file = OK(H5Fopen("a.h5", H5F_ACC_RDONLY, DEFAULT)), index = open_dataset(file, "index");
  READ(index, H5T_STD_REF, references);
  hid_t x = OK(H5Ropen_object(&references[0], DEFAULT, DEFAULT));
  OK(H5Dread(x, DOUBLE, line_of(20), H5Ropen_region(&references[1], DEFAULT, DEFAULT), DEFAULT, values));
  hid_t scale = OK(H5Ropen_attr(&references[2], DEFAULT, DEFAULT));
  OK(H5Aread(scale, DOUBLE, values));
  OK(H5Aclose(scale));
  for (int i = 0; i < 3; i++) OK(H5Rdestroy(&references[i]));
  OK(H5Dclose(index));
  finish(x, file);
}

CASE(new_reference_in_memory, "hdf5=1.12") {
  H5R_ref_t reference;
  hid_t file = new_file("a.h5");
  OK(H5Dclose(new_vector(file, "x")));
  OK(H5Rcreate_object(file, "x", DEFAULT, &reference));
  hid_t x = OK(H5Ropen_object(&reference, DEFAULT, DEFAULT));
  WRITE(x, DOUBLE, values);
  OK(H5Rdestroy(&reference));
  finish(x, file);
}
#endif

#if H5_VERSION_GE(2, 0, 0)
CASE(complex_and_half, "hdf5=2.0") {
  hid_t file = new_file("a.h5");
  WRITE(new_dataset(file, "complex", H5T_COMPLEX_IEEE_F32LE, line_of(N), DEFAULT), H5T_NATIVE_DOUBLE_COMPLEX, values);
  WRITE(new_dataset(file, "half", H5T_IEEE_F16LE, line_of(N), DEFAULT), DOUBLE, values);
}
#endif
