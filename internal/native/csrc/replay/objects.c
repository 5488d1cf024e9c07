/* The open objects, by their handles. */
#include "replay.h"

#include <stdlib.h>

static struct object *objects;
static int64_t room;

struct object *object_at(int64_t handle) {
  enum { MOST_HANDLES = 1 << 24 };
  if (handle < 0 || handle >= MOST_HANDLES) fail("the trace is damaged");
  if (handle >= room) {
    objects = realloc(objects, 2 * (handle + 1) * sizeof *objects);
    if (!objects) fail("out of memory");
    memset(objects + room, 0, (2 * (handle + 1) - room) * sizeof *objects);
    room = 2 * (handle + 1);
  }
  return &objects[handle];
}

/* Only the objects of the current library are forgotten. */
void forget_objects(void) {
  for (int64_t i = 0; i < room; i++)
    if (objects[i].library == current) objects[i].id = 0;
}

struct object open_unseen(const struct mapping *file, const char *path) {
  hid root = 0, id = 0;
  for (int64_t i = 0; file && i < room && root <= 0; i++)
    if (objects[i].id && objects[i].file == file && objects[i].library == current)
      root = h.H5Iget_file_id(objects[i].id);
  if (file && root <= 0) root = h.H5Fopen(file->replayed, 0, H_DEFAULT);
  if (root > 0 && path && path[0]) id = strcmp(path, "/") ? h.H5Oopen(root, path, H_DEFAULT) : root;
  if (root > 0 && id != root) h.H5Fclose(root);
  return (struct object){id > 0 ? id : 0, current, file};
}
