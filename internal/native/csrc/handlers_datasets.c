/* The handlers of calls on datasets. */
#include "handlers.h"

#include <stdio.h>
#include <stdlib.h>

#include "datasets.h"
#include "direct_chunks.h"
#include "knobs.h"
#include "samples.h"

/* The places of a function's arguments; 0 for one that it does not have. */
struct places {
  int name, type, space, creation, access;
};

static word create_dataset(struct call *c, struct places at) {
  const struct hdf5 *h = c->h;
  word *a = c->arguments;
  struct object *parent = subject_of(c);
  if (!parent || h->H5Iget_type(a[at.type]) != H_DATATYPE || h->H5Iget_type(a[at.space]) != H_DATASPACE)
    return on_metadata(c);
  struct record r;
  begin_call(&r, c, parent);
  hid given_creation = a[at.creation], given_access = at.access ? a[at.access] : H_DEFAULT;
  bool large = is_large(h, parent->file, a[at.type], a[at.space], true);
  char *path = join_path(parent->path, at.name ? (const char *)a[at.name] : NULL);
  struct new_dataset made = {path, a[at.space], large, parent->file->shared};
  a[at.creation] = tuned_dataset_creation(h, given_creation, made);
  if (at.access) a[at.access] = tuned_dataset_access(h, given_access, path, made.shared);
  free(path);
  hid id = make_call(&r, NULL);
  struct object *o = id < 0 ? NULL : add_object(h, id, parent, at.name ? (const char *)a[at.name] : NULL);
  end_call(&r, id >= 0, o);
  if (o) {
    note_creation(o, given_creation, a[at.creation]);
    o->large = large;
    if (is_recording()) describe_created(o, (struct recipe){a[at.type], a[at.space], a[at.creation]});
    if (is_recording() && large) note_own_dataset_settings(h, given_creation);
  }
  release(h, a[at.creation], given_creation, id < 0);
  if (at.access) release(h, a[at.access], given_access, id < 0);
  return id;
}

word on_dataset_create(struct call *c) { return create_dataset(c, (struct places){1, 2, 3, 5, 6}); }
word on_old_dataset_create(struct call *c) { return create_dataset(c, (struct places){1, 2, 3, 4, 0}); }
word on_unnamed_dataset_create(struct call *c) { return create_dataset(c, (struct places){0, 1, 2, 3, 4}); }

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
  if (o && is_recording() && c->h->H5Iget_type(id) == H_DATASET) describe_opened(o, true, -1);
  release(c->h, c->arguments[2], given, id < 0);
  return id;
}

/* H5Oopen takes a dataset's access list in place of a link's, which is a part of it. */
word on_object_open(struct call *c) {
  const struct object *parent = subject_of(c);
  char *path = parent ? join_path(parent->path, (const char *)c->arguments[1]) : NULL;
  bool has_cache = path && has_own_cache(path);
  free(path);
  return has_cache ? on_dataset_open(c) : on_new_object(c);
}

/* find_dataset returns NULL for anything else. One that was opened unseen, or before a fork, is described late. Its
 * header may then be read again, which does nothing to a file that one process has open for reading. */
static struct object *find_dataset(const struct call *c) {
  struct object *o = subject_of(c);
  if (!o || o->described_in == trace_number || !is_recording()) return o;
  if (c->h->H5Iget_type(o->id) != H_DATASET) return NULL;
  describe_opened(o, !o->file->shared && !o->file->writable, -1);
  return o;
}

word on_creation_list(struct call *c) {
  struct object *o = find_dataset(c);
  hid creation = on_metadata(c);
  if (!o || creation < 0) return creation;
  if (is_recording() && !o->layout_known) describe_opened(o, false, creation);
  note_creation_list(o, creation);
  return creation;
}

word on_chunk_question(struct call *c) {
  note_question(c->h, c->arguments[0]);
  return untouched(c);
}

word on_link(struct call *c) {
  static struct function named = {"named", "os", OPENING, 0, 0, 0};
  struct object *o = subject_of(c);
  const struct object *parent = find_object(c->h, c->arguments[1]);
  word status = on_metadata(c);
  if ((int)status < 0 || !o || o->path[0] || !parent) return status;
  name_object(o, parent, (const char *)c->arguments[2]);
  if (!is_recording()) return status;
  struct fields f = {FIRST_ARGUMENT_FIELD + 1, {0, 0, handle_of(o)}};
  add_name(&f, o->path);
  write_call(&named, o->key, &f, NULL);
  return status;
}

word on_resize(struct call *c) {
  if (is_recording()) find_dataset(c);
  ADD(resizings, 1);
  return on_metadata(c);
}

/* note_mode adds how a transfer was made: as the settings asked for it, and as HDF5 did it. */
static void note_mode(const struct hdf5 *h, hid list, int64_t *fields) {
  int asked = 0, actual = 0;
  uint32_t local_causes = 0, causes = 0;
  if (list == H_DEFAULT || h->H5Pget_dxpl_mpio(list, &asked) < 0 || asked != H_COLLECTIVE) return;
  h->H5Pget_mpio_actual_io_mode(list, &actual);
  h->H5Pget_mpio_no_collective_cause(list, &local_causes, &causes);
  fields[1] = asked;
  fields[2] = actual;
  fields[3] = causes;
}

word on_transfer(struct call *c) {
  word *a = c->arguments;
  struct object *o = find_dataset(c);
  if (!o) return untouched(c);
  struct record r;
  struct description *d = &r.description;
  begin_call(&r, c, o);
  hid given = a[4];
  a[4] = tuned_transfer(c->h, given, o->file->shared);
  word status = make_call(&r, NULL);
  if (r.described && (int)status >= 0) {
    int64_t *fields = d->fields.values;
    if (o->file->shared) note_mode(c->h, a[4], &fields[d->transfer_at]);
    if (c->function->activity == WRITING && !d->has_pointers && !is_on(NO_SAMPLE))
      sample_write(o->key, (const char *)a[5], fields[d->type_at + 1], &fields[d->selection_at],
                   elements_in_memory(d, o));
  }
  end_call(&r, (int)status >= 0, NULL);
  release(c->h, a[4], given, (int)status < 0);
  return status;
}

word on_chunk_transfer(struct call *c) {
  const word *a = c->arguments;
  struct object *o = subject_of(c);
  struct stored_chunk written = {a[2], a[4], (const void *)a[5]};
  const char *objection = o ? objection_to(o, c->function->activity == WRITING ? &written : NULL) : NULL;
  if (!objection) return on_metadata(c);
  fprintf(stderr, "hdf5lab: %s is refused for %s, since %s; create and use the file without chunk, layout and "
                  "compression\n", c->function->name, o->path[0] ? o->path : "a dataset", objection);
  return -1;
}
