/* The vault is the directory that keeps the originals of the files which a run changes. Package guard of hdf5lab makes
 * it, describes its entries, and puts the files back. All processes of a run share it. */
#ifndef HDF5LAB_VAULT_H
#define HDF5LAB_VAULT_H

#include "base.h"

enum change {
  WRITES,    /* the file's content is written, and the rest of it stays */
  TRUNCATES, /* the file is emptied */
  RENAMES,   /* the name is removed, or given to another file */
  CREATED,   /* the file was just made, under a name that was free */
};

/* vault_directory is NULL in a run that has no vault. */
const char *vault_directory(void);
/* protect returns once a change to a path can be undone, and ends the process if it cannot be. The path is absolute,
 * and has no link before its last part. With is_hdf5 the file counts as HDF5's, whatever it holds. */
void protect(const char *path, enum change change, bool is_hdf5);
bool holds_hdf5(const char *path);

#endif
