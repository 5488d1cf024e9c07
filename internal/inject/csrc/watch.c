#include "watch.h"

#include <string.h>

#include "guard.h"

PER_THREAD struct inside inside;

static void copy_text(char *to, size_t room, const char *text) {
  size_t length = strnlen(text, room - 1);
  memcpy(to, text, length);
  to[length] = 0;
}

void resume_watch(struct inside paused) {
  inside = paused;
  inside.in_call = true;
  if (!observe_directory()) return;
  seen->in_call = true;
  inside.guarded_ns = guarded_ns;
  inside.started_ns = now_ns();
}

void start_watch(const struct hdf5 *library, const char *function, const char *object, enum activity activity) {
  if (observe_directory()) {
    copy_text(seen->call, sizeof seen->call, function);
    copy_text(seen->call_object, sizeof seen->call_object, object ? object : "");
  }
  resume_watch(
      (struct inside){.activity = activity, .start = library ? library->start : 0, .end = library ? library->end : 0});
}

static uint64_t add_time(void) {
  inside.in_call = false;
  if (!observe_directory()) return 0;
  uint64_t now = now_ns(), ns = now - inside.started_ns - (guarded_ns - inside.guarded_ns);
  ADD(seen->ns[inside.activity], ns);
  seen->last_ns = now;
  seen->in_call = false;
  return ns;
}

uint64_t stop_watch(void) {
  uint64_t ns = add_time();
  ADD(seen->calls[inside.activity], 1);
  return ns;
}

struct inside pause_watch(void) {
  add_time();
  return inside;
}

uint64_t hash_last_part(const char *path) {
  const char *last = path;
  for (; *path; path++)
    if (*path == '/' || *path == ':') last = path + 1; /* MPI-IO takes a prefix such as ufs: */
  return hash_text(0, last);
}
