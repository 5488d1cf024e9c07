#include "tools.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct functions h;
unsigned version[3];
void *library;
char load_error[512];

const char *const installed_names[] = {"libhdf5.so", "libhdf5_serial.so", "libhdf5_openmpi.so", "libhdf5_mpich.so",
                                       NULL};

void *find_unhooked(void *handle, const char *name) {
  static void *(*find)(void *, const char *);
  if (!find) find = dlsym(RTLD_DEFAULT, "hdf5lab_find_unhooked");
  if (!find) find = dlsym;
  return find(handle, name);
}

/* The libraries of a Python wheel lie in one directory, and only the extension module has an rpath to it. So if a
 * library does not load, the neighbours whose names occur in it are loaded first. path has no symbolic links in it. */
static void *load_with_neighbours(const char *path, int flags, int depth) {
  enum { MOST_DEPTH = 6 };
  void *loaded = dlopen(path, flags);
  int file = loaded || depth == MOST_DEPTH ? -1 : open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return loaded;
  size_t size = lseek(file, 0, SEEK_END);
  void *content = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (content == MAP_FAILED) return dlopen(path, flags);
  char directory[PATH_MAX], neighbour[2 * PATH_MAX];
  snprintf(directory, sizeof directory, "%s", path);
  DIR *entries = opendir(dirname(directory));
  for (struct dirent *entry; entries && (entry = readdir(entries));) {
    snprintf(neighbour, sizeof neighbour, "%s/%s", directory, entry->d_name);
    if (strstr(entry->d_name, ".so") && strcmp(neighbour, path) &&
        memmem(content, size, entry->d_name, strlen(entry->d_name) + 1))
      load_with_neighbours(neighbour, RTLD_LAZY, depth + 1);
  }
  if (entries) closedir(entries);
  munmap(content, size);
  return dlopen(path, flags);
}

/* A parallel HDF5 brings UCX with it, which spends 0.4 s on hooking mmap as it is loaded. Only MPI needs the hooks. */
void load_without_mpi(void) { setenv("UCX_MEM_EVENTS", "no", 0); }

bool load_hdf5(const char *path, int flags) {
  char real[PATH_MAX];
  library = strchr(path, '/') && realpath(path, real) ? load_with_neighbours(real, flags, 0) : dlopen(path, flags);
  snprintf(load_error, sizeof load_error, "%s", library ? "it is no HDF5" : dlerror());
  if (!library) return false;
#define LOAD_FUNCTION(result, name, parameters) h.name = (result(*) parameters)find_unhooked(library, #name);
  HDF5_FUNCTIONS(LOAD_FUNCTION)
  return h.H5get_libversion;
}
