#include "tools.h"

#include <dlfcn.h>

struct functions h;
unsigned version[3];
void *library;

const char *const installed_names[] = {"libhdf5.so", "libhdf5_serial.so", "libhdf5_openmpi.so", "libhdf5_mpich.so",
                                       NULL};

bool load_hdf5(const char *path, int flags) {
  library = dlopen(path, flags);
  if (!library) return false;
#define LOAD_FUNCTION(result, name, parameters) h.name = (result(*) parameters)dlsym(library, #name);
  HDF5_FUNCTIONS(LOAD_FUNCTION)
  return h.H5get_libversion;
}
