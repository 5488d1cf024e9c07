/* The files of this process's trace. All of these need the lock. */
#ifndef HDF5LAB_TRACE_FILES_H
#define HDF5LAB_TRACE_FILES_H

#include "state.h"

/* begin_trace_files maps live to its file. remove_live leaves a shared one to the last process that uses it. */
void begin_trace_files(const char *host);
void remove_live(void);
void forget_trace_files(void);

/* write_part stores the first bytes of live->pending. trace_bytes counts all that are stored. */
bool write_part(size_t size);
extern __attribute__((visibility("hidden"))) uint64_t trace_bytes;

/* is_packed reports a process that shares its files with the others of its node. It takes no sample. */
bool is_packed(void);
/* write_to writes at an offset of one of the process's files, and reports whether all went well. */
bool write_to(const char *ending, uint64_t offset, const void *data, size_t size);
/* map_end_of maps a part of such a file for good, and sets it to 0 after the bytes in use. It may return NULL. */
char *map_end_of(const char *ending, uint64_t offset, size_t used, size_t size);

/* stream.c has this, for when a write has failed. */
void give_trace_up(int cause);

#endif
