/* What one process has seen. It lives in a mapped file, so that it is there however the process ends, and the collector
 * reads that file. It holds no pointer. */
#ifndef HDF5LAB_STATE_H
#define HDF5LAB_STATE_H

#include "base.h"

#include <pthread.h>

enum { MAX_DIMS = 8, MAX_GROUPS = 48, MAX_SEQUENCES = 8, NAME_BYTES = 96, SIZE_BINS = 10 };
enum direction { WRITE, READ };
enum activity { WRITING, READING, CREATING, FINISHING, OPENING, SELECTING, ACTIVITIES };

/* A knob has a key, and the words for its values if they are no sizes. A word's place is HDF5's number for it. */
#define FORMATS "earliest v18 v110 v112 v114 v200 latest"
#define ALL_KNOBS(X) \
  X(LAYOUT, "layout", "compact contiguous chunked") \
  X(CHUNK, "chunk", NULL) \
  X(CHUNK_CACHE, "chunk-cache", NULL) \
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
  X(ANY_INPUT, "any-input", "false true")

#define KNOB_NAME(name, key, words) name,
enum knob { ALL_KNOBS(KNOB_NAME) KNOBS };

struct knob_use {
  /* How many lists took the setting; and why the last one that did not, did not. */
  uint64_t applied;
  char obstacle[NAME_BYTES];
  /* The program's own value, on how many lists it was seen, and whether another was seen too. */
  long long own;
  uint64_t own_count;
  bool own_varies;
};

struct flow {
  uint64_t calls, bytes, ns;
  /* The selection of most calls, by majority vote, and the bytes of each run of it that is in one piece. */
  extent selection[MAX_DIMS];
  uint64_t votes, piece_bytes;
  /* The bytes of the chunks under the selections: all, the most at once, and those that the call before touched too. */
  uint64_t chunk_bytes, most_chunk_bytes, repeated_chunk_bytes;
};

struct storage {
  extent chunk[MAX_DIMS];
  bool known, chunked, filtered, fills, is_virtual;
};

/* A group is the datasets that are stored alike, and whose names differ only in digits. */
struct group {
  uint64_t key;
  char name[NAME_BYTES];
  int rank, type_class;
  extent dims[MAX_DIMS];
  uint64_t element_bytes, cache_bytes;
  struct storage storage;
  bool shared;
  struct use {
    struct flow flows[2];
    uint64_t created, collective_asked, collective_done, converted;
    uint32_t causes;
  } use;
};

/* A sequence hashes the calls on the files that so many ranks share; 0 ranks if the number is not known. The ranks of
 * a communicator that made the same calls have the same hashes. */
struct sequence {
  int ranks;
  uint64_t transfers, calls;
};

struct observations {
  unsigned version[3];
  int rank, world_size, pid, parent_pid;
  char host[256], mpi[128], layer[8];
  /* The newest call, what it was on, and whether it has returned. */
  char call[32], call_object[NAME_BYTES];
  bool in_call, exited;
  /* The times of the first and the last call, on this host's clock, and the time spent on protecting files. */
  uint64_t first_ns, last_ns, protecting_ns;
  uint64_t ns[ACTIVITIES], calls[ACTIVITIES];
  struct {
    uint64_t bytes, sizes[SIZE_BINS];
  } system[2];
  uint64_t datasets, files_created, unseen_transfers;
  struct sequence sequences[MAX_SEQUENCES];
  /* Sums over the elements that were written, and over those that exist in private and in shared files: see box_sum. */
  uint64_t written_sum, private_sum, shared_sum;
  int64_t unnamed_datasets;
  bool coverage_unknown, metadata_collective;
  struct knob_use knobs[KNOBS];
  /* A child of fork starts over above this line. It keeps the groups, since it inherits their open datasets. */
  int group_count;
  struct group groups[MAX_GROUPS];
};

#define STATE_PREFIX "process-"

extern struct observations *seen;
/* lock guards seen and the table of objects. */
extern pthread_mutex_t lock;

/* observe_directory is NULL unless the program is observed. */
const char *observe_directory(void);
/* publish_state moves the observations to their file. The process's first HDF5 call does that. */
void publish_state(void);
bool state_is_published(void);
/* give_up ends the process with a message, where going on could do harm or give a wrong number. */
__attribute__((noreturn, format(printf, 1, 2))) void give_up(const char *format, ...);

#endif
