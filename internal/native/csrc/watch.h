/* Times HDF5 calls, and knows which one a thread is in. */
#ifndef HDF5LAB_WATCH_H
#define HDF5LAB_WATCH_H

#include "library.h"
#include "stream.h"

/* The state of the call that a thread is in. It holds no pointer into a stack, since an error handler may leave a call
 * by longjmp. */
struct inside {
  bool in_call;
  enum activity activity;
  /* The library that was called, or NULL, and the hashed last part of the file name that it was given, or 0. */
  const struct hdf5 *library;
  uint64_t file_name;
  uint64_t started_ns, copying_ns, earlier_ns;
  struct work work;
};
extern PER_THREAD struct inside inside;

/* note_place keeps where the process is, in case it is killed. object is the name of what the call is on, or NULL.
 * identity stands for that name, or is 0. */
void note_place(const char *function, const char *object, uint64_t identity);
void start_watch(const struct hdf5 *library, enum activity activity, uint64_t file_name);
struct timing stop_watch(void);
/* pause_watch and resume_watch go around the program's callbacks. */
struct inside pause_watch(void);
void resume_watch(struct inside paused);

/* begin_part and end_part time a part of the call that the thread is in, if that is recorded. */
static inline uint64_t begin_part(void) { return inside.in_call && is_recording() ? now_ns() : 0; }
static inline void end_part(uint64_t *sum, uint64_t began_ns) {
  if (began_ns) *sum += now_ns() - began_ns;
}

uint64_t hash_last_part(const char *path);

#endif
