/* Programs that link no HDF5, but load it and look its functions up on the handle. */
#define _GNU_SOURCE
#include <dlfcn.h>

#include "cases.h"

/* The tests name the HDF5 under test, and another build. */
#ifndef LIBRARY
#define LIBRARY "libhdf5_openmpi.so"
#define OTHER_LIBRARY "libhdf5_serial.so"
#endif

typedef int64_t hid;

static void *load(const char *name, int flags) {
  void *library = dlopen(name, RTLD_LAZY | flags);
  REQUIRE(library);
  OK(((int (*)(void))dlsym(library, "H5open"))());
  return library;
}

static void write_file(void *library, const char *name) {
  static double values[1000];
  hid (*create_file)(const char *, unsigned, hid, hid) = dlsym(library, "H5Fcreate");
  hid (*create_space)(int, const uint64_t *, const uint64_t *) = dlsym(library, "H5Screate_simple");
  hid (*create_dataset)(hid, const char *, hid, hid, hid, hid, hid) = dlsym(library, "H5Dcreate2");
  int (*write_dataset)(hid, hid, hid, hid, hid, const void *) = dlsym(library, "H5Dwrite");
  int (*close_dataset)(hid) = dlsym(library, "H5Dclose"), (*close_file)(hid) = dlsym(library, "H5Fclose");
  const unsigned truncate = 2;
  hid type = *(hid *)dlsym(library, "H5T_NATIVE_DOUBLE_g"), file = OK(create_file(name, truncate, 0, 0));
  hid x = OK(create_dataset(file, "x", type, create_space(1, &(uint64_t){1000}, NULL), 0, 0, 0));
  OK(write_dataset(x, type, 0, 0, 0, values));
  OK(close_dataset(x));
  OK(close_file(file));
}

CASE(as_julia_does, "quick deepbind") { write_file(load(LIBRARY, RTLD_DEEPBIND), "a.h5"); }

CASE(local_handle, "") { write_file(load(LIBRARY, RTLD_LOCAL), "a.h5"); }

CASE(global_handle, "") { write_file(load(LIBRARY, RTLD_GLOBAL), "a.h5"); }

CASE(two_libraries, "quick") {
  void *one = load(LIBRARY, RTLD_LOCAL), *other = load(OTHER_LIBRARY, RTLD_LOCAL);
  write_file(one, "a.h5");
  write_file(other, "b.h5");
  write_file(one, "c.h5");
}

CASE(idle_second_library, "") {
  void *used = load(LIBRARY, RTLD_LOCAL);
  load(OTHER_LIBRARY, RTLD_LOCAL);
  write_file(used, "a.h5");
}
