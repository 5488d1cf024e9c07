/* Starts MPI, and makes the communicators and hints of shared files. */
#include "replay.h"

#include <stdlib.h>

#include "../mpi_handles.h"

static struct mpi_handles mpi;

/* MPI has to be global, since it loads parts of itself that need the rest. A serial HDF5 does not bring it along. */
void start_mpi(bool has_threads) {
  enum { THREADS_TAKE_TURNS = 2 }; /* MPI_THREAD_SERIALIZED, in both families */
  const char *path = plan.mpi;
  for (const struct library *l = plan.libraries; l < plan.libraries + plan.library_count; l++) {
    Dl_info found;
    if (l->needs_mpi && dladdr(dlsym(l->handle, "PMPI_Init"), &found)) path = found.dli_fname;
  }
  if (path[0] && dlopen(path, RTLD_NOW | RTLD_GLOBAL)) mpi = mpi_handles_in(RTLD_DEFAULT);
  int provided;
  if (!mpi.world || (has_threads ? MPI(RTLD_DEFAULT, Init_thread, 0, 0, THREADS_TAKE_TURNS, AT(&provided))
                                 : MPI(RTLD_DEFAULT, Init, 0, 0)) != 0)
    fail("the program's MPI cannot be started from %s", path[0] ? path : "any library that the trace names");
}

bool has_started_mpi(void) { return mpi.world; }

void end_mpi(void) { MPI(RTLD_DEFAULT, Finalize, 0); }

void broadcast(char *buffer, uint64_t bytes) {
  enum { MOST_BYTES = 1 << 30 };
  for (uint64_t at = 0; at < bytes; at += MOST_BYTES)
    if (MPI(RTLD_DEFAULT, Bcast, AT(buffer + at), bytes - at < MOST_BYTES ? bytes - at : MOST_BYTES, mpi.byte, 0,
            mpi.world))
      fail("a broadcast has failed");
}

/* Only its members take part in making a communicator. */
static intptr_t make_communicator(const char *members) {
  int world_size = 0, count = 0, first, stride, run, length;
  MPI(RTLD_DEFAULT, Comm_size, mpi.world, AT(&world_size));
  int *ranks = allocate((world_size + 1) * sizeof *ranks);
  bool is_world = true;
  for (; sscanf(members, "%d %d %d %n", &first, &stride, &run, &length) == 3; members += length) {
    for (int i = 0; i < run; i++, count++) {
      long rank = first + (long)i * stride;
      if (count == world_size || rank < 0 || rank >= world_size) fail("the trace has more ranks than the replay");
      ranks[count] = rank;
      is_world &= rank == count;
    }
  }
  intptr_t all = 0, group = 0, made = count == 1 ? mpi.self : mpi.world;
  if (count > 1 && !(is_world && count == world_size)) {
    made = 0;
    MPI(RTLD_DEFAULT, Comm_group, mpi.world, AT(&all));
    MPI(RTLD_DEFAULT, Group_incl, all, count, AT(ranks), AT(&group));
    MPI(RTLD_DEFAULT, Comm_create_group, mpi.world, group, 0, AT(&made));
  }
  free(ranks);
  return made;
}

/* A list that the program got from another file has no members on record. Then all ranks are taken to share it. */
static intptr_t communicator_of(const struct definition *members) {
  static struct communicator {
    char *members;
    intptr_t handle;
    struct communicator *next;
  } *known;
  if (!members) return mpi.world;
  struct communicator *c = known;
  while (c && strcmp(c->members, members->bytes)) c = c->next;
  if (!c) {
    c = allocate(sizeof *c);
    *c = (struct communicator){strdup(members->bytes), make_communicator(members->bytes), known};
    known = c;
  }
  return c->handle;
}

void use_mpi_driver(hid list, const struct definition *members, const struct definition *hints) {
  intptr_t info = 0;
  char *text = strdup(hints ? hints->bytes : ""), *rest = text;
  MPI(RTLD_DEFAULT, Info_create, AT(&info));
  for (char *key, *value; (key = strsep(&rest, "\n")) && (value = strsep(&rest, "\n"));)
    MPI(RTLD_DEFAULT, Info_set, info, AT(key), AT(value));
  int (*set_driver)(hid, intptr_t, intptr_t) = find_hooked("H5Pset_fapl_mpio");
  set_driver(list, communicator_of(members), hints && hints->size ? info : mpi.no_info);
  MPI(RTLD_DEFAULT, Info_free, AT(&info));
  free(text);
}
