/* Tells how alike two pieces of data are to a compressor. */
#ifndef HDF5LAB_LIKENESS_H
#define HDF5LAB_LIKENESS_H

#include "base.h"

enum { FINGERPRINT_BYTES = 8 << 10 };

/* Each figure lies between 0 and about 1: the entropy of all bytes, that of each byte of an element by itself as after
 * a shuffle, and the share of the data that repeats nothing earlier, plainly and on a logarithmic scale. */
struct fingerprint {
  float figures[4];
  size_t element_bytes;
};

/* fingerprint_of looks at no more than FINGERPRINT_BYTES. */
struct fingerprint fingerprint_of(const char *data, size_t bytes, size_t element_bytes);
/* distance is 0 for equal fingerprints. Below NEAR_DISTANCE, the data compress alike. */
float distance(struct fingerprint a, struct fingerprint b);
#define NEAR_DISTANCE 0.04f

#endif
