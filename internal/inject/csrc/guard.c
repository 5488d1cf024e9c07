#include "guard.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "state.h"

bool confined;
PER_THREAD bool guarding;
PER_THREAD uint64_t guarded_ns;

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

static bool is_under(const char *path, const char *directory) {
  size_t length = strlen(directory);
  return !strncmp(path, directory, length) && (path[length] == '/' || path[length] == 0);
}

static bool is_users(const char *path) {
  return !is_under(path, "/proc") && !is_under(path, "/sys") && !is_under(path, observe_directory());
}

static bool is_replays(const char *path) {
  char directory[PATH_MAX];
  return realpath(observe_directory(), directory) && is_under(path, directory);
}

struct visit {
  uint64_t started_ns;
  int program_errno;
};

static bool begin(struct visit *v) {
  if (guarding || !observe_directory()) return false;
  *v = (struct visit){now_ns(), errno};
  guarding = true;
  return true;
}

static bool end(const struct visit *v, bool allowed) {
  uint64_t ns = now_ns() - v->started_ns;
  guarded_ns += ns;
  ADD(live->totals.protecting_ns, ns);
  guarding = false;
  errno = allowed ? v->program_errno : EPERM;
  return allowed;
}

bool before_change(int directory, const char *name, enum change change, bool is_hdf5) {
  struct visit v;
  char path[PATH_MAX];
  if (!name || !begin(&v)) return true;
  if (confined)
    return end(&v, !locate(directory, name, true, path) || is_replays(path) || !(is_hdf5 || holds_hdf5(path)));
  if (!vault_directory() || !locate(directory, name, change != RENAMES, path)) return end(&v, true);
  if (is_under(path, vault_directory())) return end(&v, false);
  if (is_users(path)) protect(path, change, is_hdf5);
  return end(&v, true);
}

/* protect_move takes in all that is below a directory. Both paths have room for PATH_MAX bytes. */
static void protect_move(char *from, char *to) {
  struct stat status;
  if (lstat(from, &status) != 0) return;
  if (!S_ISDIR(status.st_mode)) {
    if (is_users(to)) protect(to, RENAMES, holds_hdf5(from));
    if (is_users(from)) protect(from, RENAMES, false);
    return;
  }
  size_t from_length = strlen(from), to_length = strlen(to);
  DIR *directory = opendir(from);
  for (struct dirent *e; directory && (e = readdir(directory));) {
    size_t longest = (from_length > to_length ? from_length : to_length) + 1 + strlen(e->d_name);
    if (!strcmp(e->d_name, ".") || !strcmp(e->d_name, "..") || longest >= PATH_MAX) continue;
    sprintf(from + from_length, "/%s", e->d_name);
    sprintf(to + to_length, "/%s", e->d_name);
    protect_move(from, to);
  }
  if (directory) closedir(directory);
}

bool before_move(int from_directory, const char *from, int to_directory, const char *to) {
  struct visit v;
  char source[PATH_MAX], target[PATH_MAX];
  if (!from || !to || !begin(&v)) return true;
  const char *vault = vault_directory();
  if (!vault || !locate(from_directory, from, false, source) || !locate(to_directory, to, false, target))
    return end(&v, true);
  if (is_under(source, vault) || is_under(vault, source) || is_under(target, vault)) return end(&v, false);
  protect_move(source, target);
  return end(&v, true);
}
