/* The handlers of calls on datasets. */
#include "handlers.h"

#include <stdlib.h>

#include "datasets.h"
#include "direct_chunks.h"
#include "settings.h"

word on_dataset_create(struct call *c) {
  const struct hdf5 *h = c->h;
  struct object *parent = subject_of(c);
  hid type = *argument_of(c, 'T'), space = *argument_of(c, 'e');
  if (!parent || h->H5Iget_type(type) != H_DATATYPE || h->H5Iget_type(space) != H_DATASPACE) return on_metadata(c);
  const char *name = c->function->traits & NAMED ? (const char *)c->arguments[1] : NULL;
  /* The access list follows the creation list, but H5Dcreate1 has none. */
  word *creation = argument_of(c, 'P'), *access = strstr(c->function->letters, "Pp") ? creation + 1 : NULL;
  struct record r;
  begin_call(&r, c, parent);
  hid given_creation = *creation, given_access = access ? *access : H_DEFAULT;
  bool large = is_large(h, parent->file, type, space, true);
  char *path = join_path(parent->path, name);
  struct new_dataset made = {path, space, large, parent->file->shared};
  *creation = tuned_dataset_creation(h, given_creation, made);
  if (access) *access = tuned_dataset_access(h, given_access, path, made.shared);
  free(path);
  hid id = make_call(&r, NULL);
  struct object *o = id < 0 ? NULL : add_object(h, id, parent, name);
  end_call(&r, id >= 0, o);
  if (o) {
    note_creation(o, given_creation, *creation);
    if (is_recording()) describe_created(o, (struct recipe){type, space, *creation}, large);
    if (is_recording() && large) note_own_dataset_settings(h, given_creation);
  }
  release(h, *creation, given_creation, id < 0);
  if (access) release(h, *access, given_access, id < 0);
  return id;
}

word on_dataset_open(struct call *c) {
  struct object *parent = subject_of(c);
  if (!parent) return on_metadata(c);
  struct record r;
  begin_call(&r, c, parent);
  hid given = c->arguments[2];
  char *path = join_path(parent->path, (const char *)c->arguments[1]);
  c->arguments[2] = tuned_dataset_access(c->h, given, path, parent->file->shared);
  free(path);
  hid id = make_call(&r, NULL);
  struct object *o = id < 0 ? NULL : add_object(c->h, id, parent, (const char *)c->arguments[1]);
  end_call(&r, id >= 0, o);
  if (o && r.described) describe_if_dataset(o, &r.description);
  release(c->h, c->arguments[2], given, id < 0);
  return id;
}

/* H5Oopen accepts a dataset access list in place of a link access list, since that is its parent class. */
word on_object_open(struct call *c) {
  const struct object *parent = subject_of(c);
  char *path = NULL;
  if (parent && next_setting(CHUNK_CACHE, NULL)) path = join_path(parent->path, (const char *)c->arguments[1]);
  bool has_cache = path && has_own_cache(path);
  free(path);
  return has_cache ? on_dataset_open(c) : on_new_object(c);
}

word on_creation_list(struct call *c) {
  struct object *o = find_dataset(c->h, c->arguments[0]);
  hid creation = on_metadata(c);
  if (!o || creation < 0) return creation;
  if (is_recording() && !(o->facts.storage & STORAGE_KNOWN)) describe_opened(o, false, creation);
  note_creation_list(o, creation);
  return creation;
}

word on_chunk_question(struct call *c) {
  note_question(c->h, c->arguments[0]);
  return untouched(c);
}

word on_link(struct call *c) {
  struct object *o = subject_of(c);
  const struct object *parent = find_object(c->h, c->arguments[1]);
  word status = on_metadata(c);
  if ((int)status < 0 || !o || o->path[0] || !parent) return status;
  name_object(o, parent, (const char *)c->arguments[2]);
  if (!is_recording()) return status;
  struct fields f;
  start_fields(&f, c->h->index);
  add_field(&f, handle_of(o));
  add_name(&f, o->path);
  write_call(&own_named, o->key, &f, NULL);
  return status;
}

/* These two kinds of call take one number for each dimension, so the dataset has to be described first. */
word on_resize(struct call *c) {
  if (is_recording()) find_dataset(c->h, c->arguments[0]);
  return on_structure_change(c);
}

word on_chunks_question(struct call *c) {
  if (is_recording()) find_dataset(c->h, c->arguments[0]);
  return on_metadata(c);
}
