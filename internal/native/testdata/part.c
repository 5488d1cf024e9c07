/* One part of a program. It is built once with each of two HDF5 libraries, and PART names its functions. */
#include <hdf5.h>

#define JOIN(part, name) part##_##name
#define NAME(part, name) JOIN(part, name)

hid_t NAME(PART, create)(const char *name) {
  static double values[1000];
  hid_t file = H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  hid_t space = H5Screate_simple(1, (hsize_t[]){1000}, NULL);
  hid_t dataset = H5Dcreate2(file, "d", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  if (H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0) return -1;
  return H5Dclose(dataset) < 0 ? -1 : file;
}

/* These end in a tail call, so HDF5 returns straight to their caller. */
herr_t NAME(PART, close)(hid_t file) { return H5Fclose(file); }

hid_t NAME(PART, open)(const char *name) { return H5Fopen(name, 0, 0); }
