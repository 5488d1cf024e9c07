/* Times a package of Python in the gaps between the recorded calls. */
#ifndef HDF5LAB_WRAPPER_H
#define HDF5LAB_WRAPPER_H

#include "sites.h"

/* begin_gap comes before a recorded call, and ends the gap before that. start_gap_clock comes after the call. */
void begin_gap(struct site site);
void start_gap_clock(void);
/* step_in_gap is for a call that is not recorded. */
void step_in_gap(void);

#endif
