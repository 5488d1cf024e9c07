/* The trace's own functions. */
#include "replay.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static uint64_t now_ns(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000000000ull + t.tv_nsec;
}

/* The preloaded library counts the work that a changed program would do itself as I/O. */
static void charge(enum activity activity, uint64_t started_ns) {
  static void (*record)(enum activity, uint64_t);
  uint64_t ns = now_ns() - started_ns;
  if (!record) record = dlsym(RTLD_DEFAULT, "hdf5lab_charge");
  if (record) record(activity, ns);
}

/* This memory has been touched before, since the page faults of a new buffer count for the transfer. */
static char *room_for(uint64_t bytes) {
  char *room = buffer_to_read(&(struct layout){.size = 1}, bytes, USED_PAGES);
  if (!room) fail("out of memory");
  return room;
}

static void make_copy(struct call *c) {
  const int64_t *fields = take(c, 4);
  uint64_t bytes = fields[1], pieces = fields[2], span = fields[3];
  if (pieces == 0 || pieces > bytes || span < bytes || span >> 48) return;
  char *from = room_for(span + bytes), *to = from + span;
  uint64_t started_ns = now_ns(), each = bytes / pieces;
  for (uint64_t i = 0; i < pieces; i++) memcpy(to + i * each, from + i * (span / pieces), each);
  charge(fields[0], started_ns);
}

static void make_broadcast(struct call *c) {
  uint64_t bytes = *take(c, 1);
  char *buffer = room_for(bytes);
  uint64_t started_ns = now_ns();
  broadcast(buffer, bytes);
  charge(READING, started_ns);
}

static void adopt(struct call *c) {
  use_library(c->fields[FIELD_LIBRARY]);
  char *file = take_name(c), *path = take_name(c);
  struct object opened = open_unseen(mapping_of(file), path);
  *object_at(c->fields[FIELD_RESULT]) = opened;
  free(file);
  free(path);
}

static const struct mapping *take_output(struct call *c) {
  char *name = take_name(c);
  const struct mapping *file = mapping_of(name);
  free(name);
  return file && file->kind < INPUT_FILE ? file : NULL;
}

static void rename_file(struct call *c) {
  const struct mapping *from = take_output(c), *to = take_output(c);
  if (from && to) rename(from->replayed, to->replayed);
  else if (from) unlink(from->replayed);
}

/* A signal is a link in the scratch directory, which all nodes see. */
static const char *take_signal(struct call *c) {
  static char name[64];
  const int64_t *fields = take(c, 2);
  snprintf(name, sizeof name, "done-%" PRId64 "-%" PRId64, fields[0], fields[1]);
  return name;
}

/* Each check can be a request to a file server, from each of thousands of ranks. So the pauses grow. */
static void await_signal(const char *name) {
  enum { FIRST_US = 200, LONGEST_US = 50000 };
  for (int us = FIRST_US; access(name, F_OK) != 0; us += us < LONGEST_US ? us / 8 : 0) usleep(us);
}

void make_own_call(struct call *c) {
  switch (c->function->kind) {
  case ADOPTS: adopt(c); break;
  case RENAMES_FILE: rename_file(c); break;
  case COPIES: make_copy(c); break;
  case BROADCASTS: make_broadcast(c); break;
  case AWAITS: await_signal(take_signal(c)); break;
  case SIGNALS:
    if (symlink(".", take_signal(c)) != 0) fail("cannot write in the scratch directory");
    break;
  default: break;
  }
}
