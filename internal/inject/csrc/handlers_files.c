/* The handlers of calls on files and on their access lists. */
#include "handlers.h"

#include <fcntl.h>

#include "files.h"
#include "guard.h"
#include "knobs.h"
#include "watch.h"

/* protect_early does before the watch starts what the hooks of libc would do inside the call, where the other ranks
 * would wait for it. It also knows that a file is about to be emptied, which spares copying it. Other drivers make
 * their own names, or may write no file at all. */
static void protect_early(const char *name, enum driver driver, enum change change) {
  if (name && driver != OTHER_DRIVER) before_change(AT_FDCWD, path_of_file(name, driver == MPI_DRIVER), change, true);
}

/* creation is the place of the creation list among the arguments, or 0. */
static word open_file(struct call *c, enum driver driver, int creation, int access) {
  const char *name = (const char *)c->arguments[0];
  bool shared = driver == MPI_DRIVER;
  hid given_creation = creation ? c->arguments[creation] : -1, given_access = c->arguments[access];
  if (creation) c->arguments[creation] = tuned_file_creation(c->h, given_creation);
  c->arguments[access] = tuned_file_access(c->h, given_access, creation, shared);
  hid id = timed(c, name, NULL);
  if (id >= 0) {
    struct file file = describe_file(c->h, name, given_access, c->arguments[access], shared);
    file.writable = creation || c->arguments[1] & H_READ_WRITE;
    if (creation) file.largest_bytes = 0;
    note_file(c->h, id, file);
    ADD(seen->files_created, creation != 0);
    if (observe_directory()) note_own_file_settings(c->h, given_creation, given_access, shared);
  }
  if (creation) release(c->h, c->arguments[creation], given_creation, id < 0);
  release(c->h, c->arguments[access], given_access, id < 0);
  return id;
}

word on_file_create(struct call *c) {
  enum driver driver = driver_of(c->h, c->arguments[3]);
  if (c->arguments[1] & H_TRUNCATE) protect_early((const char *)c->arguments[0], driver, TRUNCATES);
  return open_file(c, driver, 2, 3);
}

word on_file_open(struct call *c) {
  const char *name = (const char *)c->arguments[0];
  enum driver driver = driver_of(c->h, c->arguments[2]);
  if (c->arguments[1] & H_READ_WRITE) protect_early(name, driver, WRITES);
  if (is_on(COLD_READ) && name) evict_file(path_of_file(name, driver == MPI_DRIVER));
  return open_file(c, driver, 0, 2);
}

/* H5close closes all that is open, and identifiers then start over. */
word on_library_close(struct call *c) {
  if (!any_file_is_written()) c->activity = OPENING;
  word status = timed(c, NULL, NULL);
  forget_objects(c->h);
  return status;
}

/* The communicator is taken from the program's own call. Asking a list for it would duplicate it, which communicates.
 */
word on_communicator(struct call *c) {
  word status = untouched(c);
  if ((int)status >= 0) set_list_ranks(c->h, c->arguments[0], communicator_size(c->h, c->arguments[1]));
  return status;
}

word on_list_copy(struct call *c) {
  const struct object *original = known_object(c->h, c->arguments[0]);
  hid copy = untouched(c);
  if (copy >= 0 && original) set_list_ranks(c->h, copy, original->ranks);
  return copy;
}
