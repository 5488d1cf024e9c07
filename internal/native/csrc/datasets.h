/* Tells the trace how each dataset is stored. */
#ifndef HDF5LAB_DATASETS_H
#define HDF5LAB_DATASETS_H

#include "objects.h"

/* A recipe is what a dataset is made from. creation is negative where it is not known. */
struct recipe {
  hid type, space, creation;
};

/* is_large reports a dataset whose storage is worth changing, and in which HDF5 can do without fill values. With
 * creating, it counts towards the size against which the file's later datasets are judged. */
bool is_large(const struct hdf5 *h, struct file *file, hid type, hid space, bool creating);

void describe_created(struct object *o, struct recipe recipe);
/* describe_opened may ask for the creation list only right after the program has opened the dataset, while its header
 * is in memory. It is given one that the program has asked for itself, or a negative number. */
void describe_opened(struct object *o, bool just_opened, hid creation);

#endif
