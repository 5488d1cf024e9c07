/* hdf5lab-replay PLAN RANKS makes the calls of a trace again, without the computing between them. It runs under the
 * preloaded library, which applies the settings and records the replay in its turn. So the calls that the program made
 * go through the hooks, and those that only prepare them go past, through h.
 *
 * Package replay of hdf5lab writes the plan and the calls, and reads what is printed. */
#ifndef HDF5LAB_REPLAY_H
#define HDF5LAB_REPLAY_H

#include "../tools/tools.h"

#include <limits.h>
#include <stdio.h>

#include "../format.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
typedef intptr_t word;

/* faults.c */
__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);
void *allocate(size_t bytes);
/* grow makes room in an array for one more element after so many. */
void *grow(void *array, size_t count, size_t element_bytes);
/* A crash is reported with the function that the thread is at, and the number of its call. */
void report_crashes(void);
void note_call(const char *function, uint64_t number);
/* count_unreplayed takes a reason, or NULL for a call whose object is missing since an earlier call was not made. */
void count_unreplayed(const char *function, const char *reason);
void print_unreplayed(void);

/* plan.c */
struct process {
  int rank, beside;
  bool uses_mpi, has_threads;
  uint64_t offset;
};
struct mapping {
  char *recorded, *replayed;
  enum file_kind kind;
};
struct filter {
  int id;
  char *path;
};
struct library {
  char *path, *version;
  bool needs_mpi, is_thread_safe;
  struct filter *filters;
  size_t filter_count;
  void *handle;
  struct functions functions;
  /* era grows each time the library is closed. The fields after it are then reset. */
  unsigned era;
  bool is_set_up;
  hid collective_list, event_set;
};
extern struct plan {
  struct library libraries[MOST_LIBRARIES];
  int library_count;
  char *python, *mpi, **sample_files;
  size_t sample_file_count;
  /* processes has only the processes of this rank. uses_mpi is true if any process of any rank uses MPI. */
  bool uses_mpi;
  struct process *processes;
  size_t process_count;
} plan;
void read_plan(const char *path, int rank);
const struct mapping *mapping_of(const char *recorded);

/* libraries.c. use_library points h and current at one of them. */
#define REPLAY_FUNCTIONS(X) \
  X(int, H5is_library_threadsafe, (bool *)) \
  X(int, H5Idec_ref, (hid)) \
  X(int, H5Ewalk2, (hid, int, int (*)(unsigned, const hid *, void *), void *)) \
  X(ssize_t, H5Eget_msg, (hid, int *, char *, size_t)) \
  X(hid, H5EScreate, (void)) \
  X(hid, H5Oopen_by_token, (hid, int64_t, int64_t)) \
  X(int, H5Rcreate_object, (hid, const char *, hid, void *)) \
  X(int, H5Rcreate_attr, (hid, const char *, const char *, hid, void *)) \
  X(int, H5Rdestroy, (void *)) \
  X(int, H5Zregister, (const void *)) \
  X(hid, H5Tcopy, (hid)) \
  X(int, H5Tset_size, (hid, size_t)) \
  X(hid, H5Tenum_create, (hid)) \
  X(int, H5Tregister, (int, const char *, hid, hid, void *)) \
  X(int, H5Pset_fapl_multi, (hid, const int *, const hid *, const char **, const uint64_t *, bool)) \
  X(int, H5Pset_fapl_core, (hid, size_t, bool)) \
  X(int, H5Pset_fapl_stdio, (hid))
/* UNHOOKED looks a function of the list above up in the current library. HOOKED looks up the hook of a function of
 * h. */
struct replay_functions {
  REPLAY_FUNCTIONS(DECLARE_FUNCTION)
};
#define UNHOOKED(name) ((__typeof__(((struct replay_functions *)0)->name))find_unhooked(library, #name))
#define HOOKED(name) \
  ({ \
    static void *found[MOST_LIBRARIES]; \
    void **own = &found[current - plan.libraries]; \
    (__typeof__(h.name))(*own ? *own : (*own = find_hooked(#name))); \
  })
extern struct library *current;
void load_libraries(void);
void use_library(int index);
void *find_hooked(const char *name);
static inline hid library_id(const char *variable) { return *(hid *)find_unhooked(library, variable); }
/* missing_filter says which filter of a creation list is not there, or returns NULL. */
const char *missing_filter(hid creation);
/* newest_error is that of the call which has just failed, as a reason. */
const char *newest_error(void);

/* conversions.c. calling is the library that the thread has used last. */
extern __thread const struct functions *calling;
void register_conversions(void);

/* reader.c */
struct definition {
  int64_t number;
  char *bytes;
  size_t size;
  /* What has been made from it, by which library and in which era: a type or a list, with the layout of the type. */
  hid made;
  const struct library *maker;
  unsigned era;
  bool is_type;
  struct layout layout;
};
/* symbols has the addresses of the function's variants, indexed by library, asynchronous or not, and multi-dataset or
 * not. */
struct function {
  char *name, *letters;
  enum kind kind;
  int traits;
  enum activity activity;
  bool is_known;
  void *symbols[MOST_LIBRARIES][2][2];
};
struct call {
  struct function *function;
  /* number counts the calls of the process. age grows with the definitions before the call, and more with large
   * ones. */
  uint64_t number, age;
  bool is_timed, selects;
  int64_t start_ns, end_ns;
  int count, taken;
  int64_t fields[MOST_FIELDS];
};
void open_calls(const struct process *p);
bool read_call(struct call *c);
/* take returns the next fields of a call. */
const int64_t *take(struct call *c, int64_t count);
/* definition returns NULL for the number 0, and for a definition that is no longer kept. */
struct definition *definition(int64_t number);
/* symbol_for returns NULL for a function that is not replayed. */
void *symbol_for(const struct call *c);

/* buffers.c. These return NULL if there is no room. selected is the part of the elements that is transferred, and
 * fields are those of the letter b. The memory lasts until the thread's next call. */
void *buffer_to_write(const struct layout *l, uint64_t elements, uint64_t selected, const int64_t *fields);
void *buffer_to_read(const struct layout *l, uint64_t elements, enum pages pages);
void *chunk_to_write(const int64_t *fields);
/* point_at_filler gives each string and sequence of an element a length. References stay null. */
void point_at_filler(const struct layout *l, char *element, uint64_t length);

/* spaces.c. which is 0 for memory and 1 for the file. The space is negative for one that was not followed. It lasts
 * until the thread's next call. start is that of a regular selection, or NULL. */
struct selection {
  hid space;
  uint64_t elements, selected;
  const extent *start;
};
struct selection take_selection(struct call *c, int which);
hid take_extent(struct call *c);

/* lists.c. The lists are negative where they cannot be decoded. */
hid list_of(int64_t number, bool is_creation);
hid take_transfer_list(struct call *c);
hid take_file_access(struct call *c, const char **obstacle);

/* mpi.c */
void start_mpi(bool has_threads);
void end_mpi(void);
bool has_started_mpi(void);
void use_mpi_driver(hid list, const struct definition *members, const struct definition *hints);
void broadcast(char *buffer, uint64_t bytes);

/* objects.c. An object with an id of 0 could not be opened. The pointer from object_at is valid until its next call. */
struct object {
  hid id;
  const struct library *library;
  const struct mapping *file;
};
struct object *object_at(int64_t handle);
void forget_objects(void);
/* open_unseen returns the object at a path of a file, for a process that had it without opening it. */
struct object open_unseen(const struct mapping *file, const char *path);

/* references.c. A reference holds an address, which differs in the replay's files. */
struct reference_use {
  const struct mapping *file;
  int64_t recorded[2];
  struct reference replayed;
};
void keep_reference(const struct reference_use *made);
/* A program writes the references that it has just made. So the buffer is filled with the newest reference, if that is
 * an old-style reference to an object of that file. */
void fill_with_references(const struct mapping *file, void *buffer, uint64_t count);
/* find_reference sets the first bytes of replayed. location is an object of the file. */
void find_reference(struct reference_use *wanted, hid location);

/* arguments.c. The arguments of one call, or of one transfer of a call on several datasets, with what has to be
 * released after it. */
struct arguments {
  word values[12];
  int count;
  /* lacks_object follows from an earlier call that was not made. */
  const char *obstacle;
  bool lacks_object;
  struct object subject;
  hid type;
  const struct layout *layout;
  struct layout own_layout;
  struct selection selections[2];
  int selection_count;
  char *names[3];
  hid space, access, own_type, copied_spaces[2];
  /* pointers is a buffer that a read fills with variable-length data or references, and memory is its dataspace. */
  void *pointers, *own_buffer;
  hid memory;
  extent dims[H_MAX_RANK];
  struct reference_use reference;
};
void take_arguments(struct call *c, struct arguments *a);
void release_arguments(struct arguments *a);
hid decode_type(const char *bytes, size_t size);
/* take_name returns text that is to be freed, or NULL. */
char *take_name(struct call *c);

/* own_calls.c has the trace's own functions. */
void make_own_call(struct call *c);

/* calls.c. Only make_call may run beside another thread. */
struct attempt {
  struct call call;
  void *symbol;
  word values[12], result;
  /* members has several only for a call on several datasets. Its arguments are then in arrays. */
  struct arguments **members;
  size_t member_count, member_room;
  word *arrays;
};
void add_member(struct attempt *t, struct call *c);
void prepare_call(struct attempt *t);
void make_call(struct attempt *t);
void finish_call(struct attempt *t);

/* threads.c */
void replay_process(const struct process *p);

#endif
