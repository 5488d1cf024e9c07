/* Follows a name as the kernel would, but through what a private run has changed.
 *
 * The tree is a directory that mirrors the root. A file there stands in place of the user's. A directory there adds to
 * the one below it, and its NAMES say which names have moved or are gone. */
#include "files.h"

#define TREE "/tree"

bool tree_path(char *real, const char *path) {
  return format_path(real, "%s" TREE "%s", guard_directory(), path[1] ? path : "");
}

const char *without_tree(const char *real) {
  size_t length = strlen(guard_directory());
  if (kind_of_run() != PRIVATE_RUN || strncmp(real, guard_directory(), length) || !is_under(real + length, TREE))
    return real;
  real += length + strlen(TREE);
  return real[0] ? real : "/";
}

static bool is_in_scratch(const char *path) {
  size_t length = strrchr(guard_directory(), '/') - guard_directory();
  return !strncmp(path, guard_directory(), length) && (path[length] == '/' || path[length] == 0);
}

/* The launcher has made these directories, and shares the files there with its ranks. */
static bool is_launchers(const char *path) {
  for (const char *list = getenv("HDF5LAB_MPI_DIRECTORIES"); list && *list; list += strspn(list, ":")) {
    size_t length = strcspn(list, ":");
    if (length > 0 && !strncmp(path, list, length) && (path[length] == '/' || path[length] == 0)) return true;
    list += length;
  }
  return false;
}

/* Users keep data in /dev/shm too, which MPI-IO may open for them. A segment that is not known here works from the tree
 * as well, only more slowly. */
static bool is_mpis_segment(const char *path, const void *caller) {
  static const char *const starts[] = {"vader_segment.", "sm_segment.", "open_mpi.", "ompi.",      "osc_",
                                       "mpich_sh",       "psm",         "ucx_shm_",  "Intel_MPI_", "fi_shm"};
  const char *name = strrchr(path, '/') + 1;
  for (size_t i = 0; i < COUNT(starts); i++)
    if (name == path + strlen("/dev/shm/") && !strncmp(name, starts[i], strlen(starts[i]))) return is_in_mpi(caller);
  return false;
}

bool is_unguarded(const char *path, const void *caller) {
  if (is_under(path, "/dev/shm") && !is_in_scratch(path) && !is_launchers(path)) return is_mpis_segment(path, caller);
  return is_under(path, "/dev") || is_under(path, "/proc") || is_under(path, "/sys") || is_in_scratch(path) ||
         is_launchers(path);
}

/* A private run changes none of the user's directories, so it need not look at one twice. That keeps the start of an
 * interpreter, with its thousands of names, nearly as fast as it is. */
static mode_t type_below(const char *path) {
  static uint64_t known_directories[1024];
  uint64_t hash = hash_text(0, path), *known = &known_directories[hash % COUNT(known_directories)];
  struct stat status;
  if (__atomic_load_n(known, __ATOMIC_RELAXED) == hash) return S_IFDIR;
  if (!status_of(path, &status)) return 0;
  if (S_ISDIR(status.st_mode) && kind_of_run() == PRIVATE_RUN) __atomic_store_n(known, hash, __ATOMIC_RELAXED);
  return status.st_mode & S_IFMT;
}

static bool append_part(char *path, const char *part, size_t length) {
  size_t end = path[1] ? strlen(path) : 0;
  if (end + length + 2 > PATH_MAX) return fail(ENAMETOOLONG);
  path[end] = '/';
  *(char *)mempcpy(path + end + 1, part, length) = 0;
  return true;
}

/* step goes from a directory to one of its names. work has PATH_MAX bytes. */
static bool step(struct place *p, const char *part, size_t length, char *work) {
  struct stat own;
  bool has_other_below = false;
  if (p->in_tree) {
    if (!tree_path(work, p->path) || !append_part(work, NAMES, strlen(NAMES)) || !append_part(work, part, length))
      return false;
    has_other_below = read_link(work, p->below);
  }
  if (has_other_below && !strcmp(p->below, GONE)) p->below[0] = 0;
  if (!append_part(p->path, part, length) || (!has_other_below && p->below[0] && !append_part(p->below, part, length)))
    return false;
  p->in_tree = p->in_tree && tree_path(work, p->path) && status_of(work, &own);
  errno = ENOENT;
  p->type = p->below[0] && (!p->in_tree || S_ISDIR(own.st_mode)) ? type_below(p->below) : 0;
  /* A file whose server is down must not be taken for one that is missing. */
  if (!p->type && !p->in_tree && errno != ENOENT) return false;
  if (!p->type || (p->in_tree && !S_ISDIR(p->type))) p->below[0] = 0;
  if (p->in_tree) p->type = own.st_mode & S_IFMT;
  p->diverted |= has_other_below || (p->in_tree && !p->below[0]);
  return true;
}

static bool absolute_name(int directory, const char *name, char *whole, char *work) {
  if (name[0] == '/') return format_path(whole, "%s", name);
  if (directory == AT_FDCWD) {
    if (KERNEL(getcwd, work, (long)PATH_MAX) < 0) return false;
  } else if (!format_path(whole, "/proc/self/fd/%d", directory) || !read_link(whole, work)) {
    return fail(EBADF);
  }
  return work[0] == '/' ? format_path(whole, "%s/%s", work, name) : fail(ENOTDIR);
}

/* A link of /proc may stand for a pipe, a socket or a removed file, which only the kernel can follow. */
static bool only_kernel_follows(const char *path, const char *text) {
  return is_under(path, "/proc") && (text[0] == '/' ? strstr(text, " (deleted)") != NULL : strchr(text, ':') != NULL);
}

/* walk follows the parts of whole from the root. If it meets a link or "..", it rewrites whole and sets again. */
static bool walk(struct place *p, char *whole, bool follow, bool *again, char *work) {
  const char *rest = without_tree(whole);
  p->diverted |= rest != whole;
  strcpy(p->path, "/");
  strcpy(p->below, "/");
  p->type = S_IFDIR, p->in_tree = kind_of_run() == PRIVATE_RUN;
  for (size_t length; *(rest += strspn(rest, "/")); rest += length) {
    length = strcspn(rest, "/");
    if (!S_ISDIR(p->type)) return fail(p->type ? ENOTDIR : ENOENT);
    if (length == 1 && rest[0] == '.') continue;
    char text[PATH_MAX] = "";
    if (length != 2 || strncmp(rest, "..", 2)) {
      if (!step(p, rest, length, work)) return false;
      if (!S_ISLNK(p->type) || (!follow && !rest[length])) continue;
      if (!(p->in_tree ? tree_path(work, p->path) && read_link(work, text) : read_link(p->below, text))) return false;
      if (only_kernel_follows(p->path, text)) return true;
    }
    *strrchr(p->path, '/') = 0;
    *again = true;
    bool fits = text[0] == '/' ? format_path(work, "%s%s", text, rest + length)
                               : format_path(work, "%s/%s%s", p->path, text, rest + length);
    return fits && strcpy(whole, work);
  }
  return !p->type || S_ISDIR(p->type) || rest[-1] != '/' || fail(ENOTDIR);
}

bool find_place(int directory, const char *name, bool follow, struct place *p) {
  const int most_restarts = 200; /* the kernel follows 40 links, and each may have several ".." */
  char whole[PATH_MAX], work[PATH_MAX];
  p->diverted = false;
  if (!name[0]) return fail(ENOENT);
  if (!absolute_name(directory, name, whole, work)) return false;
  for (int restarts = 0; restarts < most_restarts; restarts++) {
    bool again = false;
    if (!walk(p, whole, follow, &again, work)) return false;
    if (!again) return true;
  }
  return fail(ELOOP);
}

bool find_parent(const char *path, struct place *parent) {
  char name[PATH_MAX];
  return format_path(name, "%.*s/", (int)(strrchr(path, '/') - path), path) && find_place(AT_FDCWD, name, true, parent);
}
