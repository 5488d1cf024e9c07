/* The handlers of calls on datasets. */
#include "handlers.h"

#include <stdio.h>

#include "datasets.h"
#include "files.h"
#include "knobs.h"

/* The places of a function's arguments; 0 for one that it does not have. */
struct places {
  int name, type, space, creation, access;
};

static word create_dataset(struct call *c, struct places at) {
  const struct hdf5 *h = c->h;
  word *a = c->arguments;
  const struct object *parent = find_object(h, a[0]);
  if (!parent || h->H5Iget_type(a[at.type]) != H_DATATYPE || h->H5Iget_type(a[at.space]) != H_DATASPACE)
    return on_metadata(c);
  hid given_creation = a[at.creation], given_access = at.access ? a[at.access] : H_DEFAULT;
  bool large = is_large(h, parent->file, a[at.type], a[at.space], true), rechunked;
  a[at.creation] = tuned_dataset_creation(h, given_creation, a[at.space], large, &rechunked);
  if (at.access) a[at.access] = tuned_dataset_access(h, given_access, parent->file->shared);
  hid id = on_metadata(c);
  if (id >= 0) {
    struct object *o = add_object(h, id, parent, at.name ? (const char *)a[at.name] : NULL);
    o->dataset.rechunked = rechunked;
    if (observe_directory()) note_creation(o, &(struct recipe){a[at.type], a[at.space], a[at.creation], large});
    if (observe_directory() && large) note_own_dataset_settings(h, given_creation);
  }
  release(h, a[at.creation], given_creation, id < 0);
  if (at.access) release(h, a[at.access], given_access, id < 0);
  return id;
}

word on_dataset_create(struct call *c) { return create_dataset(c, (struct places){1, 2, 3, 5, 6}); }
word on_old_dataset_create(struct call *c) { return create_dataset(c, (struct places){1, 2, 3, 4, 0}); }
word on_unnamed_dataset_create(struct call *c) { return create_dataset(c, (struct places){0, 1, 2, 3, 4}); }

word on_dataset_open(struct call *c) {
  const struct hdf5 *h = c->h;
  const struct object *parent = find_object(h, c->arguments[0]);
  if (!parent) return on_metadata(c);
  hid given = c->arguments[2];
  c->arguments[2] = tuned_dataset_access(h, given, parent->file->shared);
  hid id = on_metadata(c);
  if (id >= 0) {
    struct object *o = add_object(h, id, parent, (const char *)c->arguments[1]);
    if (observe_directory()) note_opening(o, o->file->collective_reads);
  }
  release(h, c->arguments[2], given, id < 0);
  return id;
}

/* find_dataset returns NULL for anything else. One that was opened unseen is looked at late, and so with care. */
static struct object *find_dataset(const struct call *c) {
  struct object *o = find_object(c->h, c->arguments[0]);
  if (!o || o->dataset.inspected || !observe_directory()) return o;
  if (c->h->H5Iget_type(o->id) != H_DATASET) return NULL;
  note_opening(o, true);
  return o;
}

word on_creation_list(struct call *c) {
  struct object *o = observe_directory() ? find_dataset(c) : NULL;
  hid creation = on_metadata(c);
  if (o && creation >= 0) note_creation_list(o, creation);
  return creation;
}

word on_link(struct call *c) {
  struct object *o = known_object(c->h, c->arguments[0]);
  const struct object *parent = find_object(c->h, c->arguments[1]);
  const char *name = (const char *)c->arguments[2];
  word status = on_metadata(c);
  if ((int)status < 0 || !o || !o->file || o->path[0] || !parent) return status;
  name_object(o, parent, name);
  if (o->path[0]) note_link(o);
  return status;
}

static word change_extent(struct call *c, bool only_grows) {
  struct object *o = observe_directory() ? find_dataset(c) : NULL;
  if (o) refresh_dims(o);
  word status = on_metadata(c);
  if (o && (int)status >= 0) note_extent(o, (const extent *)c->arguments[1], only_grows);
  return status;
}

word on_resize(struct call *c) { return change_extent(c, false); }
word on_extend(struct call *c) { return change_extent(c, true); }

word on_transfer(struct call *c) {
  word *a = c->arguments;
  struct object *o = find_dataset(c);
  if (!o) return untouched(c);
  hid given = a[4];
  a[4] = tuned_transfer(c->h, given, o->file->shared);
  struct transfer t = {c->activity == WRITING ? WRITE : READ, a[1], a[3], a[4], 0};
  word status = timed(c, o->path, &t.ns);
  if ((int)status >= 0 && observe_directory()) note_transfer(o, &t);
  release(c->h, a[4], given, (int)status < 0);
  return status;
}

/* A program that handles chunks itself relies on their shape. A failed call is better than a chunk of the wrong one. */
word on_chunk_transfer(struct call *c) {
  const struct object *o = known_object(c->h, c->arguments[0]);
  if (!o || !o->dataset.rechunked) return on_metadata(c);
  fprintf(stderr,
          "hdf5lab: %s is refused for %s, since the settings changed its chunks; run without chunk and layout\n",
          c->function, o->path);
  return -1;
}
