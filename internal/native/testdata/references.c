/* Writes references of every kind, in every place. An argument names the one that points elsewhere. */
#include <hdf5.h>
#include <stdlib.h>
#include <string.h>

#define MUST(call) ((call) < 0 ? abort() : (void)0)
#define SIZES(...) ((hsize_t[]){__VA_ARGS__})

static hid_t file;
static const char *spoilt = "";

static int is_spoilt(const char *name) { return !strcmp(name, spoilt); }

static const char *target(const char *name) { return is_spoilt(name) ? "b" : "a"; }

static hid_t region(const char *name) {
  hid_t space = H5Screate_simple(1, SIZES(10), NULL);
  MUST(H5Sselect_hyperslab(space, H5S_SELECT_SET, SIZES(is_spoilt(name)), NULL, SIZES(3), NULL));
  return space;
}

static void put(const char *name, hid_t type, const void *value) {
  hid_t dataset = H5Dcreate2(file, name, type, H5Screate_simple(1, SIZES(1), NULL), 0, 0, 0);
  MUST(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, value));
}

typedef void maker(const char *name, void *reference);

static void put_everywhere(const char *kind, hid_t type, maker *make) {
  char name[64];
  union {
    char bytes[128];
    long long aligned;
  } value;
#define MAKE(place) (strcat(strcpy(name, kind), place), memset(&value, 0, sizeof value), make(name, &value))
  MAKE("");
  put(name, type, &value);
  MAKE("-compound");
  hid_t compound = H5Tcreate(H5T_COMPOUND, H5Tget_size(type) + sizeof(long long));
  H5Tinsert(compound, "to", 0, type);
  H5Tinsert(compound, "n", H5Tget_size(type), H5T_NATIVE_LLONG);
  put(name, compound, &value);
  MAKE("-array");
  put(name, H5Tarray_create2(type, 1, SIZES(1)), &value);
  MAKE("-vlen");
  put(name, H5Tvlen_create(type), &(hvl_t){1, &value});
  MAKE("-attribute");
  MUST(H5Awrite(H5Acreate2(file, name, type, H5Screate(H5S_SCALAR), 0, 0), type, &value));
}

static void old_object(const char *name, void *to) { MUST(H5Rcreate(to, file, target(name), H5R_OBJECT, -1)); }
static void old_region(const char *name, void *to) { MUST(H5Rcreate(to, file, "a", H5R_DATASET_REGION, region(name))); }
/* HDF5 1.12.0 crashes on a new reference in a compound. */
#if H5_VERSION_GE(1, 12, 1)
static void new_object(const char *name, void *to) { MUST(H5Rcreate_object(file, target(name), H5P_DEFAULT, to)); }
static void new_region(const char *name, void *to) { MUST(H5Rcreate_region(file, "a", region(name), H5P_DEFAULT, to)); }
static void new_attribute(const char *name, void *to) { MUST(H5Rcreate_attr(file, "/", target(name), 0, to)); }
#endif

int main(int argc, char **argv) {
  if (argc > 1) spoilt = argv[1];
  file = H5Fcreate("out.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  hid_t whole = H5Screate_simple(1, SIZES(10), NULL), virtual = H5Pcreate(H5P_DATASET_CREATE);
  for (const char *const *name = (const char *const[]){"a", "b", NULL}; *name; name++) {
    MUST(H5Dcreate2(file, *name, H5T_NATIVE_INT, whole, 0, 0, 0));
    MUST(H5Acreate2(file, *name, H5T_NATIVE_INT, whole, 0, 0));
  }
  put_everywhere("object", H5T_STD_REF_OBJ, old_object);
  put_everywhere("region", H5T_STD_REF_DSETREG, old_region);
#if H5_VERSION_GE(1, 12, 1)
  put_everywhere("new-object", H5T_STD_REF, new_object);
  put_everywhere("new-region", H5T_STD_REF, new_region);
  put_everywhere("new-attr", H5T_STD_REF, new_attribute);
  put("new-null", H5T_STD_REF, &(H5R_ref_t){0});
#endif
  put("null", H5T_STD_REF_OBJ, &(hobj_ref_t){0});
  put("dangling", H5T_STD_REF_OBJ, &(hobj_ref_t){is_spoilt("dangling") ? 12345 : 0});
  put("sign", is_spoilt("sign") ? H5T_NATIVE_UINT : H5T_NATIVE_INT, &(int){-1});
  MUST(H5Lcreate_soft(target("soft"), file, "soft", 0, 0));
  MUST(H5Lcreate_external("other.h5", target("external"), file, "external", 0, 0));
  MUST(H5Pset_virtual(virtual, whole, ".", target("virtual"), whole));
  MUST(H5Dcreate2(file, "virtual", H5T_NATIVE_INT, whole, 0, virtual, 0));
  return H5Fclose(file) < 0;
}
