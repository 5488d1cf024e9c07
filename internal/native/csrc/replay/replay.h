/* hdf5lab-replay PLAN RANKS makes the calls of a trace again, without the computing between them. It runs under the
 * preloaded library, which applies the settings, records the replay in its turn, and keeps it from the user's files. So
 * the calls that the program made go through the hooks, and those that only prepare them go past, through h.
 *
 * It prints "unreplayed COUNT FUNCTION REASON" for the calls that it could not make. */
#ifndef HDF5LAB_REPLAY_H
#define HDF5LAB_REPLAY_H

#include "../tools/tools.h"

#include <stdio.h>

#include "../format.h"

__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);
void *allocate(size_t bytes);

/* plan.c. Package replay of hdf5lab writes the plan, and describes it. */
struct process {
  int number, rank, beside;
  bool uses_mpi;
  char *stem;
  /* For a process in a pack: its id, the count of its parts, and the offset of its live struct, or -1. */
  uint64_t id, parts;
  int64_t live_at;
};
struct mapping {
  char *recorded, *replayed;
  /* A repacked input is a copy in another layout, which is only read. */
  enum { OUTPUT, COPY, INPUT, REPACKED } kind;
};
extern struct plan {
  char *library, *version;
  bool uses_mpi;
  struct process *processes;
  size_t process_count;
} plan;
void read_plan(const char *path, int rank);
const struct mapping *mapping_of(const char *recorded);
/* These keep the order between processes. index counts the calls of the process. */
void wait_for_turn(int process, uint64_t index);
void tell_done(int process, uint64_t index);
/* borrow_samples is for a process that took none. */
void borrow_samples(void);
/* is_left_out counts a transfer, and reports whether it lies past the part that is replayed. */
bool is_left_out(uint32_t key, bool writes);

/* reader.c */
struct definition {
  int64_t number;
  char *bytes;
  size_t size;
  /* What has been made from it: a type or a list, with the layout of the type. */
  hid made;
  bool is_type;
  struct layout layout;
};
struct function {
  char *name, *letters;
  enum activity activity;
  int traits;
};
struct call {
  struct function *function;
  int64_t result;
  const int64_t *next, *end;
  bool selects;
};
void open_trace(const struct process *p);
bool read_call(struct call *c);
/* take returns the next fields of a call. */
const int64_t *take(struct call *c, int64_t count);
/* definition returns NULL for 0, and for one that the trace could not keep. */
struct definition *definition(int64_t number);
void forget_made(void);

/* buffers.c */
void add_sample(const char *stem, uint32_t key, uint64_t offset, uint64_t size);
/* These return NULL if there is no room. selected is the part of the bytes that is transferred. */
void *buffer_to_write(const struct layout *l, uint64_t elements, uint64_t selected, uint32_t key, uint64_t mean_length);
void *buffer_to_read(const struct layout *l, uint64_t elements, enum buffer_state state);

/* spaces.c. which is 0 for memory and 1 for the file. The result is negative for a space that was not followed. */
struct selection {
  hid space;
  uint64_t elements, selected;
};
struct selection take_selection(struct call *c, int which);
hid take_extent(struct call *c);
void forget_spaces(void);

/* access.c */
void start_mpi(void);
void end_mpi(void);
void broadcast(char *buffer, uint64_t bytes);
hid list_of(int64_t number);
hid take_file_access(struct call *c, const char **obstacle);

/* moved.c */
void make_copy(struct call *c);
void make_broadcast(struct call *c);

/* calls.c */
void make_call(struct call *c);
void print_unreplayed(void);

#endif
