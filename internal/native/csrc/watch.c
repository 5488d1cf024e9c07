#include "watch.h"

#include <string.h>

#include "guard.h"

PER_THREAD struct inside inside;

static uint64_t copying_ns(void) { return hdf5lab_copying_ns ? hdf5lab_copying_ns() : 0; }

/* These texts are read only if the process is killed. Threads may mix their texts, which is not worth a lock. */
NOT_SANITIZED static void copy_text(char *to, size_t room, const char *text) {
  for (volatile char *at = to, *last = to + room - 1; (*at = at < last ? *text : 0); at++) text++;
}

void note_place(const char *function, const char *object, uint64_t identity) {
  static uint64_t noted;
  uint64_t place = identity ? identity + (uintptr_t)function + trace_number : 0;
  if (!is_recording() || (place && LOAD(noted) == place)) return;
  STORE(noted, place);
  copy_text(live->call, sizeof live->call, function);
  copy_text(live->object, sizeof live->object, object ? object : "");
}

static void begin_timing(void) {
  inside.in_call = true;
  STORE(live->in_call, true);
  inside.copying_ns = copying_ns();
  if (is_recording()) inside.started_ns = now_ns();
}

void resume_watch(struct inside paused) {
  inside = paused;
  begin_timing();
}

void start_watch(const struct hdf5 *library, enum activity activity, uint64_t file_name) {
  inside.activity = activity;
  inside.library = library;
  inside.file_name = file_name;
  inside.earlier_ns = 0;
  inside.work = (struct work){0};
  begin_timing();
}

struct timing stop_watch(void) {
  uint64_t now = is_recording() ? now_ns() : 0;
  inside.in_call = false;
  STORE(live->in_call, false);
  uint64_t ns = inside.earlier_ns + now - inside.started_ns - (copying_ns() - inside.copying_ns);
  return (struct timing){.end_ns = now, .ns = ns, .work = inside.work};
}

struct inside pause_watch(void) {
  inside.earlier_ns = stop_watch().ns;
  return inside;
}

uint64_t hash_last_part(const char *path) {
  const char *last = path;
  for (; *path; path++)
    if (*path == '/' || *path == ':') last = path + 1; /* MPI-IO takes a prefix such as ufs: */
  return hash_text(0, last);
}
