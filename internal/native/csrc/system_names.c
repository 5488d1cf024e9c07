/* Stands in for the functions of libc that open a file or change its name, to follow HDF5's descriptors and files. */
#include "system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arguments.h"
#include "guard.h"
#include "paths.h"
#include "watch.h"

#define FOR_CALLER(call) \
  ({ \
    if (hdf5lab_set_caller) hdf5lab_set_caller(__builtin_return_address(0)); \
    __typeof__(call) result = call; \
    if (hdf5lab_set_caller) hdf5lab_set_caller(NULL); \
    result; \
  })

/* is_opened_for_hdf5 reports a file that HDF5 opens itself, or that MPI-IO opens for it. */
static bool is_opened_for_hdf5(const char *name, const void *caller) {
  if (!inside.in_call || !name) return false;
  const struct hdf5 *h = inside.library;
  return (h && h->start <= (uintptr_t)caller && (uintptr_t)caller < h->end) || inside.file_name == hash_last_part(name);
}

#define OPEN(call) \
  uint64_t began_ns = begin_part(); \
  int descriptor = FOR_CALLER(call); \
  end_part(&inside.work.storage_ns, began_ns); \
  note_descriptor(descriptor, is_opened_for_hdf5(name, __builtin_return_address(0)), false); \
  return descriptor

#define READ_MODE \
  va_list rest; \
  va_start(rest, flags); \
  mode_t mode = flags & (O_CREAT | O_TMPFILE) ? va_arg(rest, mode_t) : 0; \
  va_end(rest)

#define OPEN_STREAM(call) \
  FILE *opened = FOR_CALLER(call); \
  if (opened) \
    note_descriptor(fileno(opened), is_opened_for_hdf5(name, __builtin_return_address(0)), \
                    mode[0] != 'r' || strchr(mode, '+')); \
  return opened

#define TEMPORARY(function, parameters, arguments) \
  EXPORT int function parameters { \
    REAL(function); \
    int descriptor = FOR_CALLER(real arguments); \
    note_descriptor(descriptor, false, false); \
    return descriptor; \
  }

/* Each of these has a twin whose name ends in 64. Those that end in _2 are what fortified programs call. */
#define OPENING(bits) \
  EXPORT int open##bits(const char *name, int flags, ...) { \
    REAL(open##bits); \
    READ_MODE; \
    OPEN(real(name, flags, mode)); \
  } \
  EXPORT int openat##bits(int directory, const char *name, int flags, ...) { \
    REAL(openat##bits); \
    READ_MODE; \
    OPEN(real(directory, name, flags, mode)); \
  } \
  EXPORT int __open##bits##_2(const char *name, int flags) { \
    REAL(__open##bits##_2); \
    OPEN(real(name, flags)); \
  } \
  EXPORT int __openat##bits##_2(int directory, const char *name, int flags) { \
    REAL(__openat##bits##_2); \
    OPEN(real(directory, name, flags)); \
  } \
  EXPORT int creat##bits(const char *name, mode_t mode) { \
    REAL(creat##bits); \
    OPEN(real(name, mode)); \
  } \
  EXPORT FILE *fopen##bits(const char *name, const char *mode) { \
    REAL(fopen##bits); \
    OPEN_STREAM(real(name, mode)); \
  } \
  EXPORT FILE *freopen##bits(const char *name, const char *mode, FILE *stream) { \
    REAL(freopen##bits); \
    OPEN_STREAM(real(name, mode, stream)); \
  } \
  TEMPORARY(mkstemp##bits, (char *name), (name)) \
  TEMPORARY(mkostemp##bits, (char *name, int flags), (name, flags)) \
  TEMPORARY(mkstemps##bits, (char *name, int ending), (name, ending)) \
  TEMPORARY(mkostemps##bits, (char *name, int ending, int flags), (name, ending, flags))

OPENING()
OPENING(64)

/* note_name tells the trace that an HDF5 file has got another name, or none. */
static void note_name(int from_directory, const char *from, int to_directory, const char *to) {
  char source[PATH_MAX], target[PATH_MAX];
  if (inside.in_call || !observe_directory() || !locate(from_directory, from, false, source)) return;
  if (!to && is_recording() && was_opened(source)) record_renaming(source, NULL);
  if (to && locate(to_directory, to, false, target) && holds_hdf5(target)) {
    begin_trace(); /* it may be mv, which a script or a tool such as ncra has started */
    if (is_recording()) record_renaming(source, target);
  }
}

#define NAMING(function, parameters, arguments, afterwards) \
  EXPORT int function parameters { \
    REAL(function); \
    int program_errno = errno, status = FOR_CALLER(real arguments); \
    if (status != 0) return status; \
    afterwards; \
    errno = program_errno; \
    return status; \
  }

NAMING(unlink, (const char *name), (name), note_name(AT_FDCWD, name, 0, NULL))
NAMING(remove, (const char *name), (name), note_name(AT_FDCWD, name, 0, NULL))
NAMING(unlinkat, (int at, const char *name, int flags), (at, name, flags), note_name(at, name, 0, NULL))
NAMING(rename, (const char *from, const char *to), (from, to), note_name(AT_FDCWD, from, AT_FDCWD, to))
NAMING(renameat, (int a, const char *from, int b, const char *to), (a, from, b, to), note_name(a, from, b, to))
NAMING(renameat2, (int a, const char *from, int b, const char *to, unsigned flags), (a, from, b, to, flags),
       note_name(a, from, b, to))
