/* The functions that stand in for those of HDF5, all made from the list in calls.h. */
#include "handlers.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "binding.h"
#include "knobs.h"
#include "watch.h"

enum row {
#define CALL(name, letters, handler, activity, traits) name##_index,
#include "calls.h"
#undef CALL
  FUNCTIONS
};

static struct {
  handler *handle;
  struct function function;
} rows[FUNCTIONS] = {
#define CALL(name, letters, handler, activity, traits) {handler, {#name, letters, activity, traits, 0, 0}},
#include "calls.h"
#undef CALL
};

static const struct binding bindings[FUNCTIONS];

/* An entry sets this to the index of its library, plus one, on its way to the hook. */
static PER_THREAD int entered_library;

static any_function *real_function(const struct hdf5 *h, enum row f) {
  static any_function *known[MAX_LIBRARIES][FUNCTIONS];
  any_function **real = &known[h->index][f];
  if (!*real) *real = (any_function *)symbol_of(h, h->next, bindings[f].name);
  if (!*real) give_up("%s was called, but %s does not have it", bindings[f].name, h->path);
  return *real;
}

static bool active;

static void read_environment(void) { active = read_settings(getenv("HDF5LAB_KNOBS")) || observe_directory(); }

/* A call is watched only if the program made it, not HDF5 or a profiler on the program's behalf. */
static bool is_watched(struct hdf5 *h, enum row f) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static unsigned told_to[MAX_LIBRARIES];
  pthread_once(&once, read_environment);
  unsigned *v = h->version;
  if (!active || inside.in_call || rows[f].handle == untouched || (f == H5close_index && !v[0])) return false;
  if (!v[0]) h->H5get_libversion(&v[0], &v[1], &v[2]);
  if (v[0] == 1 && v[1] < 10) return false; /* identifiers had 32 bits */
  if (told_to[h->index] != trace_number) {
    static unsigned knobs_told_to;
    begin_trace();
    if (knobs_told_to != trace_number) note_knobs();
    knobs_told_to = trace_number;
    write_note("hdf5", "%u.%u.%u %s", v[0], v[1], v[2], h->path);
    told_to[h->index] = trace_number;
  }
  return true;
}

static word dispatch(enum row f, void *return_address, PARAMETERS) {
  int entered = entered_library;
  entered_library = 0;
  struct hdf5 *h = entered ? library_at(entered - 1)
                           : library_for((struct bindings){bindings, FUNCTIONS}, &bindings[f], return_address,
                                         rows[f].function.traits & NO_ID ? 0 : a0);
  struct call c = {h, &rows[f].function, real_function(h, f), return_address, {ARGUMENTS}};
  if (!is_watched(h, f)) return untouched(&c);
  release_overdue();
  return rows[f].handle(&c);
}

EXPORT void hdf5lab_attach(const struct linked_symbol *symbols) {
  bind_linked((struct bindings){bindings, FUNCTIONS}, symbols);
}

#define ENTRY(name, library) \
  static word name##_entry##library(PARAMETERS) { \
    entered_library = library + 1; \
    return name##_hook(ARGUMENTS); \
  }

#define CALL(name, letters, handler, activity, traits) \
  static __attribute__((noinline)) word name##_hook(PARAMETERS) { \
    return dispatch(name##_index, __builtin_return_address(0), ARGUMENTS); \
  } \
  EXPORT any_function name __attribute__((alias(#name "_hook"))); \
  ENTRY(name, 0) ENTRY(name, 1) ENTRY(name, 2) ENTRY(name, 3) ENTRY(name, 4) ENTRY(name, 5)
#include "calls.h"
#undef CALL

static const struct binding bindings[FUNCTIONS] = {
#define CALL(name, letters, handler, activity, traits) \
  {#name, name##_hook, {name##_entry0, name##_entry1, name##_entry2, name##_entry3, name##_entry4, name##_entry5}},
#include "calls.h"
#undef CALL
};
