/* The handlers of calls on files and on their access lists. */
#include "handlers.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "guard.h"
#include "knobs.h"
#include "mpi_calls.h"
#include "python.h"
#include "sites.h"
#include "software.h"

/* Other drivers make their own names, or may write no file at all. A file that HDF5 opens itself may turn out to be
 * only read, so its copy waits for the first write. */
static void tell_guard(const char *name, enum driver driver, bool empties) {
  if (hdf5lab_before_hdf5_opens && name && (driver == MPI_DRIVER || (driver == POSIX_DRIVER && empties)))
    hdf5lab_before_hdf5_opens(path_of_file(name, driver == MPI_DRIVER), empties);
}

static void evict_file(const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return;
  fsync(file);
  posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
  close(file);
}

static struct file file_of(const struct call *c, bool shared, bool creating, hid access) {
  const char *name = (const char *)c->arguments[0];
  struct file file = {realpath(path_of_file(name, shared), NULL), hash_text(0, name), .shared = shared};
  file.writable = creating || c->arguments[1] & H_READ_WRITE;
  file.follows_writer = !creating && c->arguments[1] & H_SWMR_READ;
  file.largest_bytes = creating ? 0 : __builtin_inf();
  if (shared && access != H_DEFAULT) c->h->H5Pget_all_coll_metadata_ops(access, &file.collective_reads);
  return file;
}

/* The library that opens a file tells which interface the program is written for. */
static void note_caller(const void *address) {
  static const void *noted_address;
  static unsigned noted_in;
  take_lock();
  bool is_noted = !claim_note(&noted_in) && noted_address == address;
  noted_address = address;
  drop_lock();
  if (is_noted) return;
  write_note("caller", "%s", object_at(address).name);
  if (!callback_depth) note_loaded_software(object_at(address).name);
}

/* creation is the place of the creation list among the arguments, or 0. */
static word open_file(struct call *c, enum driver driver, int creation, int access) {
  struct record r;
  bool shared = driver == MPI_DRIVER;
  hid given_creation = creation ? c->arguments[creation] : -1, given_access = c->arguments[access];
  begin_call(&r, c, NULL);
  if (creation) c->arguments[creation] = tuned_file_creation(c->h, given_creation);
  c->arguments[access] = tuned_file_access(c->h, given_access, creation, shared);
  hid id = make_call(&r, (const char *)c->arguments[0]);
  end_call(&r, id >= 0, id < 0 ? NULL : add_file(c->h, id, file_of(c, shared, creation, c->arguments[access])));
  if (id >= 0 && is_recording()) {
    note_mpi(c->h, shared);
    note_caller(c->return_address);
    note_own_file_settings(c->h, given_creation, given_access, shared);
  }
  if (creation) release(c->h, c->arguments[creation], given_creation, id < 0);
  release(c->h, c->arguments[access], given_access, id < 0);
  return id;
}

word on_file_create(struct call *c) {
  enum driver driver = driver_of(c->h, c->arguments[3]);
  if (c->arguments[1] & H_TRUNCATE) tell_guard((const char *)c->arguments[0], driver, true);
  return open_file(c, driver, 2, 3);
}

word on_file_open(struct call *c) {
  const char *name = (const char *)c->arguments[0];
  enum driver driver = driver_of(c->h, c->arguments[2]);
  if (c->arguments[1] & H_READ_WRITE) tell_guard(name, driver, false);
  if (is_on(COLD_READ) && name) evict_file(path_of_file(name, driver == MPI_DRIVER));
  return open_file(c, driver, 0, 2);
}

word on_library_close(struct call *c) {
  word status = on_metadata(c);
  forget_identifiers(c->h);
  return status;
}

/* The communicator comes from the program's own call. Asking a list for it would duplicate it, which communicates. */
word on_communicator(struct call *c) {
  word status = untouched(c);
  if ((int)status < 0 || !is_recording()) return status;
  char *members = members_of(c->h, c->arguments[1]), *hints = hints_of(c->h, c->arguments[2]);
  add_list(c->h, c->arguments[0], members, hints);
  free(members);
  free(hints);
  return status;
}

word on_list_copy(struct call *c) {
  const struct object *original = known_object(c->h, c->arguments[0]);
  hid copy = untouched(c);
  if (copy < 0 || !original) return copy;
  add_list(c->h, copy, original->members, original->hints);
  struct object *made = known_object(c->h, copy);
  made->is_changed = original->is_changed;
  made->selection = original->selection > 0 ? c->h->H5Scopy(original->selection) : 0;
  return copy;
}

/* The trace names the shared object that holds a filter, so that a replay can load it. Those of h5py and PyTables also
 * need their Python. */
word on_filter(struct call *c) {
  const struct filter_class *class = (const struct filter_class *)c->arguments[0];
  word status = untouched(c);
  if ((int)status < 0 || class->version != 1 || !is_recording()) return status;
  write_note("filter", "%d %d %s", class->id, c->h->index, object_at(class->filter).name);
  char program[PATH_MAX];
  if (python_release()[0] && realpath(python_object()[0] ? python_object() : "/proc/self/exe", program))
    write_note("python", "%s %s", python_release(), program);
  return status;
}
