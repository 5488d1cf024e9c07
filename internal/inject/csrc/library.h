/* The HDF5 libraries in the process. Python packages can each bring their own, and Debian has two. */
#ifndef HDF5LAB_LIBRARY_H
#define HDF5LAB_LIBRARY_H

#include "base.h"
#include "format.h"

enum { MAX_LIBRARIES = 6 };

struct hdf5 {
  int index;
  /* The scopes for dlsym: the library with what it needs; where a hook passes a call on to, which may be a profiler;
   * and where its variables are, of which a program can hold the copy that is in use. */
  void *own, *next, *variables;
  uintptr_t start, end;
  unsigned version[3];
  char path[PATH_MAX];
  HDF5_FUNCTIONS(DECLARE_FUNCTION)
};

/* A loaded object, with the addresses that it spans. The name of the program is "". */
struct loaded {
  const char *name;
  uintptr_t start, end, bias;
};
struct loaded object_at(const void *address);
/* open_loaded returns a handle of a loaded library, or NULL. */
void *open_loaded(const char *name);

/* library_defining returns the HDF5 in which a function lies, or NULL. Its callers take turns. */
struct hdf5 *library_defining(const void *function);
/* global_library is the one that a lookup by name finds, or NULL. */
struct hdf5 *global_library(void);

hid library_id(const struct hdf5 *h, const char *variable);
enum driver driver_of(const struct hdf5 *h, hid file_access);

#endif
