/* What is known of each open identifier. Names come from the calls that open and create, since asking HDF5 for a name
 * can make it search the file. */
#ifndef HDF5LAB_OBJECTS_H
#define HDF5LAB_OBJECTS_H

#include "library.h"
#include "state.h"

struct file {
  /* path is absolute. name_hash is that of the name which HDF5 was given. */
  char *path;
  uint64_t name_hash;
  /* shared: it is open through MPI-IO. */
  bool shared, writable, collective_reads;
  /* The largest dataset since the file was created, in bytes. All ranks of a shared file agree on it. */
  double largest_bytes;
  /* For chunk_notes.c: a hash of the file's inode, or 0; and whether a note was made since it was opened. */
  uint64_t identity;
  bool has_notes;
  int users;
  struct file *next;
};

/* What the settings did to the chunks of a dataset. OTHER_SHAPE has as many elements as the program's own. The numbers
 * are stored in notes. */
enum chunk_change { UNKNOWN_CHANGE, NO_CHANGE, OTHER_SIZE, OTHER_SHAPE, OTHER_FILTERS };
/* address is that of the dataset's header, and storage a hash of its chunks' shape and filters. */
struct chunk_note {
  uint64_t address, storage, change;
};

struct object {
  const struct hdf5 *library;
  hid id;
  /* handle is its small number in the trace with the number handle_of. An alias has that of another object. */
  int handle;
  unsigned handle_of;
  bool is_alias;
  /* path is "" for an object that was reached without a name. key hashes the path without its digits. */
  char *path;
  uint32_t key;
  /* file is NULL for an access list, of which the members of its communicator and its hints are kept, as text. */
  struct file *file;
  char *members, *hints;
  /* Of a creation list that the program has asked for: the identity of its dataset. */
  uint64_t list_of;
  /* Of a dataset: the trace that has its description, and whether its layout was in that. */
  unsigned described_in;
  int rank;
  bool layout_known, large;
  enum chunk_change chunk_change;
  /* The elements of a dataset or an attribute, when resizings had that count. */
  uint64_t elements, counted_at;
  struct object *next;
};

/* resizings counts the changes of extent, which can come through any identifier of a dataset. */
extern uint64_t resizings;

struct object *known_object(const struct hdf5 *h, hid id);
/* find_object also takes in a file, group or dataset that was opened unseen. It returns NULL for anything else. */
struct object *find_object(const struct hdf5 *h, hid id);
struct object *add_file(const struct hdf5 *h, hid id, struct file file);
/* add_object takes a name below a parent, or NULL. */
struct object *add_object(const struct hdf5 *h, hid id, const struct object *parent, const char *name);
void name_object(struct object *o, const struct object *parent, const char *name);
/* add_list copies the texts. */
void add_list(const struct hdf5 *h, hid list, const char *members, const char *hints);
/* give_handle takes the lowest number that is free, so that a loop repeats its numbers. */
void give_handle(struct object *o);
void forget_object(const struct hdf5 *h, hid id);
void forget_objects(const struct hdf5 *h);
/* join_path returns a new text: the path of a name below a parent, or "". */
char *join_path(const char *parent, const char *name);
uint32_t key_of(const char *name);

#endif
