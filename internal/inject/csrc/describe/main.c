/* hdf5lab-describe FILE [LIBRARY...] prints how a file stores its objects, one JSON value on each line. It reads no
 * data. A name is printed as its bytes in hexadecimal, since it need not be text. */
#include "../tools/tools.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void print_sizes(const char *key, const extent *sizes, int count) {
  printf(", \"%s\": [", key);
  for (int i = 0; i < count; i++) printf("%s%llu", i ? ", " : "", sizes[i]);
  putchar(']');
}

static void print_filters(hid creation) {
  fputs(", \"filters\": [", stdout);
  for (int i = 0; i < h.H5Pget_nfilters(creation); i++) {
    unsigned level = 0;
    int filter = h.H5Pget_filter2(creation, i, NULL, &(size_t){1}, &level, 0, NULL, NULL);
    printf("%s{\"id\": %d, \"level\": %u}", i ? ", " : "", filter, level);
  }
  putchar(']');
}

static void print_dataset(hid dataset) {
  extent dims[H_MAX_RANK], chunk[H_MAX_RANK];
  hid creation = h.H5Dget_create_plist(dataset), type = h.H5Dget_type(dataset);
  int layout = h.H5Pget_layout(creation), class = h.H5Tget_class(type);
  bool in_heap = class == H_VLEN || h.H5Tis_variable_str(type) > 0 || h.H5Tdetect_class(type, H_VLEN) > 0;
  printf(", \"element_bytes\": %zu, \"in_heap\": %s", h.H5Tget_size(type), in_heap ? "true" : "false");
  /* These two would reach into other files. */
  if (layout != H_VIRTUAL && h.H5Pget_external_count(creation) == 0) {
    hid space = h.H5Dget_space(dataset);
    print_sizes("dims", dims, h.H5Sget_simple_extent_dims(space, dims, NULL));
    printf(", \"stored_bytes\": %llu", h.H5Dget_storage_size(dataset));
    h.H5Sclose(space);
  }
  if (layout == H_CHUNKED) print_sizes("chunk", chunk, h.H5Pget_chunk(creation, H_MAX_RANK, chunk));
  print_filters(creation);
  h.H5Tclose(type);
  h.H5Pclose(creation);
}

static int visit_link(hid file, const char *name, const int *link_type, void *unused) {
  (void)unused;
  hid object = *link_type == H_HARD_LINK ? h.H5Oopen(file, name, H_DEFAULT) : -1;
  if (object < 0) return 0;
  fputs("{\"name\": \"", stdout);
  for (const char *at = name; *at; at++) printf("%02x", (unsigned char)*at);
  printf("\", \"attributes\": %d", h.H5Aget_num_attrs(object));
  if (h.H5Iget_type(object) == H_DATASET) print_dataset(object);
  puts("}");
  h.H5Oclose(object);
  return 0;
}

int main(int argc, char **argv) {
  bool loaded = false;
  for (int i = 2; i < argc && !loaded; i++) loaded = load_hdf5(argv[i], RTLD_NOW);
  for (int i = 0; installed_names[i] && !loaded; i++) loaded = load_hdf5(installed_names[i], RTLD_NOW);
  if (!loaded || argc < 2) {
    fputs("no HDF5 library was found; load your HDF5 module, or install libhdf5-dev\n", stderr);
    return 2;
  }
  h.H5Eset_auto2(H_DEFAULT, NULL, NULL);
  setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1); /* a lock could make a running writer fail */
  hid file = h.H5Fopen(argv[1], 0, H_DEFAULT);
  if (file < 0 || visit_link(file, ".", &(int){H_HARD_LINK}, NULL) ||
      (h.H5Lvisit2 ? h.H5Lvisit2 : h.H5Lvisit)(file, 0, 0, visit_link, NULL) < 0) {
    fputs("HDF5 cannot read it: it is damaged, still being written, or of a newer release\n", stderr);
    return 1;
  }
  return fflush(stdout) != 0;
}
