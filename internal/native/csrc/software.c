#include "software.h"

#include <dirent.h>
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <strings.h>

#include "library.h"
#include "mpi_handles.h"
#include "python.h"
#include "stream.h"

static bool needs_note(const char *name) {
  static uint64_t noted[64];
  uint64_t hash = hash_text(trace_number, name);
  return __atomic_exchange_n(&noted[hash % COUNT(noted)], hash, __ATOMIC_RELAXED) != hash && launcher_rank() == 0;
}

void note_software(const char *name, const char *version) {
  if (needs_note(name)) write_note("software", "%s %.*s", name, (int)strcspn(version, " "), version);
}

/* An installer leaves NAME-VERSION.dist-info or NAME-VERSION[-pyX.Y].egg-info beside a package. Debian may add a part
 * that starts with "._" to the name. */
static void note_installed(const char *directory, const char *name) {
  DIR *entries = opendir(directory);
  for (struct dirent *entry; entries && (entry = readdir(entries));) {
    if (strncasecmp(entry->d_name, name, strlen(name)) != 0) continue;
    const char *rest = entry->d_name + strlen(name), *dash = strchr(rest, '-'), *ending = strrchr(rest, '.');
    if (!dash || !ending || ending < dash || !strstr(ending, "-info") || (dash != rest && strncmp(rest, "._", 2)))
      continue;
    const char *version = dash + 1, *end = version + strcspn(version, "-");
    write_note("software", "%s %.*s", name, (int)((end < ending ? end : ending) - version), version);
    break;
  }
  if (entries) closedir(entries);
}

void note_package(const char *path) {
  static const char mark[] = "-packages/";
  const char *inside = strstr(path, mark);
  char directory[PATH_MAX], name[64];
  if (!inside || sscanf(inside += strlen(mark), "%63[A-Za-z0-9_]", name) != 1 || !needs_note(name)) return;
  snprintf(directory, sizeof directory, "%.*s", (int)(inside - path), path);
  note_installed(directory, name);
}

/* These packages are compiled, so they have no Python frame between the user's and HDF5. */
static const char *const compiled_packages[] = {"-packages/netCDF4/", "-packages/numpy/"};

static int find_packages(struct dl_phdr_info *object, size_t size, void *found) {
  (void)size;
  for (size_t i = 0; i < COUNT(compiled_packages); i++)
    if (strstr(object->dlpi_name, compiled_packages[i])) ((const char **)found)[i] = object->dlpi_name;
  return 0;
}

void note_loaded_software(const char *caller) {
  const char *found[COUNT(compiled_packages)] = {0};
  walk_objects(find_packages, found);
  for (size_t i = 0; i < COUNT(found); i++)
    if (found[i]) note_package(found[i]);
  if (python_release()[0]) note_software("Python", python_release());
  void *netcdf = strstr(caller, "/libnetcdf") ? open_loaded(caller) : NULL;
  const char *(*version)(void) = netcdf ? loaders_dlsym()(netcdf, "nc_inq_libvers") : NULL;
  if (version) note_software("netCDF", version());
  if (netcdf) dlclose(netcdf);
}
