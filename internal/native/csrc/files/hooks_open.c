/* Stands in for the functions of libc that open or create a file. */
#include "files.h"

void hdf5lab_before_hdf5_opens(const char *name, bool empties) {
  struct target unused;
  int program_errno = errno;
  redirect(AT_FDCWD, name, WRITES | BY_HDF5 | (empties ? CREATES | EMPTIES : 0), NULL, &unused);
  errno = program_errno;
}

static enum use use_of(int flags, const void *caller) {
  enum use use = OPENS | (flags & O_NOFOLLOW ? NO_FOLLOW : 0);
  if (flags & (O_PATH | O_DIRECTORY) || kind_of_run() == UNGUARDED) return use;
  if ((flags & O_ACCMODE) != O_RDONLY || flags & O_TRUNC) use |= WRITES | (flags & O_TRUNC ? EMPTIES : 0);
  if (flags & O_CREAT) use |= CREATES | (flags & O_EXCL ? EXCLUSIVE : 0);
  return use & WRITES && is_in_hdf5(caller) ? use | BY_HDF5 : use;
}

/* before_open may change the flags. HDF5 writes through functions that are all hooked, and often opens a file for
 * writing only to read it. */
static bool before_open(int directory, const char *name, word *flags, const void *caller, struct target *t) {
  enum use use = use_of(*flags, caller);
  if (use & BY_HDF5 && (*flags & O_ACCMODE) == O_RDWR && !(*flags & O_DIRECT)) use |= MAY_WAIT;
  if (!redirect(directory, name, use, caller, t)) return false;
  if (t->appends) *flags = (*flags & ~O_TRUNC) | O_APPEND;
  if (kind_of_run() != PRIVATE_RUN) return true;
  if ((*flags & O_TMPFILE) == O_TMPFILE) t->name = guard_directory();
  if (t->waits) *flags &= ~(O_ACCMODE | O_CREAT);
  return true;
}

#define OPEN(function, directory, path, flags) \
  HOOK(function) { \
    struct target t; \
    if (!before_open(directory, (const char *)path, &flags, CALLER, &t)) return -1; \
    path = (word)t.name; \
    int descriptor = PASS_ON(function); \
    set_waiting(descriptor, t.waits); \
    return descriptor; \
  }

static int flags_of(const char *mode) {
  int access = strchr(mode, '+') ? O_RDWR : O_RDONLY, exclusive = strchr(mode, 'x') ? O_EXCL : 0;
  if (mode[0] == 'w') return O_WRONLY | O_CREAT | O_TRUNC | exclusive;
  return mode[0] == 'a' ? O_WRONLY | O_CREAT : access;
}

/* freopen without a name changes the mode of the file that is open. */
#define OPEN_STREAM(function, reopens) \
  HOOK(function) { \
    struct target t; \
    char own[32]; \
    enum use use = use_of(flags_of((const char *)b), CALLER); \
    if (reopens && !a && use & WRITES) sprintf(own, "/proc/self/fd/%d", fileno((FILE *)c)), a = (word)own; \
    if (!redirect(AT_FDCWD, (const char *)a, use, CALLER, &t)) return 0; \
    if (t.appends) b = (word) "a"; \
    a = (word)t.name; \
    return PASS_ON(function); \
  }

#define CREAT(function) \
  HOOK(function) { \
    struct target t; \
    if (!redirect(AT_FDCWD, (const char *)a, WRITES | EMPTIES | CREATES, CALLER, &t)) return -1; \
    a = (word)t.name; \
    return t.appends ? NEXT(open)(a, O_WRONLY | O_APPEND) : PASS_ON(function); \
  }

/* make_temporary has libc choose the name in the tree, and gives the program that last part in its own template. */
static word make_temporary(libc_function *make, char *template, word b, word c, bool is_directory, const void *caller) {
  struct place p;
  char real[PATH_MAX];
  bool is_private = kind_of_run() == PRIVATE_RUN;
  if (is_private && !find_place(AT_FDCWD, template, false, &p)) return is_directory ? 0 : -1;
  is_private = is_private && !is_unguarded(p.path, caller);
  if (is_private && !private_to_make(&p, real)) return is_directory ? 0 : -1;
  word result = make((word)(is_private ? real : template), b, c);
  if (is_directory ? !result : (int)result < 0) return result;
  if (is_private) strcpy(strrchr(template, '/') ? strrchr(template, '/') + 1 : template, strrchr(real, '/') + 1);
  if (!is_in_mpi(caller)) note_made(template);
  return is_directory ? (word) template : result;
}

#define TEMPORARY(function, is_directory) \
  HOOK(function) { \
    (void)d, (void)e, (void)f; \
    return make_temporary(NEXT(function), (char *)a, b, c, is_directory, CALLER); \
  }

static FILE *private_tmpfile(void) {
  char name[PATH_MAX];
  int descriptor = format_path(name, "%s/temporary-XXXXXX", guard_directory()) ? (int)NEXT(mkstemp)((word)name) : -1;
  if (descriptor < 0) return NULL;
  remove_name(name);
  return fdopen(descriptor, "w+");
}

/* Each of these has a twin whose name ends in 64. Those that end in _2 are what fortified programs call. */
#define OPENING(bits) \
  OPEN(open##bits, AT_FDCWD, a, b) \
  OPEN(openat##bits, a, b, c) \
  OPEN(__open##bits##_2, AT_FDCWD, a, b) \
  OPEN(__openat##bits##_2, a, b, c) \
  CREAT(creat##bits) \
  OPEN_STREAM(fopen##bits, false) \
  OPEN_STREAM(freopen##bits, true) \
  TEMPORARY(mkstemp##bits, false) \
  TEMPORARY(mkostemp##bits, false) \
  TEMPORARY(mkstemps##bits, false) \
  TEMPORARY(mkostemps##bits, false) \
  HOOK(tmpfile##bits) { return kind_of_run() == PRIVATE_RUN ? (word)private_tmpfile() : PASS_ON(tmpfile##bits); }
OPENING()
OPENING(64)
TEMPORARY(mkdtemp, true)

/* A segment of shared memory cannot be redirected. One that the run has not made is another program's. */
static bool may_change_segment(const char *name, const void *caller) {
  char path[PATH_MAX];
  if (kind_of_run() == UNGUARDED || !name || is_in_mpi(caller)) return true;
  int program_errno = errno;
  if (!format_path(path, "/dev/shm/%s", name + strspn(name, "/"))) return true;
  if (!status_of(path, &(struct stat){0})) add_note(path, "segment", path);
  bool is_foreign = !has_note(path, "segment");
  if (is_foreign) note_contact("segment", path);
  errno = program_errno;
  return !is_foreign || kind_of_run() != PRIVATE_RUN || fail(EACCES);
}

HOOK(shm_open) {
  bool only_reads = !(b & (O_ACCMODE | O_CREAT | O_TRUNC));
  return only_reads || may_change_segment((const char *)a, CALLER) ? PASS_ON(shm_open) : -1;
}

HOOK(shm_unlink) { return may_change_segment((const char *)a, CALLER) ? PASS_ON(shm_unlink) : -1; }

/* posix_spawn opens these itself, where no hook sees it. It keeps a copy of the name. */
HOOK(posix_spawn_file_actions_addopen) {
  struct target t;
  if (!redirect(AT_FDCWD, (const char *)c, use_of(d, NULL), NULL, &t)) return errno;
  c = (word)t.name;
  return PASS_ON(posix_spawn_file_actions_addopen);
}

/* A call through syscall() goes to the hook of its function. One that has none is told to hdf5lab. */
EXPORT word syscall_hook(word a, word b, word c, word d, word e, word f, word g) __asm__("syscall");
word syscall_hook(word a, word b, word c, word d, word e, word f, word g) {
  switch (kind_of_run() == UNGUARDED ? -1 : a) {
  case SYS_openat: return (int)openat_hook(b, c, d, e, 0, 0);
  case SYS_unlinkat: return remove_guarded(b, (const char *)c, d, NULL);
  case SYS_renameat2: return rename_guarded(b, (const char *)c, d, (const char *)e, f);
#ifdef SYS_renameat
  case SYS_renameat: return rename_guarded(b, (const char *)c, d, (const char *)e, 0);
#endif
#ifdef SYS_statx
  case SYS_statx: {
    struct target t;
    if (!redirect(b, (const char *)c, d & AT_SYMLINK_NOFOLLOW ? NO_FOLLOW : READS, NULL, &t)) return -1;
    return KERNEL(statx, b, t.name, d, e, f);
  }
#endif
#ifdef SYS_open
  case SYS_open: return (int)open_hook(b, c, d, 0, 0, 0);
  case SYS_unlink: return remove_guarded(AT_FDCWD, (const char *)b, 0, NULL);
  case SYS_rename: return rename_guarded(AT_FDCWD, (const char *)b, AT_FDCWD, (const char *)c, 0);
  case SYS_creat: case SYS_mkdir: case SYS_rmdir: case SYS_link: case SYS_symlink: case SYS_mknod: case SYS_chmod:
#endif
  case SYS_truncate: case SYS_mkdirat: case SYS_linkat: case SYS_symlinkat: case SYS_mknodat: case SYS_fchmodat:
  case SYS_execve: case SYS_connect: case 425 /* io_uring_setup */: case 437 /* openat2 */:
    note_unseen("system-call", program_invocation_short_name);
  }
  return NEXT(syscall)(a, b, c, d, e, f, g);
}
