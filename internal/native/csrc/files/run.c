/* Which kind of run this is, and the way to libc and the kernel. */
#include "files.h"

#include <dlfcn.h>
#include <stdarg.h>

#include "../sanitizer.h"

static const char *const variables[] = {[REAL_RUN] = "HDF5LAB_EARLIER", [PRIVATE_RUN] = "HDF5LAB_PRIVATE"};
static char directory[PATH_MAX];
static enum run run;

/* The answer is kept, since a program may empty its environment. It does not wait for a constructor, since those of the
 * program's libraries run first and may write files. */
enum run kind_of_run(void) {
  for (enum run kind = PRIVATE_RUN; kind > UNGUARDED && !__atomic_load_n(&run, __ATOMIC_ACQUIRE) && environ; kind--) {
    const char *value = getenv(variables[kind]);
    if (!value) continue;
    memcpy(directory, value, strnlen(value, sizeof directory - 1));
    __atomic_store_n(&run, kind, __ATOMIC_RELEASE);
  }
  return run;
}

const char *guard_directory(void) { return directory; }

const char *guard_variable(void) { return variables[run]; }

/* Before glibc 2.36, dlsym gives the oldest version of a function that has several. */
libc_function *next_function(libc_function **known, const char *name) {
  static const char *const newest[][2] = {{"realpath", "GLIBC_2.3"},
                                          {"posix_spawn", "GLIBC_2.15"},
                                          {"posix_spawnp", "GLIBC_2.15"},
                                          {"glob", "GLIBC_2.27"},
                                          {"glob64", "GLIBC_2.27"}};
  int program_errno = errno;
  void *function = NULL;
  for (size_t i = 0; i < COUNT(newest); i++)
    if (!strcmp(name, newest[i][0])) function = dlvsym(RTLD_NEXT, name, newest[i][1]);
  *known = (libc_function *)(function ? function : dlsym(RTLD_NEXT, name));
  errno = program_errno;
  return *known;
}

bool read_link(const char *path, char *text) {
  long length = KERNEL(readlinkat, AT_FDCWD, path, text, (long)PATH_MAX - 1);
  if (length >= 0) text[length] = 0;
  return length >= 0;
}

bool format_path(char *path, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(path, PATH_MAX, format, arguments);
  va_end(arguments);
  return length < PATH_MAX || fail(ENAMETOOLONG);
}

bool is_under(const char *path, const char *top) {
  size_t length = strlen(top);
  return !strncmp(path, top, length) && (path[length] == '/' || path[length] == 0);
}
