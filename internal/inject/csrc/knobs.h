/* Applies settings to copies of the program's property lists. A setting that is not named changes nothing. */
#ifndef HDF5LAB_KNOBS_H
#define HDF5LAB_KNOBS_H

#include "library.h"
#include "state.h"

/* read_settings takes "key=value key=value", and reports whether any is set. */
bool read_settings(const char *text);
bool is_on(enum knob k);

/* These return either the program's own list or a copy, to be handed to release. */
hid tuned_file_creation(const struct hdf5 *h, hid list);
hid tuned_file_access(const struct hdf5 *h, hid list, bool creating, bool shared);
hid tuned_dataset_creation(const struct hdf5 *h, hid list, hid space, bool large, bool *rechunked);
hid tuned_dataset_access(const struct hdf5 *h, hid list, bool shared);
hid tuned_transfer(const struct hdf5 *h, hid list, bool shared);
void release(const struct hdf5 *h, hid tuned, hid original, bool call_failed);
void release_overdue(void);

/* These note the values that the program gives the knobs itself, so that no run is spent on them. creation is negative
 * for a file that is opened. */
void note_own_file_settings(const struct hdf5 *h, hid creation, hid access, bool shared);
void note_own_dataset_settings(const struct hdf5 *h, hid creation);

/* The place of "latest" among the formats, and HDF5's number for it. */
enum { LATEST = 6 };
int latest_format(const struct hdf5 *h);

#endif
