/* What is known of each open identifier. Names come from the calls that open and create, since asking HDF5 for a name
 * can make it search the file. */
#ifndef HDF5LAB_OBJECTS_H
#define HDF5LAB_OBJECTS_H

#include "library.h"
#include "state.h"

struct file {
  uint64_t name_hash;
  /* shared: it is open through MPI-IO, by so many ranks; 0 if that is not known. */
  int ranks;
  bool shared, writable, collective_reads;
  /* The largest dataset since the file was created, in bytes. All ranks of a shared file agree on it. */
  double largest_bytes;
  int users;
  struct file *next;
};

struct box {
  extent start[MAX_DIMS], end[MAX_DIMS];
};

struct dataset {
  uint64_t identity;
  /* group is a place in seen->groups, once grouped is set. */
  int group, rank, type_class, members;
  extent dims[MAX_DIMS], elements, element_bytes, cache_bytes;
  struct storage storage;
  hid memory_type;
  bool inspected, grouped, growable, fill_optional, created, written, converts, partial_type, rechunked;
  struct box last_chunks;
};

struct object {
  const struct hdf5 *library;
  hid id;
  /* file is NULL for an access list, of which only the size of its communicator is kept, as ranks. */
  struct file *file;
  int ranks;
  struct dataset dataset;
  /* path is "" for an object that was reached without a name. */
  char *path;
  struct object *next;
};

struct object *known_object(const struct hdf5 *h, hid id);
/* find_object also takes in a file, group or dataset that was opened unseen. It returns NULL for anything else. */
struct object *find_object(const struct hdf5 *h, hid id);
struct object *add_file(const struct hdf5 *h, hid id, struct file file);
/* add_object takes a name below a parent, or NULL. */
struct object *add_object(const struct hdf5 *h, hid id, const struct object *parent, const char *name);
void name_object(struct object *o, const struct object *parent, const char *name);
void set_list_ranks(const struct hdf5 *h, hid list, int ranks);
void forget_object(const struct hdf5 *h, hid id);
void forget_objects(const struct hdf5 *h);
bool any_file_is_written(void);

#endif
