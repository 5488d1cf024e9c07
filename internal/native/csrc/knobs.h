/* Applies settings to copies of the program's property lists. A setting that is not named changes nothing. */
#ifndef HDF5LAB_KNOBS_H
#define HDF5LAB_KNOBS_H

#include "library.h"
#include "state.h"

/* A knob has a key, and a list of words for its values unless they are sizes. The index of a word is HDF5's number for
 * that value. */
#define FORMATS "earliest v18 v110 v112 v114 v200 latest"
#define AND_SHUFFLED(name) " " #name " shuffle+" #name
#define COMPRESSIONS \
  "none" AND_SHUFFLED(gzip-1) AND_SHUFFLED(gzip-2) AND_SHUFFLED(gzip-3) AND_SHUFFLED(gzip-4) AND_SHUFFLED(gzip-5) \
  AND_SHUFFLED(gzip-6) AND_SHUFFLED(gzip-7) AND_SHUFFLED(gzip-8) AND_SHUFFLED(gzip-9) AND_SHUFFLED(lzf) \
  AND_SHUFFLED(lz4) AND_SHUFFLED(zstd)
#define ALL_KNOBS(X) \
  X(LAYOUT, "layout", "compact contiguous chunked") \
  X(CHUNK, "chunk", NULL) \
  X(CHUNK_CACHE, "chunk-cache", NULL) \
  X(COMPRESSION, "compression", COMPRESSIONS) \
  X(GZIP_LIBRARY, "gzip-library", "zlib libdeflate") \
  X(FILL_VALUES, "fill-values", "true false") \
  X(ALLOCATION_TIME, "allocation-time", "default early late incremental") \
  X(MPI_IO, "mpi-io", "independent collective") \
  X(METADATA_READ, "collective-metadata-read", "false true per-dataset") \
  X(METADATA_WRITE, "collective-metadata-write", "false true") \
  X(ALIGNMENT_INCREMENT, "alignment-increment", NULL) \
  X(ALIGNMENT_THRESHOLD, "alignment-threshold", NULL) \
  X(META_BLOCK_SIZE, "meta-block-size", NULL) \
  X(METADATA_CACHE, "metadata-cache", NULL) \
  X(SIEVE_BUFFER, "sieve-buffer", NULL) \
  X(CONVERSION_BUFFER, "conversion-buffer", NULL) \
  X(FILE_SPACE, "file-space", "default page aggregate none") \
  X(PAGE_SIZE, "page-size", NULL) \
  X(LIBVER_LOW, "libver-bound-low", FORMATS) \
  X(LIBVER_HIGH, "libver-bound-high", FORMATS) \
  X(SYNC, "sync", "false true") \
  X(COLD_READ, "cold-read", "false true") \
  X(ANY_INPUT, "any-input", "false true") \
  X(NO_SAMPLE, "no-sample", "false true")

#define KNOB_NAME(name, key, words) name,
enum knob { ALL_KNOBS(KNOB_NAME) KNOBS };

/* read_settings takes "key=value key.PATTERN=value", and reports whether any is set. */
bool read_settings(const char *text);
/* set_knobs has a bit for each knob that is set for the whole program, and knobs_on for each of those whose value is
 * not 0. */
extern unsigned set_knobs, knobs_on;
static inline bool is_on(enum knob k) { return knobs_on >> k & 1; }
/* note_knobs tells the trace the order of the knobs in its totals. */
void note_knobs(void);
/* note_own tells the trace a value that the program gives a knob itself. */
void note_own(enum knob k, long long value);
bool keeps_values(const struct hdf5 *h, hid creation);

/* compression is the place among COMPRESSIONS, or -1 for another. gzip is the deflate level, or 0. */
struct pipeline {
  int compression, gzip;
  bool has_checksum;
};
struct pipeline pipeline_of(const struct hdf5 *h, hid creation);

/* path is "" for a dataset without a name. */
struct new_dataset {
  const char *path;
  hid space;
  bool large, shared;
};
/* has_own_cache reports that a pattern gives the dataset at a path its chunk cache. */
bool has_own_cache(const char *path);

/* These return either the program's own list or a copy, to be handed to release. */
hid tuned_file_creation(const struct hdf5 *h, hid list);
hid tuned_file_access(const struct hdf5 *h, hid list, bool creating, bool shared);
hid tuned_dataset_creation(const struct hdf5 *h, hid list, struct new_dataset d);
hid tuned_dataset_access(const struct hdf5 *h, hid list, const char *path, bool shared);
hid tuned_transfer(const struct hdf5 *h, hid list, bool shared);
void release(const struct hdf5 *h, hid tuned, hid original, bool call_failed);
void release_overdue(void);

/* These note the values that the program gives the knobs itself, so that no run is spent on them. creation is negative
 * for a file that is opened. */
void note_own_file_settings(const struct hdf5 *h, hid creation, hid access, bool shared);
void note_own_dataset_settings(const struct hdf5 *h, hid creation);

/* The place of "latest" among the formats, and HDF5's number for it. */
enum { LATEST = 6 };
int latest_format(const struct hdf5 *h);

#endif
