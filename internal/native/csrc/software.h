/* Notes the releases of the libraries and packages that a program reaches HDF5 through. Only rank 0 does. */
#ifndef HDF5LAB_SOFTWARE_H
#define HDF5LAB_SOFTWARE_H

#include "base.h"

/* A version ends at its first space. */
void note_software(const char *name, const char *version);
/* note_package takes any path, and does nothing unless that lies in an installed package of Python. */
void note_package(const char *path);
/* note_loaded_software takes the name of the object that has opened a file. It asks the loader. */
void note_loaded_software(const char *caller);

#endif
