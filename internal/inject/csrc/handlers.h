/* What the library does around each kind of HDF5 call. calls.h gives each function its handler. */
#ifndef HDF5LAB_HANDLERS_H
#define HDF5LAB_HANDLERS_H

#include "library.h"
#include "state.h"

/* NAMED: the second argument is a name below the first. NO_ID: the first argument is no identifier.
 * OPAQUE: the call moves data or makes objects in a way that is not followed.
 * CALLBACK: the argument at that place is a function of the program's. */
enum { NAMED = 1, NO_ID = 2, OPAQUE = 4, CALLBACK_SHIFT = 3 };
#define CALLBACK(place) ((place) << CALLBACK_SHIFT)

struct call {
  const struct hdf5 *h;
  const char *function;
  enum activity activity;
  int traits;
  any_function *real;
  /* A handler may change the arguments before it makes the call. */
  word arguments[12];
};

typedef word handler(struct call *c);

/* untouched makes the call, and nothing else. */
handler untouched, on_file_create, on_file_open, on_close, on_release, on_library_close, on_communicator, on_list_copy,
    on_untimed_close, on_dataset_create, on_old_dataset_create, on_unnamed_dataset_create, on_dataset_open,
    on_creation_list, on_link, on_resize, on_extend, on_transfer, on_chunk_transfer, on_new_object, on_same_object,
    on_metadata, on_local;

/* timed makes the call under the watch. object is the name of what it is on. */
word timed(struct call *c, const char *object, uint64_t *ns);

#endif
