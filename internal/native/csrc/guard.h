/* What this library and the one that guards files (files/files.h) tell each other. That one is loaded behind this one,
 * and only for a run in a lab. */
#ifndef HDF5LAB_GUARD_H
#define HDF5LAB_GUARD_H

#include "base.h"

#ifdef HDF5LAB_FILES_H
#define OF_GUARD EXPORT
#else
#define OF_GUARD EXPORT __attribute__((weak))
#endif

/* The time that this thread has spent copying files, which is neither HDF5's nor the program's. */
OF_GUARD uint64_t hdf5lab_copying_ns(void);
/* Whose call of libc this thread is passing on, or NULL. */
OF_GUARD void hdf5lab_set_caller(const void *caller);
/* HDF5 or MPI-IO is about to open a file to change it. So no rank waits for another's copy inside a timed call, and a
 * file that is to be emptied is not copied for a private run. */
OF_GUARD void hdf5lab_before_hdf5_opens(const char *name, bool empties);

#endif
