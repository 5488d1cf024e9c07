/* MPI's predefined handles are variables in Open MPI, and constants in MPICH and its relatives. Both fit a word. */
#ifndef HDF5LAB_MPI_HANDLES_H
#define HDF5LAB_MPI_HANDLES_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "format.h"

struct mpi_handles {
  intptr_t world, self, no_info, byte;
  bool is_open_mpi;
};

/* The handles are 0 for an MPI of neither family. */
static inline struct mpi_handles mpi_handles_in(void *scope) {
  intptr_t world = (intptr_t)dlsym(scope, "ompi_mpi_comm_world");
  if (world)
    return (struct mpi_handles){world, (intptr_t)dlsym(scope, "ompi_mpi_comm_self"),
                                (intptr_t)dlsym(scope, "ompi_mpi_info_null"), (intptr_t)dlsym(scope, "ompi_mpi_byte"),
                                true};
  if (dlsym(scope, "MPIR_Dup_fn")) return (struct mpi_handles){0x44000000, 0x44000001, 0x1c000000, 0x4c00010d, false};
  return (struct mpi_handles){0};
}

/* MPI calls a function of MPI whose arguments are all handles, integers and pointers. */
#define MPI(scope, name, ...) \
  call_mpi(dlsym(scope, "MPI_" #name), (intptr_t[5]){__VA_ARGS__})
#define AT(pointer) ((intptr_t)(pointer))

static inline int call_mpi(void *function, const intptr_t *a) {
  int (*call)(intptr_t, intptr_t, intptr_t, intptr_t, intptr_t) = function;
  return call ? call(a[0], a[1], a[2], a[3], a[4]) : -1;
}

/* launcher_rank also knows the rank of a process that never starts MPI. */
static inline int launcher_rank(void) {
  char names[] = RANK_VARIABLES, *rest = names;
  for (const char *name; (name = strsep(&rest, " "));)
    if (getenv(name)) return atoi(getenv(name));
  return 0;
}

#endif
