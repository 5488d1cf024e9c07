/* Holds the library's own declarations against HDF5's headers. */
#include <hdf5.h>

#include "../csrc/api.h"

#define SAME(a, b) _Static_assert((long long)(a) == (long long)(b), #a " is not " #b)
SAME(sizeof(hid), sizeof(hid_t));
SAME(sizeof(extent), sizeof(hsize_t));
SAME(sizeof(bool), sizeof(hbool_t));
SAME(H_DEFAULT, H5P_DEFAULT);
SAME(H_ALL, H5S_ALL);
SAME(H_MAX_RANK, H5S_MAX_RANK);
SAME(H_FILE, H5I_FILE);
SAME(H_GROUP, H5I_GROUP);
SAME(H_DATATYPE, H5I_DATATYPE);
SAME(H_DATASPACE, H5I_DATASPACE);
SAME(H_DATASET, H5I_DATASET);
SAME(H_CONTIGUOUS, H5D_CONTIGUOUS);
SAME(H_CHUNKED, H5D_CHUNKED);
SAME(H_FILL_AT_ALLOCATION, H5D_FILL_TIME_ALLOC);
SAME(H_FILL_NEVER, H5D_FILL_TIME_NEVER);
SAME(H_FILL_USER_DEFINED, H5D_FILL_VALUE_USER_DEFINED);
SAME(H_SELECT_HYPERSLABS, H5S_SEL_HYPERSLABS);
SAME(H_SELECT_NONE, H5S_SEL_NONE);
SAME(H_SELECT_POINTS, H5S_SEL_POINTS);
SAME(H_SELECT_ALL, H5S_SEL_ALL);
SAME(H_SET, H5S_SELECT_SET);
SAME(H_OR, H5S_SELECT_OR);
SAME(H_SCALAR, H5S_SCALAR);
SAME(H_NULL_SPACE, H5S_NULL);
SAME(H_INTEGER, H5T_INTEGER);
SAME(H_COLLECTIVE, H5FD_MPIO_COLLECTIVE);
SAME(H_CHUNKS_INDEPENDENT, H5D_MPIO_CHUNK_INDEPENDENT);
SAME(H_VIRTUAL, H5D_VIRTUAL);
SAME(H_NULL_TERMINATED, H5T_STR_NULLTERM);
SAME(H_LITTLE_ENDIAN, H5T_ORDER_LE);
SAME(H_FLOAT, H5T_FLOAT);
SAME(H5D_ALLOC_TIME_LATE, 2);
SAME(H5D_FILL_TIME_IFSET, 2);
SAME(H_STRING, H5T_STRING);
SAME(H_COMPOUND, H5T_COMPOUND);
SAME(H_REFERENCE, H5T_REFERENCE);
SAME(H_VLEN, H5T_VLEN);
SAME(H_ARRAY, H5T_ARRAY);
SAME(H_HARD_LINK, H5L_TYPE_HARD);
SAME(H_ENUM, H5T_ENUM);
SAME(H_SOFT_LINK, H5L_TYPE_SOFT);
SAME(H_DEFLATE, H5Z_FILTER_DEFLATE);
SAME(H_SHUFFLE, H5Z_FILTER_SHUFFLE);
SAME(H_FLETCHER32, H5Z_FILTER_FLETCHER32);
SAME(H_MAX_FILTERS, H5Z_MAX_NFILTERS);
SAME(sizeof(struct object_info) >= sizeof(H5O_info_t), 1);
#if H5_VERSION_GE(1, 12, 0)
SAME(offsetof(struct object_info, address), offsetof(H5O_info2_t, token));
#else
SAME(offsetof(struct object_info, address), offsetof(H5O_info_t, addr));
#endif
SAME(offsetof(H5L_info_t, type), 0);
SAME(H5AC__CURR_CACHE_CONFIG_VERSION, 1);
SAME(offsetof(struct cache_config, set_initial_size), offsetof(H5AC_cache_config_t, set_initial_size));
SAME(offsetof(struct cache_config, min_size), offsetof(H5AC_cache_config_t, min_size));
SAME(sizeof(struct cache_config) >= sizeof(H5AC_cache_config_t), 1);
SAME(H5D_ALLOC_TIME_INCR, 3);
SAME(H5F_FSPACE_STRATEGY_NONE, 3);
SAME(H5F_LIBVER_V110, 2);
#ifdef H5S_PLIST
SAME(H_SPACE_IN_LIST, H5S_PLIST);
SAME(H_BLOCK, H5S_BLOCK);
#endif
SAME(H_REGION_REFERENCE, H5R_DATASET_REGION);
SAME(H_CACHE_CONFIG_BYTES, sizeof(H5AC_cache_config_t));
SAME(H_MEMORY_KINDS, H5FD_MEM_NTYPES);
SAME(sizeof(struct filter_class), sizeof(H5Z_class2_t));
SAME(offsetof(struct filter_class, filter), offsetof(H5Z_class2_t, filter));
#if H5_VERSION_GE(1, 12, 0)
SAME(sizeof(struct reference), sizeof(H5R_ref_t));
#endif

int main(void) {
  return H_READ_WRITE != H5F_ACC_RDWR || H_TRUNCATE != H5F_ACC_TRUNC || H_SWMR_READ != H5F_ACC_SWMR_READ;
}
