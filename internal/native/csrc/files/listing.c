/* Lists a directory as the program is to see it. */
#include "files.h"

#include <dirent.h>

bool is_dot(const char *name) { return !strcmp(name, ".") || !strcmp(name, ".."); }

bool list_real(const char *directory, name_visitor *visit, void *data) {
  char buffer[4096] __attribute__((aligned(8)));
  long file = KERNEL(openat, AT_FDCWD, directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC), size = file;
  for (bool goes_on = file >= 0; goes_on && (size = KERNEL(getdents64, file, buffer, sizeof buffer)) > 0;) {
    for (const char *at = buffer; goes_on && at < buffer + size; at += ((const struct dirent64 *)at)->d_reclen) {
      const struct dirent64 *e = (const struct dirent64 *)at;
      goes_on = visit((struct name){e->d_name, e->d_ino, e->d_type}, data);
    }
  }
  int cause = errno;
  if (file >= 0) KERNEL(close, file);
  return size >= 0 || fail(cause);
}

/* A merge lists three sources in turn. A name counts in the first that has it, so the user's keep their order. */
struct merge {
  enum { BELOW, IN_TREE, MOVED_HERE } source;
  long directories[3];
  name_visitor *visit;
  void *data;
  bool stopped;
};

static bool has(const struct merge *m, int source, const char *name, struct stat *status) {
  return m->directories[source] >= 0 &&
         KERNEL(newfstatat, m->directories[source], name, status, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool merge_name(struct name name, void *data) {
  struct merge *m = data;
  struct stat status;
  char other[PATH_MAX];
  for (int source = BELOW; source < (int)m->source; source++)
    if (has(m, source, name.text, &status)) return true;
  if (!strcmp(name.text, NAMES) || !strcmp(name.text, OWN_MODE)) return true;
  bool is_own = !is_dot(name.text) && has(m, IN_TREE, name.text, &status);
  long length = is_own ? -1 : KERNEL(readlinkat, m->directories[MOVED_HERE], name.text, other, sizeof other - 1);
  if (length >= 0) {
    other[length] = 0;
    if (!strcmp(other, GONE) || !status_of(other, &status)) return true;
  }
  if (is_own || length >= 0) name.type = IFTODT(status.st_mode);
  m->stopped = !m->visit(name, m->data);
  return !m->stopped;
}

bool list_place(const struct place *directory, name_visitor *visit, void *data) {
  char own[PATH_MAX], names[PATH_MAX];
  if (!directory->in_tree) return list_real(directory->below, visit, data);
  if (!tree_path(own, directory->path) || !format_path(names, "%s/" NAMES, own)) return false;
  const char *paths[] = {directory->below, own, names};
  struct merge m = {.visit = visit, .data = data};
  bool listed = true;
  for (size_t i = 0; i < COUNT(paths); i++)
    m.directories[i] = KERNEL(openat, AT_FDCWD, paths[i], O_PATH | O_DIRECTORY | O_CLOEXEC);
  for (; m.source < COUNT(paths) && listed && !m.stopped; m.source++)
    listed = m.directories[m.source] < 0 || list_real(paths[m.source], merge_name, &m);
  int cause = errno;
  for (size_t i = 0; i < COUNT(paths); i++) KERNEL(close, m.directories[i]);
  return listed || fail(cause);
}

static bool note_any(struct name name, void *any) { return !(*(bool *)any = !is_dot(name.text)); }

bool is_empty(const struct place *directory) {
  bool any = false;
  return list_place(directory, note_any, &any) && (!any || fail(ENOTEMPTY));
}
