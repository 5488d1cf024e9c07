/* Tells whose code has made a call. It asks the kernel: the loader's list has a lock, which a child of fork may find
 * held for good. */
#include "files.h"

static PER_THREAD const void *passed_on_for;

void hdf5lab_set_caller(const void *caller) { passed_on_for = caller; }

const void *caller_at(const void *return_address) { return passed_on_for ? passed_on_for : return_address; }

enum owner { OTHER = 1, HDF5, MPI, NAME_SERVICE, OWNERS = 8 };

/* The file names of each owner's libraries and programs start with one of these words. */
static const char *const starts[] = {
    [HDF5] = "libhdf5. libhdf5_ libhdf5-",
    [MPI] = "libmpi libopen- libmca_ mca_ pmix_mca_ libpmi libprrte libucs libuct libucp libfabric libpsm libpals "
            "libtcp-fi libshm-fi libsockets-fi mpiexec mpirun hydra_ orted orterun prte",
    [NAME_SERVICE] = "libnss_ libresolv libnsl libtirpc libmunge"};

static enum owner owner_by_name(const char *name) {
  for (enum owner owner = HDF5; owner < COUNT(starts); owner++)
    for (const char *word = starts[owner]; *word; word += strcspn(word, " "), word += *word == ' ')
      if (!strncmp(name, word, strcspn(word, " "))) return owner;
  return OTHER;
}

/* A line of the maps is "START-END ... PATH". */
static enum owner find_owner(uintptr_t address) {
  char text[2 * PATH_MAX], *line, *end;
  enum owner owner = 0;
  long maps = KERNEL(openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC), size = 0;
  for (long more; !owner && (more = KERNEL(read, maps, text + size, sizeof text - size)) > 0;) {
    size += more;
    for (line = text; !owner && (end = memchr(line, '\n', text + size - line)); line = end + 1) {
      char *rest;
      *end = 0;
      if (strtoull(line, &rest, 16) <= address && address < strtoull(rest + 1, NULL, 16))
        owner = strrchr(line, '/') ? owner_by_name(strrchr(line, '/') + 1) : OTHER;
    }
    memmove(text, line, size = text + size - line);
  }
  KERNEL(close, maps);
  return owner ? owner : OTHER;
}

/* A program calls from few places, so each is looked up once. */
static enum owner owner_of(const void *address) {
  static uintptr_t known[256];
  uintptr_t place = (uintptr_t)address / OWNERS, *slot = &known[mix(place) % COUNT(known)];
  uintptr_t entry = __atomic_load_n(slot, __ATOMIC_RELAXED);
  if (!address) return OTHER;
  if (entry / OWNERS != place) {
    int program_errno = errno;
    __atomic_store_n(slot, entry = place * OWNERS + find_owner((uintptr_t)address), __ATOMIC_RELAXED);
    errno = program_errno;
  }
  return entry % OWNERS;
}

bool is_in_hdf5(const void *address) { return owner_of(address) == HDF5; }

bool is_in_mpi(const void *address) { return owner_of(address) == MPI; }

bool is_in_name_service(const void *address) { return owner_of(address) == NAME_SERVICE; }
