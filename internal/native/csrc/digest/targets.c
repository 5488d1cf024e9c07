/* References, links and the sources of virtual datasets. An address, which settings may move, is never hashed. */
#include "digest.h"

#include <stdlib.h>

uint64_t unhashed;

static uint64_t cannot_hash(void) {
  unhashed++;
  return 0;
}

/* hash_name takes the result of a function of HDF5's that has filled in a name. */
static uint64_t hash_name(uint64_t hash, const char *name, ssize_t length) {
  return length > 0 && length < NAME_BYTES ? hash_text(hash, name) : cannot_hash();
}

static uint64_t hash_regular(hid space) {
  extent slab[4][H_MAX_RANK] = {{0}};
  if (h.H5Sget_regular_hyperslab(space, slab[0], slab[1], slab[2], slab[3]) < 0) return cannot_hash();
  return hash_bytes(0, (const char *)slab, sizeof slab);
}

/* hash_selection closes the dataspace. */
static uint64_t hash_selection(hid space) {
  enum { MOST_LISTED = 1 << 22 };
  if (space < 0) return cannot_hash();
  int kind = h.H5Sget_select_type(space), rank = h.H5Sget_simple_extent_dims(space, NULL, NULL);
  bool has_points = kind == H_SELECT_POINTS;
  uint64_t hash = kind;
  long long count = has_points ? h.H5Sget_select_npoints(space) : h.H5Sget_select_hyper_nblocks(space);
  if (kind == H_SELECT_HYPERSLABS && (count < 0 || count > MOST_LISTED)) {
    hash = hash_regular(space); /* it may be unlimited */
  } else if (kind != H_SELECT_ALL && kind != H_SELECT_NONE) {
    size_t bytes = count * rank * (has_points ? 1 : 2) * sizeof(extent);
    extent *list = count < 0 ? NULL : malloc(bytes + 1);
    __auto_type get_list = has_points ? h.H5Sget_select_elem_pointlist : h.H5Sget_select_hyper_blocklist;
    hash = list && get_list(space, 0, count, list) >= 0 ? hash_bytes(hash, (const char *)list, bytes) : cannot_hash();
    free(list);
  }
  h.H5Sclose(space);
  return hash;
}

static uint64_t hash_old_reference(hid object, bool to_region, const char *element) {
  char name[NAME_BYTES];
  if (!h.H5Rget_name) return cannot_hash();
  uint64_t hash = hash_name(0, name, h.H5Rget_name(object, to_region, element, name, sizeof name));
  return to_region ? hash_more(hash, hash_selection(CALL_HDF5(hid, H5Rget_region, object, 1, element))) : hash;
}

/* The name of the file counts only if it is another one. */
static uint64_t hash_new_reference(hid object, const char *element) {
  enum { TO_OLD_REGION = 1, TO_REGION = 3, TO_ATTRIBUTE = 4 };
  const hid plain = H_DEFAULT;
  char name[NAME_BYTES] = "", own_file[NAME_BYTES] = "";
  uint64_t reference[8]; /* aligned, as a member of a compound need not be */
  memcpy(reference, element, sizeof reference);
  h.H5Fget_name(object, own_file, sizeof own_file);
  ssize_t length = CALL_HDF5(ssize_t, H5Rget_file_name, reference, name, sizeof name);
  uint64_t hash = strcmp(name, own_file) ? hash_name(0, name, length) : 0;
  hash = hash_name(hash, name, CALL_HDF5(ssize_t, H5Rget_obj_name, reference, plain, name, sizeof name));
  int kind = CALL_HDF5(int, H5Rget_type, reference);
  if (kind == TO_ATTRIBUTE)
    hash = hash_name(hash, name, CALL_HDF5(ssize_t, H5Rget_attr_name, reference, name, sizeof name));
  if (kind == TO_REGION || kind == TO_OLD_REGION)
    hash = hash_more(hash, hash_selection(CALL_HDF5(hid, H5Ropen_region, reference, plain, plain)));
  memcpy((char *)element, reference, sizeof reference); /* it may now hold another file open, until it is reclaimed */
  return hash;
}

uint64_t hash_reference(size_t bytes, hid object, const char *element) {
  enum { TO_OBJECT_BYTES = 8, TO_REGION_BYTES = 12, NEW_BYTES = 64 };
  static const char null[NEW_BYTES];
  if (bytes != TO_OBJECT_BYTES && bytes != TO_REGION_BYTES && bytes != NEW_BYTES) return cannot_hash();
  if (!memcmp(element, null, bytes)) return 0;
  return mix(bytes == NEW_BYTES ? hash_new_reference(object, element)
                                : hash_old_reference(object, bytes == TO_REGION_BYTES, element));
}

uint64_t hash_link(hid file, const char *name, int link_type) {
  enum { MOST_BYTES = 1 << 16 }; /* the file has 16 bits for the size */
  static char value[MOST_BYTES + 1];
  memset(value, 0, sizeof value);
  if (CALL_HDF5(int, H5Lget_val, file, name, value, (size_t)MOST_BYTES, (hid)H_DEFAULT) < 0) return cannot_hash();
  return link_type == H_SOFT_LINK ? hash_text(0, value) : hash_bytes(0, value, MOST_BYTES);
}

uint64_t hash_sources(hid creation) {
  char name[NAME_BYTES];
  size_t count = 0;
  if (CALL_HDF5(int, H5Pget_virtual_count, creation, &count) < 0) return cannot_hash();
  uint64_t hash = count;
  for (size_t i = 0; i < count; i++) {
    hash = hash_name(hash, name, CALL_HDF5(ssize_t, H5Pget_virtual_filename, creation, i, name, sizeof name));
    hash = hash_name(hash, name, CALL_HDF5(ssize_t, H5Pget_virtual_dsetname, creation, i, name, sizeof name));
    hash = hash_more(hash, hash_selection(CALL_HDF5(hid, H5Pget_virtual_vspace, creation, i)));
    hash = hash_more(hash, hash_selection(CALL_HDF5(hid, H5Pget_virtual_srcspace, creation, i)));
  }
  return mix(hash);
}
