/* Loads the HDF5 libraries that were recorded, and the filters that the program has given them. */
#include "replay.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

struct library *current;

/* probe_library loads a library in a child process, so that an HDF5 of another version never enters this process. text
 * gets its version, or else the loader's error. */
static bool probe_library(const char *path, bool needs_mpi, char *text, size_t room) {
  int ends[2], status = 1;
  if (pipe(ends) != 0) fail("cannot make a pipe");
  pid_t child = fork();
  if (child == 0) {
    load_without_mpi();
    bool loads = load_hdf5(path, RTLD_LAZY) && h.H5get_libversion(&version[0], &version[1], &version[2]) >= 0;
    if (loads)
      dprintf(ends[1], "%u.%u.%u%s", version[0], version[1], version[2],
              needs_mpi && !h.H5Pset_dxpl_mpio ? " without MPI" : "");
    else dprintf(ends[1], "%s", load_error);
    _exit(!loads);
  }
  close(ends[1]);
  ssize_t size = read(ends[0], memset(text, 0, room), room - 1);
  close(ends[0]);
  waitpid(child, &status, 0);
  return size > 0 && status == 0;
}

/* Encoded access lists do not decode across versions, so only the recorded one will do. Another build of it stands in
 * only where the recorded one is missing, as on another machine. */
static const char *path_to_load(const struct library *l) {
  char found[512], other[512] = "none";
  const char *name = strrchr(l->path, '/');
  bool is_there = name && access(l->path, F_OK) == 0;
  for (int i = -2; i < 0 || installed_names[i]; i++) {
    const char *path = i == -2 ? l->path : i == -1 ? (name ? name + 1 : "") : installed_names[i];
    bool loads = path[0] && probe_library(path, l->needs_mpi, found, sizeof found);
    if (loads && !strcmp(found, l->version)) return path;
    if (!loads && i == -2 && is_there) fail("the program's HDF5 cannot be loaded: %s", found);
    if (loads && !strcmp(other, "none")) strcpy(other, found);
  }
  fail("the trace needs HDF5 %s, and this machine has %s; load the recorded version, or put it on LD_LIBRARY_PATH",
       l->version, other);
}

/* A single library is loaded as global, so that a plugin finds it. With several, none may be global, or the next would
 * call into it. */
void load_libraries(void) {
  const char *paths[MOST_LIBRARIES];
  for (int i = 0; i < plan.library_count; i++) paths[i] = path_to_load(&plan.libraries[i]);
  for (int i = 0; i < plan.library_count; i++) {
    if (!load_hdf5(paths[i], RTLD_NOW | (plan.library_count == 1 ? RTLD_GLOBAL : RTLD_LOCAL)))
      fail("the program's HDF5 cannot be loaded: %s", load_error);
    plan.libraries[i].handle = library;
    plan.libraries[i].functions = h;
    plan.libraries[i].era = 1;
  }
}

void *find_hooked(const char *name) {
  void *(*find)(void *, const char *) = dlsym(RTLD_DEFAULT, "hdf5lab_find_hooked");
  return (find ? find : dlsym)(library, name);
}

/* The filters that lie in extension modules of h5py and PyTables have a function each that registers them. It may
 * return two texts through its arguments. */
static const struct registration {
  int id;
  const char *function;
} registrations[] = {{305, "register_lzo"},     {307, "register_bzip2"},   {32000, "register_lzf"},
                     {32001, "register_blosc"}, {32026, "register_blosc2"}};

static void register_filter(const struct filter *f) {
  void *object = dlopen(f->path, RTLD_LAZY);
  if (!object && plan.python[0] && dlopen(plan.python, RTLD_LAZY | RTLD_GLOBAL)) object = dlopen(f->path, RTLD_LAZY);
  if (!object) return;
  const void *(*plugin_class)(void) = dlsym(object, "H5PLget_plugin_info");
  if (plugin_class) UNHOOKED(H5Zregister)(plugin_class());
  for (const struct registration *r = registrations; !plugin_class && r < registrations + COUNT(registrations); r++) {
    int (*function)(char **, char **) = r->id == f->id ? dlsym(object, r->function) : NULL;
    if (function) function(&(char *){NULL}, &(char *){NULL});
  }
}

void use_library(int index) {
  static __thread unsigned muted_in[MOST_LIBRARIES];
  if (index < 0 || index >= plan.library_count) fail("the trace is damaged");
  if (current != &plan.libraries[index]) {
    current = &plan.libraries[index];
    library = current->handle;
    h = current->functions;
  }
  calling = &current->functions;
  if (muted_in[index] == current->era) return;
  muted_in[index] = current->era;
  h.H5open();
  h.H5Eset_auto2(H_DEFAULT, NULL, NULL);
  if (current->is_set_up) return;
  current->is_set_up = true;
  UNHOOKED(H5is_library_threadsafe)(&current->is_thread_safe);
  register_conversions();
  for (size_t i = 0; i < current->filter_count; i++) register_filter(&current->filters[i]);
}

const char *missing_filter(hid creation) {
  static char reason[256];
  for (int i = 0; creation > H_DEFAULT && i < h.H5Pget_nfilters(creation); i++) {
    int id = h.H5Pget_filter2(creation, i, NULL, NULL, NULL, 0, NULL, NULL);
    if (h.H5Zfilter_avail(id) > 0) continue;
    snprintf(reason, sizeof reason, "its filter %d is not installed; set HDF5_PLUGIN_PATH", id);
    for (const struct filter *f = current->filters; f < current->filters + current->filter_count; f++)
      if (f->id == id)
        snprintf(reason, sizeof reason, "the program registers its filter %d itself, from %.80s, which a replay cannot "
                 "load; install a plugin for it, and set HDF5_PLUGIN_PATH", id,
                 strrchr(f->path, '/') ? strrchr(f->path, '/') + 1 : f->path);
    return reason;
  }
  return NULL;
}

/* An error starts with its class, its major number and its minor number. The first one is the innermost. */
static int keep_first_minor(unsigned depth, const hid *error, void *minor) {
  if (depth == 0) *(hid *)minor = error[2];
  return 0;
}

const char *newest_error(void) {
  enum { UPWARD = 0 };
  static char reason[128];
  char message[100] = "";
  hid minor = 0;
  UNHOOKED(H5Ewalk2)(H_DEFAULT, UPWARD, keep_first_minor, &minor);
  if (minor > 0) UNHOOKED(H5Eget_msg)(minor, NULL, message, sizeof message);
  snprintf(reason, sizeof reason, message[0] ? "it failed in HDF5 (%s)" : "it failed%s", message);
  return reason;
}
