/* Times the closing that a program leaves to HDF5, which does it at exit or inside MPI_Finalize. Chunks that were still
 * in a cache are written then. HDF5 registers a function for either, and here that function is wrapped. */
#include "system.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "handlers.h"
#include "watch.h"

/* In a relinked program, HDF5's function and the code that registers it both lie in the same part of the program. */
static bool is_part_of_hdf5(const void *function, const void *caller) {
  if (observe_directory() && linked_library_near(function) && linked_library_near(caller)) return true;
  const char *name = observe_directory() ? strrchr(object_at(function).name, '/') : NULL;
  return name && strstr(name, "libhdf5") && !strstr(name, "libhdf5lab");
}

typedef int ending(word, word, word, word);

static int run_ending(const char *name, ending *function, word a, word b, word c, word d) {
  static struct function close = {"H5close", "", CLOSES_LIBRARY, FINISHING, NO_ID, 0, 0};
  const struct hdf5 *h = is_recording() && !inside.in_call ? library_defining((void *)function) : NULL;
  if (!h) return function(a, b, c, d);
  struct fields f;
  start_fields(&f, h->index);
  note_place(name, NULL, 0);
  start_watch(NULL, FINISHING, 0);
  int status = function(a, b, c, d);
  struct timing timing = stop_watch();
  write_call(&close, 0, &f, &timing);
  return status;
}

struct exit_function {
  ending *function;
  void *argument;
};

static void at_exit(void *registered) {
  const struct exit_function *f = registered;
  run_ending("H5close at exit", f->function, (word)f->argument, 0, 0, 0);
}

static bool is_ending_at_exit(const void *function) {
  const struct hdf5 *linked = observe_directory() ? linked_library_near(function) : NULL;
  return linked ? function == symbol_of(linked, NULL, "H5_term_library") : is_part_of_hdf5(function, NULL);
}

EXPORT int __cxa_atexit(void (*function)(void *), void *argument, void *owner) {
  REAL(__cxa_atexit);
  struct exit_function *wrapped = is_ending_at_exit((void *)function) ? malloc(sizeof *wrapped) : NULL;
  if (!wrapped) return real(function, argument, owner);
  *wrapped = (struct exit_function){(ending *)(void *)function, argument};
  return real(at_exit, wrapped, owner);
}

/* HDF5 sets an attribute on MPI_COMM_SELF, and closes when MPI deletes it. */
static ending *hdf5_delete_callback;

static int at_finalize(word communicator, word key, word value, word state) {
  int status = run_ending("H5close in MPI_Finalize", hdf5_delete_callback, communicator, key, value, state);
  forget_identifiers(library_defining((void *)hdf5_delete_callback));
  return status;
}

/* In Python, MPI is not in the global scope. Then it is among the caller's dependencies, or else found by its name. */
static void *mpi_function(const char *name, const void *caller) {
  void *function = dlsym(RTLD_NEXT, name), *handle = function ? NULL : open_loaded(object_at(caller).name);
  if (handle) function = dlsym(handle, name);
  if (!function && loaded_mpi()[0]) function = dlsym(open_loaded(loaded_mpi()), name);
  if (!function) give_up("%s was called, but the program's MPI cannot be found", name);
  return function;
}

EXPORT int MPI_Comm_create_keyval(void *copier, ending *deleter, int *key, void *state) {
  __typeof__(&MPI_Comm_create_keyval) real = mpi_function("MPI_Comm_create_keyval", __builtin_return_address(0));
  if ((!hdf5_delete_callback || hdf5_delete_callback == deleter) &&
      is_part_of_hdf5((void *)deleter, __builtin_return_address(0))) {
    hdf5_delete_callback = deleter;
    deleter = at_finalize;
  }
  return real(copier, deleter, key, state);
}
