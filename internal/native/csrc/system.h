/* Follows the descriptors that HDF5 uses: counts and times their system calls, and syncs them before they are
 * closed. */
#ifndef HDF5LAB_SYSTEM_H
#define HDF5LAB_SYSTEM_H

#include "base.h"

#include <dlfcn.h>

/* REAL declares `real` as the function that a hook of libc stands in for. */
#define REAL(name) \
  static __typeof__(&name) real; \
  if (!real) real = (__typeof__(&name))dlsym(BEHIND_HOOKS, #name)

/* note_descriptor is for one that was just opened. A stream's writes are not seen, so it counts as written. */
void note_descriptor(int descriptor, bool of_hdf5, bool written);

#endif
