/* The library's locks. Neither may hang a program: not in a child of fork, and not in a signal handler. */
#ifndef HDF5LAB_LOCKS_H
#define HDF5LAB_LOCKS_H

#include "state.h"

/* lock_depth counts how often this thread has taken the lock. If it is not 0 as a hook begins, a signal handler has
 * interrupted the library. The trace may then have half a record, so nothing is recorded. */
extern PER_THREAD int lock_depth;

/* A thread that holds the lock calls neither HDF5 nor the dynamic loader nor Python, which have locks of their own. */
static inline void take_lock(void) {
  if (lock_depth++ == 0) pthread_mutex_lock(&lock);
}

static inline void drop_lock(void) {
  if (lock_depth == 1) pthread_mutex_unlock(&lock);
  lock_depth--;
}

/* These go around a walk over the loaded objects. glibc holds a lock for that, which a child of fork would never get
 * back. So a fork waits until the walks have ended. */
void delay_forks(void);
void allow_forks(void);

#endif
