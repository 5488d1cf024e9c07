/* What all parts of the library share. */
#ifndef HDF5LAB_STATE_H
#define HDF5LAB_STATE_H

#include "base.h"

#include <pthread.h>

#include "format.h"

/* live is in ordinary memory until the trace has begun. */
extern struct live *live;

/* observe_directory is where the trace goes; NULL unless the program is observed. */
const char *observe_directory(void);
void observe_in(const char *path);
/* give_up ends the process with a message, where going on could do harm or give a wrong number. */
__attribute__((noreturn, format(printf, 1, 2))) void give_up(const char *format, ...);
void *allocate(size_t bytes);

#endif
