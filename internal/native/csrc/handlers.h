/* What the library does around each kind of HDF5 call. hooks.c gives each kind its handler. */
#ifndef HDF5LAB_HANDLERS_H
#define HDF5LAB_HANDLERS_H

#include "arguments.h"

struct call {
  const struct hdf5 *h;
  struct function *function;
  any_function *real;
  void *return_address;
  /* A handler may change the arguments between begin_call and make_call. The trace has the program's own. */
  word arguments[12];
  /* An asynchronous call has these before its arguments. */
  word source[3];
};

typedef word handler(struct call *c);

/* untouched makes the call, and nothing else. */
handler untouched, on_file_create, on_file_open, on_same_file, on_close, on_release, on_library_close, on_communicator,
    on_list_copy, on_filter, on_dataset_create, on_dataset_open, on_object_open, on_creation_list, on_link,
    on_structure_change, on_resize, on_chunks_question, on_transfer, on_chunk_transfer, on_list_change,
    on_selection_in_list, on_new_object, on_attribute_create, on_attribute_open, on_commit, on_reference,
    on_reference_open, on_metadata, on_hyperslab, on_select_none, on_offset, on_space_change, on_chunk_question,
    on_conversion;

/* argument_of returns the first argument with that letter in calls.h, or NULL. */
word *argument_of(struct call *c, char letter);

/* A record is a call on its way into the trace. */
struct record {
  struct call *call;
  struct object *subject;
  uint64_t context;
  bool described, in_wrapper;
  struct description description;
  struct timing timing;
};

/* begin_record reports whether the call is recorded, and starts its fields. begin_call also adds its arguments. */
bool begin_record(struct record *r, struct call *c, struct object *subject);
void begin_call(struct record *r, struct call *c, struct object *subject);
/* make_call makes the call and times it. name is that of the object or file that it works on, or NULL for the path of
 * its subject. */
word make_call(struct record *r, const char *name);
/* end_call takes the object that the call has opened, if any. */
void end_call(struct record *r, bool succeeded, struct object *opened);

/* subject_of is the object of the first argument, or NULL. */
struct object *subject_of(const struct call *c);
/* forget_identifiers comes after the closing of a library, which then gives out the same identifiers again. */
void forget_identifiers(const struct hdf5 *h);

#endif
