/* Walks the links of a file. */
#include "describe.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct describing_functions describing;

/* The start of H5L_info_t, in both of its versions. */
struct link {
  int type;
  bool has_order;
  int64_t order;
  int character_set;
  /* The address of a hard link's object, or the size of another link's value. */
  uint64_t address_or_size;
};

static const char *in_json(bool truth) { return truth ? "true" : "false"; }

void print_hexadecimal(const char *before, const char *bytes, size_t count) {
  printf("%s\"", before);
  for (size_t i = 0; i < count; i++) printf("%02x", (unsigned char)bytes[i]);
  putchar('"');
}

static void print_sizes(const char *key, const extent *sizes, int count) {
  printf(", \"%s\": [", key);
  for (int i = 0; i < count; i++) printf("%s%llu", i ? ", " : "", sizes[i]);
  putchar(']');
}

static bool can_decode_and_encode(int filter) {
  enum { ENCODES_AND_DECODES = 3 };
  unsigned abilities = 0;
  return h.H5Zfilter_avail(filter) > 0 && describing.H5Zget_filter_info(filter, &abilities) >= 0 &&
         abilities == ENCODES_AND_DECODES;
}

static void print_filters(hid creation) {
  fputs(", \"filters\": [", stdout);
  for (int i = 0; i < h.H5Pget_nfilters(creation); i++) {
    unsigned level = 0;
    int filter = h.H5Pget_filter2(creation, i, NULL, &(size_t){1}, &level, 0, NULL, NULL);
    printf("%s{\"id\": %d, \"level\": %u, \"missing\": %s}", i ? ", " : "", filter, level,
           in_json(!can_decode_and_encode(filter)));
  }
  putchar(']');
}

static void print_extent(hid dataset, bool is_chunked) {
  extent dims[H_MAX_RANK], limits[H_MAX_RANK], chunks;
  hid space = h.H5Dget_space(dataset);
  int rank = h.H5Sget_simple_extent_dims(space, dims, limits);
  print_sizes("dims", dims, rank);
  print_sizes("limits", limits, rank);
  printf(", \"stored_bytes\": %llu", h.H5Dget_storage_size(dataset));
  if (is_chunked && h.H5Dget_num_chunks && h.H5Dget_num_chunks(dataset, space, &chunks) >= 0)
    printf(", \"stored_chunks\": %llu", chunks);
  h.H5Sclose(space);
}

static void print_dataset(hid dataset, hid creation) {
  extent chunk[H_MAX_RANK];
  hid type = h.H5Dget_type(dataset);
  int layout = h.H5Pget_layout(creation);
  struct layout element = layout_of(type);
  printf(", \"element_bytes\": %zu, \"in_heap\": %s, \"named_type\": %s", element.size, in_json(element.has_pointers),
         in_json(describing.H5Tcommitted(type) > 0));
  /* Asking for the size of a virtual or an external dataset would open other files. */
  if (layout == H_VIRTUAL) fputs(", \"virtual\": true", stdout);
  else if (h.H5Pget_external_count(creation) > 0) fputs(", \"external\": true", stdout);
  else print_extent(dataset, layout == H_CHUNKED);
  if (layout == H_CHUNKED) print_sizes("chunk", chunk, h.H5Pget_chunk(creation, H_MAX_RANK, chunk));
  print_filters(creation);
  print_type(type);
  print_fill_value(creation, type);
  free_layout(&element);
  h.H5Tclose(type);
}

static int visit_attribute(hid object, const char *name, const void *info, void *count) {
  (void)info;
  hid attribute = h.H5Aopen(object, name, H_DEFAULT), type = h.H5Aget_type(attribute);
  if (type < 0) return -1;
  print_hexadecimal((*(size_t *)count)++ ? ", {\"name\": " : "{\"name\": ", name, strlen(name));
  print_type(type);
  putchar('}');
  h.H5Tclose(type);
  h.H5Aclose(attribute);
  return 0;
}

/* The attributes are in the order of their creation where the object tracks that, and else in the order of their
 * names. */
static bool print_attributes(hid object, hid creation) {
  unsigned tracking = 0;
  if (creation >= 0) describing.H5Pget_attr_creation_order(creation, &tracking);
  printf(", \"orders_attributes\": %s, \"attributes\": [", in_json(tracking));
  bool read = h.H5Aiterate2(object, tracking != 0, 0, NULL, visit_attribute, &(size_t){0}) >= 0;
  putchar(']');
  return read;
}

static bool print_object(hid object) {
  int kind = h.H5Iget_type(object);
  hid creation = kind == H_DATASET ? h.H5Dget_create_plist(object)
                 : kind == H_GROUP ? describing.H5Gget_create_plist(object)
                                   : -1;
  bool read = print_attributes(object, creation) && (creation >= 0 || kind == H_DATATYPE);
  printf(", \"has_comment\": %s", in_json(describing.H5Oget_comment(object, NULL, 0) > 0));
  if (kind == H_DATASET && read) print_dataset(object, creation);
  if (kind == H_DATATYPE) print_type(object);
  if (creation >= 0) h.H5Pclose(creation);
  return read;
}

static bool print_target(hid file, const char *name, const struct link *link) {
  char *value = calloc(1, link->address_or_size + 1);
  bool read = value && describing.H5Lget_val(file, name, value, link->address_or_size, H_DEFAULT) >= 0;
  print_hexadecimal(", \"target\": ", value, read ? link->address_or_size : 0);
  printf(", \"external\": %s", in_json(link->type != H_SOFT_LINK));
  free(value);
  return read;
}

static int visit_link(hid file, const char *name, const int *link_type, void *unused) {
  const struct link *link = (const void *)link_type;
  (void)unused;
  print_hexadecimal("{\"name\": ", name, strlen(name));
  if (link->has_order) printf(", \"order\": %lld", (long long)link->order);
  hid object = link->type == H_HARD_LINK ? h.H5Oopen(file, name, H_DEFAULT) : -1;
  if (object >= 0) printf(", \"address\": %llu", (extent)link->address_or_size);
  bool read = link->type == H_HARD_LINK ? object >= 0 && print_object(object) : print_target(file, name, link);
  printf(", \"unreadable\": %s}\n", in_json(!read));
  if (object >= 0) h.H5Oclose(object);
  return 0;
}

int main(int argc, char **argv) {
  /* A lock could make a running writer fail. HDF5 reads this variable as it starts. */
  setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
  load_without_mpi();
  if (argc == 3 && !strcmp(argv[1], "--lists")) {
    if (!load_hdf5(argv[2], RTLD_NOW)) return fprintf(stderr, "%s\n", load_error), 1;
    print_default_lists();
    return fflush(stdout) != 0;
  }
  bool loaded = false;
  for (int i = 2; i < argc && !loaded; i++) loaded = load_hdf5(argv[i], RTLD_NOW);
  for (int i = 0; installed_names[i] && !loaded; i++) loaded = load_hdf5(installed_names[i], RTLD_NOW);
  if (!loaded || argc < 2) {
    fputs("no HDF5 library was found; load your HDF5 module, or install libhdf5-dev\n", stderr);
    return 2;
  }
#define LOAD_FUNCTION(result, name, parameters) describing.name = (result(*) parameters)dlsym(library, #name);
  DESCRIBING_FUNCTIONS(LOAD_FUNCTION)
  h.H5Eset_auto2(H_DEFAULT, NULL, NULL);
  hid file = h.H5Fopen(argv[1], 0, H_DEFAULT);
  if (file < 0 || visit_link(file, ".", &(struct link){.type = H_HARD_LINK}.type, NULL) ||
      (h.H5Lvisit2 ? h.H5Lvisit2 : h.H5Lvisit)(file, 0, 0, visit_link, NULL) < 0) {
    fputs("HDF5 cannot read it: it is damaged, still being written, or of a newer release\n", stderr);
    return 1;
  }
  return fflush(stdout) != 0;
}
