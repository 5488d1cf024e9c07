#include "objects.h"

#include <stdlib.h>
#include <string.h>

#include "stream.h"

/* HDF5 numbers its identifiers in order, so they spread evenly over the buckets. */
enum { BUCKETS = 1 << 14 };
static struct object *buckets[BUCKETS];
static struct file *files;
uint64_t structure_changes;
static uint64_t serials, removals;

/* One bit for each handle that is in use. Handle 0 stands for none. */
static uint64_t *handles;
static size_t handle_words, first_free_word;

void give_handle(struct object *o) {
  take_lock();
  if (!o->handle || o->is_alias) {
    while (first_free_word < handle_words && handles[first_free_word] == UINT64_MAX) first_free_word++;
    if (first_free_word == handle_words) {
      handles = realloc(handles, ++handle_words * sizeof *handles);
      if (!handles) give_up("out of memory");
      handles[first_free_word] = first_free_word == 0;
    }
    int bit = __builtin_ctzll(~handles[first_free_word]);
    handles[first_free_word] |= 1ull << bit;
    o->handle = first_free_word * 64 + bit;
  }
  o->is_alias = false;
  o->handle_of = trace_number;
  drop_lock();
}

static void free_handle(size_t handle) {
  handles[handle / 64] &= ~(1ull << handle % 64);
  if (handle / 64 < first_free_word) first_free_word = handle / 64;
}

uint32_t key_of(const char *name) {
  uint32_t key = 0;
  for (; name && *name; name++)
    if (*name < '0' || *name > '9') key = key * 16777619 ^ (unsigned char)*name;
  return key;
}

/* place_of returns the link that leads to an object, or the one at the end of its bucket. It needs the lock. */
static struct object **place_of(const struct hdf5 *h, hid id) {
  struct object **place = &buckets[(uint64_t)id % BUCKETS];
  while (*place && ((*place)->id != id || (*place)->library != h)) place = &(*place)->next;
  return place;
}

static void remove_at(struct object **place) {
  struct object *o = *place;
  *place = o->next;
  STORE(removals, removals + 1);
  if (o->file && --o->file->users == 0) {
    struct file **link = &files;
    while (*link != o->file) link = &(*link)->next;
    *link = o->file->next;
    free(o->file->path);
    free(o->file);
  }
  if (o->handle && !o->is_alias) free_handle(o->handle);
  free(o->path);
  free(o->members);
  free(o->hints);
  free(o);
}

/* The result of the thread's last lookup stays valid until an object is removed. */
struct object *known_object(const struct hdf5 *h, hid id) {
  static PER_THREAD struct lookup {
    const struct hdf5 *library;
    hid id;
    uint64_t removals;
    struct object *object;
  } last;
  if (last.object && last.id == id && last.library == h && last.removals == LOAD(removals)) return last.object;
  take_lock();
  last = (struct lookup){h, id, removals, *place_of(h, id)};
  drop_lock();
  return last.object;
}

/* join_path drops empty parts and dots. A name is known only if it starts at the root or at a known parent. */
char *join_path(const char *parent, const char *name) {
  if (!name || (name[0] != '/' && !parent[0])) return allocate(1);
  char *path = allocate(strlen(parent) + strlen(name) + 3), *end = path;
  if (name[0] != '/' && parent[1]) end = stpcpy(path, parent);
  for (size_t length; *name; name += length + (name[length] == '/')) {
    length = strcspn(name, "/");
    if (length == 0 || (length == 1 && name[0] == '.')) continue;
    *end++ = '/';
    end = mempcpy(end, name, length);
  }
  if (end == path) *end = '/';
  return path;
}

static void set_path(struct object *o, char *path) {
  o->path = path;
  o->key = key_of(path);
  if (o->file) o->identity = path[0] ? hash_bytes(o->file->name_hash, path, strlen(path)) : mix(ADD(serials, 1) + 1);
}

static struct object *insert(const struct hdf5 *h, hid id, struct file *file, char *path) {
  struct object *o = allocate(sizeof *o);
  o->library = h;
  o->id = id;
  o->file = file;
  if (path) set_path(o, path);
  take_lock();
  if (file && file->users++ == 0) {
    file->serial = ADD(serials, 1);
    file->next = files;
    files = file;
  }
  struct object **place = place_of(h, id);
  if (*place) remove_at(place);
  o->next = *place;
  *place = o;
  drop_lock();
  return o;
}

struct object *add_file(const struct hdf5 *h, hid id, struct file file) {
  return insert(h, id, memcpy(allocate(sizeof file), &file, sizeof file), join_path("", "/"));
}

struct object *add_object(const struct hdf5 *h, hid id, const struct object *parent, const char *name) {
  return insert(h, id, parent->file, join_path(parent->path, name));
}

void name_object(struct object *o, const struct object *parent, const char *name) {
  char *path = join_path(parent->path, name);
  free(o->path);
  set_path(o, path);
}

/* ask_path can make HDF5 search the file. */
static char *ask_path(const struct hdf5 *h, hid id) {
  char name[PATH_MAX] = "";
  ssize_t length = h->H5Iget_name(id, name, sizeof name);
  return join_path("", length > 0 && length < PATH_MAX ? name : NULL);
}

struct object *find_object(const struct hdf5 *h, hid id) {
  struct object *o = known_object(h, id);
  if (o) return o->file ? o : NULL;
  int type = h->H5Iget_type(id);
  if (type != H_FILE && type != H_GROUP && type != H_DATASET) return NULL;
  char name[PATH_MAX] = "";
  h->H5Fget_name(id, name, sizeof name);
  uint64_t name_hash = hash_text(0, name);
  take_lock();
  struct file *file = files;
  while (file && file->name_hash != name_hash) file = file->next;
  drop_lock();
  if (!file) {
    /* Its access list was not seen, so it may have collective reads. */
    file = allocate(sizeof *file);
    *file = (struct file){realpath(name, NULL), name_hash, .collective_reads = h->H5Pset_dxpl_mpio,
                          .largest_bytes = __builtin_inf()};
  }
  return insert(h, id, file, type == H_FILE ? join_path("", "/") : file->shared ? allocate(1) : ask_path(h, id));
}

struct object *find_committed(const struct hdf5 *h, hid type, const struct object *in_same_file) {
  struct object *o = known_object(h, type);
  if (o || !in_same_file || h->H5Iget_type(type) != H_DATATYPE || h->H5Tcommitted(type) <= 0) return o;
  char *path = ask_path(h, type);
  if (path[0]) return insert(h, type, in_same_file->file, path);
  free(path);
  return NULL;
}

void add_list(const struct hdf5 *h, hid list, const char *members, const char *hints) {
  struct object *o = insert(h, list, NULL, NULL);
  o->members = strdup(members);
  o->hints = strdup(hints);
}

struct object *list_object(const struct hdf5 *h, hid list) {
  if (!known_object(h, list)) add_list(h, list, "", "");
  return known_object(h, list);
}

void forget_object(const struct hdf5 *h, hid id) {
  take_lock();
  struct object **place = place_of(h, id);
  if (*place) remove_at(place);
  drop_lock();
}

/* h may be NULL, for all libraries. */
void forget_objects(const struct hdf5 *h) {
  take_lock();
  for (int i = 0; i < BUCKETS; i++) {
    for (struct object **place = &buckets[i]; *place;) {
      if (!h || (*place)->library == h) remove_at(place);
      else place = &(*place)->next;
    }
  }
  drop_lock();
}
