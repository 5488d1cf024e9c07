/* Makes property lists, and the communicators and hints of those that open a shared file. */
#include "replay.h"

#include <stdlib.h>
#include <string.h>

#include "../mpi_handles.h"

static struct mpi_handles mpi;

void start_mpi(void) {
  mpi = mpi_handles_in(RTLD_DEFAULT);
  if (!mpi.world || MPI(RTLD_DEFAULT, Init, 0, 0) != 0) fail("the MPI of %s cannot be started", plan.library);
}

void end_mpi(void) { MPI(RTLD_DEFAULT, Finalize, 0); }

void broadcast(char *buffer, uint64_t bytes) {
  enum { MOST_BYTES = 1 << 30 };
  for (uint64_t at = 0; at < bytes; at += MOST_BYTES)
    if (MPI(RTLD_DEFAULT, Bcast, AT(buffer + at), bytes - at < MOST_BYTES ? bytes - at : MOST_BYTES, mpi.byte, 0,
            mpi.world))
      fail("a broadcast has failed");
}

hid list_of(int64_t number) {
  struct definition *d = definition(number);
  if (!d) return number == 0 ? H_DEFAULT : -1;
  if (!d->made) d->made = h.H5Pdecode(d->bytes);
  return d->is_type ? -1 : d->made;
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

static void use_mpi_driver(hid list, const struct definition *members, const struct definition *hints) {
  intptr_t info = 0;
  char *text = strdup(hints ? hints->bytes : ""), *rest = text;
  MPI(RTLD_DEFAULT, Info_create, AT(&info));
  for (char *key, *value; (key = strsep(&rest, "\n")) && (value = strsep(&rest, "\n"));)
    MPI(RTLD_DEFAULT, Info_set, info, AT(key), AT(value));
  int (*set_driver)(hid, intptr_t, intptr_t) = dlsym(RTLD_DEFAULT, "H5Pset_fapl_mpio");
  set_driver(list, communicator_of(members), hints && hints->size ? info : mpi.no_info);
  MPI(RTLD_DEFAULT, Info_free, AT(&info));
  free(text);
}

hid take_file_access(struct call *c, const char **obstacle) {
  const int64_t *fields = take(c, 5);
  const struct definition *encoded = definition(fields[0]);
  if (fields[1] == OTHER_DRIVER) *obstacle = "its file has another driver than POSIX or MPI-IO";
  if (fields[1] == MPI_DRIVER && !mpi.world) *obstacle = "its file needs an MPI that has not been started";
  if (*obstacle || fields[0] == 0) return H_DEFAULT;
  hid list = encoded ? h.H5Pdecode(encoded->bytes) : -1;
  if (list < 0) *obstacle = "its access list cannot be decoded";
  else if (fields[1] == MPI_DRIVER) use_mpi_driver(list, definition(fields[2]), definition(fields[3]));
  return list;
}
