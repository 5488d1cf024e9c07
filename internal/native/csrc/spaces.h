/* Puts dataspaces into a call's fields. Asking HDF5 for a selection costs more than a small write, so the selections
 * of recent dataspaces are followed through the calls that change them. */
#ifndef HDF5LAB_SPACES_H
#define HDF5LAB_SPACES_H

#include "library.h"
#include "stream.h"

void add_extent(struct fields *f, const struct hdf5 *h, hid space);
void add_selection(struct fields *f, const struct hdf5 *h, hid space);

/* These follow a call that succeeded. follow_hyperslab takes the arguments of H5Sselect_hyperslab, and reports
 * whether it has put one regular selection in place of another. */
bool follow_hyperslab(const struct hdf5 *h, const word *arguments);
void follow_select_none(const struct hdf5 *h, hid space);
void follow_offset(void);
void forget_space(hid space);
void forget_spaces(void);

#endif
