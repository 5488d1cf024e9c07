#include "paths.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool locate(int directory, const char *name, bool follow, char *path) {
  enum { MOST_LINKS = 40 };
  char text[2 * PATH_MAX], target[PATH_MAX];
  if (name[0] == '/') snprintf(text, sizeof text, "%s", name);
  else if (directory == AT_FDCWD) snprintf(text, sizeof text, "./%s", name);
  else snprintf(text, sizeof text, "/proc/self/fd/%d/%s", directory, name);
  for (int links = 0; links < MOST_LINKS; links++) {
    for (size_t end = strlen(text); end > 1 && text[end - 1] == '/';) text[--end] = 0;
    char *last = strrchr(text, '/');
    *last++ = 0;
    if (!realpath(text[0] ? text : "/", path)) return false;
    size_t length = path[1] ? strlen(path) : 0;
    if (snprintf(path + length, PATH_MAX - length, "/%s", last) >= (int)(PATH_MAX - length)) return false;
    /* A link may lead to a file that does not exist yet, which realpath cannot follow. */
    ssize_t size = follow ? readlink(path, target, sizeof target - 1) : -1;
    if (size < 0) return true;
    snprintf(text, sizeof text, "%.*s/%.*s", target[0] == '/' ? 0 : (int)length, path, (int)size, target);
  }
  return false;
}

bool holds_hdf5(const char *path) {
  /* A file that is being made has no signature yet, and neither have the later members of a family. */
  static const char *const endings[] = {".h5", ".hdf5", ".he5", ".nc", ".nc4"};
  const char *ending = strrchr(path, '.');
  for (size_t i = 0; ending && i < COUNT(endings); i++)
    if (!strcasecmp(ending, endings[i])) return true;
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return false;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  char signature[8];
  bool found = false;
  for (off_t at = 0; !found && pread(file, signature, sizeof signature, at) == sizeof signature; at = at ? 2 * at : 512)
    found = !memcmp(signature, "\211HDF\r\n\032\n", sizeof signature);
  close(file);
  return found;
}
