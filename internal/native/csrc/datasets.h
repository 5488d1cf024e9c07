/* Tells the trace how each dataset is stored. */
#ifndef HDF5LAB_DATASETS_H
#define HDF5LAB_DATASETS_H

#include "arguments.h"

/* A recipe is what a dataset is made from. creation is negative where it is not known. */
struct recipe {
  hid type, space, creation;
};

/* is_large reports a dataset whose storage is worth changing, and in which HDF5 can do without fill values. With
 * creating, it counts towards the size against which the file's later datasets are judged. */
bool is_large(const struct hdf5 *h, struct file *file, hid type, hid space, bool creating);

void describe_created(struct object *o, struct recipe recipe, bool large);
/* describe_opened may ask for the creation list only right after the program has opened the dataset, while its header
 * is in memory. creation is a list that the program has asked for itself, or negative. */
void describe_opened(struct object *o, bool just_opened, hid creation);
/* describe_if_dataset follows the call that has opened an object. It asks HDF5 only once for a loop of such calls. */
void describe_if_dataset(struct object *o, const struct description *opening);
/* find_dataset returns NULL for any other kind of object. It describes a dataset whose opening was not recorded, or was
 * recorded before a fork. */
struct object *find_dataset(const struct hdf5 *h, hid id);
/* current_facts asks for the size again if it may have changed. */
const struct dataset_facts *current_facts(struct object *dataset);

#endif
