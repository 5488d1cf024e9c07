/* hdf5lab-digest hashes the content of the HDF5 files that a program wrote: shapes, types, values and attributes, but
 * not how they are stored. It reads them with the program's own HDF5. */
#ifndef HDF5LAB_DIGEST_H
#define HDF5LAB_DIGEST_H

#include "../tools/tools.h"

enum { NAME_BYTES = 4096 };

/* How far an object could be read. Stored bytes that differ may hold the same values. */
enum depth { UNREADABLE, STORED_BYTES, VALUES };
struct digest {
  enum depth depth;
  uint64_t shape, content;
};

/* report.c */
extern char **patterns;
bool chosen(const char *object);
void report_file(const char *path, uint64_t bytes);
void report_object(const char *object, struct digest d);
void report_end(void);

/* values.c. object is any object of the file, for references. */
uint64_t hash_element(const struct layout *l, hid object, const char *element);

/* content.c. plain_path names the file if it is a single one, in which holes can be found; or else it is NULL. */
struct digest digest_dataset(hid dataset, const char *plain_path);
struct digest digest_attribute(hid attribute);

/* chunks.c visits each chunk that is stored, until the visitor returns false. */
typedef bool stored_chunk_visitor(const extent *start, void *data);
struct grid {
  int rank;
  const extent *dims, *step;
};
bool advance(struct grid g, extent *start);
bool visit_stored_chunks(hid dataset, struct grid chunks, stored_chunk_visitor *visit, void *data);
bool most_chunks_are_stored(hid dataset, struct grid chunks);

#endif
