/* The library that is preloaded into a program. It records HDF5 calls if HDF5LAB_OBSERVE names a directory, and
 * applies the settings in HDF5LAB_KNOBS to copies of the program's property lists.
 *
 * A program with a static HDF5 reaches it through wrap/wrap.c. With IS_ATTACHED and attach/attach.c, it is
 * built for a Python that is already running.
 *
 * Its layers, of which each uses only those above it:
 *   state, trace_files, stream the trace's files, and its records
 *   library, binding           which HDF5 a call is meant for
 *   paths, guard               the names of files, and the library that guards them
 *   objects, mpi, settings,
 *   knobs                      what is known of the open objects, and the settings
 *   python, software, sites    what the program runs on, and where in it a call is made
 *   spaces, likeness, samples,
 *   echoes, arguments, datasets what is recorded of a call
 *   watch, system, gzip,
 *   wrapper, handlers,
 *   ending, hooks              the functions that stand in for those of libc, zlib and HDF5
 *
 * Three rules keep it out of the program's way. It calls HDF5 only before a call or after one that succeeded, since any
 * call clears the error stack. It asks HDF5 nothing that could communicate or reach the file. And it never calls HDF5
 * while it holds its own lock. */
#ifndef HDF5LAB_BASE_H
#define HDF5LAB_BASE_H

#undef _FORTIFY_SOURCE /* it would define some of the functions that are hooked */
#define _GNU_SOURCE
#include <limits.h>
#include <time.h>

#include "api.h"
#include "hash.h"

#define EXPORT __attribute__((visibility("default")))
#ifdef IS_ATTACHED
/* A library that is loaded by dlopen gets little room for initial-exec TLS, and the program's own libraries may need
 * that room. */
#define PER_THREAD __thread
#define BEHIND_HOOKS RTLD_DEFAULT
#else
#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))
#define BEHIND_HOOKS RTLD_NEXT
#endif
#define NOT_SANITIZED __attribute__((no_sanitize("address", "thread", "undefined")))
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELAXED)
#define ADD(counter, amount) __atomic_fetch_add(&(counter), amount, __ATOMIC_RELAXED)

/* Every hooked HDF5 function takes integers and pointers alone. So one signature, with more parameters than any of
 * them, serves all: the extra ones are passed on and never read. */
typedef intptr_t word;
#define PARAMETERS \
  word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11
#define ARGUMENTS a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11
typedef word any_function(PARAMETERS);

static inline uint64_t now_ns(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000000000ull + t.tv_nsec;
}

#endif
