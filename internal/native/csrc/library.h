/* The HDF5 libraries in the process. Python packages can each bring their own, and Debian has two. */
#ifndef HDF5LAB_LIBRARY_H
#define HDF5LAB_LIBRARY_H

#include "base.h"
#include "format.h"
#include "wrap/wrap.h"

struct hdf5 {
  int index;
  /* Three scopes for dlsym. own is the library with its dependencies. next is where a hook passes a call on to, which
   * may be a profiler. variables is where its variables are found: the program may hold the copy that is in use. */
  void *own, *next, *variables;
  /* symbols is set for an HDF5 that is linked statically into the program. Its scopes then serve only to find MPI. */
  const struct linked_symbol *symbols;
  uintptr_t start, end;
  /* introduced_in is the number of the trace that has the note on this library. */
  unsigned version[3], introduced_in;
  char path[PATH_MAX];
  HDF5_FUNCTIONS(DECLARE_FUNCTION)
};

/* A loaded object, with the addresses that it spans. The name of the program is "". */
struct loaded {
  const char *name;
  uintptr_t start, end, bias;
};
struct loaded object_at(const void *address);
/* walk_objects is dl_iterate_phdr, made safe against a fork in another thread. */
struct dl_phdr_info;
int walk_objects(int (*visit)(struct dl_phdr_info *object, size_t size, void *data), void *data);
/* dlsym is hooked only on the processors whose compilers make tail calls into another library: see lookups.c. */
#if defined __x86_64__
#define FIRST_DLSYM_VERSION "GLIBC_2.2.5"
#elif defined __aarch64__
#define FIRST_DLSYM_VERSION "GLIBC_2.17"
#endif
typedef void *lookup_function(void *scope, const char *name);
lookup_function *loaders_dlsym(void);
/* loaded_mpi returns the path of an MPI library in the process, or "". */
const char *loaded_mpi(void);
/* open_loaded returns a handle of a loaded library, or NULL. */
void *open_loaded(const char *name);

/* library_defining returns the HDF5 in which a function lies, or NULL. */
struct hdf5 *library_defining(const void *function);
/* global_library is the HDF5 that a lookup in the global scope finds, or NULL. */
struct hdf5 *global_library(void);

/* add_linked_library returns NULL if the symbols are those of a shared library, which needs no wrapping. */
struct hdf5 *add_linked_library(const struct linked_symbol *symbols);
/* linked_library_near returns the statically linked HDF5 whose start-up code lies around an address, or NULL. */
struct hdf5 *linked_library_near(const void *address);

/* symbol_of looks a name up in one of the library's scopes. */
void *symbol_of(const struct hdf5 *h, void *scope, const char *name);
hid library_id(const struct hdf5 *h, const char *variable);
hid list_or_default_access(const struct hdf5 *h, hid file_access);
enum driver driver_of(const struct hdf5 *h, hid file_access);

#endif
