/* Copies one file: by a reflink where the file system has them, and otherwise with its holes left as holes. */
#include "files.h"

#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/vfs.h>

#define REFLINK _IOW(0x94, 9, int) /* FICLONE, which old headers lack */

enum { PIECE_BYTES = 64 << 20 };

/* A large copy is on storage before the program goes on, so that writing it back does not fall into the program's time.
 * It is synced piece by piece, so that it never stands still for long. */
static bool copy_data(long from, long to, off_t size) {
  enum { LARGE_BYTES = 1 << 20 };
  for (off_t at = 0; at < size;) {
    off_t start = lseek(from, at, SEEK_DATA);
    if (start < 0 && errno == ENXIO) break;
    off_t end = start < 0 ? size : lseek(from, at = start, SEEK_HOLE);
    if (end < 0 || lseek(to, at, SEEK_SET) < 0) return false;
    for (off_t synced = at; at < end;) {
      long copied = KERNEL(sendfile, to, from, &at, end - at < PIECE_BYTES ? end - at : PIECE_BYTES);
      if (copied == 0) return fail(ESTALE); /* another process has shortened it */
      if (copied < 0 && errno != EINTR) return false;
      if (at - synced >= PIECE_BYTES) KERNEL(fdatasync, to), synced = at;
    }
  }
  return KERNEL(ftruncate, to, size) == 0 && (size < LARGE_BYTES || KERNEL(fsync, to) == 0);
}

static bool has_room(long file, const struct stat *wanted, double reserve_bytes) {
  struct statfs system;
  struct rlimit limit;
  /* A write past the limit would end the program by a signal. */
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)wanted->st_size > limit.rlim_cur) return fail(EFBIG);
  if (KERNEL(fstatfs, file, &system) != 0) return true;
  return 512.0 * wanted->st_blocks + reserve_bytes <= (double)system.f_bavail * system.f_bsize || fail(ENOSPC);
}

static bool copy_content(const char *path, long to, const struct stat *status, double reserve_bytes) {
  long from = KERNEL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
  if (from < 0) return false;
  bool copied = KERNEL(ioctl, to, REFLINK, from) == 0 ||
                (has_room(to, status, reserve_bytes) && copy_data(from, to, status->st_size));
  int cause = errno;
  KERNEL(close, from);
  return copied || fail(cause);
}

bool copy_file(const char *from, const char *to, bool empty, double reserve_bytes) {
  struct stat status;
  if (!status_of(from, &status)) return false;
  remove_name(to);
  if (S_ISLNK(status.st_mode)) {
    char text[PATH_MAX];
    return read_link(from, text) && KERNEL(symlinkat, text, AT_FDCWD, to) == 0;
  }
  long file = KERNEL(openat, AT_FDCWD, to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return false;
  bool copied = empty || copy_content(from, file, &status, reserve_bytes);
  int cause = errno;
  /* Only root may give a file away. In another group than the original's, the copy must not be open to that group. */
  bool same_group = KERNEL(fchown, file, status.st_uid, status.st_gid) == 0 ||
                    KERNEL(fchown, file, -1, status.st_gid) == 0;
  KERNEL(fchmod, file, status.st_mode & (same_group ? 0777 : 0707));
  KERNEL(utimensat, file, NULL, ((struct timespec[]){status.st_atim, status.st_mtim}), 0);
  if (KERNEL(close, file) != 0 && copied) copied = false, cause = errno;
  if (!copied) remove_name(to);
  return copied || fail(cause);
}
