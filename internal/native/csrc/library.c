#include "library.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "locks.h"

static struct hdf5 libraries[MOST_LIBRARIES];
static int library_count;

/* Every HDF5 has this function, and no profiler wraps it. */
static const char marker_function[] = "H5get_libversion";

static int find_object(struct dl_phdr_info *object, size_t size, void *data) {
  struct loaded *wanted = data, span = {object->dlpi_name, UINTPTR_MAX, 0, object->dlpi_addr};
  (void)size;
  for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++) {
    uintptr_t start = object->dlpi_addr + part->p_vaddr, end = start + part->p_memsz;
    if (part->p_type == PT_LOAD && start < span.start) span.start = start;
    if (part->p_type == PT_LOAD && end > span.end) span.end = end;
  }
  if (wanted->start < span.start || span.end <= wanted->start) return 0;
  *wanted = span;
  return 1;
}

int walk_objects(int (*visit)(struct dl_phdr_info *object, size_t size, void *data), void *data) {
  delay_forks();
  int result = dl_iterate_phdr(visit, data);
  allow_forks();
  return result;
}

struct loaded object_at(const void *address) {
  struct loaded found = {"", (uintptr_t)address, (uintptr_t)address, 0};
  walk_objects(find_object, &found);
  return found;
}

/* A sanitizer looks its own functions up through the hook before it can check anything. */
NOT_SANITIZED lookup_function *loaders_dlsym(void) {
#ifdef FIRST_DLSYM_VERSION
  static lookup_function *found;
  if (!LOAD(found)) STORE(found, (lookup_function *)dlvsym(RTLD_NEXT, "dlsym", FIRST_DLSYM_VERSION));
  return LOAD(found);
#else
  return dlsym;
#endif
}

void *open_loaded(const char *name) { return name[0] ? dlopen(name, RTLD_LAZY | RTLD_NOLOAD) : NULL; }

void *symbol_of(const struct hdf5 *h, void *scope, const char *name) {
  if (!h->symbols) return loaders_dlsym()(scope, name);
  const struct linked_symbol *s = h->symbols;
  while (s->name && strcmp(s->name, name)) s++;
  if (!s->name) give_up("the program was linked for an older hdf5lab, without %s; link it again", name);
  /* The loader gives a name that this HDF5 lacks to the hook, or to a shared HDF5. */
  return h->start <= (uintptr_t)s->address && (uintptr_t)s->address < h->end ? s->address : NULL;
}

static struct hdf5 *known_library(uintptr_t address) {
  for (struct hdf5 *h = libraries; h < libraries + __atomic_load_n(&library_count, __ATOMIC_ACQUIRE); h++)
    if (h->start <= address && address < h->end) return h;
  return NULL;
}

/* Several threads may find a library at once, since none holds the lock while it asks the loader. */
static struct hdf5 *add_library(struct hdf5 found) {
#define LOAD_FUNCTION(result, name, parameters) found.name = (result(*) parameters)symbol_of(&found, found.own, #name);
  HDF5_FUNCTIONS(LOAD_FUNCTION)
  take_lock();
  struct hdf5 *h = known_library(found.start);
  if (!h) {
    if (library_count == MOST_LIBRARIES) give_up("the program has more than %d HDF5 libraries", MOST_LIBRARIES);
    found.index = library_count;
    h = memcpy(&libraries[found.index], &found, sizeof found);
    __atomic_store_n(&library_count, found.index + 1, __ATOMIC_RELEASE);
  }
  drop_lock();
  return h;
}

/* A replay needs the shared build of a statically linked HDF5. Debian names that build after its flavor, such as
 * serial. */
static void name_shared_build(struct hdf5 *h) {
  const char *settings = symbol_of(h, NULL, "H5build_settings");
  if (!settings) settings = symbol_of(h, NULL, "H5libhdf5_settings");
  const char *flavor = settings ? strstr(settings, "Flavor name: ") : NULL;
  const char *prefix = settings ? strstr(settings, "Installation point: ") : NULL;
  char text[1024];
  if (flavor && sscanf(flavor, "Flavor name: %1000[a-z]", text) == 1) sprintf(h->path, "libhdf5_%s.so", text);
  else if (prefix && sscanf(prefix, "Installation point: %1000[^\n]", text) == 1)
    sprintf(h->path, "%s/lib/libhdf5.so", text);
  else strcpy(h->path, "libhdf5.so");
}

struct hdf5 *add_linked_library(const struct linked_symbol *symbols) {
  struct loaded object = object_at(symbols);
  struct hdf5 found = {.symbols = symbols, .start = object.start, .end = object.end};
  found.own = found.next = found.variables = RTLD_DEFAULT;
  if (!symbol_of(&found, NULL, marker_function)) return NULL;
  name_shared_build(&found);
  return add_library(found);
}

struct hdf5 *linked_library_near(const void *address) {
  enum { SOURCE_FILE_BYTES = 8 << 10 }; /* about the code of H5.c */
  for (struct hdf5 *h = libraries; h < libraries + library_count; h++)
    if (h->symbols && labs((const char *)address - (char *)symbol_of(h, NULL, "H5_term_library")) < SOURCE_FILE_BYTES)
      return h;
  return NULL;
}

struct hdf5 *library_defining(const void *function) {
  struct hdf5 *known = known_library((uintptr_t)function);
  if (known) return known;
  struct loaded object = object_at(function);
  void *handle = open_loaded(object.name); /* it stays open, so that the library stays where it is */
  void *marked = handle ? loaders_dlsym()(handle, marker_function) : NULL;
  if ((uintptr_t)marked < object.start || object.end <= (uintptr_t)marked) {
    if (handle) dlclose(handle);
    return NULL;
  }
  bool global = dlsym(RTLD_NEXT, marker_function) == marked;
  struct hdf5 found = {.own = handle, .start = object.start, .end = object.end};
  found.next = global ? RTLD_NEXT : handle;
  found.variables = global ? RTLD_DEFAULT : handle;
  if (!realpath(object.name, found.path)) found.path[0] = 0;
  return add_library(found);
}

struct hdf5 *global_library(void) {
  void *marked = dlsym(RTLD_NEXT, marker_function);
  return marked ? library_defining(marked) : NULL;
}

hid library_id(const struct hdf5 *h, const char *variable) {
  const hid *id = symbol_of(h, h->variables, variable);
  return id ? *id : -1;
}

hid list_or_default_access(const struct hdf5 *h, hid file_access) {
  if (file_access != H_DEFAULT) return file_access;
  h->H5open();
  return library_id(h, "H5P_LST_FILE_ACCESS_ID_g"); /* HDF5_DRIVER can change it */
}

/* Before HDF5 2, a function gives the identifier of a driver. */
static hid driver_id(const struct hdf5 *h, hid (*function)(void), const char *variable) {
  return function ? function() : library_id(h, variable);
}

/* A file that starts as an image in the program's memory cannot be opened by a replay. */
static bool has_image(const struct hdf5 *h, hid file_access) {
  size_t bytes = 0;
  return h->H5Pget_file_image(file_access, NULL, &bytes) < 0 || bytes > 0;
}

enum driver driver_of(const struct hdf5 *h, hid file_access) {
  file_access = list_or_default_access(h, file_access);
  if (h->H5Iget_type(file_access) < 0) return OTHER_DRIVER;
  hid driver = h->H5Pget_driver(file_access);
  if (driver == driver_id(h, h->H5FD_sec2_init, "H5FD_SEC2_id_g")) return POSIX_DRIVER;
  if (h->H5Pset_dxpl_mpio && driver == driver_id(h, h->H5FD_mpio_init, "H5FD_MPIO_id_g")) return MPI_DRIVER;
  if (driver == driver_id(h, h->H5FD_core_init, "H5FD_CORE_id_g"))
    return has_image(h, file_access) ? IMAGE_DRIVER : CORE_DRIVER;
  if (driver == driver_id(h, h->H5FD_family_init, "H5FD_FAMILY_id_g")) return FAMILY_DRIVER;
  if (driver == driver_id(h, h->H5FD_multi_init, "H5FD_MULTI_id_g")) return MULTI_DRIVER;
  return driver == driver_id(h, h->H5FD_stdio_init, "H5FD_STDIO_id_g") ? STDIO_DRIVER : OTHER_DRIVER;
}

static int find_mpi(struct dl_phdr_info *object, size_t size, void *name) {
  (void)size;
  *(const char **)name = object->dlpi_name;
  return strstr(object->dlpi_name, "/libmpi") != NULL;
}

const char *loaded_mpi(void) {
  const char *name;
  return walk_objects(find_mpi, &name) ? name : "";
}
