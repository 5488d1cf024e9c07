#include "files.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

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

static bool mpi_is_running(const struct hdf5 *h) {
  int (*initialized)(int *) = dlsym(h->own, "MPI_Initialized"), (*finalized)(int *) = dlsym(h->own, "MPI_Finalized");
  int started = 0, ended = 0;
  return initialized && finalized && !initialized(&started) && started && !finalized(&ended) && !ended;
}

int communicator_size(const struct hdf5 *h, word communicator) {
  int (*get_size)(word, int *) = dlsym(h->own, "MPI_Comm_size");
  int size = 0;
  return get_size && mpi_is_running(h) && !get_size(communicator, &size) ? size : 0;
}

/* note_mpi knows MPI_COMM_WORLD in the two families of MPI: a variable of Open MPI, and a constant of MPICH. */
static void note_mpi(const struct hdf5 *h, bool shared) {
  enum { WORLD_OF_MPICH = 0x44000000 };
  static char version[16384];
  int (*get_version)(char *, int *) = dlsym(h->own, "MPI_Get_library_version"), length;
  if (!get_version || !mpi_is_running(h) || get_version(version, &length)) return;
  word open_mpi = (word)dlsym(h->variables, "ompi_mpi_comm_world");
  if (open_mpi || dlsym(h->own, "MPIR_Dup_fn"))
    seen->world_size = communicator_size(h, open_mpi ? open_mpi : WORLD_OF_MPICH);
  snprintf(seen->mpi, sizeof seen->mpi, "%.*s", (int)strcspn(version, ",\n"), version);
  const char *layer = shared && open_mpi ? loaded_layer() : "ROMIO";
  if (shared && layer) snprintf(seen->layer, sizeof seen->layer, "%s", layer);
}

struct file describe_file(const struct hdf5 *h, const char *name, hid given, hid used, bool shared) {
  struct file file = {.name_hash = hash_text(0, name), .shared = shared, .largest_bytes = __builtin_inf()};
  const struct object *list = known_object(h, given);
  if (shared && list) file.ranks = list->ranks;
  if (shared && used != H_DEFAULT) h->H5Pget_all_coll_metadata_ops(used, &file.collective_reads);
  return file;
}

void note_file(const struct hdf5 *h, hid id, struct file file) {
  static bool layer_sought;
  add_file(h, id, file);
  if (!observe_directory()) return;
  note_order(&file, file.name_hash, true);
  seen->metadata_collective |= file.collective_reads;
  if (h->H5Pset_dxpl_mpio && (!seen->mpi[0] || (file.shared && !layer_sought))) note_mpi(h, file.shared);
  layer_sought |= file.shared;
}

void note_order(const struct file *file, uint64_t call, bool is_transfer) {
  if (!file->shared) return;
  pthread_mutex_lock(&lock);
  struct sequence *s = seen->sequences, *last = s + MAX_SEQUENCES - 1;
  while (s < last && s->calls && s->ranks != file->ranks) s++;
  s->ranks = s->calls && s->ranks != file->ranks ? 0 : file->ranks; /* the last one takes all further sizes */
  s->calls = hash_more(s->calls, call);
  if (is_transfer) s->transfers = hash_more(s->transfers, call);
  pthread_mutex_unlock(&lock);
}

const char *path_of_file(const char *name, bool shared) {
  size_t prefix = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");
  return shared && prefix > 1 && name[prefix] == ':' && access(name, F_OK) != 0 ? name + prefix + 1 : name;
}

void evict_file(const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return;
  fsync(file);
  posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
  close(file);
}
