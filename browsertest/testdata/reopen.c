/* Opens its file again for each row that it reads. No setting cures that. */
#include <hdf5.h>
#include <stdio.h>

enum { ROWS = 9000, COLUMNS = 64 };

static double table[ROWS][COLUMNS];

int main(void) {
  hid_t file = H5Fcreate("rows.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  hid_t space = H5Screate_simple(2, (hsize_t[]){ROWS, COLUMNS}, NULL), row = H5Screate_simple(1, (hsize_t[]){COLUMNS}, NULL);
  hid_t dataset = H5Dcreate2(file, "rows", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  double values[COLUMNS], sum = 0;
  for (int i = 0; i < ROWS; i++) table[i][0] = i;
  H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, table);
  H5Dclose(dataset);
  H5Fclose(file);
  for (hsize_t i = 0; i < ROWS; i++) {
    file = H5Fopen("rows.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    dataset = H5Dopen2(file, "rows", H5P_DEFAULT);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){i, 0}, NULL, (hsize_t[]){1, COLUMNS}, NULL);
    H5Dread(dataset, H5T_NATIVE_DOUBLE, row, space, H5P_DEFAULT, values);
    sum += values[0];
    H5Dclose(dataset);
    H5Fclose(file);
  }
  return printf("%g\n", sum) < 0;
}
