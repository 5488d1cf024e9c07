/* Counts the system calls that are made inside HDF5 calls. */
#undef _FORTIFY_SOURCE
#include "preload.h"

#include <aio.h>
#include <dlfcn.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* The inclusive upper bounds of the size bins, which are Darshan's. */
static const uint64_t bin_edges[SIZE_BINS - 1] = {100, 1 << 10, 10 << 10, 100 << 10, 1 << 20, 4 << 20, 10 << 20, 100 << 20, 1 << 30};

enum { UNKNOWN, PLAIN_FILE, OTHER_KIND };
static char descriptors[1024];

void forget_descriptors(void) { memset(descriptors, UNKNOWN, sizeof descriptors); }

/* is_plain_file keeps MPI's sockets and pipes out of the counts. */
static bool is_plain_file(int descriptor) {
  char *kind = &descriptors[(unsigned)descriptor % sizeof descriptors];
  struct stat status;
  if (*kind == UNKNOWN) *kind = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) ? PLAIN_FILE : OTHER_KIND;
  return *kind == PLAIN_FILE;
}

static void count(enum direction direction, int descriptor, ssize_t bytes) {
  if (depth == 0 || bytes <= 0 || !observe_directory || !is_plain_file(descriptor)) return;
  int bin = 0;
  while (bin < SIZE_BINS - 1 && (uint64_t)bytes > bin_edges[bin]) bin++;
  __atomic_fetch_add(&seen.system[direction].sizes[bin], 1, __ATOMIC_RELAXED);
  __atomic_fetch_add(&seen.system[direction].bytes, bytes, __ATOMIC_RELAXED);
}

#define COUNTED(type, name, direction, parameters, arguments, descriptor, bytes) \
  EXPORT type name parameters { \
    static type(*real) parameters; \
    if (!real) real = (type(*) parameters)dlsym(RTLD_NEXT, #name); \
    type result = real arguments; \
    count(direction, descriptor, bytes); \
    return result; \
  }

#define PLAIN(name, direction, buffer, size) COUNTED(ssize_t, name, direction, (int d, buffer b, size n), (d, b, n), d, result)
#define PLACED(name, direction, buffer, size, offset) COUNTED(ssize_t, name, direction, (int d, buffer b, size n, offset o), (d, b, n, o), d, result)
#define QUEUED(name, direction, request) COUNTED(int, name, direction, (request * r), (r), r->aio_fildes, result ? 0 : r->aio_nbytes)

PLAIN(read, READ, void *, size_t)
PLAIN(write, WRITE, const void *, size_t)
PLAIN(readv, READ, const struct iovec *, int)
PLAIN(writev, WRITE, const struct iovec *, int)
PLACED(pread, READ, void *, size_t, off_t)
PLACED(pread64, READ, void *, size_t, off64_t)
PLACED(pwrite, WRITE, const void *, size_t, off_t)
PLACED(pwrite64, WRITE, const void *, size_t, off64_t)
PLACED(preadv, READ, const struct iovec *, int, off_t)
PLACED(preadv64, READ, const struct iovec *, int, off64_t)
PLACED(pwritev, WRITE, const struct iovec *, int, off_t)
PLACED(pwritev64, WRITE, const struct iovec *, int, off64_t)
QUEUED(aio_read, READ, struct aiocb)
QUEUED(aio_write, WRITE, struct aiocb)
