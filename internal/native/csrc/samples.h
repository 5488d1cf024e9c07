/* Keeps a bounded sample of the data that is written, so that a replay compresses what the program did. */
#ifndef HDF5LAB_SAMPLES_H
#define HDF5LAB_SAMPLES_H

#include "stream.h"

/* selection is the fields of the selection in memory. key stands for the datasets whose names differ only in digits. */
void sample_write(uint32_t key, const char *buffer, size_t element_bytes, const int64_t *selection, uint64_t elements);

#endif
