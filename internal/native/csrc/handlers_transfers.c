/* The handlers of reads and writes. Every form of them goes into the trace as ordinary transfers. */
#include "handlers.h"

#include <stdio.h>
#include <stdlib.h>

#include "datasets.h"
#include "direct_chunks.h"
#include "echoes.h"
#include "knobs.h"
#include "samples.h"

/* The places of a transfer's arguments. Those of a call on several datasets come one later, after their count. */
enum { DATASET, TYPE, MEMORY_SPACE, FILE_SPACE_ID, LIST, BUFFER };

/* HDF5 has no function that returns the selection of a transfer list, so the selection is made a second time, in a
 * dataspace without limits. */
word on_selection_in_list(struct call *c) {
  const struct hdf5 *h = c->h;
  const word *a = c->arguments;
  word status = untouched(c);
  if ((int)status < 0 || !is_recording()) return status;
  struct object *list = list_object(h, a[0]);
  extent dims[H_MAX_RANK];
  for (int i = 0; i < H_MAX_RANK; i++) dims[i] = -2ull;
  if (list->selection > 0 && (int)a[2] == H_SET) h->H5Sclose(list->selection);
  if (list->selection <= 0 || (int)a[2] == H_SET) list->selection = h->H5Screate_simple((int)a[1], dims, NULL);
  h->H5Sselect_hyperslab(list->selection, a[2], (void *)a[3], (void *)a[4], (void *)a[5], (void *)a[6]);
  return status;
}

word on_list_change(struct call *c) {
  const struct hdf5 *h = c->h;
  word result = untouched(c);
  forget_lists();
  bool makes_list = c->function->traits & NO_ID;
  hid list = makes_list ? result : c->arguments[0];
  if ((makes_list ? result : (int)result) < 0 || !is_recording()) return result;
  if (h->H5Pisa_class(list, library_id(h, "H5P_CLS_DATASET_XFER_ID_g")) > 0) {
    struct object *o = list_object(h, list);
    o->is_changed = true;
    o->list_hash = 0;
  }
  return result;
}

/* begin_transfer records H5S_PLIST and H5S_BLOCK as the dataspaces that HDF5 makes of them. */
static void begin_transfer(struct record *r, struct call *c, struct object *dataset) {
  const struct hdf5 *h = c->h;
  word *a = c->arguments;
  hid memory = a[MEMORY_SPACE], file = a[FILE_SPACE_ID];
  if (file == H_SPACE_IN_LIST && is_recording()) {
    const struct object *list = known_object(h, a[LIST]);
    a[FILE_SPACE_ID] = list && list->selection > 0 ? h->H5Dget_space(dataset->id) : -1;
    if (a[FILE_SPACE_ID] > 0) h->H5Sselect_copy(a[FILE_SPACE_ID], list->selection);
  }
  if (memory == H_BLOCK && is_recording()) {
    hid selected = a[FILE_SPACE_ID];
    extent count = 0;
    if (selected == H_ALL) count = current_facts(dataset)->elements;
    else if (h->H5Iget_type(selected) == H_DATASPACE) count = h->H5Sget_select_npoints(selected);
    a[MEMORY_SPACE] = h->H5Screate_simple(1, &count, NULL);
  }
  begin_call(r, c, dataset);
  if (a[MEMORY_SPACE] != memory && a[MEMORY_SPACE] > 0) h->H5Sclose(a[MEMORY_SPACE]);
  if (a[FILE_SPACE_ID] != file && a[FILE_SPACE_ID] > 0) h->H5Sclose(a[FILE_SPACE_ID]);
  a[MEMORY_SPACE] = memory;
  a[FILE_SPACE_ID] = file;
}

/* note_mode adds how a transfer was made: as the settings asked for it, and as HDF5 did it. */
static void note_mode(const struct hdf5 *h, hid list, int64_t *fields) {
  int asked = 0, actual = 0;
  uint32_t local_causes = 0, causes = 0;
  if (list == H_DEFAULT || h->H5Pget_dxpl_mpio(list, &asked) < 0 || asked != H_COLLECTIVE) return;
  h->H5Pget_mpio_actual_io_mode(list, &actual);
  h->H5Pget_mpio_no_collective_cause(list, &local_causes, &causes);
  fields[LIST_USED_MODE] = asked;
  fields[LIST_ACTUAL_MODE] = actual;
  fields[LIST_CAUSES] = causes;
}

static void note_sample(struct description *d, struct sample sample) {
  d->fields.values[d->buffer_at + BUFFER_SAMPLE_OFFSET] = sample.offset;
  d->fields.values[d->buffer_at + BUFFER_SAMPLE_BYTES] = sample.bytes;
}

static void follow_echoes(struct record *r, const void *buffer) {
  int64_t *fields = r->description.fields.values, *memory = &fields[r->description.selection_at];
  uint64_t elements = elements_in_memory(&r->description, r->subject), room = 1;
  for (int i = 0; i < memory[1]; i++) room *= memory[2 + i];
  bool is_dense = memory[0] == WHOLE_DATASET || room == elements;
  size_t bytes = is_dense ? elements * fields[r->description.type_at + TYPE_BYTES] : 0;
  if (r->call->function->activity == READING) note_read(buffer, r->timing.work.decompressed_bytes ? bytes : 0);
  else if (is_echo(buffer, bytes)) fields[r->description.buffer_at + BUFFER_PAGES] = ECHOED_PAGES;
}

/* add_results adds the fields that are known only after a transfer has succeeded. list is the transfer list that it
 * used. It returns with the lock held, so that writing the record need not take it again. */
static void add_results(struct record *r, hid list, const void *buffer) {
  struct description *d = &r->description;
  int64_t *fields = d->fields.values;
  if (r->subject->file->shared) note_mode(r->call->h, list, &fields[d->transfer_at]);
  if (r->subject->facts.storage & STORAGE_FILTERED && buffer && !d->has_pointers) follow_echoes(r, buffer);
  bool is_sampled = r->call->function->activity == WRITING && !d->has_pointers && !is_on(NO_SAMPLE);
  struct written data = {buffer, fields[d->type_at + TYPE_BYTES], &fields[d->selection_at],
                         is_sampled ? elements_in_memory(d, r->subject) : 0};
  take_lock();
  if (is_sampled) note_sample(d, sample_write(r->subject, data));
}

static word on_single_transfer(struct call *c) {
  word *a = c->arguments;
  struct object *o = find_dataset(c->h, a[DATASET]);
  if (!o) return untouched(c);
  struct record r;
  begin_transfer(&r, c, o);
  hid given = a[LIST];
  a[LIST] = tuned_transfer(c->h, given, o->file->shared);
  word status = make_call(&r, NULL);
  bool completes = r.described && (int)status >= 0;
  if (completes) add_results(&r, a[LIST], (const void *)a[BUFFER]);
  end_call(&r, (int)status >= 0, NULL);
  if (completes) drop_lock();
  release(c->h, a[LIST], given, (int)status < 0);
  return status;
}

/* record_members divides the time of a call on several datasets among its transfers, by their elements in memory. They
 * are described after the call, and written under one lock, so that no other thread's record comes between them. */
static void record_members(const struct record *whole, hid given_list) {
  static uint64_t batches;
  const word *a = whole->call->arguments + 1;
  size_t count = whole->call->arguments[0], described = 0;
  struct record *members = allocate(count * sizeof *members);
  struct call one = *whole->call;
  double elements = 0;
  for (size_t i = 0; i < count; i++) {
    for (int place = DATASET; place <= BUFFER; place++)
      one.arguments[place] = place == LIST ? given_list : ((const word *)a[place])[i];
    struct object *o = find_dataset(one.h, one.arguments[DATASET]);
    if (!o) continue;
    struct record *r = &members[described];
    begin_transfer(r, &one, o);
    if (!r->described) continue;
    add_results(r, a[LIST], (const void *)one.arguments[BUFFER]);
    drop_lock();
    elements += r->timing.ns = 1 + elements_in_memory(&r->description, o);
    described++;
  }
  uint64_t batch = ADD(batches, 1) + 1, end_ns = whole->timing.end_ns - whole->timing.ns;
  take_lock();
  for (struct record *r = members; r < members + described; r++) {
    const struct work *w = &whole->timing.work;
    double share = r->timing.ns / elements;
    uint64_t ns = whole->timing.ns * share;
    r->timing = (struct timing){.end_ns = end_ns += ns, .ns = ns};
    r->timing.work = (struct work){w->storage_ns * share, w->requests * share, w->storage_bytes * share,
                                   w->compressing_ns * share, w->compressed_bytes * share,
                                   w->decompressing_ns * share, w->decompressed_bytes * share};
    r->description.fields.values[FIELD_BATCH] = batch;
    end_call(r, true, NULL);
  }
  drop_lock();
  free(members);
}

/* A call on several datasets that fails is not recorded, since its arguments cannot be trusted. */
static word on_several_transfers(struct call *c) {
  word *a = c->arguments + 1;
  const hid *datasets = (const hid *)a[DATASET];
  struct object *first = c->arguments[0] && datasets ? find_dataset(c->h, datasets[0]) : NULL;
  if (!first) return untouched(c);
  struct record whole = {.call = c, .subject = first};
  hid given = a[LIST];
  a[LIST] = tuned_transfer(c->h, given, first->file->shared);
  word status = make_call(&whole, NULL);
  if ((int)status >= 0 && is_recording()) record_members(&whole, given);
  release(c->h, a[LIST], given, (int)status < 0);
  return status;
}

word on_transfer(struct call *c) {
  return c->function->traits & MULTI ? on_several_transfers(c) : on_single_transfer(c);
}

/* describe_chunk gives a direct call the fields of a transfer of the part of its chunk that lies in the dataset. */
static void describe_chunk(struct description *d, struct object *o, const extent *corner) {
  const struct dataset_facts *facts = current_facts(o);
  struct fields *f = &d->fields;
  int rank = corner ? facts->rank : 0;
  extent block[MAX_DIMS], ones[MAX_DIMS];
  for (int i = 0; i < rank; i++) {
    extent left = facts->dims[i] > corner[i] ? facts->dims[i] - corner[i] : 0;
    block[i] = facts->storage & STORAGE_CHUNKED ? facts->chunk[i] : 1;
    block[i] = block[i] < left ? block[i] : left;
    ones[i] = 1;
  }
  add_fields(f, (extent[]){handle_of(o), 0, facts->element_bytes, facts->members, ALL, rank}, 6);
  add_fields(f, block, rank);
  add_fields(f, (extent[]){rank ? REGULAR : ALL, rank}, 2);
  const extent *parts[] = {facts->dims, corner, ones, ones, block};
  for (size_t i = 0; i < COUNT(parts); i++) add_fields(f, parts[i], rank);
  d->buffer_at = f->count + LIST_FIELDS;
  add_fields(f, (extent[LIST_FIELDS + BUFFER_FIELDS]){0}, LIST_FIELDS + BUFFER_FIELDS);
}

word on_chunk_transfer(struct call *c) {
  const word *a = c->arguments;
  bool writes = c->function->activity == WRITING;
  struct object *o = find_dataset(c->h, a[DATASET]);
  struct stored_chunk written = {a[2], a[4], (const void *)a[5]};
  if (!o) return untouched(c);
  const char *objection = objection_to(o, writes ? &written : NULL);
  if (objection) {
    fprintf(stderr, "hdf5lab: %s is refused for %s, since %s; create and use the file without chunk, layout and "
                    "compression\n", c->function->name, o->path[0] ? o->path : "a dataset", objection);
    return -1;
  }
  /* Without a buffer, H5Dread_chunk2 only tells the size. */
  if (!writes && !a[4]) return untouched(c);
  struct record r;
  struct description *d = &r.description;
  if (begin_record(&r, c, o)) describe_chunk(d, o, (const extent *)a[writes ? 3 : 2]);
  word status = make_call(&r, NULL);
  if (r.described && writes && (int)status >= 0) {
    if (!is_on(NO_SAMPLE)) note_sample(d, sample_chunk(o, written.data, written.bytes));
    d->fields.values[d->buffer_at + BUFFER_STORED_BYTES] = written.bytes;
    d->fields.values[d->buffer_at + BUFFER_SKIPPED_FILTERS] = written.skipped_filters;
  }
  end_call(&r, (int)status >= 0, NULL);
  return status;
}
