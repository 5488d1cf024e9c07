/* Keeps the settings from spoiling the data of a program that writes or reads whole chunks itself. HDF5 does not check
 * such a chunk, so one of another shape or with other filters gives wrong values and no error.
 *
 * Only a dataset that is stored as the settings say can have been changed by them. Such a one counts as changed, unless
 * a note says that the program asked for that storage itself. */
#ifndef HDF5LAB_DIRECT_CHUNKS_H
#define HDF5LAB_DIRECT_CHUNKS_H

#include "objects.h"

/* note_creation takes the program's creation list and the one that was used. */
void note_creation(struct object *dataset, hid given, hid used);
/* note_creation_list comes after H5Dget_create_plist, and note_question with H5Pget_chunk on any list. */
void note_creation_list(struct object *dataset, hid creation);
void note_question(const struct hdf5 *h, hid list);

/* A stored_chunk is what H5Dwrite_chunk is given. */
struct stored_chunk {
  uint32_t skipped_filters;
  size_t bytes;
  const void *data;
};
/* objection_to says why a chunk must not be transferred, or returns NULL. written is NULL for a read. */
const char *objection_to(struct object *dataset, const struct stored_chunk *written);

#endif
