/* Knows which files are shared through MPI-IO, and lists those that the program wrote. */
#include "preload.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The hashed names of the newest shared files. All ranks of a file open it together, so they agree on it. */
enum { SHARED_FILES = 1024 };
static uint64_t shared_files[SHARED_FILES], shared_count;

static uint64_t *find_shared(uint64_t name) {
  for (uint64_t i = 0; i < shared_count && i < SHARED_FILES; i++)
    if (shared_files[i] == name) return &shared_files[i];
  return NULL;
}

/* Records of "library\0file\0", for the digest. They go out whenever the buffer is full. */
static char written[8 * PATH_MAX];
static size_t written_size;

void flush_written_files(void) {
  if (written_size) append_record("written", written, written_size);
  written_size = 0;
}

static void list_written(const struct hdf5 *h, const char *name) {
  char path[PATH_MAX], record[2 * PATH_MAX + 2];
  if (!realpath(name, path)) return;
  size_t size = snprintf(record, sizeof record, "%s%c%s", h->path, 0, path) + 1;
  if (memmem(written, written_size, record, size)) return;
  if (written_size + size > sizeof written) flush_written_files();
  memcpy(written + written_size, record, size);
  written_size += size;
}

/* loaded_layer tells Open MPI's two implementations of MPI-IO apart by the components that it has loaded. */
static const char *loaded_layer(void) {
  const char *layer = NULL;
  char line[PATH_MAX];
  FILE *maps = fopen("/proc/self/maps", "re");
  while (maps && fgets(line, sizeof line, maps)) {
    if (strstr(line, "/mca_fbtl_")) layer = "OMPIO";
    if (!layer && strstr(line, "/mca_io_romio")) layer = "ROMIO";
  }
  if (maps) fclose(maps);
  return layer;
}

/* note_mpi knows MPI_COMM_WORLD in the two families of MPI: a variable of Open MPI, and a constant of MPICH. */
static void note_mpi(const struct hdf5 *h, bool shared) {
  static char version[16384];
  int (*initialized)(int *) = dlsym(h->functions, "MPI_Initialized"), (*finalized)(int *) = dlsym(h->functions, "MPI_Finalized");
  int (*get_version)(char *, int *) = dlsym(h->functions, "MPI_Get_library_version"), (*get_size)(uintptr_t, int *) = dlsym(h->functions, "MPI_Comm_size");
  int started = 0, ended = 0, length;
  if (!initialized || !finalized || !get_version || !get_size || initialized(&started) || !started || finalized(&ended) || ended || get_version(version, &length)) return;
  uintptr_t open_mpi = (uintptr_t)dlsym(h->variables, "ompi_mpi_comm_world");
  bool mpich = dlsym(h->functions, "MPIR_Dup_fn");
  if (open_mpi || mpich) get_size(open_mpi ? open_mpi : 0x44000000, &seen.world_size);
  snprintf(seen.mpi, sizeof seen.mpi, "%.*s", (int)strcspn(version, ",\n"), version);
  if (shared) seen.layer = open_mpi ? loaded_layer() : "ROMIO";
}

void note_file(const struct hdf5 *h, hid file_access, const char *name, bool shared, bool writable) {
  bool collective = false;
  if (shared) h->H5Pget_all_coll_metadata_ops(file_access, &collective);
  uint64_t hash = hash_text(0, name);
  pthread_mutex_lock(&lock);
  uint64_t *known = find_shared(hash);
  if (shared && !known) shared_files[shared_count++ % SHARED_FILES] = hash;
  if (!shared && known) *known = 0;
  if (shared) seen.transfer_order = hash_more(seen.transfer_order, hash), seen.call_order = hash_more(seen.call_order, hash);
  seen.metadata_collective |= collective;
  if (observe_directory && writable) list_written(h, name);
  if (observe_directory && (!seen.mpi[0] || (shared && shared_count == 1))) note_mpi(h, shared);
  pthread_mutex_unlock(&lock);
  forget_descriptors();
}

/* file_of returns the hashed name of the file that holds an object. */
uint64_t file_of(const struct hdf5 *h, hid object, bool *shared) {
  char name[PATH_MAX];
  name[0] = 0;
  h->H5Fget_name(object, name, sizeof name);
  uint64_t hash = hash_text(0, name);
  pthread_mutex_lock(&lock);
  *shared = find_shared(hash);
  pthread_mutex_unlock(&lock);
  return hash;
}

/* An attribute or a named type counts as shared while any file is, which errs on the safe side. */
bool in_shared_file(const struct hdf5 *h, hid object) {
  bool shared = shared_count > 0;
  int type = shared ? h->H5Iget_type(object) : 0;
  if (type == H_FILE || type == H_GROUP || type == H_DATASET) file_of(h, object, &shared);
  return shared;
}

void sync_file(const char *name, bool evict) {
  int file = open(name, O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  fsync(file);
  if (evict) posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
  close(file);
}
