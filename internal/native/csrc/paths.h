/* Gives the names of files the form in which a trace has them. */
#ifndef HDF5LAB_PATHS_H
#define HDF5LAB_PATHS_H

#include "base.h"

/* locate gives a name its absolute form, in PATH_MAX bytes. It is false if the directory does not exist. directory is a
 * descriptor, as for openat. */
bool locate(int directory, const char *name, bool follow, char *path);
bool holds_hdf5(const char *path);

#endif
