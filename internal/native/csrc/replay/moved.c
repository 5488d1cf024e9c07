/* The work that a changed program would do itself. The preloaded library counts its time as I/O. */
#include "replay.h"

#include <dlfcn.h>
#include <string.h>
#include <time.h>

static uint64_t now_ns(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000000000ull + t.tv_nsec;
}

static void charge(enum activity activity, uint64_t started_ns) {
  static void (*record)(enum activity, uint64_t);
  uint64_t ns = now_ns() - started_ns;
  if (!record) record = dlsym(RTLD_DEFAULT, "hdf5lab_charge");
  if (record) record(activity, ns);
}

/* The memory has been used before. A new buffer's page faults are those of the transfer. */
static char *room_for(uint64_t bytes) {
  char *room = buffer_to_read(&(struct layout){.size = 1}, bytes, USED_BEFORE);
  if (!room) fail("out of memory");
  return room;
}

void make_copy(struct call *c) {
  const int64_t *fields = take(c, 4);
  uint64_t bytes = fields[1], pieces = fields[2], span = fields[3];
  if (pieces == 0 || pieces > bytes || span < bytes || span >> 48) return;
  char *from = room_for(span + bytes), *to = from + span;
  uint64_t started_ns = now_ns(), each = bytes / pieces;
  for (uint64_t i = 0; i < pieces; i++) memcpy(to + i * each, from + i * (span / pieces), each);
  charge(fields[0], started_ns);
}

void make_broadcast(struct call *c) {
  uint64_t bytes = *take(c, 1);
  char *buffer = room_for(bytes);
  uint64_t started_ns = now_ns();
  broadcast(buffer, bytes);
  charge(READING, started_ns);
}
