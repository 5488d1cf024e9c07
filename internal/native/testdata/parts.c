/* Uses two parts, each with its own HDF5. They are linked in, or loaded as Python loads its modules. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static void *function(const char *library, const char *name) { return dlsym(dlopen(library, RTLD_NOW), name); }

int main(int argc, char **argv) {
  const char *first = argv[1], *second = argv[2];
  if (argc > 3 && !strcmp(argv[3], "ambiguous")) {
    dlopen(second, RTLD_NOW);
    int64_t (*open_file)(const char *) = function(first, "first_open");
    return open_file("first.h5") >= 0;
  }
  int64_t (*create)(const char *) = function(first, "first_create");
  int64_t one = create("first.h5");
  create = function(second, "second_create");
  int64_t other = create("second.h5");
  int (*close_one)(int64_t) = function(first, "first_close");
  int (*close_other)(int64_t) = function(second, "second_close");
  if (one < 0 || other < 0 || close_other(other) < 0 || close_one(one) < 0) return 1;
  return puts("done") < 0;
}
