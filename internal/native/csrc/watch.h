/* Times HDF5 calls, and knows which one a thread is in. */
#ifndef HDF5LAB_WATCH_H
#define HDF5LAB_WATCH_H

#include "library.h"
#include "stream.h"

/* It holds no pointer into a stack, since an error handler may leave a call by longjmp. */
struct inside {
  bool in_call;
  enum activity activity;
  /* The addresses of the library that was called, and the hashed last part of the file name that it was given. */
  uintptr_t start, end;
  uint64_t file_name;
  uint64_t started_ns, copying_ns, earlier_ns;
};
extern PER_THREAD struct inside inside;

/* object is the name of what the call is on. library may be NULL. */
void start_watch(const struct hdf5 *library, const char *function, const char *object, enum activity activity);
/* pause_watch and resume_watch go around the program's callbacks. */
struct timing stop_watch(void);
struct inside pause_watch(void);
void resume_watch(struct inside paused);

uint64_t hash_last_part(const char *path);

#endif
