/* hdf5lab-describe FILE [LIBRARY...] prints how a file stores its objects, one JSON value on each line. It reads no
 * data. A name is printed as its bytes in hexadecimal, since it need not be text. */
#ifndef HDF5LAB_DESCRIBE_H
#define HDF5LAB_DESCRIBE_H

#include "../tools/tools.h"

/* The functions that only this program needs. Every HDF5 from 1.10 has them. */
#define DESCRIBING_FUNCTIONS(X) \
  X(hid, H5Gget_create_plist, (hid)) \
  X(int, H5Pget_attr_creation_order, (hid, unsigned *)) \
  X(int, H5Lget_val, (hid, const char *, void *, size_t, hid)) \
  X(ssize_t, H5Oget_comment, (hid, char *, size_t)) \
  X(int, H5Zget_filter_info, (int, unsigned *)) \
  X(int, H5Tcommitted, (hid)) \
  X(int, H5Tget_sign, (hid)) \
  X(char *, H5Tget_member_name, (hid, unsigned)) \
  X(int, H5Tget_member_value, (hid, unsigned, void *)) \
  X(int, H5free_memory, (void *))

extern struct describing_functions {
  DESCRIBING_FUNCTIONS(DECLARE_FUNCTION)
} describing;

/* print_type adds the fields "type", a hash of what its values mean, and "references" if it holds any. */
void print_type(hid type);
/* print_fill_value adds the field "fill", a hash of the value, if the dataset has one of its own. */
void print_fill_value(hid creation, hid type);

void print_hexadecimal(const char *before, const char *bytes, size_t count);
/* With the arguments --lists LIBRARY, the program only prints that library's default property lists. */
void print_default_lists(void);

#endif
