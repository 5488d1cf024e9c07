/* Looks at each dataset once, sorts it into a group of like ones, and measures its transfers. */
#ifndef HDF5LAB_DATASETS_H
#define HDF5LAB_DATASETS_H

#include "objects.h"

/* A recipe is what a dataset is made from. large: see is_large. */
struct recipe {
  hid type, space, creation;
  bool large;
};

/* is_large reports a dataset whose storage is worth changing, and in which HDF5 can do without fill values. With
 * creating, it counts towards the size against which the file's later datasets are judged. */
bool is_large(const struct hdf5 *h, struct file *file, hid type, hid space, bool creating);

void note_creation(struct object *o, const struct recipe *recipe);
/* note_opening is called right after the program's own call, while all that it asks about is in memory. */
void note_opening(struct object *o, bool collective_reads);
/* note_creation_list takes the list that the program asked for itself. */
void note_creation_list(struct object *o, hid creation);
void note_link(struct object *o);
void note_extent(struct object *o, const extent *dims, bool only_grows);
/* group_of needs the lock. */
struct group *group_of(struct object *o);

struct transfer {
  enum direction direction;
  hid memory_type, file_space, list;
  uint64_t ns;
};

uint64_t box_sum(const struct dataset *d, const extent *dims);
void note_transfer(struct object *o, const struct transfer *t);
void refresh_dims(struct object *o);

#endif
