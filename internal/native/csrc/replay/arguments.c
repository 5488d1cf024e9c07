/* Makes the arguments of a call from its fields. */
#include "replay.h"

#include <inttypes.h>
#include <stdlib.h>

char *take_name(struct call *c) {
  const int64_t *fields = take(c, 2);
  const struct definition *d = definition(fields[0]);
  if (!d) return NULL;
  size_t before = strlen(d->bytes), room = d->size + 2 * NAME_WIDTHS;
  char *name = memcpy(allocate(room), d->bytes, before);
  if (fields[1] >= NAME_WIDTHS)
    snprintf(name + before, room - before, "%0*" PRId64 "%s", (int)(fields[1] % NAME_WIDTHS),
             fields[1] / NAME_WIDTHS - 1, d->bytes + before + (before < d->size));
  return name;
}

static char *take_own_name(struct call *c, struct arguments *a) {
  char **place = a->names;
  while (*place) place++; /* no function has more names than there is room for */
  return *place = take_name(c);
}

static word take_object(struct call *c, struct arguments *a) {
  int64_t handle = *take(c, 1);
  const struct object *o = object_at(handle);
  bool is_first = !a->subject.id && !a->lacks_object;
  if (is_first) a->subject = *o;
  if (!o->id && handle) a->lacks_object = true;
  else if (!o->id && is_first && c->function->letters[0] == 'o') a->obstacle = "its object was not seen to be opened";
  return o->id;
}

hid decode_type(const char *bytes, size_t size) {
  return h.H5Tdecode2 ? h.H5Tdecode2(bytes, size) : h.H5Tdecode(bytes);
}

/* A transfer's type without a definition is the dataset's own. */
static word take_type(struct call *c, struct arguments *a) {
  const int64_t *fields = take(c, TYPE_FIELDS);
  struct definition *d = definition(fields[TYPE_DEFINITION]);
  if (!fields[TYPE_DEFINITION] && fields[TYPE_BYTES] > 0 && h.H5Iget_type(a->subject.id) == H_DATASET) {
    a->type = a->own_type = h.H5Dget_type(a->subject.id);
    a->own_layout = layout_of(a->type);
    a->layout = &a->own_layout;
    return a->type;
  }
  if (d && !d->made) {
    d->made = decode_type(d->bytes, d->size);
    d->is_type = true;
    free_layout(&d->layout);
    d->layout = d->made > 0 ? layout_of(d->made) : (struct layout){0};
  }
  if (!d || !d->is_type || d->made <= 0) {
    if (!a->lacks_object) a->obstacle = "its type cannot be decoded";
    return -1;
  }
  a->layout = &d->layout;
  return a->type = d->made;
}

static word take_file(struct call *c, struct arguments *a) {
  const struct mapping *file = a->subject.file = mapping_of(take_own_name(c, a));
  take(c, 1);
  if (!file) a->obstacle = "its file has no place in the replay";
  return file ? (word)file->replayed : 0;
}

static word take_space(struct call *c, struct arguments *a, char letter) {
  const int64_t *fields = &c->fields[c->taken];
  int which = a->selection_count;
  hid space = letter == 'e' ? (a->space = take_extent(c)) : (a->selections[which] = take_selection(c, which)).space;
  if (letter == 'S') a->selection_count++;
  /* The members of a batch need their spaces at the same time. */
  if (letter == 'S' && space > 0 && c->fields[FIELD_BATCH])
    space = a->copied_spaces[which] = a->selections[which].space = h.H5Scopy(space);
  if (space >= 0) return space;
  a->obstacle = fields[letter == 'S'] == UNFOLLOWED_RANK
                    ? "its dataspace has over 8 dimensions, or was not seen"
                    : "its selection has over a million parts, or is irregular and has an offset";
  return -1;
}

/* memory_of returns the dataspace that gives the buffer its shape. */
static struct selection memory_of(struct arguments *a, hid (*get_space)(hid)) {
  for (int i = 0; i < a->selection_count; i++)
    if (a->selections[i].space != H_ALL) return a->selections[i];
  a->space = get_space(a->subject.id);
  uint64_t elements = a->space > 0 ? h.H5Sget_simple_extent_npoints(a->space) : 0;
  return (struct selection){a->space, elements, elements, NULL};
}

static word take_buffer(struct call *c, struct arguments *a, char letter) {
  bool writes = letter == 'v' || (letter == 'b' && c->function->activity == WRITING);
  int64_t of_attribute[BUFFER_FIELDS] = {[BUFFER_MEAN_LENGTH] = letter == 'v' ? *take(c, 1) : 0};
  const int64_t *fields = letter == 'b' ? take(c, BUFFER_FIELDS) : of_attribute;
  if (a->obstacle || a->lacks_object || c->function->kind == TRANSFERS_CHUNK) return (word)fields;
  struct selection memory = memory_of(a, letter == 'b' ? h.H5Dget_space : h.H5Aget_space);
  void *buffer = writes ? buffer_to_write(a->layout, memory.elements, memory.selected, fields)
                        : buffer_to_read(a->layout, memory.elements, fields[BUFFER_PAGES]);
  size_t bytes = memory.elements * a->layout->size;
  if (buffer && writes && a->layout->kind == REFERENCE && a->layout->size == sizeof(uint64_t))
    fill_with_references(a->subject.file, buffer, memory.elements);
  if (buffer && c->fields[FIELD_BATCH]) buffer = a->own_buffer = memcpy(allocate(bytes + 1), buffer, bytes);
  if (!buffer) a->obstacle = "its buffer does not fit into memory";
  if (!writes && a->layout->has_pointers) a->pointers = buffer;
  a->memory = memory.space;
  return (word)buffer;
}

static word take_cache_config(struct call *c, struct arguments *a) {
  const struct definition *d = definition(*take(c, 1));
  struct cache_config *config = a->own_buffer = allocate(sizeof *config);
  if (d && d->size == H_CACHE_CONFIG_BYTES) memcpy(config, d->bytes, d->size);
  config->reports = config->opens_trace = false;
  return (word)config;
}

static __thread int64_t callbacks_left;

static int stop_as_recorded(void) { return --callbacks_left <= 0; }

static word checked_list(struct arguments *a, hid list) {
  if (list < 0) a->obstacle = "one of its property lists cannot be decoded";
  return list;
}

static word take_argument(struct call *c, struct arguments *a, char letter) {
  static __thread _Alignas(max_align_t) char answer[64 << 10];
  word value;
  switch (letter) {
  case 'o': return take_object(c, a);
  case 's': return (word)take_own_name(c, a);
  case 'f': return take_file(c, a);
  case 'i':
  case 'l': return *take(c, 1);
  case 't': return take_type(c, a);
  case 'T': {
    hid committed = object_at(*take(c, 1))->id, decoded = take_type(c, a);
    return committed ? committed : decoded;
  }
  case 'p':
  case 'P': return checked_list(a, list_of(*take(c, 1), letter == 'P'));
  case 'd': return checked_list(a, take_transfer_list(c));
  case 'a': return a->access = take_file_access(c, &a->obstacle);
  case 'e':
  case 'S': return take_space(c, a, letter);
  case 'D':
    value = *take(c, 1) % H_MAX_RANK;
    return (word)memcpy(a->dims, take(c, value), value * sizeof *a->dims);
  case 'c': callbacks_left = *take(c, 1); return (word)stop_as_recorded;
  case 'C': return take_cache_config(c, a);
  case 'R':
  case 'q':
    memcpy(a->reference.recorded, take(c, 2), sizeof a->reference.recorded);
    return (word)&a->reference.replayed;
  case 'x': return (word)answer;
  case 'z': return sizeof answer;
  case 'E':
  case '0': return 0;
  }
  return take_buffer(c, a, letter);
}

void take_arguments(struct call *c, struct arguments *a) {
  for (const char *letter = c->function->letters; *letter && *letter != '>'; letter++)
    a->values[a->count++] = take_argument(c, a, *letter);
  a->reference.file = a->subject.file;
}

void release_arguments(struct arguments *a) {
  hid spaces[] = {a->space, a->copied_spaces[0], a->copied_spaces[1]};
  for (size_t i = 0; i < COUNT(spaces); i++)
    if (spaces[i] > 0) h.H5Sclose(spaces[i]);
  if (a->own_type > 0) h.H5Tclose(a->own_type);
  if (a->access > 0) HOOKED(H5Pclose)(a->access);
  for (size_t i = 0; i < COUNT(a->names); i++) free(a->names[i]);
  free_layout(&a->own_layout);
  free(a->own_buffer);
}
