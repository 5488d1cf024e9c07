/* Finds the real HDF5 behind each caller. */
#include "preload.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct hdf5 libraries[MAX_LIBRARIES];
static int library_count;

/* A caller is one loaded object. Entries are only added, so they are read with no lock. */
enum { MAX_CALLERS = 256 };
static struct caller {
  uintptr_t start, end;
  struct hdf5 *library;
} callers[MAX_CALLERS];
static int caller_count;
static pthread_mutex_t finding = PTHREAD_MUTEX_INITIALIZER;

struct search {
  uintptr_t address;
  struct caller caller;
  char own[PATH_MAX], any_hdf5[PATH_MAX];
};

static int visit_object(struct dl_phdr_info *object, size_t size, void *data) {
  struct search *s = data;
  (void)size;
  for (int i = 0; i < object->dlpi_phnum; i++) {
    uintptr_t start = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr, end = start + object->dlpi_phdr[i].p_memsz;
    if (object->dlpi_phdr[i].p_type == PT_LOAD && start <= s->address && s->address < end) {
      s->caller = (struct caller){start, end, NULL};
      snprintf(s->own, sizeof s->own, "%s", object->dlpi_name);
    }
  }
  if (!s->any_hdf5[0] && strstr(object->dlpi_name, "/libhdf5")) snprintf(s->any_hdf5, sizeof s->any_hdf5, "%s", object->dlpi_name);
  return 0;
}

/* handle_with_hdf5 opens a loaded object, if HDF5 is among what it is linked with. */
static void *handle_with_hdf5(const char *path) {
  void *handle = path[0] ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  return handle && dlsym(handle, "H5get_libversion") ? handle : NULL;
}

static void load(struct hdf5 *h) {
#define LOAD_FUNCTION(result, name, parameters) h->name = (result(*) parameters)dlsym(h->functions, #name);
  HDF5_FUNCTIONS(LOAD_FUNCTION)
  Dl_info where;
  if (dladdr((void *)h->H5get_libversion, &where) && !realpath(where.dli_fname, h->path)) h->path[0] = 0;
}

/* resolve follows the loader: the global scope first, then what the caller itself is linked with. */
static struct hdf5 *resolve(const struct search *s) {
  void *functions = RTLD_NEXT, *variables = RTLD_DEFAULT; /* a program can hold its own copy of HDF5's variables */
  if (!dlsym(RTLD_NEXT, "H5get_libversion")) {
    if (!(functions = handle_with_hdf5(s->own)) && !(functions = handle_with_hdf5(s->any_hdf5))) return NULL;
    variables = functions;
  }
  void *mark = dlsym(functions, "H5get_libversion");
  pthread_mutex_lock(&finding);
  int i = 0;
  while (i < library_count && (void *)libraries[i].H5get_libversion != mark) i++;
  if (i == library_count && i < MAX_LIBRARIES) {
    libraries[i] = (struct hdf5){.index = i, .functions = functions, .variables = variables};
    load(&libraries[library_count++]);
  }
  if (i < MAX_LIBRARIES && caller_count < MAX_CALLERS) {
    callers[caller_count] = (struct caller){s->caller.start, s->caller.end, &libraries[i]};
    __atomic_store_n(&caller_count, caller_count + 1, __ATOMIC_RELEASE);
  }
  pthread_mutex_unlock(&finding);
  return i < MAX_LIBRARIES ? &libraries[i] : NULL;
}

static __attribute__((noinline)) struct hdf5 *library_of_new_caller(void *return_address) {
  struct search s = {.address = (uintptr_t)return_address};
  dl_iterate_phdr(visit_object, &s);
  struct hdf5 *h = resolve(&s);
  if (!h) {
    fputs("hdf5lab: an HDF5 function was called, but its library cannot be found\n", stderr);
    abort();
  }
  return h;
}

struct hdf5 *library_of(void *return_address) {
  for (int i = 0, n = __atomic_load_n(&caller_count, __ATOMIC_ACQUIRE); i < n; i++)
    if (callers[i].start <= (uintptr_t)return_address && (uintptr_t)return_address < callers[i].end) return callers[i].library;
  return library_of_new_caller(return_address);
}

void *real_function(struct hdf5 *h, void **known, const char *name) {
  if (!known[h->index] && !(known[h->index] = dlsym(h->functions, name))) {
    fprintf(stderr, "hdf5lab: %s was called, but %s does not have it\n", name, h->path);
    abort();
  }
  return known[h->index];
}

hid library_id(const struct hdf5 *h, const char *variable) {
  const hid *id = dlsym(h->variables, variable);
  return id ? *id : -1;
}

bool uses_mpio(const struct hdf5 *h, hid file_access) {
  if (!h->H5Pset_dxpl_mpio || file_access == H_DEFAULT || h->H5Iis_valid(file_access) <= 0) return false;
  return h->H5Pget_driver(file_access) == (h->H5FD_mpio_init ? h->H5FD_mpio_init() : library_id(h, "H5FD_MPIO_id_g"));
}
