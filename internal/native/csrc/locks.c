#include "locks.h"

PER_THREAD int lock_depth;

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
