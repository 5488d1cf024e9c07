/* Describes a datatype, so that the types of two files can be compared. */
#include "describe.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t hash_type(hid type);

static uint64_t hash_member(hid type, int class, unsigned index) {
  char *name = describing.H5Tget_member_name(type, index), value[64] = {0};
  uint64_t hash = hash_text(0, name);
  describing.H5free_memory(name);
  if (class == H_ENUM) {
    if (h.H5Tget_size(type) <= sizeof value) describing.H5Tget_member_value(type, index, value);
    return hash_bytes(hash, value, sizeof value);
  }
  hid member = h.H5Tget_member_type(type, index);
  hash = hash_more(hash, hash_type(member));
  h.H5Tclose(member);
  return mix(hash);
}

/* H5Tencode would not do: its bytes change with the format of the file. */
static uint64_t hash_type(hid type) {
  int class = h.H5Tget_class(type);
  uint64_t hash = hash_more(class, class == H_COMPOUND ? 0 : h.H5Tget_size(type));
  if (class == H_INTEGER) hash = hash_more(hash, describing.H5Tget_sign(type));
  if (class == H_COMPOUND || class == H_ENUM)
    for (int i = 0; i < h.H5Tget_nmembers(type); i++) hash += hash_member(type, class, i);
  if (class == H_ARRAY || class == H_VLEN) {
    hid element = h.H5Tget_super(type);
    hash = hash_more(hash, hash_type(element));
    h.H5Tclose(element);
  }
  return mix(hash);
}

/* Kinds of reference, in rising order of how badly h5repack copies them. stored.References has the same numbers. */
enum references { NO_REFERENCES, TO_OBJECTS, TO_REGIONS, OBJECTS_IN_A_TYPE, OTHER_REFERENCES };

static enum references references_in(const struct layout *l, int depth) {
  enum { TO_OBJECT_BYTES = 8, TO_REGION_BYTES = 12 };
  if (l->kind == REFERENCE && l->size == TO_OBJECT_BYTES && depth <= 1) return depth ? OBJECTS_IN_A_TYPE : TO_OBJECTS;
  if (l->kind == REFERENCE) return l->size == TO_REGION_BYTES && !depth ? TO_REGIONS : OTHER_REFERENCES;
  enum references worst = NO_REFERENCES;
  for (size_t i = 0; i < l->count; i++) {
    enum references own = references_in(&l->parts[i], depth + 1);
    if (own > worst) worst = own;
  }
  return worst;
}

void print_type(hid type) {
  struct layout l = layout_of(type);
  printf(", \"type\": \"%" PRIx64 "\"", hash_type(type));
  if (references_in(&l, 0)) printf(", \"references\": %d", references_in(&l, 0));
  free_layout(&l);
}

void print_fill_value(hid creation, hid type) {
  int defined = 0;
  struct layout l = layout_of(type);
  char *value = calloc(1, l.size);
  h.H5Pfill_value_defined(creation, &defined);
  bool is_text = l.kind == TEXT_POINTER, can_be_hashed = is_text || !l.has_pointers;
  if (value && defined == H_FILL_USER_DEFINED && can_be_hashed && h.H5Pget_fill_value(creation, type, value) >= 0)
    printf(", \"fill\": \"%" PRIx64 "\"", is_text ? hash_text(0, *(char **)value) : hash_bytes(0, value, l.size));
  free(value);
  free_layout(&l);
}
