/* Hooks dlsym. A program that looks HDF5's functions up in a library's handle, as Julia and ctypes do, gets the entries
 * of the hooks. The loader would give it HDF5's own functions. */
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

/* These are for the replayer, which makes the program's calls through the hooks, and its own calls directly. */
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

/* A lookup of one of netCDF's functions shows that netCDF is loaded, so its imports of HDF5 have to be redirected
 * too. */
NOT_SANITIZED static bool is_of_io_library(const char *name) {
  return (name[0] == 'H' && name[1] == '5') || (name[0] == 'n' && name[1] == 'c' && name[2] == '_');
}

/* The loader finds the caller by the return address, and RTLD_NEXT depends on the caller. So this has to end with a
 * tail call. */
EXPORT NOT_SANITIZED __attribute__((optimize("O2", "optimize-sibling-calls"))) void *dlsym(void *handle,
                                                                                           const char *name) {
  bool is_ours = handle != RTLD_DEFAULT && handle != RTLD_NEXT && is_of_io_library(name);
  return (is_ours ? look_up_for_program : loaders_dlsym())(handle, name);
}
#endif
