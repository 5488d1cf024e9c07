/* The functions that stand in for those of HDF5, all made from the list in calls.h. */
#include "handlers.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <fcntl.h>
#include <unistd.h>

#include "binding.h"
#include "knobs.h"
#include "watch.h"

enum function {
#define CALL(name, handler, activity, traits) name##_index,
#include "calls.h"
#undef CALL
  FUNCTIONS
};

static const struct {
  handler *handle;
  enum activity activity;
  int traits;
} rows[FUNCTIONS] = {
#define CALL(name, handler, activity, traits) {handler, activity, traits},
#include "calls.h"
#undef CALL
};

static const struct binding bindings[FUNCTIONS];

/* An entry sets this to the index of its library, plus one, on its way to the hook. */
static PER_THREAD int entered_library;

static any_function *real_function(const struct hdf5 *h, enum function f) {
  static any_function *known[MAX_LIBRARIES][FUNCTIONS];
  any_function **real = &known[h->index][f];
  if (!*real) *real = (any_function *)dlsym(h->next, bindings[f].name);
  if (!*real) give_up("%s was called, but %s does not have it", bindings[f].name, h->path);
  return *real;
}

static bool active;

static void read_environment(void) { active = read_settings(getenv("HDF5LAB_KNOBS")) || observe_directory(); }

/* name_library tells the digest program which HDF5 can read the files. */
static void name_library(const struct hdf5 *h) {
  char link[PATH_MAX + 32];
  snprintf(link, sizeof link, "%s/library-%016llx", observe_directory(), (unsigned long long)hash_text(0, h->path));
  syscall(SYS_symlinkat, h->path, AT_FDCWD, link); /* another process may have done it */
}

/* A call is watched only if the program made it, not HDF5 or a profiler on the program's behalf. */
static bool is_watched(struct hdf5 *h, enum function f) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_environment);
  unsigned *v = h->version;
  if (!active || inside.in_call || rows[f].handle == untouched || (f == H5close_index && !v[0])) return false;
  if (!v[0]) {
    h->H5get_libversion(&v[0], &v[1], &v[2]);
    if (observe_directory()) name_library(h);
  }
  if (v[0] == 1 && v[1] < 10) return false; /* identifiers had 32 bits */
  if (observe_directory() && !state_is_published()) {
    for (int i = 0; i < 3; i++) seen->version[i] = v[i];
    publish_state();
  }
  return true;
}

static word dispatch(enum function f, void *return_address, PARAMETERS) {
  int entered = entered_library;
  entered_library = 0;
  struct hdf5 *h = entered ? library_at(entered - 1)
                           : library_for((struct bindings){bindings, FUNCTIONS}, &bindings[f], return_address,
                                         rows[f].traits & NO_ID ? 0 : a0);
  struct call c = {h, bindings[f].name, rows[f].activity, rows[f].traits, real_function(h, f), {ARGUMENTS}};
  if (!is_watched(h, f)) return untouched(&c);
  release_overdue();
  return rows[f].handle(&c);
}

#define ENTRY(name, library) \
  static word name##_entry##library(PARAMETERS) { \
    entered_library = library + 1; \
    return name##_hook(ARGUMENTS); \
  }

#define CALL(name, handler, activity, traits) \
  static __attribute__((noinline)) word name##_hook(PARAMETERS) { \
    return dispatch(name##_index, __builtin_return_address(0), ARGUMENTS); \
  } \
  EXPORT any_function name __attribute__((alias(#name "_hook"))); \
  ENTRY(name, 0) ENTRY(name, 1) ENTRY(name, 2) ENTRY(name, 3) ENTRY(name, 4) ENTRY(name, 5)
#include "calls.h"
#undef CALL

static const struct binding bindings[FUNCTIONS] = {
#define CALL(name, handler, activity, traits) \
  {#name, name##_hook, {name##_entry0, name##_entry1, name##_entry2, name##_entry3, name##_entry4, name##_entry5}},
#include "calls.h"
#undef CALL
};
