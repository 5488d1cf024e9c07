/* Stands between HDF5's deflate filter and zlib: it times the filter, and lets libdeflate do its work if a setting asks
 * for that. Both libraries read and write the same format. Other users of zlib in the program are left alone. */
#ifndef HDF5LAB_GZIP_H
#define HDF5LAB_GZIP_H

#include "library.h"

/* follow_gzip must not be called inside HDF5, since it needs the loader. */
void follow_gzip(const struct hdf5 *h);

#endif
