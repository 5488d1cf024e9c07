/* Hashes the value of one element, without its padding. */
#include "digest.h"

#include <stdlib.h>
#include <string.h>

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

uint64_t hash_bytes(uint64_t hash, const char *data, size_t size) {
  uint64_t word;
  for (; size >= sizeof word; data += sizeof word, size -= sizeof word) {
    memcpy(&word, data, sizeof word);
    hash = hash_more(hash, word);
  }
  for (word = 1; size > 0; size--) word = word << 8 | (unsigned char)data[size - 1];
  return mix(hash_more(hash, word));
}

static uint64_t hash_elements(const struct layout *l, hid object, const char *data, size_t count) {
  uint64_t hash = count;
  for (size_t i = 0; i < count; i++) hash = hash_more(hash, hash_element(l, object, data + i * l->size));
  return mix(hash);
}

/* A reference holds an address, which settings may move. The name of its target stays. */
static uint64_t hash_reference(const struct layout *l, hid object, const char *element) {
  enum { TO_OBJECT_BYTES = 8, TO_REGION_BYTES = 12 };
  static const char null[TO_REGION_BYTES];
  char target[NAME_BYTES] = "";
  if ((l->size == TO_OBJECT_BYTES || l->size == TO_REGION_BYTES) && h.H5Rget_name && memcmp(element, null, l->size))
    h.H5Rget_name(object, l->size == TO_REGION_BYTES, element, target, sizeof target);
  return hash_text(0, target);
}

uint64_t hash_element(const struct layout *l, hid object, const char *element) {
  struct {
    size_t length;
    const char *data;
  } sequence;
  uint64_t hash = 0;
  switch (l->kind) {
  case PLAIN: return hash_bytes(0, element, l->significant);
  case TERMINATED_TEXT: return hash_bytes(0, element, strnlen(element, l->size));
  case REFERENCE: return hash_reference(l, object, element);
  case ARRAY: return hash_elements(l->parts, object, element, l->size / l->parts->size);
  case TEXT_POINTER:
    memcpy(&sequence.data, element, sizeof sequence.data);
    return hash_text(0, sequence.data);
  case SEQUENCE:
    memcpy(&sequence, element, sizeof sequence);
    return hash_elements(l->parts, object, sequence.data, sequence.length);
  case MEMBERS:
    for (const struct layout *m = l->parts; m < l->parts + l->count; m++)
      hash = hash_more(hash, hash_element(m, object, element + m->offset));
  }
  return mix(hash);
}
