#include "direct_chunks.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "chunk_notes.h"
#include "settings.h"

/* What the content of a stored chunk depends on. rank is 0 without chunks. A filter's level makes no difference. */
struct storage {
  int rank, filter_count, filters[H_MAX_FILTERS];
  extent chunk[H_MAX_RANK];
};

static struct storage storage_in(const struct hdf5 *h, hid creation) {
  struct storage s = {0};
  if (creation == H_DEFAULT || h->H5Pget_layout(creation) != H_CHUNKED) return s;
  s.rank = h->H5Pget_chunk(creation, H_MAX_RANK, s.chunk);
  s.filter_count = h->H5Pget_nfilters(creation);
  for (int i = 0; i < s.filter_count; i++)
    s.filters[i] = h->H5Pget_filter2(creation, i, NULL, NULL, NULL, 0, NULL, NULL);
  return s;
}

static uint64_t elements_in(const struct storage *s) {
  uint64_t elements = 1;
  for (int i = 0; i < s->rank; i++) elements *= s->chunk[i];
  return elements;
}

static bool settings_change_chunks(void) {
  return next_setting(CHUNK, NULL) || next_setting(LAYOUT, NULL) || next_setting(COMPRESSION, NULL);
}

/* Every pattern counts, since the dataset may have been created under another name. */
static bool is_stored_as_set(const struct object *o, hid creation, const struct storage *s) {
  const struct hdf5 *h = o->library;
  bool found = false;
  if (s->rank == 0) return false;
  for (struct setting *c = NULL; !found && (c = next_setting(COMPRESSION, c));)
    found = c->value == pipeline_of(h, creation).compression;
  for (struct setting *c = NULL; !found && (c = next_setting(CHUNK, c));) {
    if (c->rank != s->rank) continue;
    extent most[H_MAX_RANK];
    hid space = h->H5Dget_space(o->id);
    found = h->H5Sget_simple_extent_dims(space, NULL, most) == s->rank;
    h->H5Sclose(space);
    for (int i = 0; found && i < s->rank; i++) found = s->chunk[i] == (c->shape[i] < most[i] ? c->shape[i] : most[i]);
  }
  return found;
}

/* The address of a dataset's header is the same under all of its names. With collective metadata reads, asking for it
 * would broadcast. */
static uint64_t address_of(const struct object *o) {
  enum { BASIC_FIELDS = 1 };
  const struct hdf5 *h = o->library;
  int (*get_info)(hid, struct object_info *, unsigned) = symbol_of(h, h->own, "H5Oget_info3");
  if (!get_info) get_info = symbol_of(h, h->own, "H5Oget_info2");
  dlerror(); /* a lookup that failed here is not the program's */
  struct object_info info;
  return get_info && !o->file->collective_reads && get_info(o->id, &info, BASIC_FIELDS) >= 0 ? info.address : 0;
}

static struct chunk_note blank_note(const struct object *o, const struct storage *s) {
  return (struct chunk_note){address_of(o), hash_bytes(0, (const char *)s, sizeof *s), UNKNOWN_CHANGE};
}

static enum chunk_change change_between(const struct storage *own, const struct storage *now) {
  /* A program that asked for no chunks has no shape to rely on. */
  if (own->rank == 0 || !memcmp(own, now, sizeof *own)) return NO_CHANGE;
  if (memcmp(own->filters, now->filters, sizeof own->filters)) return OTHER_FILTERS;
  return elements_in(own) == elements_in(now) ? OTHER_SHAPE : OTHER_SIZE;
}

void note_creation(struct object *o, hid given, hid used) {
  if (!settings_change_chunks()) return;
  struct storage own = storage_in(o->library, given), now = storage_in(o->library, used);
  o->chunk_change = change_between(&own, &now);
  if (!is_stored_as_set(o, used, &now)) return;
  struct chunk_note note = blank_note(o, &now);
  note.change = o->chunk_change;
  keep_note(o->file, note);
}

void note_creation_list(struct object *o, hid creation) {
  if (!settings_change_chunks() || o->chunk_change == NO_CHANGE) return;
  struct storage s = storage_in(o->library, creation);
  if (o->file->collective_reads && o->chunk_change == UNKNOWN_CHANGE && !is_stored_as_set(o, creation, &s))
    o->chunk_change = NO_CHANGE;
  if (s.rank == 0) return;
  add_list(o->library, creation, "", "");
  known_object(o->library, creation)->list_of = identity_of(o->file, blank_note(o, &s));
}

void note_question(const struct hdf5 *h, hid list) {
  const struct object *known = known_object(h, list);
  if (known && known->list_of) keep_asked(known->list_of);
}

enum size_check { RIGHT_SIZE, WRONG_SIZE, UNCHECKED };

/* inflated_bytes returns the size of the decompressed data, up to most + 1. It returns 0 for data that zlib cannot
 * read, and -1 without zlib. */
static int64_t inflated_bytes(const struct hdf5 *h, const void *data, size_t bytes, unsigned long most) {
  int (*uncompress)(void *, unsigned long *, const void *, unsigned long) = dlsym(h->own, "uncompress");
  void *room = uncompress ? malloc(++most) : NULL;
  int64_t size = !room ? -1 : uncompress(room, &most, data, bytes) == 0 ? (int64_t)most : 0;
  free(room);
  dlerror();
  return size;
}

/* check_size undoes the filters of a chunk as far as its size needs. */
static enum size_check check_size(const struct object *o, const struct storage *s, struct stored_chunk c) {
  enum { CHECKSUM_BYTES = 4 };
  hid type = o->library->H5Dget_type(o->id);
  int64_t wanted = elements_in(s) * o->library->H5Tget_size(type), bytes = c.bytes;
  o->library->H5Tclose(type);
  for (int i = s->filter_count - 1; i >= 0 && bytes > 0; i--) {
    if (c.skipped_filters >> i & 1) continue;
    if (s->filters[i] == H_FLETCHER32) {
      bytes -= CHECKSUM_BYTES;
      continue;
    }
    if (s->filters[i] != H_SHUFFLE && (s->filters[i] != H_DEFLATE || !c.data)) return UNCHECKED;
    if (s->filters[i] == H_DEFLATE && (bytes = inflated_bytes(o->library, c.data, bytes, wanted + CHECKSUM_BYTES)) < 0)
      return UNCHECKED;
    c.data = NULL; /* the next filter's output is not at hand */
  }
  return bytes == wanted ? RIGHT_SIZE : WRONG_SIZE;
}

static const char changed[] = "the settings changed its chunks",
                  perhaps_changed[] = "the settings may have changed its chunks";

/* A direct transfer is allowed if the program shows that it uses the changed chunk shape. A written chunk of the new
 * size shows that. Asking for the shape is a weaker sign, which has to do where no size can be checked. */
static const char *objection_with_list(struct object *o, hid creation, const struct stored_chunk *written) {
  struct storage s = storage_in(o->library, creation);
  if (s.rank == 0) return next_setting(LAYOUT, NULL) ? "the settings may have removed its chunks" : NULL;
  struct chunk_note note = blank_note(o, &s);
  if (o->chunk_change == UNKNOWN_CHANGE && find_note(o->file, &note)) o->chunk_change = note.change;
  if (o->chunk_change == UNKNOWN_CHANGE && !is_stored_as_set(o, creation, &s)) o->chunk_change = NO_CHANGE;
  bool asked = was_asked(identity_of(o->file, note));
  switch (o->chunk_change) {
  case NO_CHANGE: return NULL;
  case OTHER_SIZE: return (written ? check_size(o, &s, *written) == RIGHT_SIZE : asked) ? NULL : changed;
  case UNKNOWN_CHANGE: return asked && (!written || check_size(o, &s, *written) != WRONG_SIZE) ? NULL : perhaps_changed;
  default: return changed; /* the size of a chunk would not show a wrong shape or filter */
  }
}

const char *objection_to(struct object *o, const struct stored_chunk *written) {
  const struct hdf5 *h = o->library;
  if (!settings_change_chunks() || o->chunk_change == NO_CHANGE || h->H5Iget_type(o->id) != H_DATASET) return NULL;
  if (o->file->collective_reads) return o->chunk_change == UNKNOWN_CHANGE ? perhaps_changed : changed;
  hid creation = h->H5Dget_create_plist(o->id);
  if (creation < 0) return perhaps_changed;
  const char *objection = objection_with_list(o, creation, written);
  h->H5Pclose(creation);
  return objection;
}
