/* Finds the line of the user's source behind a call. That costs more than a small call does, so it is sampled by the
 * time spent in HDF5. */
#ifndef HDF5LAB_SITES_H
#define HDF5LAB_SITES_H

#include "stream.h"

/* account_time follows a call that succeeded. key is that of its object. */
void account_time(uint64_t ns, enum activity activity, uint32_t key);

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

#endif
