/* Finds the site of every call: the user's own frame, with the frames above it. Naming a stack costs more than a small
 * call does, so that is done once, and the stack is only recognised afterwards. Nothing here takes a lock of Python's,
 * or calls a function of it that needs one. */
#ifndef HDF5LAB_SITES_H
#define HDF5LAB_SITES_H

#include "stream.h"

/* number is that of a site in the trace, or 0. in_wrapper: since its last call, the thread has stayed inside one call
 * of a Python package. */
struct site {
  int64_t number;
  bool in_wrapper;
};

/* The caller passes the address of one of its local variables, and the address that its hook returns to. With
 * follows_wrapper, the Python stack is kept, and the next call's stack is compared with it. */
struct site find_site(const void *stack, const void *return_address, bool follows_wrapper);

/* This is above 0 inside a callback of the program's. A thread-safe HDF5 holds its lock meanwhile, so nothing may wait
 * for the loader there: the loader's lock may be held by a thread that waits for HDF5. */
extern PER_THREAD int callback_depth;

/* The rest is shared with sites_native.c and sites_python.c. */

struct frame {
  bool is_python;
  const char *file, *function, *wrapper;
  uint64_t position;
  int more_lines, column, end_column;
};
/* known_site returns the site of a frame below a caller, or 0. It does not look at the function. */
int64_t known_site(int64_t caller, struct frame frame);
int64_t define_site(int64_t caller, struct frame frame);

/* thread_memory returns zeroed memory that is freed when the thread ends. slot is a variable of the thread's. */
void *thread_memory(void **slot, size_t bytes);

int64_t native_site(const void *stack, const void *return_address);
struct site python_site(bool follows_wrapper);
/* step_in_wrapper compares the Python stack with the one at its own last call. The site's number is 0 outside an I/O
 * package. */
struct site step_in_wrapper(void);
/* begin_waiting returns the user's site if this Python thread waits inside an I/O package. From now on, the calls of
 * threads without a frame of the user's count for that site. */
struct site begin_waiting(void);

#endif
