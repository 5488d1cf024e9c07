/* Maps the references that the program has made to those that the replay has made. */
#include "replay.h"

#include <search.h>

static void *made_references;

static int by_recorded(const void *a, const void *b) { return memcmp(a, b, offsetof(struct reference_use, replayed)); }

static struct reference_use newest;

void fill_with_references(const struct mapping *file, void *buffer, uint64_t count) {
  bool is_to_object = !newest.recorded[1] && !newest.replayed.file;
  for (uint64_t i = 0; file == newest.file && is_to_object && i < count; i++)
    ((uint64_t *)buffer)[i] = newest.replayed.address;
}

void keep_reference(const struct reference_use *made) {
  newest = *made;
  struct reference_use **known = tfind(made, &made_references, by_recorded);
  if (known) **known = *made;
  else tsearch(memcpy(allocate(sizeof *made), made, sizeof *made), &made_references, by_recorded);
}

/* follow_to_copy finds the object of a recorded reference by its name in the original. */
static void follow_to_copy(struct reference_use *r, hid in_copy) {
  char name[PATH_MAX];
  hid original = h.H5Fopen(r->file->recorded, 0, H_DEFAULT);
  if (h.H5Rget_name(original, 0, r->recorded, name, sizeof name) > 0) h.H5Rcreate(&r->replayed, in_copy, name, 0, -1);
  h.H5Fclose(original);
}

/* A reference that the program has only read from a file is valid as it is, unless that file has been repacked. */
void find_reference(struct reference_use *wanted, hid location) {
  struct reference_use **made = tfind(wanted, &made_references, by_recorded);
  memcpy(&wanted->replayed, made ? (const void *)&(*made)->replayed : wanted->recorded, sizeof wanted->recorded);
  if (!made && wanted->file && wanted->file->kind == REPACKED_INPUT) follow_to_copy(wanted, location);
}
