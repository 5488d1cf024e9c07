/* In a real run, keeps what stood at a path before the run first changed it. The user's file is never moved or
 * replaced, and where no copy can be had, the run goes on. */
#include "files.h"

#include <signal.h>
#include <sys/file.h>
#include <sys/vfs.h>

static void note_state(const char *path, const char *state) {
  char text[PATH_MAX + 32];
  snprintf(text, sizeof text, "%s %s", state, path);
  add_note(path, "was", text);
}

/* The link "reserve" has the bytes that copies must leave to the program. It is removed once the disk was full. */
static bool read_reserve(double *bytes) {
  char path[PATH_MAX], text[PATH_MAX];
  if (!format_path(path, "%s/reserve", guard_directory()) || !read_link(path, text)) return fail(ENOSPC);
  *bytes = strtoull(text, NULL, 10);
  return true;
}

/* A plain run would get the room of a removed file back. So those that we hold may take as much as is still free, and
 * no more. The file "held" has a byte for each 64 KiB of them. */
static bool may_hold(const struct stat *status) {
  enum { BLOCKS_EACH = 128 };
  char path[PATH_MAX];
  struct stat held;
  struct statfs system;
  if (!format_path(path, "%s/held", guard_directory())) return false;
  long file = KERNEL(openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  bool known = KERNEL(fstat, file, &held) == 0 && KERNEL(fstatfs, file, &system) == 0;
  off_t size = known ? held.st_size + status->st_blocks / BLOCKS_EACH : 0;
  bool fits = known && 512.0 * BLOCKS_EACH * size <= (double)system.f_bavail * system.f_bsize;
  if (fits) KERNEL(ftruncate, file, size);
  KERNEL(close, file);
  return fits;
}

/* A file that is about to lose its only name can have a new one with us, since nothing will write to it any more. */
static bool keep_by_link(const char *path, const char *copy) {
  struct stat status;
  return status_of(path, &status) && status.st_nlink == 1 && !any_is_waiting() && !has_note(path, "superblock") &&
         may_hold(&status) && KERNEL(linkat, AT_FDCWD, path, AT_FDCWD, copy, 0) == 0;
}

static bool keep_file(const char *path, bool is_removed) {
  char copy[PATH_MAX], partial[PATH_MAX], state[32];
  double reserve_bytes;
  bool may_keep = note_path(copy, path, "copy") && note_path(partial, path, "partial") && read_reserve(&reserve_bytes);
  bool linked = may_keep && is_removed && keep_by_link(path, copy);
  bool copied = may_keep && !linked && copy_file(path, partial, false, reserve_bytes) && unmark_copy(path, partial);
  if (linked || (copied && move_name(partial, copy))) strcpy(state, "file");
  else sprintf(state, "lost:%d", errno);
  note_state(path, state);
  return linked;
}

bool keep_earlier(const struct place *p, bool is_removed) {
  if (has_note(p->path, "was")) return false;
  if (!S_ISREG(p->type) && !S_ISLNK(p->type)) {
    note_state(p->path, !p->type ? "missing" : S_ISDIR(p->type) ? "directory" : "special");
    return false;
  }
  /* Ranks open a file together. One of them copies it, while the others wait. */
  if (!take_turn(p->path)) {
    char state[32];
    sprintf(state, "lost:%d", errno);
    note_state(p->path, state);
    return false;
  }
  bool linked = !has_note(p->path, "was") && keep_file(p->path, is_removed);
  end_turn(p->path);
  return linked;
}

void forget_earlier(const char *path) {
  char note[PATH_MAX];
  if (note_path(note, path, "was")) remove_name(note);
  if (note_path(note, path, "copy")) remove_name(note);
}

static bool remove_copy(struct name name, void *unused) {
  (void)unused;
  char path[PATH_MAX];
  const char *ending = strrchr(name.text, '.');
  if (ending && !strcmp(ending, ".copy") && format_path(path, "%s/%s", guard_directory(), name.text)) remove_name(path);
  return true;
}

/* Another rank, or hdf5lab, may be removing a copy whose name is gone and whose room is not yet free. So each holds a
 * lock on the directory, where its file system has locks. A signal handler that writes must not meet that lock. */
void give_room_back(void) {
  char path[PATH_MAX];
  int program_errno = errno;
  sigset_t all_signals, program_signals;
  sigfillset(&all_signals);
  sigprocmask(SIG_BLOCK, &all_signals, &program_signals);
  long directory = KERNEL(openat, AT_FDCWD, guard_directory(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  KERNEL(flock, directory, LOCK_EX);
  if (format_path(path, "%s/reserve", guard_directory())) remove_name(path);
  list_real(guard_directory(), remove_copy, NULL);
  KERNEL(flock, directory, LOCK_UN); /* a child that was forked meanwhile would keep the lock past the close */
  KERNEL(close, directory);
  sigprocmask(SIG_SETMASK, &program_signals, NULL);
  errno = program_errno;
}
