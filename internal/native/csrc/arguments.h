/* Turns the arguments of a call into the fields of its record. calls.h says what each letter stands for. */
#ifndef HDF5LAB_ARGUMENTS_H
#define HDF5LAB_ARGUMENTS_H

#include "objects.h"
#include "stream.h"

/* A description is made before the call, since HDF5 must not be asked anything after a call that failed. */
struct description {
  struct fields fields;
  /* Where the fields start that are known only afterwards, or that a sample needs; 0 if the call has none. */
  int type_at, selection_at, transfer_at, buffer_at, callbacks_at, reference_at;
  bool has_pointers;
};

/* describe_call adds to fields that have been started. subject is the object of the first argument, or NULL. */
void describe_call(struct description *d, const struct hdf5 *h, const struct function *function, const word *arguments,
                   struct object *subject);
/* read_reference sets the two fields that record a reference. */
void read_reference(int64_t *fields, const void *reference, bool is_old_region);
/* elements_in_memory counts the elements of a transfer, or returns 0 if their places in the buffer are irregular. */
uint64_t elements_in_memory(const struct description *d, struct object *dataset);
/* handle_of returns an object's number in the trace. If the trace lacks the object's opening, it first records the
 * object's file and path. */
int handle_of(struct object *o);
void forget_types(void);
void forget_lists(void);

/* path_of_file drops a prefix such as ufs:, with which a name tells MPI-IO its file system. */
const char *path_of_file(const char *name, bool shared);
/* was_opened can be true by mistake, since it keeps only one bit for a hash of each path. */
bool was_opened(const char *path);
/* to is NULL for a file that was removed. */
void record_renaming(const char *from, const char *to);

#endif
