/* Prints the property lists of a library as they are by default. */
#include "describe.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static int print_name(hid list, const char *name, void *count) {
  (void)list;
  printf("%s\"%s\"", (*(int *)count)++ ? ", " : "", name);
  return 0;
}

static void print_list(hid list, const char *before) {
  int (*iterate)(hid, int *, __typeof__(&print_name), void *) = dlsym(library, "H5Piterate");
  size_t size = 0;
  char *bytes = NULL;
  for (int round = 0; round < 2; round++) {
    if (round) bytes = calloc(1, size + 1);
    if (h.H5Pencode2) h.H5Pencode2(list, bytes, &size, H_DEFAULT);
    else h.H5Pencode(list, bytes, &size);
  }
  printf("%s{", before);
  print_hexadecimal("\"encoded\": ", bytes, bytes ? size : 0);
  fputs(", \"names\": [", stdout);
  iterate(list, NULL, print_name, &(int){0});
  fputs("]}", stdout);
  free(bytes);
}

void print_default_lists(void) {
  static const char *const classes[] = {"FILE_CREATE",  "FILE_ACCESS",     "FILE_MOUNT",      "DATASET_ACCESS",
                                        "DATASET_XFER", "GROUP_CREATE",    "GROUP_ACCESS",    "LINK_CREATE",
                                        "LINK_ACCESS",  "DATATYPE_CREATE", "DATATYPE_ACCESS", "ATTRIBUTE_CREATE",
                                        "OBJECT_COPY",  "ATTRIBUTE_ACCESS"};
  h.H5open();
  h.H5get_libversion(&version[0], &version[1], &version[2]);
  printf("{\"version\": \"%u.%u.%u\", \"lists\": [", version[0], version[1], version[2]);
  for (size_t i = 0, count = 0; i < sizeof classes / sizeof *classes; i++) {
    char variable[64];
    snprintf(variable, sizeof variable, "H5P_CLS_%s_ID_g", classes[i]);
    const hid *class = dlsym(library, variable);
    if (class) print_list(h.H5Pcreate(*class), count++ ? ", " : "");
  }
  puts("]}");
}
