#include "locks.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

PER_THREAD int lock_depth;
bool is_locked;

/* A thread that holds the lock for long is writing the trace, or has been preempted. The raw system call is used since
 * it is no cancellation point. */
void wait_for_lock(void) {
  enum { SPINS = 1000, PAUSE_NS = 20000 };
  int program_errno = errno;
  for (long tries = 0; LOAD(is_locked) || __atomic_exchange_n(&is_locked, true, __ATOMIC_ACQUIRE); tries++)
    if (tries >= SPINS) syscall(SYS_nanosleep, &(struct timespec){0, PAUSE_NS}, NULL);
  errno = program_errno;
}

static pthread_rwlock_t walking = PTHREAD_RWLOCK_INITIALIZER;
static PER_THREAD bool has_stopped_walks;

/* The program's own fork handlers may call HDF5, in the thread that has stopped the walks of the others. */
void delay_forks(void) {
  if (!has_stopped_walks) pthread_rwlock_rdlock(&walking);
}

void allow_forks(void) {
  if (!has_stopped_walks) pthread_rwlock_unlock(&walking);
}

/* The wait has a limit, since a signal handler may fork in the middle of its own thread's walk. */
static void before_fork(void) {
  struct timespec limit;
  clock_gettime(CLOCK_REALTIME, &limit);
  limit.tv_sec += 2;
  has_stopped_walks = pthread_rwlock_timedwrlock(&walking, &limit) == 0;
  take_lock();
}

static void in_parent(void) {
  drop_lock();
  if (has_stopped_walks) pthread_rwlock_unlock(&walking);
  has_stopped_walks = false;
}

static void in_child(void) {
  drop_lock();
  if (has_stopped_walks) pthread_rwlock_unlock(&walking);
  pthread_rwlock_init(&walking, NULL);
  has_stopped_walks = false;
}

__attribute__((constructor)) static void release_locks_in_children(void) {
  pthread_atfork(before_fork, in_parent, in_child);
}
