/* Hashes the value of one element, without its padding. */
#include "digest.h"

#include <stdlib.h>
#include <string.h>

static uint64_t hash_elements(const struct layout *l, hid object, const char *data, size_t count) {
  uint64_t hash = count;
  for (size_t i = 0; i < count; i++) hash = hash_more(hash, hash_element(l, object, data + i * l->size));
  return mix(hash);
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
  case REFERENCE: return hash_reference(l->size, object, element);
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
