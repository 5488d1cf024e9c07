#define _GNU_SOURCE
#include "bind.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

hid_t new_list(enum list_class class) {
  const hid_t classes[] = {H5P_FILE_CREATE,    H5P_FILE_ACCESS,    H5P_LINK_CREATE,
                           H5P_DATASET_CREATE, H5P_DATASET_ACCESS, H5P_DATASET_XFER};
  return H5Pcreate(classes[class]);
}

hid_t native_type(int bytes) { return bytes == sizeof(float) ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE; }

struct text {
  char *start;
  size_t size;
};

static herr_t append_frame(unsigned depth, const H5E_error2_t *frame, void *data) {
  struct text *text = data;
  size_t used = strlen(text->start);
  snprintf(text->start + used, text->size - used, "\n  #%u %s: %s", depth, frame->func_name, frame->desc);
  return 0;
}

void error_stack(char *start, size_t size) {
  struct text text = {start, size};
  start[0] = '\0';
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, append_frame, &text);
}

void silence_errors(void) { H5Eset_auto2(H5E_DEFAULT, NULL, NULL); }

bool can_encode(H5Z_filter_t filter) {
  unsigned abilities = 0;
  return H5Zfilter_avail(filter) > 0 && H5Zget_filter_info(filter, &abilities) >= 0 &&
         (abilities & H5Z_FILTER_CONFIG_ENCODE_ENABLED);
}

bool have_async(void) { return HAVE_ASYNC; }

#ifdef H5_HAVE_DIRECT
bool have_direct(void) { return true; }
/* Page alignment suits every file system; 16 MiB is HDF5's own default for the copy buffer. */
herr_t use_direct(hid_t fapl) { return H5Pset_fapl_direct(fapl, 4096, 4096, 16 << 20); }
#else
bool have_direct(void) { return false; }
herr_t use_direct(hid_t fapl) {
  (void)fapl;
  return -1;
}
#endif

#ifdef H5_HAVE_SUBFILING_VFD
bool have_subfiling(void) { return true; }
herr_t use_subfiling(hid_t fapl, MPI_Comm comm, MPI_Info info) {
  return H5Pset_mpi_params(fapl, comm, info) < 0 ? -1 : H5Pset_fapl_subfiling(fapl, NULL);
}
#else
bool have_subfiling(void) { return false; }
herr_t use_subfiling(hid_t fapl, MPI_Comm comm, MPI_Info info) {
  (void)fapl, (void)comm, (void)info;
  return -1;
}
#endif

bool have_parallel_filters(void) {
#if defined(H5_HAVE_PARALLEL_FILTERED_WRITES)
  return true;
#else
  /* Releases from before that macro need only MPI 3. */
  return !H5_VERSION_GE(1, 14, 0) && MPI_VERSION >= 3;
#endif
}

const char *build_settings(void) {
  const char *settings = dlsym(RTLD_DEFAULT, "H5build_settings");
  return settings ? settings : dlsym(RTLD_DEFAULT, "H5libhdf5_settings");
}

const char *mpi_library_path(void) {
  Dl_info library;
  void *symbol = dlsym(RTLD_DEFAULT, "PMPI_Init");
  return symbol && dladdr(symbol, &library) ? library.dli_fname : "";
}

const char *driver_name(hid_t fapl) {
  hid_t driver = H5Pget_driver(fapl);
#ifdef H5_HAVE_DIRECT
  if (driver == H5FD_DIRECT) return "direct";
#endif
#ifdef H5_HAVE_SUBFILING_VFD
  if (driver == H5FD_SUBFILING) return "subfiling";
#endif
  if (driver == H5FD_SEC2) return "posix";
  if (driver == H5FD_CORE) return "core";
  if (driver == H5FD_MPIO) return "mpi-io";
  if (driver == H5FD_MULTI) return "split";
  return "unknown";
}

hid_t create_file(const char *name, hid_t fcpl, hid_t fapl) { return H5Fcreate(name, H5F_ACC_TRUNC, fcpl, fapl); }
hid_t open_file(const char *name, hid_t fapl) { return H5Fopen(name, H5F_ACC_RDONLY, fapl); }

herr_t file_hints(hid_t file, MPI_Info *info) {
  void *handle;
  if (H5Fget_vfd_handle(file, H5P_DEFAULT, &handle) < 0) return -1;
  return MPI_File_get_info(*(MPI_File *)handle, info) == MPI_SUCCESS ? 0 : -1;
}

MPI_Comm comm_world(void) { return MPI_COMM_WORLD; }
MPI_Info info_null(void) { return MPI_INFO_NULL; }
MPI_Datatype mpi_byte(void) { return MPI_BYTE; }
MPI_Datatype mpi_int(void) { return MPI_INT; }
