/* Gives a program that looks HDF5's functions up in a library's handle the entries of the hooks, as Julia and ctypes
 * do. The loader would give it HDF5's own. */
#include "binding.h"

#include <dlfcn.h>
#include <errno.h>

#include "state.h"

/* look_up returns the entry of a hooked function, and the address of any other symbol. */
static void *look_up(void *handle, const char *name, bool bypasses_profilers) {
  void *address = loaders_dlsym()(handle, name);
  const struct binding *b = address ? binding_named(name) : NULL;
  struct hdf5 *h = b ? library_defining(address) : NULL;
  if (h && bypasses_profilers) pass_calls_to(h, b, address);
  return h ? (void *)entry_of(h, b) : address;
}

/* These are for the replayer, which makes the program's calls through the hooks, and its own past them. */
EXPORT void *hdf5lab_find_hooked(void *handle, const char *name) { return look_up(handle, name, false); }

EXPORT void *hdf5lab_find_unhooked(void *handle, const char *name) { return loaders_dlsym()(handle, name); }

#ifdef FIRST_DLSYM_VERSION
/* The caller may be a profiler behind the hooks, to which they must not pass the call a second time. */
static void *look_up_for_program(void *handle, const char *name) {
  if (!loaders_dlsym()(handle, name)) return NULL;
  int program_errno = errno;
  bind_past_loader();
  void *address = look_up(handle, name, true);
  dlerror(); /* a lookup that failed here is not the program's */
  errno = program_errno;
  return address;
}

/* Looking up one of netCDF's functions is the sign to see to its own calls of HDF5. */
NOT_SANITIZED static bool is_of_io_library(const char *name) {
  return (name[0] == 'H' && name[1] == '5') || (name[0] == 'n' && name[1] == 'c' && name[2] == '_');
}

/* The loader tells from the return address who asks, which RTLD_NEXT depends on. So this has to end with a jump. */
EXPORT NOT_SANITIZED __attribute__((optimize("O2", "optimize-sibling-calls"))) void *dlsym(void *handle,
                                                                                           const char *name) {
  bool is_ours = handle != RTLD_DEFAULT && handle != RTLD_NEXT && is_of_io_library(name);
  return (is_ours ? look_up_for_program : loaders_dlsym())(handle, name);
}
#endif
