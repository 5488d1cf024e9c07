/* Stands in for the functions of libc that change a file through its descriptor. */
#include "files.h"

#include <pthread.h>
#include <sys/file.h>

/* A descriptor waits if its file was opened for writing, and has not been copied yet. Those past the table never do. */
static bool waiting[1 << 16];
static int waiting_count;

/* The child of a vfork has descriptors of its own, but its parent's table, so it must not change that. The child of a
 * fork has a copy of the table, and runs the fork handlers. */
static pid_t table_owner;
static void own_table(void) { table_owner = KERNEL(getpid); }
__attribute__((constructor)) static void follow_forks(void) {
  own_table();
  pthread_atfork(NULL, NULL, own_table);
}

bool any_is_waiting(void) { return __atomic_load_n(&waiting_count, __ATOMIC_RELAXED) > 0; }

static bool is_waiting(int descriptor) { return (unsigned)descriptor < COUNT(waiting) && waiting[descriptor]; }

/* stop_waiting has the copy made. In a private run, the descriptor then stands for that. */
static __attribute__((noinline)) bool stop_waiting(int descriptor) {
  struct target t;
  if (!redirect_descriptor(descriptor, WRITES, &t)) return false;
  if (t.name) {
    long own = KERNEL(openat, AT_FDCWD, t.name, O_RDWR | O_CLOEXEC);
    if (own < 0) return false;
    lseek(own, lseek(descriptor, 0, SEEK_CUR), SEEK_SET);
    bool closes_on_exec = KERNEL(fcntl, descriptor, F_GETFD) & FD_CLOEXEC;
    KERNEL(dup3, own, descriptor, closes_on_exec ? O_CLOEXEC : 0);
    KERNEL(close, own);
  }
  set_waiting(descriptor, false);
  return true;
}

void set_waiting(int descriptor, bool waits) {
  if (descriptor < 0 || waits == is_waiting(descriptor)) return;
  if ((unsigned)descriptor >= COUNT(waiting) || table_owner != KERNEL(getpid)) {
    if (waits) stop_waiting(descriptor);
    return;
  }
  waiting[descriptor] = waits;
  ADD(waiting_count, waits ? 1 : -1);
}

HOOK(close) {
  set_waiting(a, false);
  return PASS_ON(close);
}

/* On a full disk, the program's own data come before our copies. These may have gone only since the call failed. */
static bool is_worth_again(word result) {
  bool lacked_room = result < 0 && (errno == ENOSPC || errno == EDQUOT) && kind_of_run() == REAL_RUN;
  if (lacked_room) give_room_back();
  return lacked_room;
}

#define WRITE(function, offset, moves_on) \
  HOOK(function) { \
    if (is_waiting(a) && only_marks_as_open(a, (const void *)b, c, offset)) { \
      if (kind_of_run() == PRIVATE_RUN) return moves_on && lseek(a, c, SEEK_CUR) < 0 ? -1 : c; \
    } else if (is_waiting(a) && !stop_waiting(a)) { \
      return -1; \
    } \
    word written = PASS_ON(function); \
    return is_worth_again(written) ? PASS_ON(function) : written; \
  }
WRITE(write, lseek(a, 0, SEEK_CUR), true)
WRITE(pwrite, d, false)
WRITE(pwrite64, d, false)

#define CHANGE(function, type) \
  HOOK(function) { \
    if (is_waiting(a) && !stop_waiting(a)) return -1; \
    type result = PASS_ON(function); \
    return is_worth_again(result) ? PASS_ON(function) : result; \
  }
CHANGE(writev, word)
CHANGE(pwritev, word)
CHANGE(pwritev64, word)
CHANGE(ftruncate, int)
CHANGE(ftruncate64, int)
CHANGE(sendfile, word)
CHANGE(sendfile64, word)

/* A descriptor for reading is enough to change the mode or the times of the user's file. */
#define ATTRIBUTES(function, sets_mode) \
  HOOK(function) { \
    struct target t = {.name = NULL}; \
    if (kind_of_run() == PRIVATE_RUN && !redirect_descriptor(a, SETS_ATTRIBUTES, &t)) return -1; \
    if (!t.name || KERNEL(fcntl, a, F_GETFL) & O_ACCMODE) return PASS_ON(function); \
    if ((a = KERNEL(openat, AT_FDCWD, t.name, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0) return -1; \
    if (sets_mode) b |= t.kept_mode; \
    int status = PASS_ON(function), cause = errno; \
    KERNEL(close, a); \
    errno = cause; \
    return status; \
  }
ATTRIBUTES(fchmod, true)
ATTRIBUTES(fchown, false)
ATTRIBUTES(futimens, false)
ATTRIBUTES(futimes, false)
ATTRIBUTES(fsetxattr, false)
ATTRIBUTES(fremovexattr, false)

/* HDF5's lock on a file of the user's would make their other programs fail to open it. */
HOOK(flock) {
  char name[32], real[PATH_MAX];
  if (kind_of_run() != PRIVATE_RUN || !is_in_hdf5(__builtin_return_address(0))) return PASS_ON(flock);
  sprintf(name, "/proc/self/fd/%d", (int)a);
  return read_link(name, real) && without_tree(real) == real && !is_unguarded(real, NULL) ? 0 : PASS_ON(flock);
}
