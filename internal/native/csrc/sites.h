/* Finds the line of the user's source behind a call. That costs more than a small call does, so it is sampled by the
 * time spent in HDF5. */
#ifndef HDF5LAB_SITES_H
#define HDF5LAB_SITES_H

#include "stream.h"

/* account_time follows a call that succeeded. key is that of its object. */
void account_time(uint64_t ns, enum activity activity, uint32_t key);

/* These go around a callback of the program's. A thread-safe HDF5 holds its lock meanwhile, so a sample there must wait
 * neither for Python nor for the loader: their locks may be held by a thread that waits for HDF5. prepare_callbacks
 * comes before the call that will make them. */
void prepare_callbacks(void);
void enter_callback(void);
void leave_callback(void);

/* python.c. A position is where a thread is in Python. */
enum { MOST_WRAPPER_FRAMES = 12 };
struct position {
  /* text is "python", the user's file, line and function, and the package that it called: one to a line. */
  char text[PATH_MAX + 400];
  /* The code and the instruction of the user's frame, and then of the package's frames. */
  int depth;
  struct {
    const void *code;
    long instruction;
  } frames[1 + MOST_WRAPPER_FRAMES];
};
bool find_position(struct position *p);
bool has_python(void);
/* has_released_python reports a thread of Python's that does not hold the global interpreter lock (GIL). */
bool has_released_python(void);

#endif
