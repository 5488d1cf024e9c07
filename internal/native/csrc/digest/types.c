#include "digest.h"

static uint64_t hash_member(hid type, int class, unsigned member) {
  char *name = CALL_HDF5(char *, H5Tget_member_name, type, member), value[64] = {0};
  uint64_t hash = hash_text(0, name);
  CALL_HDF5(int, H5free_memory, name);
  if (class == H_ENUM) {
    if (h.H5Tget_size(type) > sizeof value || CALL_HDF5(int, H5Tget_member_value, type, member, value) < 0) unhashed++;
    return hash_bytes(hash, value, sizeof value);
  }
  hid part = h.H5Tget_member_type(type, member);
  hash = hash_more(hash_more(hash, hash_type(part)), h.H5Tget_member_offset(type, member));
  h.H5Tclose(part);
  return mix(hash);
}

uint64_t hash_type(hid type) {
  int class = h.H5Tget_class(type);
  size_t bytes = h.H5Tget_size(type);
  uint64_t hash = hash_more(class, bytes);
  if (class == H_INTEGER) hash = hash_more(hash, CALL_HDF5(int, H5Tget_sign, type));
  if (class == H_INTEGER || class == H_FLOAT) hash = hash_more(hash, h.H5Tget_precision(type));
  if (class == H_FLOAT) hash = hash_more(hash, CALL_HDF5(size_t, H5Tget_ebias, type));
  if ((class == H_INTEGER || class == H_FLOAT) && bytes > 1) hash = hash_more(hash, h.H5Tget_order(type));
  if (class == H_ARRAY) {
    extent dims[H_MAX_RANK] = {0};
    CALL_HDF5(int, H5Tget_array_dims2, type, dims);
    hash = hash_bytes(hash, (const char *)dims, sizeof dims);
  }
  hid base = class == H_ARRAY || class == H_VLEN || class == H_ENUM ? h.H5Tget_super(type) : -1;
  if (base >= 0) {
    hash = hash_more(hash, hash_type(base));
    h.H5Tclose(base);
  }
  /* HDF5 sorts the members as it needs, so their order does not count. */
  for (int i = class == H_COMPOUND || class == H_ENUM ? h.H5Tget_nmembers(type) : 0; i-- > 0;)
    hash += hash_member(type, class, i);
  return mix(hash);
}
