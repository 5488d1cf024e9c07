/* Makes the property lists of a call. */
#include "replay.h"

#include <inttypes.h>
#include <stdlib.h>

#include "../fill_value.h"

/* A fill value that is a string is given to the list, which frees it. All other pointers in a fill value become
 * null. */
static hid decode_creation_list(const struct definition *d) {
  char *copy = memcpy(allocate(d->size + 1), d->bytes, d->size), *text = NULL;
  struct fill_value fill = fill_value_in(copy, d->size);
  hid type = fill.bytes ? decode_type(fill.type, copy + d->size - fill.type) : -1;
  if (type > 0) {
    struct layout layout = layout_of(type);
    size_t offset = 0;
    if (fill.is_string_pointer) memcpy(&offset, fill.bytes, sizeof offset);
    if (layout.has_pointers) memset(fill.bytes, 0, fill.size);
    if (offset) text = strdup(offset < d->size ? d->bytes + offset : "");
    if (text) memcpy(fill.bytes, &text, sizeof text);
    free_layout(&layout);
    h.H5Tclose(type);
  }
  hid list = h.H5Pdecode(copy);
  free(copy);
  return list;
}

static hid decode(struct definition *d, hid (*function)(const void *)) {
  if (!d->made) d->made = function(d->bytes);
  return d->is_type ? -1 : d->made;
}

hid list_of(int64_t number, bool is_creation) {
  struct definition *d = definition(number);
  if (!d) return number == 0 ? H_DEFAULT : -1;
  if (is_creation && !d->made) d->made = decode_creation_list(d);
  return decode(d, h.H5Pdecode);
}

/* A list that sets more than the MPI-IO mode is decoded through the hooks, so that the replay's own trace has it
 * too. */
hid take_transfer_list(struct call *c) {
  const int64_t *fields = take(c, LIST_FIELDS);
  bool is_collective = fields[LIST_ASKED_MODE] == H_COLLECTIVE && h.H5Pset_dxpl_mpio;
  if (fields[LIST_DEFINITION]) {
    struct definition *d = definition(fields[LIST_DEFINITION]);
    hid list = d ? decode(d, HOOKED(H5Pdecode)) : -1;
    if (list > 0 && h.H5Pset_dxpl_mpio) h.H5Pset_dxpl_mpio(list, is_collective);
    return list;
  }
  if (is_collective && !current->collective_list) {
    current->collective_list = h.H5Pcreate(library_id("H5P_CLS_DATASET_XFER_ID_g"));
    h.H5Pset_dxpl_mpio(current->collective_list, H_COLLECTIVE);
  }
  return is_collective ? current->collective_list : H_DEFAULT;
}

static void use_multi_driver(hid list, const struct definition *members) {
  int map[H_MEMORY_KINDS] = {0}, length;
  char *text = strdup(members ? members->bytes : ""), *rest = text, *line;
  const char *names[H_MEMORY_KINDS] = {0};
  uint64_t addresses[H_MEMORY_KINDS] = {0};
  for (int i = 0; i < H_MEMORY_KINDS && (line = strsep(&rest, "\n")); i++) {
    if (sscanf(line, "%d %" SCNu64 " %n", &map[i], &addresses[i], &length) != 2) break;
    /* HDF5 takes a name as a format for printf. */
    const char *name = line + length;
    if (!strncmp(name, "%s", 2) && !strpbrk(name + 2, "%/")) names[i] = name;
  }
  UNHOOKED(H5Pset_fapl_multi)(list, map, NULL, names, addresses, true);
  free(text);
}

/* H5Pencode leaves out the driver of a file access list, so the driver is set from its own fields. */
hid take_file_access(struct call *c, const char **obstacle) {
  const int64_t *fields = take(c, ACCESS_FIELDS);
  const struct definition *encoded = definition(fields[ACCESS_DEFINITION]);
  enum driver driver = fields[ACCESS_DRIVER];
  if (driver == IMAGE_DRIVER) *obstacle = "its file is in memory or on a server, and the trace lacks its content";
  if (driver == MPI_DRIVER && !has_started_mpi()) *obstacle = "its file needs an MPI that has not been started";
  if (*obstacle || fields[ACCESS_DEFINITION] == 0) return H_DEFAULT;
  hid list = encoded ? h.H5Pdecode(encoded->bytes) : -1;
  if (list < 0) *obstacle = "its access list cannot be decoded";
  int64_t bytes = fields[ACCESS_INCREMENT];
  const struct definition *hints = definition(fields[ACCESS_HINTS]);
  switch (list < 0 ? OTHER_DRIVER : driver) {
  case MPI_DRIVER: use_mpi_driver(list, definition(fields[ACCESS_MEMBERS]), hints); break;
  case CORE_DRIVER: UNHOOKED(H5Pset_fapl_core)(list, bytes, fields[ACCESS_BACKING_STORE]); break;
  case STDIO_DRIVER: UNHOOKED(H5Pset_fapl_stdio)(list); break;
  case FAMILY_DRIVER: h.H5Pset_fapl_family(list, bytes, H_DEFAULT); break;
  case MULTI_DRIVER: use_multi_driver(list, hints); break;
  default: break;
  }
  return list;
}
