/* hdf5lab-digest LIST [PATTERN...], started in the directory of a run's observations. LIST has the paths of the files,
 * each ended by a zero byte. It prints "version 3"; then "file SIZE NAME" for each file and a line for each of its
 * objects; and "end". */
#include "digest.h"

#include <ctype.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool load(const char *path) {
  if (!load_hdf5(path, RTLD_NOW)) return false;
  h.H5get_libversion(&version[0], &version[1], &version[2]);
  return (version[0] > 1 || version[1] >= 10) && h.H5Eset_auto2(H_DEFAULT, NULL, NULL) >= 0;
}

static int visit_attribute(hid object, const char *name, const void *info, void *path) {
  char full[2 * NAME_BYTES];
  (void)info;
  snprintf(full, sizeof full, "%s@%s", (const char *)path, name);
  if (!chosen(full)) return 0;
  hid attribute = h.H5Aopen(object, name, H_DEFAULT);
  report_object(full, digest_attribute(attribute));
  h.H5Aclose(attribute);
  return 0;
}

static struct digest digest_object(hid object, const char *plain_path) {
  int kind = object < 0 ? -1 : h.H5Iget_type(object);
  if (kind == H_DATASET) return digest_dataset(object, plain_path);
  return (struct digest){kind < 0 ? UNREADABLE : VALUES, kind == H_DATATYPE ? hash_type(object) : 0, 0};
}

static struct digest digest_link(hid file, const char *name, int link_type) {
  uint64_t before = unhashed, target = hash_link(file, name, link_type);
  return (struct digest){unhashed == before ? VALUES : UNREADABLE, link_type, target};
}

static int visit_link(hid file, const char *name, const int *link_type, void *plain_path) {
  char path[NAME_BYTES + sizeof "@..."];
  snprintf(path, NAME_BYTES, "/%s", strcmp(name, "/") ? name : "");
  hid object = *link_type == H_HARD_LINK ? h.H5Oopen(file, name, H_DEFAULT) : -1;
  if (chosen(path))
    report_object(path, *link_type == H_HARD_LINK ? digest_object(object, plain_path)
                                                  : digest_link(file, name, *link_type));
  if (object < 0) return 0;
  if (h.H5Aiterate2(object, 0, 0, NULL, visit_attribute, path) < 0 && chosen(strcat(path, "@...")))
    report_object(path, (struct digest){UNREADABLE, 0, 0});
  h.H5Oclose(object);
  return 0;
}

/* A source is a file as HDF5 opens it. Of one that has several parts, path is the part with the superblock, and name
 * is what the names of all parts are made from. */
struct source {
  enum { SINGLE, FAMILY, SPLIT } kind;
  const char *path;
  char name[2 * NAME_BYTES];
  /* The names of all parts start with so many bytes of path. */
  size_t stem;
  hid file;
};

static bool open_source(struct source *s) {
  hid access = h.H5Pcreate(*(hid *)dlsym(library, "H5P_CLS_FILE_ACCESS_ID_g"));
  if (s->kind == FAMILY) h.H5Pset_fapl_family(access, 0, H_DEFAULT);
  if (s->kind == SPLIT) h.H5Pset_fapl_split(access, s->path + s->stem, H_DEFAULT, NULL, H_DEFAULT);
  s->file = h.H5Fopen(s->name, 0, access);
  h.H5Pclose(access);
  return s->file >= 0;
}

/* as_family takes the last run of zeros in the name for the number of the first member. */
static void as_family(struct source *s) {
  const char *base = strrchr(s->path, '/'), *end = strrchr(base, '0');
  if (!end || strchr(s->path, '%')) return;
  const char *start = end++;
  while (start[-1] == '0') start--;
  s->kind = FAMILY;
  s->stem = start - s->path;
  snprintf(s->name, sizeof s->name, "%.*s%%0%dd%s", (int)s->stem, s->path, (int)(end - start), end);
}

/* as_split finds the ending of this part among the patterns of the parts' names, which follow the superblock. */
static void as_split(struct source *s, const char *start, const char *end) {
  size_t length = strlen(s->path);
  for (const char *at = start; (at = memmem(at, end - at, "%s", 2)); at += 2) {
    size_t ending = strlen(at + 2);
    if (ending == 0 || ending >= length || strcmp(s->path + length - ending, at + 2)) continue;
    s->kind = SPLIT;
    s->stem = length - ending;
    s->name[s->stem] = 0;
    return;
  }
}

static struct source source_of(const char *path) {
  char head[4096 + 1];
  struct source s = {SINGLE, path, "", 0, -1};
  snprintf(s.name, sizeof s.name, "%s", path);
  FILE *file = fopen(path, "r");
  size_t size = file ? fread(head, 1, sizeof head - 1, file) : 0;
  if (file) fclose(file);
  head[size] = 0;
  if (memmem(head, size, "NCSAfami", 8)) as_family(&s);
  if (memmem(head, size, "NCSAmult", 8)) as_split(&s, head, head + size);
  return s;
}

/* The program's own libraries come first. The others serve a program that has HDF5 linked in statically. */
static bool open_with_any_library(struct source *s) {
  static glob_t own;
  if (!own.gl_pathc) glob("./library-*", 0, NULL, &own);
  if (library && open_source(s)) return true;
  bool has_own = false;
  for (size_t i = 0; i < own.gl_pathc; i++) {
    char *path = realpath(own.gl_pathv[i], NULL); /* it may find its dependencies relative to itself */
    char name[PATH_MAX] = "";
    /* The shared build of a statically linked HDF5 may be known only by its name, or be missing. */
    bool opened = path ? load(path) && open_source(s)
                       : readlink(own.gl_pathv[i], name, sizeof name - 1) > 0 && load(name) && open_source(s);
    has_own |= path != NULL;
    free(path);
    if (opened) return true;
  }
  for (size_t i = 0; !has_own && installed_names[i]; i++)
    if (load(installed_names[i])) return open_source(s);
  library = NULL;
  return false;
}

static struct digest digest_bytes(const char *path) {
  static char block[1 << 20];
  struct digest d = {STORED_BYTES, 1, 0};
  FILE *file = fopen(path, "r");
  for (size_t size; file && (size = fread(block, 1, sizeof block, file)) > 0;)
    d.content = hash_bytes(d.content, block, size);
  if (!file || ferror(file)) d.depth = UNREADABLE;
  if (file) fclose(file);
  return d;
}

static char **paths;
static size_t path_count;

/* is_part reports a file that is read through the first part of its family or its split file. */
static bool is_part(const char *path, const struct source *of) {
  if (of->kind == SINGLE || path == of->path || strncmp(path, of->path, of->stem)) return false;
  if (of->kind == SPLIT) return !strchr(path + of->stem, '/');
  const char *rest = path + of->stem, *own = of->path + of->stem;
  return isdigit((unsigned char)*rest) && !strcmp(rest + strspn(rest, "0123456789"), own + strspn(own, "0"));
}

/* The last file that had several parts. In the sorted list of paths, its other parts follow it, or come shortly before
 * it. */
static struct source composite;

static bool is_part_of_neighbour(size_t i) {
  enum { MOST_PARTS_BEFORE = 6 };
  bool found = is_part(paths[i], &composite);
  for (size_t j = i + 1; !found && j < path_count && j <= i + MOST_PARTS_BEFORE; j++) {
    struct source s = source_of(paths[j]);
    found = is_part(paths[i], &s);
  }
  return found;
}

static void digest_file(size_t i) {
  struct stat status;
  if (stat(paths[i], &status) != 0) return;
  report_file(paths[i], status.st_size);
  struct source s = source_of(paths[i]);
  if (!open_with_any_library(&s)) {
    if (!is_part_of_neighbour(i) && chosen("/")) report_object("/", digest_bytes(paths[i]));
    return;
  }
  if (s.kind != SINGLE) composite = s;
  void *plain_path = s.kind == SINGLE ? paths[i] : NULL;
  visit_link(s.file, "/", &(int){H_HARD_LINK}, plain_path);
  if ((h.H5Lvisit2 ? h.H5Lvisit2 : h.H5Lvisit)(s.file, 0, 0, visit_link, plain_path) < 0 && chosen("/"))
    report_object("/...", (struct digest){UNREADABLE, 0, 0});
  h.H5Fclose(s.file);
}

static int by_name(const void *a, const void *b) { return strverscmp(*(char *const *)a, *(char *const *)b); }

int main(int argc, char **argv) {
  FILE *list = argc < 2 ? NULL : fopen(argv[1], "r");
  if (!list) {
    fputs("usage: hdf5lab-digest LIST [PATTERN...]\n", stderr);
    return 2;
  }
  patterns = argv + 2;
  load_without_mpi();
  size_t unused;
  for (char *path = NULL; getdelim(&path, &unused, 0, list) > 0; path = NULL) {
    paths = realloc(paths, (path_count + 1) * sizeof *paths);
    if (!paths) return 1;
    paths[path_count++] = path;
  }
  if (path_count > 0) qsort(paths, path_count, sizeof *paths, by_name);
  puts("version 3");
  for (size_t i = 0; i < path_count; i++) digest_file(i);
  report_end();
  return fflush(stdout) != 0;
}
