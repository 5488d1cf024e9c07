/* Decides what a use of a name needs in this kind of run. */
#include "files.h"

static bool is_private(void) { return kind_of_run() == PRIVATE_RUN; }

/* before_change keeps the earlier state in a real run. In both kinds, hdf5lab learns which files to compare. */
static bool before_change(const struct place *p, bool is_removed) {
  if (!is_private()) return keep_earlier(p, is_removed);
  add_note(p->path, "changed", p->path);
  return false;
}

static bool is_made_by_run(const struct place *p) {
  char note[PATH_MAX], text[PATH_MAX];
  if (is_private()) return p->in_tree;
  return note_path(note, p->path, "was") && read_link(note, text) && !strncmp(text, "missing ", strlen("missing "));
}

/* Another process reads or writes the other end of a named pipe that was there before. */
static bool may_open_pipe(const struct place *p) {
  if (is_made_by_run(p)) return true;
  note_contact("pipe", p->path);
  return !is_private() || fail(EACCES);
}

/* A large file is not copied for a change of its mode or its times. Small ones may be stamps, whose time matters. */
static bool is_small(const struct place *p) {
  struct stat status;
  return status_of(p->below, &status) && S_ISREG(status.st_mode) && status.st_size < 1 << 20;
}

static bool only_reads(enum use use) { return !(use & ~(NO_FOLLOW | OPENS)); }

/* A descriptor of a file that stands in for another would tell the wrong path. */
static void note_opening(const struct place *p) {
  char note[PATH_MAX], known[PATH_MAX];
  if (!S_ISREG(p->type) || p->in_tree || !note_path(note, p->below, "opened-as")) return;
  if (read_link(note, known) && (!strcmp(known, p->path) || !remove_name(note))) return;
  add_note(p->below, "opened-as", p->path);
}

static bool to_read(struct place *p, enum use use, struct target *t) {
  if (!p->diverted) return true;
  if (use & OPENS) note_opening(p);
  t->name = t->buffer;
  return private_to_read(p, t->buffer);
}

static bool to_make(struct place *p, struct target *t) {
  if (is_private() && !private_to_make(p, t->buffer)) return false;
  if (is_private()) t->name = t->buffer;
  before_change(p, false);
  return true;
}

static bool to_change(struct place *p, enum use use, struct target *t) {
  if (use & WRITES && S_ISFIFO(p->type)) return may_open_pipe(p) && to_read(p, use, t);
  if (use & WRITES && !S_ISREG(p->type))
    return !is_private() || fail(S_ISDIR(p->type) ? EISDIR : S_ISLNK(p->type) ? ELOOP : EACCES);
  if (use & WRITES && p->below[0] && !may_write(p->below)) return !is_private();
  /* HDF5 knows a file by its inode, which a private copy changes. So the copy waits only where the first run left the
   * file as it was, and this one probably will. */
  t->waits = use & MAY_WAIT && !(use & EMPTIES) && !p->diverted;
  if (t->waits) return true;
  if (use & (WRITES | LINKS) || is_small(p) || S_ISDIR(p->type)) before_change(p, false);
  if (!is_private()) return true;
  t->name = t->buffer;
  if (S_ISDIR(p->type) && p->below[0]) t->kept_mode = S_IRWXU;
  return private_to_change(p, use & EMPTIES, t->buffer);
}

static bool prepare(struct place *p, enum use use, struct target *t) {
  if (use & BY_HDF5) add_note(p->path, "hdf5", p->path);
  if (!p->type) return use & CREATES ? to_make(p, t) : !is_private() || fail(ENOENT);
  if (use & EXCLUSIVE) return !is_private() || fail(EEXIST);
  return use & (WRITES | SETS_ATTRIBUTES) ? to_change(p, use, t) : to_read(p, use, t);
}

/* A real run prints into files. They stand for a terminal or a pipe, which opening does not empty. */
static bool is_output(const struct place *p) {
  char link[PATH_MAX], directory[PATH_MAX];
  return !is_private() && S_ISREG(p->type) && strstr(p->path, "/program.") &&
         format_path(link, "%s/output", guard_directory()) && read_link(link, directory) &&
         is_under(p->path, directory);
}

static __attribute__((noinline)) bool follow_name(int directory, const char *name, enum use use, const void *caller,
                                                  struct target *t) {
  struct place p;
  bool reads = only_reads(use);
  if (!find_place(directory, name, !(use & (NO_FOLLOW | EXCLUSIVE)), &p))
    return !is_private() || (reads && !p.diverted);
  if (reads) {
    bool opens_pipe = use & OPENS && S_ISFIFO(p.type) && (p.in_tree || !is_unguarded(p.path, caller));
    return (!opens_pipe || may_open_pipe(&p)) && to_read(&p, use, t);
  }
  if ((t->appends = is_output(&p))) return true;
  if (!p.in_tree && is_unguarded(p.path, caller)) {
    if (p.diverted) t->name = strcpy(t->buffer, p.path);
    return true;
  }
  uint64_t began_ns = begin_copying();
  bool prepared = prepare(&p, use, t);
  end_copying(began_ns);
  return prepared;
}

static bool is_pipe(int directory, const char *name) {
  struct stat status;
  return KERNEL(newfstatat, directory, name, &status, 0) == 0 && S_ISFIFO(status.st_mode);
}

bool redirect(int directory, const char *name, enum use use, const void *caller, struct target *t) {
  t->name = name, t->waits = t->appends = false, t->kept_mode = 0;
  if (kind_of_run() == UNGUARDED) return true;
  int program_errno = errno;
  bool allowed = true;
  if (name && name[0]) {
    if (is_private() || !only_reads(use) || (use & OPENS && is_pipe(directory, name)))
      allowed = follow_name(directory, name, use, caller, t);
  } else if (use & SETS_ATTRIBUTES && directory != AT_FDCWD) {
    allowed = redirect_descriptor(directory, use & ~NO_FOLLOW, t); /* as with AT_EMPTY_PATH */
    if (!t->name) t->name = name;
  }
  if (allowed) errno = program_errno;
  return allowed;
}

bool redirect_descriptor(int descriptor, enum use use, struct target *t) {
  char name[PATH_MAX], real[PATH_MAX], note[PATH_MAX];
  sprintf(name, "/proc/self/fd/%d", descriptor);
  if (read_link(name, real) && note_path(note, real, "opened-as")) read_link(note, name);
  bool allowed = redirect(AT_FDCWD, name, use, NULL, t);
  if (t->name == name) t->name = NULL;
  return allowed;
}

void note_made(const char *name) {
  struct place p;
  int program_errno = errno;
  if (kind_of_run() != UNGUARDED && find_place(AT_FDCWD, name, false, &p) && !is_unguarded(p.path, NULL)) {
    p.type = 0;
    before_change(&p, false);
  }
  errno = program_errno;
}

int remove_guarded(int directory, const char *name, int flags, const void *caller) {
  struct place p;
  int program_errno = errno;
  bool guarded = kind_of_run() != UNGUARDED && name, found = guarded && find_place(directory, name, false, &p);
  if (guarded && !found && is_private()) return -1;
  guarded = found && (p.in_tree || !is_unguarded(p.path, caller));
  if (guarded && is_private()) {
    if (!private_remove(&p, flags & AT_REMOVEDIR)) return -1;
    before_change(&p, true);
    errno = program_errno;
    return 0;
  }
  uint64_t began_ns = begin_copying();
  bool linked = guarded && p.type && S_ISDIR(p.type) == !!(flags & AT_REMOVEDIR) && before_change(&p, true);
  if (guarded) end_copying(began_ns);
  errno = program_errno;
  int status = NEXT(unlinkat)(directory, name, flags), cause = errno;
  if (status != 0 && linked) forget_earlier(p.path);
  errno = cause;
  return status;
}

struct move {
  const char *from, *to;
};

static void before_moving_all_in(const struct place *from, const char *to);

static bool before_moving_name(struct name name, void *data) {
  const struct move *m = data;
  struct place *from = malloc(3 * sizeof *from), *to = from + 1; /* a deep tree would not fit on the stack */
  char *path = (char *)(from + 2);
  if (from && !is_dot(name.text) && format_path(path, "%s/%s", m->from, name.text) &&
      find_place(AT_FDCWD, path, false, from) && format_path(path, "%s/%s", m->to, name.text)) {
    /* The new place is taken only in an exchange. */
    if (!find_place(AT_FDCWD, path, false, to) || strcmp(to->path, path)) strcpy(to->path, path), to->type = 0;
    before_change(from, false);
    before_change(to, false);
    before_moving_all_in(from, path);
  }
  free(from);
  return true;
}

static void before_moving_all_in(const struct place *from, const char *to) {
  if (S_ISDIR(from->type)) list_place(from, before_moving_name, &(struct move){from->path, to});
}

static bool is_on_one_device(const struct place *from, const struct place *to) {
  struct place parent;
  struct stat source, target;
  return !find_parent(to->path, &parent) || !status_of(from->below, &source) || !status_of(parent.below, &target) ||
         source.st_dev == target.st_dev;
}

enum { NO_REPLACE = 1, EXCHANGE = 2 };

/* before_rename returns as keep_earlier does, for the file that is replaced. A file that moves is copied, since a
 * second name would stay on it. Nothing is noted for a call that will fail. */
static bool before_rename(const struct place *from, const struct place *to, int flags) {
  bool is_nested = is_under(to->path, from->path) || is_under(from->path, to->path);
  if (!from->type || is_nested || flags & (to->type ? NO_REPLACE : EXCHANGE)) return false;
  if (to->type && !(flags & EXCHANGE) &&
      (S_ISDIR(to->type) ? !S_ISDIR(from->type) || !is_empty(to) : S_ISDIR(from->type)))
    return false;
  uint64_t began_ns = begin_copying();
  before_change(from, false);
  bool linked = before_change(to, !(flags & EXCHANGE));
  before_moving_all_in(from, to->path);
  if (flags & EXCHANGE) before_moving_all_in(to, from->path);
  end_copying(began_ns);
  return linked;
}

static bool exchange_privately(struct place *one, struct place *other) {
  struct place spare;
  char name[PATH_MAX], first[PATH_MAX], second[PATH_MAX];
  strcpy(first, one->path), strcpy(second, other->path);
  if (!one->type || !other->type) return fail(ENOENT);
  if (is_under(first, second) || is_under(second, first)) return !strcmp(first, second) || fail(EINVAL);
  return format_path(name, "%s.hdf5lab-%llu", first, (unsigned long long)now_ns()) &&
         find_place(AT_FDCWD, name, false, &spare) && private_rename(one, &spare) &&
         find_place(AT_FDCWD, first, false, one) && private_rename(other, one) &&
         find_place(AT_FDCWD, name, false, &spare) && find_place(AT_FDCWD, second, false, other) &&
         private_rename(&spare, other);
}

static bool rename_privately(struct place *from, struct place *to, int flags) {
  if (flags & ~(NO_REPLACE | EXCHANGE)) return fail(EINVAL);
  if (from->type && to->type && flags & NO_REPLACE) return fail(EEXIST);
  if (is_unguarded(from->path, NULL) || is_unguarded(to->path, NULL) || !is_on_one_device(from, to)) return fail(EXDEV);
  before_rename(from, to, flags);
  return flags & EXCHANGE ? exchange_privately(from, to) : private_rename(from, to);
}

int rename_guarded(int from_directory, const char *from_name, int to_directory, const char *to_name, int flags) {
  struct place from, to;
  int program_errno = errno;
  bool guarded = kind_of_run() != UNGUARDED && from_name && to_name;
  bool found =
      guarded && find_place(from_directory, from_name, false, &from) && find_place(to_directory, to_name, false, &to);
  if (guarded && !found && is_private()) return -1;
  guarded = found && !(is_unguarded(from.path, NULL) && is_unguarded(to.path, NULL));
  if (guarded && is_private()) {
    if (!rename_privately(&from, &to, flags)) return -1;
    errno = program_errno;
    return 0;
  }
  bool linked = guarded && is_on_one_device(&from, &to) && before_rename(&from, &to, flags);
  errno = program_errno;
  int status = flags ? KERNEL(renameat2, from_directory, from_name, to_directory, to_name, flags)
                     : NEXT(renameat)(from_directory, from_name, to_directory, to_name),
      cause = errno;
  if (status != 0 && linked) forget_earlier(to.path);
  errno = cause;
  return status;
}
