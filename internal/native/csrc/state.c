#include "state.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sanitizer.h"

struct live *live = &(struct live){0};

static char directory[PATH_MAX];
static bool looked;

void observe_in(const char *path) {
  snprintf(directory, sizeof directory, "%s", path);
  __atomic_store_n(&looked, true, __ATOMIC_RELEASE);
}

/* The variable is read at first use and not in a constructor, since the constructors of the program's libraries run
 * first and may write files. */
const char *observe_directory(void) {
  if (!__atomic_load_n(&looked, __ATOMIC_ACQUIRE) && environ) {
    const char *value = getenv("HDF5LAB_OBSERVE");
    if (value) memcpy(directory, value, strnlen(value, sizeof directory - 1));
    __atomic_store_n(&looked, true, __ATOMIC_RELEASE);
  }
  return directory[0] ? directory : NULL;
}

void give_up(const char *format, ...) {
  char message[2 * PATH_MAX];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  dprintf(STDERR_FILENO, "hdf5lab: %s\n", message);
  _exit(EXIT_FAILURE);
}

void *allocate(size_t bytes) {
  void *memory = calloc(1, bytes);
  if (!memory) give_up("out of memory");
  return memory;
}
