#include "tools.h"

#include <stdlib.h>

static void add_parts(struct layout *l, hid type, int class) {
  size_t parts = class == H_COMPOUND ? h.H5Tget_nmembers(type) : 1, covered = 0;
  bool all_plain = true;
  l->parts = calloc(parts + 1, sizeof *l->parts);
  if (!l->parts) abort();
  for (size_t i = 0; i < parts; i++) {
    hid part = class == H_COMPOUND ? h.H5Tget_member_type(type, i) : h.H5Tget_super(type);
    struct layout *p = &l->parts[i];
    *p = layout_of(part);
    p->offset = class == H_COMPOUND ? h.H5Tget_member_offset(type, i) : 0;
    h.H5Tclose(part);
    l->has_pointers |= p->has_pointers;
    all_plain &= p->kind == PLAIN && p->significant == p->size;
    covered += p->size;
  }
  l->count = parts;
  l->kind = class == H_COMPOUND ? MEMBERS : class == H_ARRAY ? ARRAY : SEQUENCE;
  l->has_pointers |= l->kind == SEQUENCE;
  if (all_plain && (l->kind == ARRAY || (l->kind == MEMBERS && covered == l->size))) l->kind = PLAIN;
}

struct layout layout_of(hid type) {
  int class = h.H5Tget_class(type);
  struct layout l = {.kind = PLAIN, .size = h.H5Tget_size(type)};
  l.significant = l.size;
  if (class == H_COMPOUND || class == H_ARRAY || class == H_VLEN) {
    add_parts(&l, type, class);
  } else if (class == H_STRING && h.H5Tis_variable_str(type) > 0) {
    l.kind = TEXT_POINTER;
    l.has_pointers = true;
  } else if (class == H_STRING && h.H5Tget_strpad(type) == H_NULL_TERMINATED) {
    l.kind = TERMINATED_TEXT;
  } else if (class == H_REFERENCE) {
    l.kind = REFERENCE;
    l.has_pointers = true;
  } else if (class == H_FLOAT && l.size > sizeof(double) && h.H5Tget_order(type) == H_LITTLE_ENDIAN) {
    l.significant = (h.H5Tget_precision(type) + 7) / 8; /* the long double of x86 uses 10 of its 16 bytes */
  }
  return l;
}

void free_layout(struct layout *l) {
  for (size_t i = 0; i < l->count; i++) free_layout(&l->parts[i]);
  free(l->parts);
}
