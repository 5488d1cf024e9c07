/* What the digest program, the describer and the replayer share. Each loads an HDF5 when it runs, so one build serves
 * all releases. */
#ifndef HDF5LAB_TOOLS_H
#define HDF5LAB_TOOLS_H

#define _GNU_SOURCE
#include "../api.h"
#include "../hash.h"

/* The library in use. Calls through h bypass the hooks of any preloaded library. */
extern struct functions {
  HDF5_FUNCTIONS(DECLARE_FUNCTION)
} h;
extern unsigned version[3];
extern void *library;

/* load_without_mpi is for a process that will not start MPI, and comes before load_hdf5. */
void load_without_mpi(void);
/* load_hdf5 takes the flags of dlopen. After a failure, load_error has the loader's words. */
bool load_hdf5(const char *path, int flags);
extern char load_error[512];
/* find_unhooked is dlsym, also where a preloaded library stands in for that. */
void *find_unhooked(void *handle, const char *name);
/* The names under which a system has its HDF5; the last is NULL. */
extern const char *const installed_names[];

/* A layout says which bytes of an element hold its value. */
struct layout {
  enum { PLAIN, TERMINATED_TEXT, TEXT_POINTER, REFERENCE, MEMBERS, ARRAY, SEQUENCE } kind;
  size_t offset, size, significant, count;
  struct layout *parts;
  bool has_pointers;
};
struct layout layout_of(hid type);
void free_layout(struct layout *l);

#endif
