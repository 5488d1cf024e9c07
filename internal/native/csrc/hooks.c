/* The functions that stand in for those of HDF5, all made from the list in calls.h. */
#include "handlers.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "binding.h"
#include "gzip.h"
#include "knobs.h"
#include "watch.h"

enum row {
#define CALL(name, recorded_name, letters, kind, activity, traits) name##_index,
#include "calls.h"
#undef CALL
  FUNCTIONS
};

static struct function functions[FUNCTIONS] = {
#define CALL(name, recorded_name, letters, kind, activity, traits) \
  {recorded_name, letters, kind, activity, traits, 0, 0},
#include "calls.h"
#undef CALL
};

/* A kind that is not listed has on_metadata. */
static handler *const handlers[KINDS] = {
    [CLOSES_LIBRARY] = on_library_close,
    [CREATES_FILE] = on_file_create,
    [OPENS_FILE] = on_file_open,
    [REOPENS_FILE] = on_same_file,
    [REFRESHES] = on_structure_change,
    [CLOSES_OBJECT] = on_close,
    [RELEASES] = on_release,
    [CREATES_DATASET] = on_dataset_create,
    [OPENS_DATASET] = on_dataset_open,
    [OPENS_OBJECT] = on_object_open,
    [OPENS_OTHER] = on_new_object,
    [CREATES_GROUP] = on_new_object,
    [COMMITS_TYPE] = on_commit,
    [GETS_CREATION_LIST] = on_creation_list,
    [RESIZES] = on_resize,
    [EXTENDS] = on_resize,
    [TRANSFERS] = on_transfer,
    [TRANSFERS_CHUNK] = on_chunk_transfer,
    [ASKS_FOR_CHUNKS] = on_chunks_question,
    [LINKS_OBJECT] = on_link,
    [UNLINKS] = on_structure_change,
    [CREATES_ATTRIBUTE] = on_attribute_create,
    [OPENS_ATTRIBUTE] = on_attribute_open,
    [MAKES_OLD_REFERENCE] = on_reference,
    [MAKES_REFERENCE] = on_reference,
    [OPENS_REFERENCE] = on_reference_open,
    [SETS_COMMUNICATOR] = on_communicator,
    [COPIES_LIST] = on_list_copy,
    [CHANGES_LIST] = on_list_change,
    [SELECTS_IN_LIST] = on_selection_in_list,
    [ASKS_FOR_CHUNK_SHAPE] = on_chunk_question,
    [REGISTERS_FILTER] = on_filter,
    [SELECTS_HYPERSLAB] = on_hyperslab,
    [SELECTS_NONE] = on_select_none,
    [OFFSETS_SELECTION] = on_offset,
    [CHANGES_SPACE] = on_space_change,
    [CONVERTS_VALUES] = on_conversion,
};

static const struct binding bindings[FUNCTIONS];
const struct bindings hooks = {bindings, FUNCTIONS};

/* An entry sets this to the index of its library, plus one, on its way to the hook. */
static PER_THREAD int entered_library;

static any_function *real_functions[MOST_LIBRARIES][FUNCTIONS];

static any_function *real_function(const struct hdf5 *h, enum row f) {
  any_function *real = LOAD(real_functions[h->index][f]);
  if (!real) STORE(real_functions[h->index][f], real = (any_function *)symbol_of(h, h->next, bindings[f].name));
  if (!real) give_up("%s was called, but %s does not have it", bindings[f].name, h->path);
  return real;
}

void pass_calls_to(const struct hdf5 *h, const struct binding *b, void *function) {
  STORE(real_functions[h->index][b - bindings], (any_function *)function);
}

static bool active;

static void read_environment(void) { active = read_settings(getenv("HDF5LAB_KNOBS")) || observe_directory(); }

/* introduce tells the trace of a library, and reports whether its calls can be followed. */
static bool introduce(struct hdf5 *h) {
  static unsigned knobs_noted_in;
  unsigned v[3];
  h->H5get_libversion(&v[0], &v[1], &v[2]);
  if (v[0] == 1 && v[1] < 10) return false; /* identifiers had 32 bits */
  begin_trace();
  take_lock();
  bool is_first = h->introduced_in != trace_number;
  if (!h->version[0]) memcpy(h->version, v, sizeof v);
  __atomic_store_n(&h->introduced_in, trace_number, __ATOMIC_RELEASE);
  drop_lock();
  if (claim_note(&knobs_noted_in)) note_knobs();
  if (is_first) follow_gzip(h);
  if (is_first) write_note("hdf5", "%d %u.%u.%u %s", h->index, v[0], v[1], v[2], h->path);
  return true;
}

/* A call is watched only if the program made it, not HDF5 or a profiler on the program's behalf. */
static bool is_watched(struct hdf5 *h, enum row f) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (inside.in_call || functions[f].kind == PASSES_THROUGH) return false;
  unsigned introduced_in = __atomic_load_n(&h->introduced_in, __ATOMIC_ACQUIRE);
  if (introduced_in == trace_number) return true;
  pthread_once(&once, read_environment);
  return active && (f != H5close_index || introduced_in) && introduce(h);
}

static word dispatch(enum row f, void *return_address, PARAMETERS) {
  int entered = entered_library;
  entered_library = 0;
  struct call c = {NULL, &functions[f], NULL, return_address, {ARGUMENTS}, {a0, a1, a2}};
  if (c.function->traits & ASYNC)
    memmove(c.arguments, c.arguments + COUNT(c.source), sizeof c.arguments - sizeof c.source);
  hid id = c.function->traits & NO_ID ? 0 : c.arguments[0];
  struct hdf5 *h = entered ? library_at(entered - 1) : library_for(&bindings[f], return_address, id);
  c.h = h;
  c.real = real_function(h, f);
  if (!is_watched(h, f)) return untouched(&c);
  release_overdue();
  return handlers[c.function->kind] ? handlers[c.function->kind](&c) : on_metadata(&c);
}

EXPORT void hdf5lab_attach(const struct linked_symbol *symbols) { bind_linked(symbols); }

/* HDF5's macros call H5open before nearly every other function. */
static word open_library(int library) {
  return ((word(*)(void))(void *)real_function(library_at(library), H5open_index))();
}

#define ENTRY(name, library) \
  static word name##_entry##library(PARAMETERS) { \
    if (name##_index == H5open_index) return open_library(library); \
    entered_library = library + 1; \
    return name##_hook(ARGUMENTS); \
  }

#define CALL(name, recorded_name, letters, kind, activity, traits) \
  static __attribute__((noinline)) word name##_hook(PARAMETERS) { \
    return dispatch(name##_index, __builtin_return_address(0), ARGUMENTS); \
  } \
  EXPORT any_function name __attribute__((alias(#name "_hook"))); \
  ENTRY(name, 0) ENTRY(name, 1) ENTRY(name, 2) ENTRY(name, 3) ENTRY(name, 4) ENTRY(name, 5)
#include "calls.h"
#undef CALL

static const struct binding bindings[FUNCTIONS] = {
#define CALL(name, recorded_name, letters, kind, activity, traits) \
  {#name, name##_hook, {name##_entry0, name##_entry1, name##_entry2, name##_entry3, name##_entry4, name##_entry5}},
#include "calls.h"
#undef CALL
};
