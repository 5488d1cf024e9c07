/* Files, the MPI behind them, and the order of the calls on those that ranks share. */
#ifndef HDF5LAB_FILES_H
#define HDF5LAB_FILES_H

#include "objects.h"

/* describe_file is called before the file is opened. given is the program's access list, and used the one in effect. */
struct file describe_file(const struct hdf5 *h, const char *name, hid given, hid used, bool shared);
void note_file(const struct hdf5 *h, hid id, struct file file);
/* communicator_size returns 0 if it cannot tell. */
int communicator_size(const struct hdf5 *h, word communicator);
/* note_order adds a call to the sequence that all ranks of a shared file must have in common. */
void note_order(const struct file *file, uint64_t call, bool is_transfer);
/* path_of_file drops a prefix such as ufs:, with which a name tells MPI-IO its file system. */
const char *path_of_file(const char *name, bool shared);
void evict_file(const char *path);

#endif
