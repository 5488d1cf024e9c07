/* Keeps a bounded sample of the data that is written, so that a replay compresses what the program did. A family is the
 * datasets whose paths differ only in digits. A dataset shares the sample of another in its family if their data is
 * alike, or if it is not compressed. Otherwise it gets its own sample while there is room. After that, a compressed
 * dataset gets the sample that is most like its data. */
#ifndef HDF5LAB_SAMPLES_H
#define HDF5LAB_SAMPLES_H

#include "objects.h"
#include "stream.h"

/* A sample is some bytes of the process's file of samples. It has none if there is no sample. */
struct sample {
  uint64_t offset, bytes;
};

/* selection is the fields of the selection in memory. */
struct written {
  const char *buffer;
  size_t element_bytes;
  const int64_t *selection;
  uint64_t elements;
};

struct sample sample_write(const struct object *dataset, struct written data);
/* The sample of direct writes is the smallest whole chunk so far. With zeros after it, it stands for a larger one. */
struct sample sample_chunk(const struct object *dataset, const void *chunk, size_t bytes);

#endif
