#include "arguments.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "datasets.h"
#include "fill_value.h"
#include "paths.h"
#include "python.h"
#include "spaces.h"

int handle_of(struct object *o) {
  if (!o) return 0;
  if (o->handle_of == trace_number) return o->handle;
  give_handle(o);
  struct fields f;
  start_fields(&f, o->library->index);
  f.values[FIELD_RESULT] = o->handle;
  add_name(&f, o->file->path ? o->file->path : "");
  add_name(&f, o->path);
  write_call(&own_adopt, 0, &f, NULL);
  return o->handle;
}

typedef int encoder(const struct hdf5 *h, hid id, void *buffer, size_t *size);

static int encode_type(const struct hdf5 *h, hid id, void *buffer, size_t *size) {
  return h->H5Tencode(id, buffer, size);
}

static int encode_list(const struct hdf5 *h, hid id, void *buffer, size_t *size) {
  return h->H5Pencode2 ? h->H5Pencode2(id, buffer, size, H_DEFAULT) : h->H5Pencode(id, buffer, size);
}

/* H5Pencode ignores the size of its buffer, so it is first called to get the size. */
static int64_t define_encoded(const struct hdf5 *h, hid id, encoder *encode, uint64_t *hash) {
  size_t size = 0;
  if (encode(h, id, NULL, &size) < 0) return -1;
  char *bytes = allocate(size + 1);
  int64_t number = encode(h, id, bytes, &size) < 0 ? -1 : define(bytes, size);
  if (hash) *hash = hash_bytes(size, bytes, size);
  free(bytes);
  return number;
}

/* h5py passes one link access list to every lookup, and encoding that list takes longer than the lookup. So link lists
 * are cached, and every function that changes one is hooked. Dataset access lists cannot be cached: H5Pset_chunk_cache
 * takes a floating-point number, so it cannot be hooked. */
static PER_THREAD struct known_list {
  const struct hdf5 *library;
  hid id;
  uint64_t hash, changes;
} lists[4];
static uint64_t list_changes;

void forget_lists(void) { ADD(list_changes, 1); }

/* A link list is recognised by its properties, since looking its class up would wait for the loader. */
static bool is_link_list(const struct hdf5 *h, hid list) {
  return h->H5Pexist(list, "intermediate_group") > 0 ||
         (h->H5Pexist(list, "max soft links") > 0 && h->H5Pexist(list, "rdcc_nbytes") == 0);
}

static int64_t define_list(const struct hdf5 *h, hid list) {
  struct known_list *known = &lists[(uint64_t)list % COUNT(lists)], now = {h, list, 0, LOAD(list_changes)};
  bool is_same = known->id == list && known->library == h && known->changes == now.changes;
  int64_t number = is_same ? recent_definition(known->hash) : 0;
  if (number) return number;
  if (h->H5Iget_type(list) < 0) return -1;
  if ((number = define_encoded(h, list, encode_list, &now.hash)) > 0 && is_link_list(h, list)) *known = now;
  return number;
}

static void add_list_field(struct fields *f, const struct hdf5 *h, hid list) {
  add_field(f, list == H_DEFAULT ? 0 : define_list(h, list));
}

static int64_t define_creation_list(const struct hdf5 *h, hid list) {
  size_t size = 0;
  if (list == H_DEFAULT) return 0;
  if (h->H5Iget_type(list) < 0 || encode_list(h, list, NULL, &size) < 0) return -1;
  char *bytes = allocate(size + 1);
  bool is_encoded = encode_list(h, list, bytes, &size) >= 0;
  struct fill_value fill = is_encoded ? fill_value_in(bytes, size) : (struct fill_value){0};
  const char *text = NULL;
  if (fill.is_string_pointer) memcpy(&text, fill.bytes, sizeof text);
  if (text) {
    memcpy(fill.bytes, &size, sizeof size);
    if (!(bytes = realloc(bytes, size + strlen(text) + 1))) give_up("out of memory");
    size = stpcpy(bytes + size, text) + 1 - bytes;
  }
  int64_t number = is_encoded ? define(bytes, size) : -1;
  free(bytes);
  return number;
}

/* A cache of recent datatypes. A program may change the size of a string or a compound type between two uses, but not
 * that of a number. */
static PER_THREAD struct known_type {
  hid id;
  uint64_t hash;
  uint32_t size, epoch;
  int16_t members;
  int8_t library, class;
  bool has_pointers;
} types[4];
static uint32_t epoch;

void forget_types(void) { ADD(epoch, 1); }

static bool has_pointers(const struct hdf5 *h, hid type, int class) {
  bool found = class == H_VLEN || class == H_REFERENCE || (class == H_STRING && h->H5Tis_variable_str(type) > 0);
  int parts = class == H_COMPOUND ? h->H5Tget_nmembers(type) : class == H_ARRAY;
  for (int i = 0; i < parts && !found; i++) {
    hid part = class == H_COMPOUND ? h->H5Tget_member_type(type, i) : h->H5Tget_super(type);
    found = has_pointers(h, part, h->H5Tget_class(part));
    h->H5Tclose(part);
  }
  return found;
}

static const struct known_type *add_type(struct fields *f, const struct hdf5 *h, hid type) {
  struct known_type *t = &types[(uint64_t)type % COUNT(types)];
  bool is_number = t->class == H_INTEGER || t->class == H_FLOAT;
  uint32_t now = LOAD(epoch);
  bool same =
      t->id == type && t->library == h->index && t->epoch == now && (is_number || h->H5Tget_size(type) == t->size);
  int64_t number = same ? recent_definition(t->hash) : 0;
  if (!number && h->H5Iget_type(type) != H_DATATYPE) {
    *t = (struct known_type){0};
  } else if (!number) {
    int class = h->H5Tget_class(type);
    *t = (struct known_type){type, 0, h->H5Tget_size(type), now, class == H_COMPOUND ? h->H5Tget_nmembers(type) : 0,
                             h->index, class, has_pointers(h, type, class)};
    number = define_encoded(h, type, encode_type, &t->hash);
  }
  add_field(f, number);
  add_field(f, t->size);
  add_field(f, t->members);
  return t;
}

const char *path_of_file(const char *name, bool shared) {
  size_t prefix = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");
  return shared && prefix > 1 && name[prefix] == ':' && access(name, F_OK) != 0 ? name + prefix + 1 : name;
}

static uint8_t opened_files[4096];

bool was_opened(const char *path) {
  uint64_t bit = hash_text(0, path) % (8 * sizeof opened_files);
  return LOAD(opened_files[bit / 8]) & 1 << bit % 8;
}

/* h5py names a file object by its repr, as in <_io.BufferedReader name='data.h5'>. */
static const char *name_in_file_object(const char *name, char *room) {
  const char *start = strstr(name, " name='"), *end = strrchr(name, '\'');
  if (name[0] != '<' || !start || end <= (start += strlen(" name='"))) return name;
  snprintf(room, PATH_MAX, "%.*s", (int)(end - start), start);
  return room;
}

static void add_file_name(struct fields *f, const char *name, enum driver driver) {
  char path[PATH_MAX], unwrapped[PATH_MAX];
  bool shared = driver == MPI_DRIVER;
  if (name && driver == OTHER_DRIVER) name = name_in_file_object(name, unwrapped);
  struct stat status;
  const char *found = name && locate(AT_FDCWD, path_of_file(name, shared), true, path) ? path : name;
  uint64_t bit = hash_text(0, found) % (8 * sizeof opened_files);
  __atomic_fetch_or(&opened_files[bit / 8], 1 << bit % 8, __ATOMIC_RELAXED);
  add_name(f, found);
  add_field(f, found && stat(found, &status) == 0 ? status.st_size : -1);
}

void record_renaming(const char *from, const char *to) {
  struct fields f;
  start_fields(&f, 0);
  add_name(&f, from);
  add_name(&f, to);
  write_call(&own_rename, 0, &f, &(struct timing){.end_ns = now_ns()});
}

/* define_members describes the files of the multi driver. It has a line for each kind of content: the kind whose file
 * it is in, its first address, and its name. */
static int64_t define_members(const struct hdf5 *h, hid list) {
  int map[H_MEMORY_KINDS];
  char *names[H_MEMORY_KINDS] = {0}, text[H_MEMORY_KINDS * 300] = "", *end = text;
  uint64_t addresses[H_MEMORY_KINDS];
  if (h->H5Pget_fapl_multi(list, map, NULL, names, addresses, NULL) < 0) return 0;
  for (int i = 0; i < H_MEMORY_KINDS; i++) {
    end += sprintf(end, "%d %llu %.255s\n", map[i], (unsigned long long)addresses[i], names[i] ? names[i] : "");
    free(names[i]);
  }
  return define(text, end - text);
}

/* H5Pencode leaves out the driver of a file access list, so the driver is recorded in fields of its own. */
static void add_file_access(struct fields *f, const struct hdf5 *h, hid list) {
  enum driver driver = driver_of(h, list);
  const struct object *known = driver == MPI_DRIVER ? known_object(h, list) : NULL;
  bool collective = false;
  if (driver == MPI_DRIVER && list != H_DEFAULT) h->H5Pget_all_coll_metadata_ops(list, &collective);
  add_list_field(f, h, list);
  add_field(f, driver);
  add_field(f, known ? define(known->members, strlen(known->members)) : 0);
  if (driver > OTHER_DRIVER) list = list_or_default_access(h, list);
  if (driver == MULTI_DRIVER) add_field(f, define_members(h, list));
  else add_field(f, known ? define(known->hints, strlen(known->hints)) : 0);
  add_field(f, collective);
  size_t increment = 0;
  extent member_bytes = 0;
  bool has_backing_store = false;
  if (driver == CORE_DRIVER) h->H5Pget_fapl_core(list, &increment, &has_backing_store);
  if (driver == FAMILY_DRIVER) h->H5Pget_fapl_family(list, &member_bytes, NULL);
  add_field(f, increment + member_bytes);
  add_field(f, has_backing_store);
}

/* Most transfer lists set only the MPI-IO mode. A list with other properties is encoded once after each change. */
static void add_transfer_list(struct fields *f, const struct hdf5 *h, hid list, bool shared) {
  struct object *known = list == H_DEFAULT ? NULL : known_object(h, list);
  int64_t *fields = memset(&f->values[f->count], 0, LIST_FIELDS * sizeof *fields);
  f->count += LIST_FIELDS;
  int mode = 0;
  if (list != H_DEFAULT && shared) h->H5Pget_dxpl_mpio(list, &mode);
  fields[LIST_ASKED_MODE] = mode;
  if (!known || !known->is_changed) return;
  uint64_t hash = LOAD(known->list_hash);
  if (!hash || !(fields[LIST_DEFINITION] = recent_definition(hash))) {
    fields[LIST_DEFINITION] = define_encoded(h, list, encode_list, &hash);
    STORE(known->list_hash, hash);
  }
}

/* The metadata cache's log is left out: a replay must not write it, and the bytes after the end of its name are
 * undefined. */
static void add_cache_config(struct fields *f, const struct cache_config *given) {
  struct cache_config kept = {0};
  if (given) memcpy(&kept, given, H_CACHE_CONFIG_BYTES);
  kept.reports = kept.opens_trace = kept.closes_trace = false;
  memset(kept.trace_name, 0, sizeof kept.trace_name);
  add_field(f, define(&kept, H_CACHE_CONFIG_BYTES));
}

/* An old reference to a region has 12 bytes: the address of a heap, and an index in it. */
void read_reference(int64_t *fields, const void *reference, bool is_old_region) {
  fields[0] = fields[1] = 0;
  if (reference) memcpy(fields, reference, sizeof *fields + (is_old_region ? sizeof(uint32_t) : 0));
}

static uint64_t elements_of(const int64_t *selection) {
  int rank = selection[1];
  const int64_t *dims = selection + 2;
  uint64_t elements = selection[0] == ALL ? rank >= 0 : selection[0] == REGULAR;
  for (int i = 0; i < rank && selection[0] == ALL; i++) elements *= dims[i];
  for (int i = 0; i < rank && selection[0] == REGULAR; i++) elements *= dims[3 * rank + i] * dims[4 * rank + i];
  return elements;
}

/* mean_length looks at the first elements of a buffer of strings or sequences. It is 0 for any other. */
static int64_t mean_length(const struct known_type *t, const void *buffer, uint64_t elements) {
  enum { MOST_LOOKED_AT = 1024 };
  if (!t || !t->has_pointers || !buffer || (t->class != H_STRING && t->class != H_VLEN)) return 0;
  uint64_t total = 0, count = elements < MOST_LOOKED_AT ? elements : MOST_LOOKED_AT;
  for (uint64_t i = 0; i < count; i++) {
    const char *text = t->class == H_STRING ? ((const char *const *)buffer)[i] : NULL;
    total += t->class == H_VLEN ? ((const size_t *)buffer)[2 * i] : text ? strlen(text) : 0;
  }
  return count ? (total + count / 2) / count : 0;
}

/* A read into memory that was never touched also pays for its page faults. */
static enum pages page_state_of(const char *buffer, uint64_t bytes) {
  enum { LEAST_BYTES = 128 << 10 };
  unsigned char resident = 1;
  if (bytes >= LEAST_BYTES)
    mincore((void *)((uintptr_t)(buffer + bytes / 2) & -(uintptr_t)sysconf(_SC_PAGESIZE)), 1, &resident);
  if (resident & 1) return USED_PAGES;
  return bytes >= HUGE_PAGES_FROM_BYTES && has_python() ? FRESH_HUGE_PAGES : FRESH_PAGES;
}

uint64_t elements_in_memory(const struct description *d, struct object *dataset) {
  const int64_t *selection = &d->fields.values[d->selection_at];
  if (selection[0] == WHOLE_DATASET && selection[2] == WHOLE_DATASET)
    return dataset ? current_facts(dataset)->elements : 0;
  return selection[0] == WHOLE_DATASET ? elements_of(selection + 2) * (selection[2] == ALL) : elements_of(selection);
}

static void add_buffer(struct description *d, const struct known_type *type, const void *buffer, bool writes,
                       struct object *dataset) {
  int64_t *fields = memset(&d->fields.values[d->buffer_at = d->fields.count], 0, BUFFER_FIELDS * sizeof *fields);
  d->fields.count += BUFFER_FIELDS;
  if (!writes) fields[BUFFER_PAGES] = page_state_of(buffer, elements_in_memory(d, dataset) * type->size);
  else if (type->has_pointers && d->fields.values[d->selection_at] != REGULAR)
    fields[BUFFER_MEAN_LENGTH] = mean_length(type, buffer, elements_in_memory(d, dataset));
}

void describe_call(struct description *d, const struct hdf5 *h, const struct function *function, const word *a,
                   struct object *subject) {
  struct fields *f = &d->fields;
  const struct known_type *type = NULL;
  const char *letters = function->letters;
  f->count = FIELD_FIRST_ARGUMENT;
  d->selection_at = 0;
  for (const char *letter = letters; *letter && *letter != '>' && *letter != '!'; letter++, a++) {
    switch (*letter) {
    case 'o': add_field(f, handle_of(letter == letters && subject ? subject : *a ? find_object(h, *a) : NULL)); break;
    case 's': add_name(f, (const char *)*a); break;
    case 'f': add_file_name(f, (const char *)*a, driver_of(h, a[strchr(letter, 'a') - letter])); break;
    case 'T': add_field(f, handle_of(find_committed(h, *a, subject))); /* and then as any type */
      __attribute__((fallthrough));
    case 't':
      d->type_at = f->count;
      type = add_type(f, h, *a);
      d->has_pointers = type->has_pointers;
      break;
    case 'p': add_list_field(f, h, *a); break;
    case 'P': add_field(f, define_creation_list(h, *a)); break;
    case 'a': add_file_access(f, h, *a); break;
    case 'e': add_extent(f, h, *a); break;
    case 'S':
      if (!d->selection_at) d->selection_at = f->count;
      add_selection(f, h, function->kind == MAKES_OLD_REFERENCE && (int)a[-1] != H_REGION_REFERENCE ? H_ALL : *a);
      break;
    case 'd': d->transfer_at = f->count, add_transfer_list(f, h, *a, subject && subject->file->shared); break;
    case 'b': add_buffer(d, type, (const void *)*a, function->activity == WRITING, subject); break;
    case 'v': add_field(f, mean_length(type, (const void *)*a, subject ? subject->facts.elements : 0)); break;
    case 'D':
      add_field(f, subject && *a ? subject->facts.rank : 0);
      add_fields(f, (const extent *)*a, f->values[f->count - 1]);
      break;
    case 'i': add_field(f, (int)*a); break;
    case 'l': add_field(f, *a); break;
    case 'c': d->callbacks_at = f->count, add_field(f, 0); break;
    case 'C': add_cache_config(f, (const struct cache_config *)*a); break;
    case 'R':
    case 'q':
      read_reference(&f->values[d->reference_at = f->count], *letter == 'q' ? (const void *)*a : NULL,
                     *letter == 'q' && letter[-1] == 'i' && (int)a[-1] == H_REGION_REFERENCE);
      f->count += 2;
      break;
    }
  }
}
