#ifndef HDF5LAB_HASH_H
#define HDF5LAB_HASH_H

#include <stdint.h>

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

#endif
