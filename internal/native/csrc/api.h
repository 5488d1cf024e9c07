/* The part of HDF5's interface that is used here. It needs no headers, so that one build serves 1.10 to 2.x. */
#ifndef HDF5LAB_API_H
#define HDF5LAB_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

typedef int64_t hid;
typedef unsigned long long extent;

/* A test compares these constants with the headers of every HDF5 under test. */
enum {
  H_DEFAULT = 0, H_ALL = 0, H_BLOCK = 1, H_SPACE_IN_LIST = 2, H_MAX_RANK = 32,
  H_READ_WRITE = 1, H_TRUNCATE = 2, H_SWMR_READ = 0x40, H_REGION_REFERENCE = 1, H_CACHE_CONFIG_BYTES = 1216,
  H_FILE = 1, H_GROUP = 2, H_DATATYPE = 3, H_DATASPACE = 4, H_DATASET = 5,
  H_NULL_TERMINATED = 0, H_LITTLE_ENDIAN = 0,
  H_CONTIGUOUS = 1, H_CHUNKED = 2, H_VIRTUAL = 3,
  H_FILL_AT_ALLOCATION = 0, H_FILL_NEVER = 1, H_FILL_USER_DEFINED = 2,
  H_SELECT_NONE = 0, H_SELECT_POINTS = 1, H_SELECT_HYPERSLABS = 2, H_SELECT_ALL = 3, H_SET = 0, H_OR = 1,
  H_SCALAR = 0, H_NULL_SPACE = 2, H_INTEGER = 0, H_COLLECTIVE = 1, H_CHUNKS_INDEPENDENT = 1,
  H_FLOAT = 1, H_STRING = 3, H_COMPOUND = 6, H_REFERENCE = 7, H_VLEN = 9, H_ARRAY = 10, H_HARD_LINK = 0,
  H_ENUM = 8, H_SOFT_LINK = 1, H_DEFLATE = 1, H_SHUFFLE = 2, H_FLETCHER32 = 3, H_MAX_FILTERS = 32,
  H_MEMORY_KINDS = 7
};

/* The start of H5O_info_t, with room for the rest. From HDF5 1.12 on, address is the start of a token. */
struct object_info {
  unsigned long file_number;
  uint64_t address;
  char rest[256];
};

/* The start of H5AC_cache_config_t, with room for the rest. */
struct cache_config {
  int version;
  bool reports, opens_trace, closes_trace;
  char trace_name[1025];
  bool evicts, set_initial_size;
  size_t initial_size;
  double min_clean_fraction;
  size_t max_size, min_size;
  char rest[1024];
};

/* H5R_ref_t. HDF5 keeps its members private, so file may be used only after a check that it is one. */
struct reference {
  uint64_t address, rest_of_object[3];
  hid file;
  char rest[24];
};

/* H5Z_class2_t. The older H5Z_class1_t starts with the filter's number, which is never 1 for a program's own. */
struct filter_class {
  int version, id;
  unsigned encodes, decodes;
  const char *name;
  void *can_apply, *set_local, *filter;
};

typedef int link_visitor(hid group, const char *name, const int *link_type, void *data);
typedef int chunk_visitor(const extent *start, unsigned skipped_filters, uint64_t address, extent size, void *data);
typedef int attribute_visitor(hid object, const char *name, const void *info, void *data);

/* A function that a release or a serial build lacks stays NULL. */
#define HDF5_FUNCTIONS(X) \
  X(int, H5open, (void)) \
  X(int, H5get_libversion, (unsigned *, unsigned *, unsigned *)) \
  X(int, H5Eset_auto2, (hid, void *, void *)) \
  X(int, H5Iget_type, (hid)) \
  X(int, H5Iis_valid, (hid)) \
  X(hid, H5Fopen, (const char *, unsigned, hid)) \
  X(int, H5Fclose, (hid)) \
  X(ssize_t, H5Fget_name, (hid, char *, size_t)) \
  X(int, H5Fget_intent, (hid, unsigned *)) \
  X(hid, H5FD_mpio_init, (void)) \
  X(hid, H5FD_sec2_init, (void)) \
  X(hid, H5FD_core_init, (void)) \
  X(hid, H5FD_stdio_init, (void)) \
  X(hid, H5FD_family_init, (void)) \
  X(hid, H5FD_multi_init, (void)) \
  X(int, H5Pget_fapl_family, (hid, extent *, hid *)) \
  X(int, H5Pget_fapl_multi, (hid, int *, hid *, char **, uint64_t *, bool *)) \
  X(ssize_t, H5Iget_name, (hid, char *, size_t)) \
  X(int, H5Tcommitted, (hid)) \
  X(int, H5Tconvert, (hid, hid, size_t, void *, void *, hid)) \
  X(int, H5Pget_fapl_core, (hid, size_t *, bool *)) \
  X(int, H5Pget_file_image, (hid, void **, size_t *)) \
  X(ssize_t, H5Rget_attr_name, (const void *, char *, size_t)) \
  X(hid, H5Scopy, (hid)) \
  X(int, H5Sselect_copy, (hid, hid)) \
  X(hid, H5Oopen, (hid, const char *, hid)) \
  X(int, H5Oclose, (hid)) \
  X(int, H5Lexists, (hid, const char *, hid)) \
  X(int, H5Ldelete, (hid, const char *, hid)) \
  X(int, H5Aexists, (hid, const char *)) \
  X(int, H5Adelete, (hid, const char *)) \
  X(hid, H5Iget_file_id, (hid)) \
  X(int, H5Zfilter_avail, (int)) \
  X(int, H5Lvisit, (hid, int, int, link_visitor *, void *)) \
  X(int, H5Lvisit2, (hid, int, int, link_visitor *, void *)) \
  X(int, H5Aiterate2, (hid, int, int, extent *, attribute_visitor *, void *)) \
  X(hid, H5Aopen, (hid, const char *, hid)) \
  X(hid, H5Aget_type, (hid)) \
  X(hid, H5Aget_space, (hid)) \
  X(int, H5Aread, (hid, hid, void *)) \
  X(int, H5Aclose, (hid)) \
  X(ssize_t, H5Rget_name, (hid, int, const void *, char *, size_t)) \
  X(hid, H5Dget_space, (hid)) \
  X(hid, H5Dget_type, (hid)) \
  X(hid, H5Dget_create_plist, (hid)) \
  X(hid, H5Dget_access_plist, (hid)) \
  X(int, H5Dread, (hid, hid, hid, hid, hid, void *)) \
  X(extent, H5Dget_storage_size, (hid)) \
  X(uint64_t, H5Dget_offset, (hid)) \
  X(int, H5Dget_num_chunks, (hid, hid, extent *)) \
  X(int, H5Dget_chunk_info, (hid, hid, extent, extent *, unsigned *, uint64_t *, extent *)) \
  X(int, H5Dchunk_iter, (hid, hid, chunk_visitor *, void *)) \
  X(int, H5Dget_chunk_storage_size, (hid, const extent *, extent *)) \
  X(int, H5Dread_chunk, (hid, hid, const extent *, uint32_t *, void *)) \
  X(int, H5Dread_chunk1, (hid, hid, const extent *, uint32_t *, void *)) \
  X(int, H5Dvlen_reclaim, (hid, hid, hid, void *)) \
  X(hid, H5Screate_simple, (int, const extent *, const extent *)) \
  X(hid, H5Screate, (int)) \
  X(int, H5Sget_simple_extent_type, (hid)) \
  X(long long, H5Sget_select_hyper_nblocks, (hid)) \
  X(int, H5Sget_select_hyper_blocklist, (hid, extent, extent, extent *)) \
  X(int, H5Sget_select_elem_pointlist, (hid, extent, extent, extent *)) \
  X(int, H5Sselect_elements, (hid, int, size_t, const extent *)) \
  X(int, H5Sselect_none, (hid)) \
  X(int, H5Sselect_all, (hid)) \
  X(int, H5Sclose, (hid)) \
  X(int, H5Sget_simple_extent_dims, (hid, extent *, extent *)) \
  X(long long, H5Sget_simple_extent_npoints, (hid)) \
  X(long long, H5Sget_select_npoints, (hid)) \
  X(int, H5Sget_select_type, (hid)) \
  X(int, H5Sget_select_bounds, (hid, extent *, extent *)) \
  X(int, H5Sis_regular_hyperslab, (hid)) \
  X(int, H5Sget_regular_hyperslab, (hid, extent *, extent *, extent *, extent *)) \
  X(int, H5Sselect_hyperslab, (hid, int, const extent *, const extent *, const extent *, const extent *)) \
  X(int, H5Tclose, (hid)) \
  X(size_t, H5Tget_size, (hid)) \
  X(int, H5Tget_class, (hid)) \
  X(size_t, H5Tget_precision, (hid)) \
  X(int, H5Tget_order, (hid)) \
  X(int, H5Tget_strpad, (hid)) \
  X(int, H5Tdetect_class, (hid, int)) \
  X(int, H5Tis_variable_str, (hid)) \
  X(int, H5Tget_nmembers, (hid)) \
  X(hid, H5Tget_member_type, (hid, unsigned)) \
  X(size_t, H5Tget_member_offset, (hid, unsigned)) \
  X(hid, H5Tget_super, (hid)) \
  X(hid, H5Tget_native_type, (hid, int)) \
  X(hid, H5Tcopy, (hid)) \
  X(int, H5Tencode, (hid, void *, size_t *)) \
  X(hid, H5Tdecode, (const void *)) \
  X(hid, H5Tdecode2, (const void *, size_t)) \
  X(hid, H5Pcreate, (hid)) \
  X(hid, H5Pcopy, (hid)) \
  X(int, H5Pget_nlinks, (hid, size_t *)) \
  X(int, H5Pset_nlinks, (hid, size_t)) \
  X(ssize_t, H5Pget_elink_prefix, (hid, char *, size_t)) \
  X(int, H5Pset_elink_prefix, (hid, const char *)) \
  X(int, H5Pget_elink_acc_flags, (hid, unsigned *)) \
  X(int, H5Pset_elink_acc_flags, (hid, unsigned)) \
  X(int, H5Pget_elink_cb, (hid, void **, void **)) \
  X(int, H5Pset_elink_cb, (hid, void *, void *)) \
  X(hid, H5Pget_elink_fapl, (hid)) \
  X(int, H5Pset_elink_fapl, (hid, hid)) \
  X(int, H5Pexist, (hid, const char *)) \
  X(int, H5Pisa_class, (hid, hid)) \
  X(int, H5Pencode, (hid, void *, size_t *)) \
  X(int, H5Pencode2, (hid, void *, size_t *, hid)) \
  X(hid, H5Pdecode, (const void *)) \
  X(int, H5Pclose, (hid)) \
  X(hid, H5Pget_driver, (hid)) \
  X(int, H5Pset_fapl_family, (hid, extent, hid)) \
  X(int, H5Pset_fapl_split, (hid, const char *, hid, const char *, hid)) \
  X(int, H5Pget_layout, (hid)) \
  X(int, H5Pset_layout, (hid, int)) \
  X(int, H5Pget_chunk, (hid, int, extent *)) \
  X(int, H5Pset_chunk, (hid, int, const extent *)) \
  X(int, H5Pget_nfilters, (hid)) \
  X(int, H5Pget_filter2, (hid, unsigned, unsigned *, size_t *, unsigned *, size_t, char *, unsigned *)) \
  X(int, H5Pset_filter, (hid, int, unsigned, size_t, const unsigned *)) \
  X(int, H5Premove_filter, (hid, int)) \
  X(int, H5Rcreate, (void *, hid, const char *, int, hid)) \
  X(int, H5Aget_num_attrs, (hid)) \
  X(int, H5Pget_external_count, (hid)) \
  X(int, H5Pget_fill_time, (hid, int *)) \
  X(int, H5Pset_fill_time, (hid, int)) \
  X(int, H5Pfill_value_defined, (hid, int *)) \
  X(int, H5Pget_fill_value, (hid, hid, void *)) \
  X(int, H5Pget_alloc_time, (hid, int *)) \
  X(int, H5Pset_alloc_time, (hid, int)) \
  X(int, H5Pget_chunk_cache, (hid, size_t *, size_t *, double *)) \
  X(int, H5Pset_chunk_cache, (hid, size_t, size_t, double)) \
  X(int, H5Pget_cache, (hid, int *, size_t *, size_t *, double *)) \
  X(int, H5Pset_cache, (hid, int, size_t, size_t, double)) \
  X(int, H5Pget_alignment, (hid, extent *, extent *)) \
  X(int, H5Pset_alignment, (hid, extent, extent)) \
  X(int, H5Pget_meta_block_size, (hid, extent *)) \
  X(int, H5Pget_sieve_buf_size, (hid, size_t *)) \
  X(int, H5Pset_meta_block_size, (hid, extent)) \
  X(int, H5Pset_sieve_buf_size, (hid, size_t)) \
  X(int, H5Pget_mdc_config, (hid, struct cache_config *)) \
  X(int, H5Pset_mdc_config, (hid, struct cache_config *)) \
  X(int, H5Pget_libver_bounds, (hid, int *, int *)) \
  X(int, H5Pset_libver_bounds, (hid, int, int)) \
  X(int, H5Pget_file_space_strategy, (hid, int *, bool *, extent *)) \
  X(int, H5Pget_file_space_page_size, (hid, extent *)) \
  X(int, H5Pset_file_space_strategy, (hid, int, bool, extent)) \
  X(int, H5Pset_file_space_page_size, (hid, extent)) \
  X(int, H5Pset_buffer, (hid, size_t, void *, void *)) \
  X(int, H5Pget_all_coll_metadata_ops, (hid, bool *)) \
  X(int, H5Pset_all_coll_metadata_ops, (hid, bool)) \
  X(int, H5Pget_coll_metadata_write, (hid, bool *)) \
  X(int, H5Pset_coll_metadata_write, (hid, bool)) \
  X(int, H5Pget_dxpl_mpio, (hid, int *)) \
  X(int, H5Pset_dxpl_mpio, (hid, int)) \
  X(int, H5Pget_mpio_actual_io_mode, (hid, int *)) \
  X(int, H5Pget_mpio_no_collective_cause, (hid, uint32_t *, uint32_t *))

#define DECLARE_FUNCTION(result, name, parameters) result(*name) parameters;

#endif
