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
/* read_reference sets the two fields of one. */
void read_reference(int64_t *fields, const void *reference, bool is_old_region);
/* elements_in_memory counts those of a transfer, or returns 0 if their places in the buffer are irregular. */
uint64_t elements_in_memory(const struct description *d, struct object *dataset);
/* handle_of first tells the trace of an object that it has not seen opened. */
int handle_of(struct object *o);
void forget_types(void);
void forget_lists(void);

/* path_of_file drops a prefix such as ufs:, with which a name tells MPI-IO its file system. */
const char *path_of_file(const char *name, bool shared);
/* was_opened may be wrong for a file that was not. to is NULL for a file that was removed. */
bool was_opened(const char *path);
void record_renaming(const char *from, const char *to);

#endif
