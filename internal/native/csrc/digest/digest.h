/* hdf5lab-digest hashes the content of the HDF5 files that a program wrote: shapes, types, values and attributes, but
 * not how they are stored. It reads them with the program's own HDF5. */
#ifndef HDF5LAB_DIGEST_H
#define HDF5LAB_DIGEST_H

#include "../tools/tools.h"

#include <dlfcn.h>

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

/* CALL_HDF5 calls a function that api.h does not list, and gives -1 if the library lacks it. Each name in api.h has to
 * be linked into the programs with a static HDF5, which have no use for these. */
#define CALL_HDF5(result, name, ...) \
  ({ \
    static result (*function)(); \
    static void *found_in; \
    if (found_in != library) function = dlsym(found_in = library, #name); \
    function ? function(__VA_ARGS__) : (result)-1; \
  })

/* targets.c hashes what a reference, a link or a virtual dataset points to, and not where that is stored. unhashed
 * counts the targets that it could not follow. */
extern uint64_t unhashed;
uint64_t hash_reference(size_t bytes, hid object, const char *element);
uint64_t hash_link(hid file, const char *name, int link_type);
uint64_t hash_sources(hid virtual_creation);

/* types.c hashes what gives the bytes of a value their meaning. */
uint64_t hash_type(hid type);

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
