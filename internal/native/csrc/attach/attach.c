/* Records a Python that is already running, for a cell of a notebook or for one test. The loader has bound its calls by
 * then, so the imports are pointed at the hooks here. They stay so: between two traces the hooks only follow what is
 * open, and no thread can be caught inside a hook that has gone. */
#include "../binding.h"

#include <dlfcn.h>
#include <errno.h>

#include "../objects.h"
#include "../settings.h"
#include "../spaces.h"
#include "../stream.h"

static void bind_to_hooks(uintptr_t importer, const char *const *names, size_t count) {
  void *self = open_loaded(object_at(&hooks).name);
  for (size_t i = 0; i < count; i++) bind_import(importer, names[i], loaders_dlsym()(self, names[i]));
}

static void bind_libraries(void) {
  static const char *const of_libc[] = {
      "open",  "open64", "__open_2", "__open64_2", "close",     "read",        "write",
      "pread", "pread64", "pwrite",  "pwrite64",   "ftruncate", "ftruncate64", "fsync"};
  bind_unhooked();
  for (int i = 0; i < MOST_LIBRARIES; i++)
    if (library_at(i)) bind_to_hooks(library_at(i)->start, of_libc, COUNT(of_libc));
}

/* Python names an extension module by its path, so the result of dlopen does not depend on which library calls it. */
static void *load_module(const char *path, int flags) {
  void *module = dlopen(path, flags);
  if (!module) return NULL;
  int program_errno = errno;
  if (loaders_dlsym()(module, "H5get_libversion")) bind_libraries();
  dlerror(); /* a lookup that failed here is not the program's */
  errno = program_errno;
  return module;
}

static void bind_python(void) {
  static const char *const waits[] = {"sem_wait", "sem_timedwait", "sem_clockwait"};
  uintptr_t python = (uintptr_t)dlsym(RTLD_DEFAULT, "PyType_Type");
  if (!python) return;
  bind_import(python, "dlopen", (void *)load_module);
  bind_to_hooks(python, waits, COUNT(waits));
}

EXPORT void hdf5lab_begin_trace(const char *directory) {
  read_settings("no-sample=true");
  /* Selections and sizes are not followed between two traces. */
  forget_spaces();
  ADD(structure_changes, 1);
  restart_trace(directory);
  bind_python();
  bind_libraries();
}

EXPORT void hdf5lab_end_trace(void) { end_trace(); }
