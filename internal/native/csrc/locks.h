/* The library's locks. Neither may hang a program: not in a child of fork, and not in a signal handler. */
#ifndef HDF5LAB_LOCKS_H
#define HDF5LAB_LOCKS_H

#include "state.h"

/* lock_depth counts how often this thread has taken the lock. If it is not 0 as a hook begins, a signal handler has
 * interrupted the library. The trace may then have half a record, so nothing is recorded. */
extern PER_THREAD int lock_depth;

/* The lock guards the trace, the samples and the tables of objects and spaces. It is held for a fraction of a
 * microsecond, several times in each call, so it is a flag, which costs half of what a mutex does. A thread that holds
 * it calls neither HDF5 nor the dynamic loader nor Python, which have locks of their own. */
extern __attribute__((visibility("hidden"))) bool is_locked;
void wait_for_lock(void);

static inline void take_lock(void) {
  if (lock_depth++ == 0 && __atomic_exchange_n(&is_locked, true, __ATOMIC_ACQUIRE)) wait_for_lock();
}

static inline void drop_lock(void) {
  if (lock_depth == 1) __atomic_store_n(&is_locked, false, __ATOMIC_RELEASE);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  lock_depth--;
}

/* These go around a walk over the loaded objects. glibc holds a lock for that, which a child of fork would never get
 * back. So a fork waits until the walks have ended. */
void delay_forks(void);
void allow_forks(void);

#endif
