/* What cgo cannot reach by itself: macros, callbacks, and calls that only some HDF5 builds have. */
#ifndef HDF5LAB_BIND_H
#define HDF5LAB_BIND_H

#include <hdf5.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>

#ifndef H5_HAVE_PARALLEL
#error "hdf5_iotest needs a parallel HDF5, and this one was built without MPI"
#endif
#if !H5_VERSION_GE(1, 10, 2)
#error "hdf5_iotest needs HDF5 1.10.2 or later"
#endif

#define HAVE_ASYNC H5_VERSION_GE(1, 14, 0)

enum list_class { FILE_CREATE, FILE_ACCESS, LINK_CREATE, DATASET_CREATE, DATASET_ACCESS, TRANSFER };

hid_t new_list(enum list_class class);
hid_t native_type(int bytes);
/* Writes the calling thread's HDF5 error stack as text, outermost call first. */
void error_stack(char *text, size_t size);
void silence_errors(void);
bool can_encode(H5Z_filter_t filter);
bool have_async(void);
bool have_direct(void);
bool have_subfiling(void);
bool have_parallel_filters(void);
const char *build_settings(void);
const char *mpi_library_path(void);

herr_t use_direct(hid_t fapl);
herr_t use_subfiling(hid_t fapl, MPI_Comm comm, MPI_Info info);
const char *driver_name(hid_t fapl);
hid_t create_file(const char *name, hid_t fcpl, hid_t fapl);
hid_t open_file(const char *name, hid_t fapl);
herr_t file_hints(hid_t file, MPI_Info *info);

MPI_Comm comm_world(void);
MPI_Info info_null(void);
MPI_Datatype mpi_byte(void);
MPI_Datatype mpi_int(void);

#endif
