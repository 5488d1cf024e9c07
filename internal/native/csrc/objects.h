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
  /* serial is new for each opening. follows_writer: it is read under SWMR, so its datasets change by themselves. */
  uint64_t serial;
  bool follows_writer;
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

/* How a dataset is stored. rank is 0 for one with too many dimensions. */
struct dataset_facts {
  int storage, rank, type_class, members;
  uint64_t element_bytes, cache_bytes, elements;
  extent dims[MAX_DIMS], chunk[MAX_DIMS];
};

struct object {
  const struct hdf5 *library;
  hid id;
  /* handle is the object's small number in a trace, and handle_of is the number of that trace. An alias uses the handle
   * of another object. */
  int handle;
  unsigned handle_of;
  bool is_alias;
  /* path is "" for an object that was reached without a name. key hashes the path without its digits. identity hashes
   * the file's name and the path, and is new for each object without one. */
  char *path;
  uint32_t key;
  uint64_t identity;
  /* file is NULL for a list. Of an access list, the members of its communicator and its hints are kept, as text. */
  struct file *file;
  char *members, *hints;
  /* Of a creation list that the program has asked for: the identity of its dataset. */
  uint64_t list_of;
  /* Of a transfer list: whether it sets more than the MPI-IO mode; the hash of its encoding, or 0; and a dataspace with
   * its selection. */
  bool is_changed;
  uint64_t list_hash;
  hid selection;
  /* Of a dataset: the number of the trace that has its description, and structure_changes when its size was last asked.
   * Of an attribute, only facts.elements is set. */
  unsigned described_in;
  uint64_t sized_at;
  struct dataset_facts facts;
  enum chunk_change chunk_change;
  struct object *next;
};

/* This counts the calls that change an extent, or where a path leads. They can come through any identifier. */
extern uint64_t structure_changes;

struct object *known_object(const struct hdf5 *h, hid id);
/* find_object also adds a file, group or dataset whose opening was not seen. It returns NULL for anything else. */
struct object *find_object(const struct hdf5 *h, hid id);
/* find_committed returns NULL for a type that is not committed to a file. It adds a committed type that the program got
 * from a dataset or an attribute. That can search the file, so use it only in a call that all ranks make. */
struct object *find_committed(const struct hdf5 *h, hid type, const struct object *in_same_file);
struct object *add_file(const struct hdf5 *h, hid id, struct file file);
/* add_object takes a name below a parent, or NULL. */
struct object *add_object(const struct hdf5 *h, hid id, const struct object *parent, const char *name);
void name_object(struct object *o, const struct object *parent, const char *name);
/* add_list copies the texts. */
void add_list(const struct hdf5 *h, hid list, const char *members, const char *hints);
/* list_object returns what is known of a list, which may be nothing yet. */
struct object *list_object(const struct hdf5 *h, hid list);
/* give_handle takes the lowest number that is free, so that a loop repeats its numbers. */
void give_handle(struct object *o);
void forget_object(const struct hdf5 *h, hid id);
void forget_objects(const struct hdf5 *h);
/* join_path returns a new text: the path of a name below a parent, or "". */
char *join_path(const char *parent, const char *name);
uint32_t key_of(const char *name);

#endif
