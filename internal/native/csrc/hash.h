#ifndef HDF5LAB_HASH_H
#define HDF5LAB_HASH_H

#include <stdint.h>
#include <string.h>

/* mix is the finaliser of SplitMix64: every bit of the result depends on every bit of x. */
static inline uint64_t mix(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9u;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebu;
  return x ^ (x >> 31);
}

static inline uint64_t hash_more(uint64_t hash, uint64_t word) { return mix(hash + 0x9e3779b97f4a7c15u) ^ word; }

static inline uint64_t hash_text(uint64_t hash, const char *text) {
  for (; text && *text; text++) hash = hash_more(hash, (unsigned char)*text);
  return mix(hash + 1);
}

static inline uint64_t hash_bytes(uint64_t hash, const char *data, size_t size) {
  uint64_t word;
  for (; size >= sizeof word; data += sizeof word, size -= sizeof word) {
    memcpy(&word, data, sizeof word);
    hash = hash_more(hash, word);
  }
  for (word = 1; size > 0; size--) word = word << 8 | (unsigned char)data[size - 1];
  return mix(hash_more(hash, word));
}

#endif
