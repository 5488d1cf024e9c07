/* What a relinked program shows the preloaded library of the HDF5 inside it. Programs outlive releases, so the struct
 * and the function's name never change. */
#ifndef HDF5LAB_WRAP_H
#define HDF5LAB_WRAP_H

/* A list ends with a NULL name. address is NULL for a name that this HDF5 lacks. The wrapped functions come
 * first, each with the target that its calls go to. */
struct linked_symbol {
  const char *name;
  void *address, **target;
};

typedef void attach_function(const struct linked_symbol *symbols);
#define ATTACH_FUNCTION "hdf5lab_attach"

/* The library looks these up by name, beside the functions in api.h and calls.h. */
#define OTHER_SYMBOLS(X) \
  X(H5FD_MPIO_id_g) X(H5FD_SEC2_id_g) X(H5FD_CORE_id_g) X(H5FD_STDIO_id_g) X(H5FD_FAMILY_id_g) \
  X(H5FD_MULTI_id_g) X(H5P_CLS_DATASET_ACCESS_ID_g) X(H5P_CLS_DATASET_CREATE_ID_g) \
  X(H5P_CLS_DATASET_XFER_ID_g) X(H5P_CLS_FILE_ACCESS_ID_g) X(H5P_CLS_FILE_CREATE_ID_g) X(H5P_LST_FILE_ACCESS_ID_g) \
  X(H5P_LST_FILE_CREATE_ID_g) X(H5_term_library) X(H5libhdf5_settings) X(H5build_settings)

#endif
