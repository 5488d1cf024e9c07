/* Stands in for the functions of libc that take the name of a file. */
#include "files.h"

#define CWD AT_FDCWD

/* REDIRECTED is for a function whose name argument is replaced, and that returns a negative number if it fails. */
#define REDIRECTED(function, directory, argument, use) \
  HOOK(function) { \
    struct target t; \
    if (!redirect(directory, (const char *)argument, use, CALLER, &t)) return -1; \
    argument = (word)t.name; \
    return PASS_ON(function); \
  }
#define UNLESS_FOLLOWED(flags) ((flags) & AT_SYMLINK_NOFOLLOW ? NO_FOLLOW : 0)
#define MAKES (CREATES | EXCLUSIVE)

REDIRECTED(access, CWD, a, READS)
REDIRECTED(eaccess, CWD, a, READS)
REDIRECTED(euidaccess, CWD, a, READS)
REDIRECTED(faccessat, a, b, UNLESS_FOLLOWED(d))
REDIRECTED(chdir, CWD, a, READS)
REDIRECTED(readlink, CWD, a, NO_FOLLOW)
REDIRECTED(__readlink_chk, CWD, a, NO_FOLLOW)
REDIRECTED(readlinkat, a, b, NO_FOLLOW)
REDIRECTED(__readlinkat_chk, a, b, NO_FOLLOW)
REDIRECTED(statfs, CWD, a, READS)
REDIRECTED(statfs64, CWD, a, READS)
REDIRECTED(statvfs, CWD, a, READS)
REDIRECTED(statvfs64, CWD, a, READS)
REDIRECTED(pathconf, CWD, a, READS)
REDIRECTED(getxattr, CWD, a, READS)
REDIRECTED(lgetxattr, CWD, a, NO_FOLLOW)
REDIRECTED(listxattr, CWD, a, READS)
REDIRECTED(llistxattr, CWD, a, NO_FOLLOW)
REDIRECTED(ftok, CWD, a, READS)

REDIRECTED(truncate, CWD, a, WRITES | (b ? 0 : EMPTIES))
REDIRECTED(truncate64, CWD, a, WRITES | (b ? 0 : EMPTIES))
REDIRECTED(mkdir, CWD, a, MAKES)
REDIRECTED(mkdirat, a, b, MAKES)
REDIRECTED(mkfifo, CWD, a, MAKES)
REDIRECTED(mkfifoat, a, b, MAKES)
REDIRECTED(mknod, CWD, a, MAKES)
REDIRECTED(mknodat, a, b, MAKES)
REDIRECTED(symlink, CWD, b, MAKES)
REDIRECTED(symlinkat, b, c, MAKES)

/* Job scripts often give a file the mode that it has. That needs no copy. */
static bool has_mode(int directory, const char *name, mode_t mode, int flags) {
  struct stat status;
  int program_errno = errno;
  bool has = kind_of_run() != UNGUARDED && fstatat(directory, name, &status, flags) == 0 &&
             (status.st_mode & 07777) == mode && S_ISREG(status.st_mode) && status.st_uid == geteuid();
  errno = program_errno;
  return has;
}

#define SETTING_MODE(function, directory, argument, mode, flags) \
  HOOK(function) { \
    struct target t; \
    if (has_mode(directory, (const char *)argument, mode, flags)) \
      return kind_of_run() == PRIVATE_RUN ? 0 : PASS_ON(function); \
    if (!redirect(directory, (const char *)argument, SETS_ATTRIBUTES | UNLESS_FOLLOWED(flags), CALLER, &t)) return -1; \
    argument = (word)t.name, mode |= t.kept_mode; \
    return PASS_ON(function); \
  }
SETTING_MODE(chmod, CWD, a, b, 0)
SETTING_MODE(lchmod, CWD, a, b, AT_SYMLINK_NOFOLLOW)
SETTING_MODE(fchmodat, a, b, c, d)
REDIRECTED(chown, CWD, a, SETS_ATTRIBUTES)
REDIRECTED(lchown, CWD, a, SETS_ATTRIBUTES | NO_FOLLOW)
REDIRECTED(fchownat, a, b, SETS_ATTRIBUTES | UNLESS_FOLLOWED(e))
REDIRECTED(utime, CWD, a, SETS_ATTRIBUTES)
REDIRECTED(utimes, CWD, a, SETS_ATTRIBUTES)
REDIRECTED(lutimes, CWD, a, SETS_ATTRIBUTES | NO_FOLLOW)
REDIRECTED(futimesat, a, b, SETS_ATTRIBUTES)
REDIRECTED(utimensat, a, b, SETS_ATTRIBUTES | UNLESS_FOLLOWED(d))
REDIRECTED(setxattr, CWD, a, SETS_ATTRIBUTES)
REDIRECTED(lsetxattr, CWD, a, SETS_ATTRIBUTES | NO_FOLLOW)
REDIRECTED(removexattr, CWD, a, SETS_ATTRIBUTES)
REDIRECTED(lremovexattr, CWD, a, SETS_ATTRIBUTES | NO_FOLLOW)

/* Before glibc 2.33 these are the __xstat functions, and from then on dlsym cannot find those. So all go straight to
 * the kernel, whose struct stat is libc's on 64-bit machines. */
#define STATUS(function, directory, path, status, flags) \
  HOOK(function) { \
    struct target t; \
    (void)a, (void)c, (void)d, (void)e, (void)f; \
    if (!redirect(directory, (const char *)path, UNLESS_FOLLOWED(flags), NULL, &t)) return -1; \
    return KERNEL(newfstatat, (int)directory, t.name, status, (int)flags); \
  }
#define STATUSES(bits) \
  STATUS(stat##bits, CWD, a, b, 0) \
  STATUS(lstat##bits, CWD, a, b, AT_SYMLINK_NOFOLLOW) \
  STATUS(fstatat##bits, a, b, c, d) \
  STATUS(__xstat##bits, CWD, b, c, 0) \
  STATUS(__lxstat##bits, CWD, b, c, AT_SYMLINK_NOFOLLOW) \
  STATUS(__fxstatat##bits, b, c, d, e)
STATUSES()
STATUSES(64)

#ifdef SYS_statx
HOOK(statx) {
  struct target t;
  if (!redirect(a, (const char *)b, UNLESS_FOLLOWED(c), NULL, &t)) return -1;
  b = (word)t.name;
  return NEXT(statx) ? PASS_ON(statx) : KERNEL(statx, a, b, c, d, e);
}
#endif

#define REMOVING(function, directory, path, flags) \
  HOOK(function) { \
    (void)b, (void)c, (void)d, (void)e, (void)f; \
    return remove_guarded(directory, (const char *)path, flags, CALLER); \
  }
REMOVING(unlink, CWD, a, 0)
REMOVING(unlinkat, a, b, c)
REMOVING(rmdir, CWD, a, AT_REMOVEDIR)

EXPORT int remove(const char *name) {
  int status = remove_guarded(CWD, name, 0, CALLER);
  return status != 0 && errno == EISDIR ? remove_guarded(CWD, name, AT_REMOVEDIR, CALLER) : status;
}

#define RENAMING(function, from_directory, from, to_directory, to, flags) \
  HOOK(function) { \
    (void)c, (void)d, (void)e, (void)f; \
    return rename_guarded(from_directory, (const char *)from, to_directory, (const char *)to, flags); \
  }
RENAMING(rename, CWD, a, CWD, b, 0)
RENAMING(renameat, a, b, c, d, 0)
RENAMING(renameat2, a, b, c, d, e)

EXPORT int linkat(int from_directory, const char *from, int to_directory, const char *to, int flags) {
  struct target source, target;
  enum use use = SETS_ATTRIBUTES | LINKS | (flags & AT_SYMLINK_FOLLOW ? 0 : NO_FOLLOW);
  if (!redirect(from_directory, from, use, NULL, &source) || !redirect(to_directory, to, MAKES, NULL, &target))
    return -1;
  return NEXT(linkat)(from_directory, source.name, to_directory, target.name, flags);
}

EXPORT int link(const char *from, const char *to) { return linkat(CWD, from, CWD, to, 0); }

static char *private_realpath(const char *name, char *resolved) {
  struct place p;
  if (!find_place(CWD, name, true, &p) || (!p.type && !fail(ENOENT))) return NULL;
  return resolved ? strcpy(resolved, p.path) : strdup(p.path);
}

#define RESOLVING(function, resolved) \
  HOOK(function) { \
    if (kind_of_run() != PRIVATE_RUN || !a) return PASS_ON(function); \
    return (word)private_realpath((const char *)a, (char *)resolved); \
  }
RESOLVING(realpath, b)
RESOLVING(__realpath_chk, b)
RESOLVING(canonicalize_file_name, NULL)

/* The process may stand in a directory of the tree. */
#define WORKING_DIRECTORY(function, buffer, size) \
  HOOK(function) { \
    char real[PATH_MAX]; \
    if (kind_of_run() != PRIVATE_RUN || KERNEL(getcwd, real, sizeof real) < 0 || without_tree(real) == real) \
      return PASS_ON(function); \
    if (!buffer) return (word)strdup(without_tree(real)); \
    if (strlen(without_tree(real)) >= (size_t)size) return fail(ERANGE); \
    return (word)strcpy((char *)buffer, without_tree(real)); \
  }
WORKING_DIRECTORY(getcwd, a, b)
WORKING_DIRECTORY(__getcwd_chk, a, b)

EXPORT char *get_current_dir_name(void) {
  return kind_of_run() == PRIVATE_RUN ? getcwd(NULL, 0) : (char *)NEXT(get_current_dir_name)(0);
}
