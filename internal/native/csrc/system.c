#include "system.h"

#include <aio.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "knobs.h"
#include "watch.h"

enum direction { WRITE, READ };

/* The inclusive upper bounds of the size bins, which are Darshan's. */
static const uint64_t bin_edges[SIZE_BINS - 1] = {100,     1 << 10,  10 << 10,  100 << 10, 1 << 20,
                                                  4 << 20, 10 << 20, 100 << 20, 1 << 30};

/* A helper's descriptor was opened inside an HDF5 call by another library, as MPI does for its shared memory. */
enum owner { UNKNOWN, OF_HELPER, OF_HDF5, OF_HDF5_WRITTEN };
static char owners[1 << 16];

static enum owner owner_of(int descriptor) {
  return (unsigned)descriptor < sizeof owners ? LOAD(owners[descriptor]) : UNKNOWN;
}

static void set_owner(int descriptor, enum owner owner) {
  if ((unsigned)descriptor < sizeof owners) STORE(owners[descriptor], owner);
}

static bool in_observed_call(void) { return inside.in_call && observe_directory(); }

void note_descriptor(int descriptor, bool of_hdf5, bool written) {
  if (!in_observed_call()) set_owner(descriptor, UNKNOWN);
  else if (!of_hdf5) set_owner(descriptor, OF_HELPER);
  else set_owner(descriptor, written ? OF_HDF5_WRITTEN : OF_HDF5);
}

/* holds_data keeps MPI's sockets and pipes out of the counts, and lets in a file that the program opened for HDF5. */
static bool holds_data(int descriptor) {
  struct stat status;
  if (owner_of(descriptor) != UNKNOWN) return owner_of(descriptor) != OF_HELPER;
  return fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
}

static void count(enum direction direction, int descriptor, ssize_t bytes, uint64_t began_ns) {
  if (!in_observed_call() || bytes <= 0 || !holds_data(descriptor)) return;
  end_part(&inside.work.storage_ns, began_ns);
  inside.work.requests++;
  inside.work.storage_bytes += bytes;
  /* The opening is not seen in a library that was loaded with RTLD_DEEPBIND. */
  if (direction == WRITE) set_owner(descriptor, OF_HDF5_WRITTEN);
  int bin = 0;
  while (bin < SIZE_BINS - 1 && (uint64_t)bytes > bin_edges[bin]) bin++;
  ADD(live->totals.system[direction].sizes[bin], 1);
  ADD(live->totals.system[direction].bytes, bytes);
}

/* Under the sync setting, the time of any call that makes HDF5 close a file includes syncing it. The exception is
 * external storage, which is opened and closed for each write. */
static bool is_due_for_sync(int descriptor) {
  if (!in_observed_call()) return false;
  bool written = owner_of(descriptor) == OF_HDF5_WRITTEN;
  set_owner(descriptor, UNKNOWN);
  return written && is_on(SYNC) && inside.activity != WRITING;
}

EXPORT int close(int descriptor) {
  REAL(close);
  if (is_due_for_sync(descriptor)) fsync(descriptor);
  uint64_t began_ns = begin_part();
  int result = real(descriptor);
  end_part(&inside.work.storage_ns, began_ns);
  return result;
}

#define TIMED(name, parameters, arguments) \
  EXPORT int name parameters { \
    REAL(name); \
    uint64_t began_ns = begin_part(); \
    int result = real arguments; \
    end_part(&inside.work.storage_ns, began_ns); \
    return result; \
  }

TIMED(fsync, (int d), (d))
TIMED(fdatasync, (int d), (d))
TIMED(ftruncate, (int d, off_t size), (d, size))
TIMED(ftruncate64, (int d, off64_t size), (d, size))

EXPORT int fclose(FILE *stream) {
  REAL(fclose);
  if (inside.in_call && is_due_for_sync(fileno(stream)) && fflush(stream) == 0) fsync(fileno(stream));
  return real(stream);
}

#define COUNTED(type, name, direction, parameters, arguments, descriptor, bytes) \
  EXPORT type name parameters { \
    REAL(name); \
    uint64_t began_ns = begin_part(); \
    type result = real arguments; \
    count(direction, descriptor, bytes, began_ns); \
    return result; \
  }

#define PLAIN(name, direction, buffer, size) \
  COUNTED(ssize_t, name, direction, (int d, buffer b, size n), (d, b, n), d, result)
#define PLACED(name, direction, buffer, size, offset) \
  COUNTED(ssize_t, name, direction, (int d, buffer b, size n, offset o), (d, b, n, o), d, result)
#define QUEUED(name, direction, request) \
  COUNTED(int, name, direction, (request * r), (r), r->aio_fildes, result ? 0 : r->aio_nbytes)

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
QUEUED(aio_read64, READ, struct aiocb64)
QUEUED(aio_write64, WRITE, struct aiocb64)
