/* Protects a file before the program changes it, by the name that the program uses. */
#ifndef HDF5LAB_GUARD_H
#define HDF5LAB_GUARD_H

#include "vault.h"

/* A confined process is a replay. It may change HDF5 files in the directory of its observations alone. */
extern bool confined;

/* guarding is set while this thread protects a file, and the hooks of libc then only pass their calls on.
 * guarded_ns sums this thread's time in that, which is neither HDF5's nor the program's. */
extern PER_THREAD bool guarding;
extern PER_THREAD uint64_t guarded_ns;

/* locate gives a name its absolute form, in PATH_MAX bytes. It is false if the directory does not exist. */
bool locate(int directory, const char *name, bool follow, char *path);

/* These return false if the program must not make the change, since the name is in the vault, or a replay
 * would reach a file of the user's. directory is a
 * descriptor, as for openat. */
bool before_change(int directory, const char *name, enum change change, bool is_hdf5);
bool before_move(int from_directory, const char *from, int to_directory, const char *to);

#endif
