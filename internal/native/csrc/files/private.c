/* In a private run, makes a change in the tree that view.c describes. The user's files are only read. */
#include "files.h"

/* mirror gives a directory its place in the tree. It ends the path at its last slash, or takes all of it. */
static bool mirror(const char *path, bool is_itself) {
  char real[PATH_MAX];
  if (!tree_path(real, path)) return false;
  char *end = is_itself ? strchr(real, 0) : strrchr(real, '/');
  *end = 0;
  if (status_of(real, &(struct stat){0})) return true;
  for (char *at = real + strlen(guard_directory()) + 1; at <= end; at++) {
    if (*at != '/' && at != end) continue;
    *at = 0;
    if (KERNEL(mkdirat, AT_FDCWD, real, 0777) != 0 && errno != EEXIST) return false;
    *at = '/';
  }
  return true;
}

/* A directory of the tree has this mark if its own mode counts, and not that of the one below. */
static bool own_mode_mark(char *mark, const char *path) {
  char real[PATH_MAX];
  return tree_path(real, path) && format_path(mark, "%s/" OWN_MODE, real);
}

/* may_add_to_parent fails where the program could not have added or removed the name. */
static bool may_add_to_parent(const struct place *p) {
  struct place parent;
  char mark[PATH_MAX];
  if (!find_parent(p->path, &parent) || !own_mode_mark(mark, parent.path)) return false;
  return (!parent.below[0] || status_of(mark, &(struct stat){0}) || may_write(parent.below)) && mirror(p->path, false);
}

/* set_below says what stands below a name from now on: a file of the user's, or GONE. */
static bool set_below(const char *path, const char *below) {
  char link[PATH_MAX], fresh[PATH_MAX];
  const char *name = strrchr(path, '/');
  if (!tree_path(fresh, path)) return false;
  *strrchr(fresh, '/') = 0;
  if (!format_path(link, "%s/" NAMES, fresh) || (KERNEL(mkdirat, AT_FDCWD, link, 0700) != 0 && errno != EEXIST) ||
      !format_path(link, "%s/" NAMES "%s", fresh, name))
    return false;
  return format_path(fresh, "%s/link-%ld-%llu", guard_directory(), (long)KERNEL(gettid),
                     (unsigned long long)now_ns()) &&
         KERNEL(symlinkat, below, AT_FDCWD, fresh) == 0 && move_name(fresh, link);
}

bool private_to_read(struct place *p, char *real) {
  if (!p->type) return fail(ENOENT);
  /* A descriptor of a directory must tell which path it has, so one that has moved is opened in the tree. */
  bool has_moved = S_ISDIR(p->type) && strcmp(p->below, p->path);
  if (has_moved && !p->in_tree && !mirror(p->path, true)) return false;
  return has_moved || !p->below[0] ? tree_path(real, p->path) : format_path(real, "%s", p->below);
}

bool private_to_change(struct place *p, bool empty, char *real) {
  char partial[PATH_MAX];
  if (!tree_path(real, p->path)) return false;
  if (S_ISDIR(p->type) && p->below[0] && mirror(p->path, true) && own_mode_mark(partial, p->path))
    KERNEL(symlinkat, "-", AT_FDCWD, partial);
  if (p->in_tree || S_ISDIR(p->type)) return true;
  if (!S_ISREG(p->type) && !S_ISLNK(p->type)) return fail(EACCES);
  if (!mirror(p->path, false) || !note_path(partial, p->path, "partial") || !take_turn(p->path)) return false;
  p->in_tree =
      status_of(real, &(struct stat){0}) || (copy_file(p->below, partial, empty, 0) && move_name(partial, real));
  end_turn(p->path);
  return p->in_tree;
}

bool private_to_make(const struct place *p, char *real) { return may_add_to_parent(p) && tree_path(real, p->path); }

/* A directory of the tree still holds its NAMES, so it is moved out of the way, and goes with the scratch directory. */
static bool drop_from_tree(const struct place *p) {
  char real[PATH_MAX], trash[PATH_MAX];
  if (!p->in_tree || !tree_path(real, p->path)) return !p->in_tree;
  if (!S_ISDIR(p->type)) return remove_name(real);
  return format_path(trash, "%s/trash-%ld-%llu", guard_directory(), (long)KERNEL(gettid),
                     (unsigned long long)now_ns()) &&
         move_name(real, trash);
}

bool private_remove(struct place *p, bool is_directory) {
  if (!p->type) return fail(ENOENT);
  if (is_directory != S_ISDIR(p->type)) return fail(is_directory ? ENOTDIR : EISDIR);
  return may_add_to_parent(p) && (!is_directory || is_empty(p)) && set_below(p->path, GONE) && drop_from_tree(p);
}

bool private_rename(struct place *from, struct place *to) {
  char source[PATH_MAX], target[PATH_MAX];
  if (!from->type) return fail(ENOENT);
  if (!strcmp(from->path, to->path)) return true;
  if (is_under(to->path, from->path)) return fail(EINVAL);
  if (to->type && S_ISDIR(to->type) != S_ISDIR(from->type)) return fail(S_ISDIR(to->type) ? EISDIR : ENOTDIR);
  if ((S_ISDIR(to->type) && !is_empty(to)) || !may_add_to_parent(from) || !may_add_to_parent(to) ||
      !tree_path(source, from->path) || !tree_path(target, to->path))
    return false;
  /* A file of the tree hides what is below it, so a file of the run's own takes its new place in one step. */
  if (from->in_tree && !S_ISDIR(from->type)) return set_below(from->path, GONE) && move_name(source, target);
  return set_below(to->path, from->below[0] ? from->below : GONE) && drop_from_tree(to) &&
         set_below(from->path, GONE) && (!from->in_tree || move_name(source, target));
}
