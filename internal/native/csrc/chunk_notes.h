/* Remembers what the settings did to the chunks of a dataset, for every identifier and process that opens it later.
 *
 * A note is kept in this process, and in an extended attribute of the file, which is no part of its content and follows
 * its names. Notes can be lost: a copy has none, and some file systems keep none. So a missing note proves nothing. */
#ifndef HDF5LAB_CHUNK_NOTES_H
#define HDF5LAB_CHUNK_NOTES_H

#include "objects.h"

/* An address of 0 stands for one that is not known. */
void keep_note(struct file *file, struct chunk_note note);
/* find_note completes a note that has its address and its storage, and reports whether it could. */
bool find_note(struct file *file, struct chunk_note *note);

/* identity_of identifies a dataset by its file and its note. keep_asked remembers that the program has asked HDF5 for
 * the chunk shape of that dataset. */
uint64_t identity_of(struct file *file, struct chunk_note note);
void keep_asked(uint64_t identity);
bool was_asked(uint64_t identity);

#endif
