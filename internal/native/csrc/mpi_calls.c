#include "mpi_calls.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mpi_handles.h"
#include "stream.h"

static bool mpi_is_running(const struct hdf5 *h) {
  int started = 0, ended = 0;
  return !MPI(h->own, Initialized, AT(&started)) && started && !MPI(h->own, Finalized, AT(&ended)) && !ended;
}

static void print_runs(FILE *out, const int *ranks, int count) {
  for (int first = 0, end; first < count; first = end) {
    int stride = first + 1 < count ? ranks[first + 1] - ranks[first] : 1;
    for (end = first + 1; end < count && ranks[end] - ranks[end - 1] == stride;) end++;
    fprintf(out, "%d %d %d ", ranks[first], stride, end - first);
  }
}

char *members_of(const struct hdf5 *h, word communicator) {
  char *text = NULL;
  size_t length;
  FILE *out = open_memstream(&text, &length);
  if (!out) give_up("out of memory");
  word world = mpi_handles_in(h->variables).world, own_group = 0, world_group = 0;
  int size = 0;
  if (world && mpi_is_running(h) && !MPI(h->own, Comm_size, communicator, AT(&size))) {
    int *ranks = allocate(2 * size * sizeof *ranks);
    for (int i = 0; i < size; i++) ranks[i] = i;
    MPI(h->own, Comm_group, communicator, AT(&own_group));
    MPI(h->own, Comm_group, world, AT(&world_group));
    if (!MPI(h->own, Group_translate_ranks, own_group, size, AT(ranks), world_group, AT(ranks + size)))
      print_runs(out, ranks + size, size);
    MPI(h->own, Group_free, AT(&own_group));
    MPI(h->own, Group_free, AT(&world_group));
    free(ranks);
  }
  fclose(out);
  return text;
}

char *hints_of(const struct hdf5 *h, word info) {
  char *text = NULL, key[1024], value[1024];
  size_t length;
  FILE *out = open_memstream(&text, &length);
  if (!out) give_up("out of memory");
  struct mpi_handles mpi = mpi_handles_in(h->variables);
  int count = 0, found;
  bool is_none = mpi.is_open_mpi ? info == mpi.no_info : (int)info == (int)mpi.no_info;
  if (mpi.world && !is_none && mpi_is_running(h)) MPI(h->own, Info_get_nkeys, info, AT(&count));
  for (int i = 0; i < count; i++) {
    if (!MPI(h->own, Info_get_nthkey, info, i, AT(key)) &&
        !MPI(h->own, Info_get, info, AT(key), sizeof value - 1, AT(value), AT(&found)) && found)
      fprintf(out, "%s\n%s\n", key, value);
  }
  fclose(out);
  return text;
}

/* loaded_layer tells Open MPI's two implementations of MPI-IO apart by the components that it has loaded. */
static const char *loaded_layer(void) {
  const char *layer = "";
  char line[PATH_MAX];
  FILE *maps = fopen("/proc/self/maps", "re");
  while (maps && fgets(line, sizeof line, maps)) {
    if (strstr(line, "/mca_fbtl_")) layer = "OMPIO";
    if (!layer[0] && strstr(line, "/mca_io_romio")) layer = "ROMIO";
  }
  if (maps) fclose(maps);
  return layer;
}

static void note_mpi_version(const struct hdf5 *h) {
  enum { VERSION_BYTES = 16384 }; /* MPI_MAX_LIBRARY_VERSION_STRING is 8192 in MPICH, and 256 in Open MPI */
  char *version = allocate(VERSION_BYTES);
  int length, size = 0;
  word world = mpi_handles_in(h->variables).world;
  if (world) MPI(h->own, Comm_size, world, AT(&size));
  if (!MPI(h->own, Get_library_version, AT(version), AT(&length)))
    write_note("mpi", "%d %.*s", size, (int)strcspn(version, ",\n"), version);
  free(version);
}

void note_mpi(const struct hdf5 *h, bool shared) {
  static unsigned path_noted_in, version_noted_in, layer_noted_in;
  if (claim_note(&path_noted_in)) write_note("mpi-library", "%s", loaded_mpi());
  bool is_all_noted = LOAD(version_noted_in) == trace_number && (!shared || LOAD(layer_noted_in) == trace_number);
  if (is_all_noted || !h->H5Pset_dxpl_mpio || !mpi_is_running(h)) return;
  if (claim_note(&version_noted_in)) note_mpi_version(h);
  if (shared && claim_note(&layer_noted_in))
    write_note("layer", "%s", mpi_handles_in(h->variables).is_open_mpi ? loaded_layer() : "ROMIO");
}
