/* Writes this process's trace. Its memory is fixed. If the trace cannot be written, the program is told once and goes
 * on. Each function takes the lock itself. */
#ifndef HDF5LAB_STREAM_H
#define HDF5LAB_STREAM_H

#include "locks.h"
#include "trace_files.h"

/* trace_number changes in a child of fork, which has a trace of its own. So whatever was written under another number
 * has to be written again. */
extern unsigned trace_number;

/* claim_note is true once in each trace, for one thread. noted_in starts as 0. */
static inline bool claim_note(unsigned *noted_in) {
  return LOAD(*noted_in) != trace_number &&
         __atomic_exchange_n(noted_in, trace_number, __ATOMIC_RELAXED) != trace_number;
}

/* begin_trace does nothing if it has begun. */
void begin_trace(void);
extern __attribute__((visibility("hidden"))) bool is_writing;
static inline bool is_recording(void) { return __atomic_load_n(&is_writing, __ATOMIC_ACQUIRE) && !lock_depth; }
/* These are for a process that has several traces, one after the other. restart_trace takes the next directory. */
void end_trace(void);
void restart_trace(const char *directory);

__attribute__((format(printf, 2, 3))) void write_note(const char *key, const char *format, ...);
/* write_site takes SITE_NUMBERS numbers, and returns the site's own number; 0 if there are too many sites. */
int64_t write_site(const uint64_t *numbers);

/* define returns the number of a definition with these bytes; 0 if there are too many bytes. recent_definition returns
 * the number of a recent definition with that hash, or 0. */
int64_t define(const void *data, size_t size);
int64_t recent_definition(uint64_t hash);

/* A function is one of HDF5's, or one of the trace's own. letters has one for each argument: see calls.h. */
struct function {
  const char *name, *letters;
  enum kind kind;
  enum activity activity;
  int traits;
  /* number is valid only in the trace whose trace_number is defined_in. */
  int number;
  unsigned defined_in;
};

#define OWN(variable, name, letters, kind, activity, traits) extern struct function variable;
#include "calls.h"
#undef OWN

/* write_call sets the fields of the function and the thread. */
struct fields {
  int count;
  int64_t values[MOST_FIELDS];
};

/* start_fields takes the index of the library. */
static inline void start_fields(struct fields *f, int library) {
  f->count = FIELD_FIRST_ARGUMENT;
  memset(f->values, 0, FIELD_FIRST_ARGUMENT * sizeof *f->values);
  f->values[FIELD_LIBRARY] = library;
}

static inline void add_field(struct fields *f, int64_t value) { f->values[f->count++] = value; }

static inline void add_fields(struct fields *f, const extent *values, int count) {
  for (int i = 0; i < count; i++) f->values[f->count + i] = values[i];
  if (count > 0) f->count += count;
}

void add_name(struct fields *f, const char *name);

struct work {
  uint64_t storage_ns, requests, storage_bytes, compressing_ns, compressed_bytes, decompressing_ns, decompressed_bytes;
};

struct timing {
  uint64_t end_ns, ns, selecting_ns;
  struct work work;
  bool in_wrapper;
};

/* A call is stored as its difference from the last call with the same function and subject. timing may be NULL for one
 * of the trace's own functions. */
void write_call(struct function *function, uint64_t subject, struct fields *f, const struct timing *timing);

#endif
