#ifndef HDF5LAB_START_H
#define HDF5LAB_START_H

#include "../files/files.h"

/* find_mpi_directories sets HDF5LAB_MPI_DIRECTORIES to those that the launcher shares with this rank. */
void find_mpi_directories(void);
/* confine makes the kernel refuse the changes of a private run that bypass the hooks, if hdf5lab asks for that. */
void confine(const char *scratch);

#endif
