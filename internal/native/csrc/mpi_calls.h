/* What the library asks of MPI. None of it communicates. */
#ifndef HDF5LAB_MPI_CALLS_H
#define HDF5LAB_MPI_CALLS_H

#include "library.h"

/* These return text to be freed; "" if MPI cannot tell. The members are ranks of MPI_COMM_WORLD, as runs of the form
 * "FIRST STRIDE COUNT ". The hints are lines of a key and then a value. */
char *members_of(const struct hdf5 *h, word communicator);
char *hints_of(const struct hdf5 *h, word info);
/* note_mpi tells the trace which MPI this is, once it has started; and after a shared file, which MPI-IO. */
void note_mpi(const struct hdf5 *h, bool shared);

#endif
