/* The settings in HDF5LAB_KNOBS, and what the trace is told of them. */
#ifndef HDF5LAB_SETTINGS_H
#define HDF5LAB_SETTINGS_H

#include "knobs.h"

struct setting {
  const char *key, *words;
  bool set;
  long long value;
  extent shape[H_MAX_RANK];
  int rank;
  /* pattern is NULL for a setting of the whole program. */
  const char *pattern;
  enum knob knob;
  /* The obstacle and the program's own value that were noted last, and the number of the trace that has each kind of
   * note. */
  const char *obstacle;
  long long own;
  unsigned obstacle_noted_in, own_noted_in, use_noted_in;
};

/* setting_for returns the setting with the longest pattern that matches a dataset's path, or else the program's. path
 * may be NULL. */
struct setting *setting_for(enum knob k, const char *path);
/* next_setting goes through the settings of a knob that are set, with a pattern or without. It starts and ends at
 * NULL. */
struct setting *next_setting(enum knob k, struct setting *previous);
/* takes reports whether a setting is set and possible. It notes in the trace that the setting was applied, or else the
 * obstacle. */
bool takes(struct setting *s, bool possible, const char *obstacle);

/* An edit copies the program's list when the first setting is applied to it. */
struct edit {
  const struct hdf5 *h;
  hid original, list;
  const char *class_variable;
};
struct edit editing(const struct hdf5 *h, hid list, const char *class_variable);
/* own returns the copy, which may be changed. */
hid own(struct edit *e);

enum { CHUNK_CACHE_SLOTS = 12421 };

#endif
