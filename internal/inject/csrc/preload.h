/* The library that is preloaded into a program. It observes HDF5 calls if HDF5LAB_OBSERVE names a directory,
 * and applies the settings in HDF5LAB_KNOBS to copies of the program's property lists. Its memory is fixed.
 *
 * Two rules keep it out of the program's way. It calls HDF5 only before a call or after one that succeeded,
 * since any call clears the error stack. And it never calls HDF5 while it holds its own lock. */
#ifndef HDF5LAB_PRELOAD_H
#define HDF5LAB_PRELOAD_H

#define _GNU_SOURCE
#include <limits.h>
#include <pthread.h>

#include "api.h"

#define EXPORT __attribute__((visibility("default")))
#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))

/* library.c: the HDF5 that a caller was linked with. Python packages can each bring their own. */
enum { MAX_LIBRARIES = 8 };
struct hdf5 {
  int index;
  void *functions, *variables;
  unsigned version[3];
  char path[PATH_MAX];
  HDF5_FUNCTIONS(DECLARE_FUNCTION)
};
struct hdf5 *library_of(void *return_address);
void *real_function(struct hdf5 *h, void **known, const char *name);
hid library_id(const struct hdf5 *h, const char *variable);
bool uses_mpio(const struct hdf5 *h, hid file_access);

/* knobs.c. A function that returns a list gives either the program's own or a copy, to be handed to release. */
enum knob {
  LAYOUT, CHUNK, CHUNK_CACHE, FILL_VALUES, ALLOCATION_TIME, MPI_IO, METADATA_READ, METADATA_WRITE, ALIGNMENT_INCREMENT,
  ALIGNMENT_THRESHOLD, META_BLOCK_SIZE, METADATA_CACHE, SIEVE_BUFFER, CONVERSION_BUFFER, FILE_SPACE, PAGE_SIZE,
  LIBVER_LOW, LIBVER_HIGH, SYNC, COLD_READ, KNOBS
};
struct setting {
  const char *key, *words;
  bool set;
  long long value;
  /* How many lists took it; and why the last one that did not, did not. */
  uint64_t applied;
  const char *obstacle;
};
extern struct setting settings[KNOBS];
bool read_settings(const char *text);
hid tuned_file_creation(const struct hdf5 *h, hid list);
hid tuned_file_access(const struct hdf5 *h, hid list, bool creating, bool shared);
hid tuned_dataset_creation(const struct hdf5 *h, hid list, hid type, hid space);
hid tuned_dataset_access(const struct hdf5 *h, hid list, hid location);
hid tuned_transfer(const struct hdf5 *h, hid list, bool shared);
void release(const struct hdf5 *h, hid tuned, hid original, bool call_failed);
void release_overdue(void);

/* files.c */
void note_file(const struct hdf5 *h, hid file_access, const char *name, bool shared, bool writable);
uint64_t file_of(const struct hdf5 *h, hid object, bool *shared);
bool in_shared_file(const struct hdf5 *h, hid object);
void flush_written_files(void);
void sync_file(const char *name, bool evict);

/* datasets.c */
enum { MAX_DIMS = 8, MAX_GROUPS = 48, NAME_BYTES = 96 };
enum direction { WRITE, READ };

struct flow {
  uint64_t calls, bytes, ns;
  /* The selection of most calls, by majority vote, and the bytes of each run of it that is in one piece. */
  extent selection[MAX_DIMS];
  uint64_t votes, piece_bytes;
  /* The bytes of the chunks under the selections: all, the most at once, and those that the call before touched too. */
  uint64_t chunk_bytes, most_chunk_bytes, repeated_chunk_bytes;
};

/* A group is the datasets that are stored alike, and whose names differ only in digits. */
struct group {
  uint64_t key;
  char name[NAME_BYTES];
  int rank, type_class;
  extent dims[MAX_DIMS], chunk[MAX_DIMS];
  uint64_t element_bytes, cache_bytes, created;
  bool chunked, filtered, shared, fills;
  struct flow flows[2];
  uint64_t collective_asked, collective_done, converted;
  uint32_t causes;
};

struct box { extent start[MAX_DIMS], end[MAX_DIMS]; };

/* A dataset is what is known of one open identifier. */
struct dataset {
  const struct hdf5 *library;
  hid id, memory_type;
  uint64_t identity;
  struct group *group;
  int rank, members;
  extent dims[MAX_DIMS], elements, element_bytes;
  bool shared, growable, fill_optional, created, written, converts, partial_type;
  struct box last_chunks;
};

struct transfer {
  enum direction direction;
  hid memory_type, file_space, list;
  uint64_t ns;
};

bool fill_is_optional(const struct hdf5 *h, hid type, hid space);
bool find_dataset(const struct hdf5 *h, hid id, struct dataset *found);
bool was_written(const struct hdf5 *h, hid id);
/* A recipe is what a dataset is made from. */
struct recipe {
  hid type, space, creation;
};
void note_creation(const struct hdf5 *h, hid id, const struct recipe *recipe, bool anonymous);
void note_link(const struct hdf5 *h, hid id);
void note_extent(const struct hdf5 *h, struct dataset *d, const extent *before);
bool current_dims(const struct hdf5 *h, hid id, extent *dims);
void keep_dataset(const struct dataset *d);
void forget_datasets(void);

/* transfers.c */
uint64_t box_sum(const struct dataset *d, const extent *dims);
void note_transfer(const struct hdf5 *h, struct dataset *d, const struct transfer *t);

/* report.c. All of a process's observations; lock guards them. */
enum activity { WRITING, READING, CREATING, FINISHING, OPENING, ACTIVITIES };
enum { SIZE_BINS = 10 };
struct observations {
  const struct hdf5 *library;
  uint64_t ns[ACTIVITIES], calls[ACTIVITIES];
  struct { uint64_t bytes, sizes[SIZE_BINS]; } system[2];
  struct group groups[MAX_GROUPS];
  int group_count;
  uint64_t datasets, files_created, unseen_transfers;
  /* Hashes of the sequence of calls on shared files. Ranks that made the same calls have the same. */
  uint64_t transfer_order, call_order;
  /* Sums over the elements that were written, and over those that exist in private and in shared files: see box_sum. */
  uint64_t written_sum, private_sum, shared_sum;
  int64_t unnamed_datasets;
  bool coverage_unknown, metadata_collective;
  int world_size;
  char mpi[128];
  const char *layer;
};
extern struct observations seen;
extern pthread_mutex_t lock;
extern const char *observe_directory;
extern bool active;
void append_record(const char *file, const char *data, size_t size);

/* hooks.c. depth counts the HDF5 calls that this thread is inside. */
extern PER_THREAD int depth;

/* system.c */
void forget_descriptors(void);

#endif
