/* Compound records are written one at a time (HighFive 501). Cure: --fixed collects a chunk of them. */
#include <hdf5.h>
#include <stdio.h>
#include <string.h>

enum { RECORDS = 100000, CHUNK = 10000 };
static struct record {
  double value;
  int number;
} records[RECORDS];

int main(int argc, char **argv) {
  hsize_t each = argc > 1 && !strcmp(argv[1], "--fixed") ? CHUNK : 1;
  for (int i = 0; i < RECORDS; i++) records[i].value = records[i].number = i;
  hid_t type = H5Tcreate(H5T_COMPOUND, sizeof *records), creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Tinsert(type, "value", HOFFSET(struct record, value), H5T_NATIVE_DOUBLE);
  H5Tinsert(type, "number", HOFFSET(struct record, number), H5T_NATIVE_INT);
  H5Pset_chunk(creation, 1, (hsize_t[]){CHUNK});
  hid_t file = H5Fcreate("records.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  hid_t space = H5Screate_simple(1, (hsize_t[]){RECORDS}, (hsize_t[]){H5S_UNLIMITED});
  hid_t dataset = H5Dcreate2(file, "records", type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
  hid_t memory = H5Screate_simple(1, &each, NULL);
  for (hsize_t at = 0; at < RECORDS; at += each) {
    H5Sselect_hyperslab(space, H5S_SELECT_SET, &at, NULL, &each, NULL);
    H5Dwrite(dataset, type, memory, space, H5P_DEFAULT, records + at); /* the slow line */
  }
  return H5Dclose(dataset) < 0 || H5Fclose(file) < 0;
}
