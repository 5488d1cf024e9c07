/* Writes this process's trace. Its memory is fixed. If the trace cannot be written, the program is told once and goes
 * on. Each function takes the lock itself. */
#ifndef HDF5LAB_STREAM_H
#define HDF5LAB_STREAM_H

#include "locks.h"

/* trace_number changes in a child of fork, which has a trace of its own. What was told to another number is untold. */
extern unsigned trace_number;

/* begin_trace does nothing if it has begun. */
void begin_trace(void);
bool is_recording(void);
/* is_packed reports a process that shares its files with the others of its node. It takes no sample. */
bool is_packed(void);
/* write_to writes at an offset of one of the process's files, and reports whether all went well. */
bool write_to(const char *ending, uint64_t offset, const void *data, size_t size);

__attribute__((format(printf, 2, 3))) void write_note(const char *key, const char *format, ...);
void write_numbers(enum tag tag, const uint64_t *numbers, int count);

/* define returns the number of a definition with these bytes; 0 if they are too many. recent_definition returns that of
 * a recent one with a hash, or 0. */
int64_t define(const void *data, size_t size);
int64_t define_as(uint64_t hash, const void *data, size_t size);
int64_t recent_definition(uint64_t hash);

/* A function is one of HDF5's, or one of the trace's own. arguments has a letter for each: see calls.h. */
struct function {
  const char *name, *arguments;
  enum activity activity;
  int traits;
  /* Its number in the trace with the number defined_in. */
  int number;
  unsigned defined_in;
};

/* The first field of a call is its function and the second its result; write_call sets the first. */
struct fields {
  int count;
  int64_t values[MOST_FIELDS];
};
enum { RESULT_FIELD = 1, FIRST_ARGUMENT_FIELD };

static inline void add_field(struct fields *f, int64_t value) { f->values[f->count++] = value; }
void add_name(struct fields *f, const char *name);

struct timing {
  uint64_t end_ns, ns, selecting_ns;
};

/* Calls with one function and one subject predict each other. timing is NULL for one of the trace's own functions. */
void write_call(struct function *function, uint64_t subject, struct fields *f, const struct timing *timing);

#endif
