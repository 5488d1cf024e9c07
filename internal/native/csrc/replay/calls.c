/* Makes one call from its fields. The letters that count are those of calls.h, not those that the trace brings. */
#include "replay.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef intptr_t word;
typedef word any_function(word, word, word, word, word, word, word, word, word, word);

static const struct {
  const char *name, *letters;
} known[] = {
#define CALL(name, letters, handler, activity, traits) {#name, letters},
#include "../calls.h"
};

/* The open objects, by their handles. An id of 0 could not be opened. */
static struct object {
  hid id;
  const struct mapping *file;
} *objects;
static int64_t object_room;

static struct object *object_at(int64_t handle) {
  enum { MOST_HANDLES = 1 << 24 };
  if (handle < 0 || handle >= MOST_HANDLES) fail("the trace is damaged");
  if (handle >= object_room) {
    objects = realloc(objects, 2 * (handle + 1) * sizeof *objects);
    if (!objects) fail("out of memory");
    memset(objects + object_room, 0, (2 * (handle + 1) - object_room) * sizeof *objects);
    object_room = 2 * (handle + 1);
  }
  return &objects[handle];
}

static struct unreplayed {
  const char *function, *reason;
  uint64_t count;
} unreplayed[100];

static void count_unreplayed(const char *function, const char *reason) {
  struct unreplayed *u = unreplayed, *last = u + sizeof unreplayed / sizeof *u - 1;
  while (u < last && u->count && (u->function != function || u->reason != reason)) u++;
  *u = (struct unreplayed){function, reason, u->count + 1};
}

void print_unreplayed(void) {
  for (const struct unreplayed *u = unreplayed; u < unreplayed + sizeof unreplayed / sizeof *u && u->count; u++)
    dprintf(STDOUT_FILENO, "unreplayed %" PRIu64 " %.40s %s\n", u->count, u->function, u->reason);
}

/* take_name returns text that lasts for the next three names. */
static const char *take_name(struct call *c) {
  static char names[4][PATH_MAX + 32];
  static unsigned turn;
  const int64_t *fields = take(c, 2);
  const struct definition *d = definition(fields[0]);
  if (!d || fields[1] < WIDTHS) return d ? d->bytes : NULL;
  char *name = names[turn++ % 4];
  size_t before = strlen(d->bytes);
  snprintf(name, sizeof names[0], "%s%0*" PRId64 "%s", d->bytes, (int)(fields[1] % WIDTHS), fields[1] / WIDTHS - 1,
           d->bytes + before + (before < d->size));
  return name;
}

/* A reference holds an address, which differs in the replay's files. */
struct reference {
  const struct mapping *file;
  int64_t recorded, replayed[8];
};
static void *references;

static int by_recorded(const void *a, const void *b) { return memcmp(a, b, offsetof(struct reference, replayed)); }

/* The arguments of one call, and what has to be released after it. */
struct arguments {
  word values[10];
  const char *obstacle;
  bool is_left_out;
  struct object subject;
  struct definition *type;
  struct selection selections[2];
  int selection_count;
  hid space, access, own_type;
  void *pointers;
  struct reference reference;
};

static word take_object(struct call *c, struct arguments *a) {
  int64_t handle = *take(c, 1);
  const struct object *o = object_at(handle);
  if (!a->subject.id) a->subject = *o;
  if (!o->id && (handle || !a->subject.id)) a->obstacle = "its object could not be opened";
  return o->id;
}

/* In a changed trace, a transfer's type without a definition is the dataset's own. */
static word take_own_type(struct arguments *a) {
  static struct definition own = {.is_type = true};
  a->type = &own;
  a->own_type = own.made = h.H5Dget_type(a->subject.id);
  own.layout.size = h.H5Tget_size(own.made);
  return own.made;
}

static word take_type(struct call *c, struct arguments *a) {
  const int64_t *fields = take(c, 3);
  if (fields[0] == 0 && fields[1] > 0 && h.H5Iget_type(a->subject.id) == H_DATASET) return take_own_type(a);
  struct definition *d = a->type = definition(fields[0]);
  if (d && !d->made) {
    d->made = h.H5Tdecode2 ? h.H5Tdecode2(d->bytes, d->size) : h.H5Tdecode(d->bytes);
    d->is_type = true;
    free_layout(&d->layout);
    d->layout = d->made > 0 ? layout_of(d->made) : (struct layout){0};
  }
  if (d && d->is_type && d->made > 0) return d->made;
  a->obstacle = "its type cannot be decoded";
  return -1;
}

static word take_file(struct call *c, struct arguments *a) {
  const struct mapping *file = a->subject.file = mapping_of(take_name(c));
  take(c, 1);
  if (!file) a->obstacle = "its file has no place in the replay";
  return file ? (word)file->replayed : 0;
}

static hid collective_list;

static word take_transfer_list(struct call *c) {
  if (take(c, 4)[0] != H_COLLECTIVE || !h.H5Pset_dxpl_mpio) return H_DEFAULT;
  if (!collective_list) {
    collective_list = h.H5Pcreate(*(hid *)dlsym(library, "H5P_CLS_DATASET_XFER_ID_g"));
    h.H5Pset_dxpl_mpio(collective_list, H_COLLECTIVE);
  }
  return collective_list;
}

/* memory_of is the space that the buffer has the shape of. */
static struct selection memory_of(struct arguments *a, hid (*get_space)(hid)) {
  for (int i = 0; i < a->selection_count; i++)
    if (a->selections[i].space != H_ALL) return a->selections[i];
  a->space = get_space(a->subject.id);
  uint64_t elements = a->space > 0 ? h.H5Sget_simple_extent_npoints(a->space) : 0;
  return (struct selection){a->space, elements, elements};
}

static word take_buffer(struct call *c, struct arguments *a, char letter) {
  bool of_dataset = letter == 'w' || letter == 'r', writes = letter == 'w' || letter == 'v';
  uint32_t key = of_dataset ? *take(c, 1) : 0;
  int64_t detail = letter == 'u' ? USED_BEFORE : *take(c, 1);
  a->is_left_out = of_dataset && is_left_out(key, writes);
  if (a->obstacle || a->is_left_out) return 0;
  struct selection memory = memory_of(a, of_dataset ? h.H5Dget_space : h.H5Aget_space);
  const struct layout *l = &a->type->layout;
  void *buffer = writes ? buffer_to_write(l, memory.elements, memory.selected, key, detail)
                        : buffer_to_read(l, memory.elements, detail);
  if (!buffer) a->obstacle = "its buffer does not fit into memory";
  if (!writes && l->has_pointers) {
    a->pointers = buffer;
    a->selections[0] = memory;
  }
  return (word)buffer;
}

static int64_t callbacks_left;

static int stop_as_recorded(void) { return --callbacks_left <= 0; }

static word take_argument(struct call *c, struct arguments *a, char letter) {
  static char answer[64 << 10];
  static extent dims[H_MAX_RANK];
  word value;
  switch (letter) {
  case 'o': return take_object(c, a);
  case 's': return (word)take_name(c);
  case 'f': return take_file(c, a);
  case 'i':
  case 'l': return *take(c, 1);
  case 't': return take_type(c, a);
  case 'T': {
    hid committed = object_at(*take(c, 1))->id, decoded = take_type(c, a);
    return committed ? committed : decoded;
  }
  case 'p':
    value = list_of(*take(c, 1));
    if (value < 0) a->obstacle = "one of its property lists cannot be decoded";
    return value;
  case 'a': return a->access = take_file_access(c, &a->obstacle);
  case 'd': return take_transfer_list(c);
  case 'e':
  case 'S':
    if (letter == 'S') a->selections[a->selection_count] = take_selection(c, a->selection_count);
    value = letter == 'S' ? a->selections[a->selection_count++].space : (a->space = take_extent(c));
    if (value < 0) a->obstacle = "its dataspace has over 8 dimensions, or its selection is too large to record";
    return value;
  case 'D':
    value = *take(c, 1) % H_MAX_RANK;
    return (word)memcpy(dims, take(c, value), value * sizeof *dims);
  case 'c': callbacks_left = *take(c, 1); return (word)stop_as_recorded;
  case 'R':
  case 'q': a->reference.recorded = a->reference.replayed[0] = *take(c, 1); return (word)a->reference.replayed;
  case 'x': return (word)answer;
  case 'z': return sizeof answer;
  case '0': return 0;
  }
  return take_buffer(c, a, letter);
}

static const char *obstacle_in(hid creation) {
  if (creation == H_DEFAULT) return NULL;
  if (h.H5Pget_external_count(creation) > 0) return "its dataset is stored in an external file";
  for (int i = 0; i < h.H5Pget_nfilters(creation); i++)
    if (h.H5Zfilter_avail(h.H5Pget_filter2(creation, i, NULL, NULL, NULL, 0, NULL, NULL)) <= 0)
      return "its filter is not installed; set HDF5_PLUGIN_PATH";
  return NULL;
}

/* make_way removes what the recorded run has left in a file that the replay has a copy of. */
static void make_way(const struct function *f, const word *a) {
  bool creates = f->activity == CREATING && f->traits & NAMED && strchr(f->letters, '>');
  if (!strncmp(f->name, "H5Acreate", 9) || !strcmp(f->name, "H5Arename")) {
    const char *name = (const char *)a[f->letters[2] == 's' ? 2 : 1];
    if (h.H5Aexists(a[0], name) > 0) h.H5Adelete(a[0], name);
  } else if (creates || !strcmp(f->name, "H5Olink")) {
    a += !creates;
    if (h.H5Lexists(a[0], (const char *)a[1], H_DEFAULT) > 0) h.H5Ldelete(a[0], (const char *)a[1], H_DEFAULT);
  }
}

/* follow_to_copy finds the object of a recorded reference by its name in the original. */
static void follow_to_copy(struct reference *r, hid in_copy) {
  char name[PATH_MAX];
  hid original = h.H5Fopen(r->file->recorded, 0, H_DEFAULT);
  if (h.H5Rget_name(original, 0, &r->recorded, name, sizeof name) > 0) h.H5Rcreate(r->replayed, in_copy, name, 0, -1);
  h.H5Fclose(original);
}

static void prepare(const struct call *c, struct arguments *a) {
  const struct function *f = c->function;
  const struct mapping *file = a->subject.file;
  a->reference.file = file;
  if (strchr(f->letters, 'q')) {
    struct reference **made = tfind(&a->reference, &references, by_recorded);
    if (made) a->reference = **made;
    else if (file && file->kind == REPACKED) follow_to_copy(&a->reference, a->subject.id);
  } else if (!strcmp(f->name, "H5Rcreate") && a->values[3] != 0) {
    a->obstacle = "it refers to a region";
  } else if (!strncmp(f->name, "H5Dcreate", 9)) {
    a->obstacle = obstacle_in(a->values[!strcmp(f->name, "H5Dcreate2") ? 5 : strchr(f->letters, 'p') - f->letters]);
  } else if (strstr(f->letters, ">T")) {
    a->values[2] = h.H5Tcopy(a->values[2]);
  } else if (!strcmp(f->name, "H5Fcreate") && file->kind < INPUT && !(a->values[1] & H_TRUNCATE) && c->result > 0) {
    a->values[1] = H_TRUNCATE; /* the file may have been removed by a process that has no trace */
  }
  if (!a->obstacle && file && file->kind == COPY) make_way(f, a->values);
}

static void close_any(hid id) {
  if (h.H5Iget_type(id) == H_FILE) ((__typeof__(h.H5Fclose))dlsym(RTLD_DEFAULT, "H5Fclose"))(id);
  else if (h.H5Oclose(id) < 0) h.H5Aclose(id);
}

static void keep_reference(const struct reference *made) {
  struct reference **known = tfind(made, &references, by_recorded);
  if (known) **known = *made;
  else tsearch(memcpy(allocate(sizeof *made), made, sizeof *made), &references, by_recorded);
}

static void keep_result(const struct call *c, struct arguments *a, word result) {
  const struct function *f = c->function;
  if (strstr(f->letters, ">p")) h.H5Pclose(result);
  if (strstr(f->letters, ">o") && c->result < 0) close_any(result);
  if (c->result > 0)
    *object_at(c->result) = (struct object){strstr(f->letters, ">T") ? a->values[2] : result, a->subject.file};
  if (f->letters[0] == 'R') keep_reference(&a->reference);
  if (a->pointers && h.H5Dvlen_reclaim)
    h.H5Dvlen_reclaim(a->type->made, a->selections[0].space, H_DEFAULT, a->pointers);
}

static bool errors_muted;

static void start_over(void) {
  forget_made();
  forget_spaces();
  collective_list = 0;
  errors_muted = false;
  for (int64_t i = 0; i < object_room; i++) objects[i].id = 0;
}

static void make_hdf5_call(struct call *c, any_function *function) {
  const struct function *f = c->function;
  struct arguments a = {0};
  int64_t closed = f->traits & CLOSES && c->next < c->end ? *c->next : 0;
  for (int i = 0; f->letters[i] && f->letters[i] != '>'; i++) a.values[i] = take_argument(c, &a, f->letters[i]);
  if (!a.obstacle && !a.is_left_out) prepare(c, &a);
  if (!a.obstacle && !a.is_left_out) {
    const word *v = a.values;
    word result = function(v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9]);
    bool returns_id = strstr(f->letters, ">o") || strstr(f->letters, ">p");
    if (returns_id ? result >= 0 : (int)result >= 0) keep_result(c, &a, result);
    else a.obstacle = "it failed";
  }
  if (a.obstacle && c->result >= 0) count_unreplayed(f->name, a.obstacle);
  if (a.obstacle && c->result > 0) object_at(c->result)->id = 0;
  if (closed) object_at(closed)->id = 0;
  if (a.space > 0) h.H5Sclose(a.space);
  if (a.own_type > 0) h.H5Tclose(a.own_type);
  if (a.access > 0) ((__typeof__(h.H5Pclose))dlsym(RTLD_DEFAULT, "H5Pclose"))(a.access);
  if (!f->letters[0]) start_over();
}

/* adopt opens an object that the process had without opening it, as a child of fork has. */
static void adopt(struct call *c) {
  const struct mapping *file = mapping_of(take_name(c));
  const char *path = take_name(c);
  hid root = 0, id = 0;
  for (int64_t i = 0; file && i < object_room && !root; i++)
    if (objects[i].id && objects[i].file == file) root = h.H5Iget_file_id(objects[i].id);
  if (file && root <= 0) root = h.H5Fopen(file->replayed, 0, H_DEFAULT);
  if (root > 0 && path && path[0]) id = strcmp(path, "/") ? h.H5Oopen(root, path, H_DEFAULT) : root;
  if (root > 0 && id != root) h.H5Fclose(root);
  *object_at(c->result) = (struct object){id > 0 ? id : 0, file};
}

static void rename_file(struct call *c) {
  const struct mapping *from = mapping_of(take_name(c)), *to = mapping_of(take_name(c));
  if (!from || from->kind >= INPUT) return;
  if (to && to->kind < INPUT) rename(from->replayed, to->replayed);
  else unlink(from->replayed);
}

/* function_of returns NULL for one that is not replayed. */
static any_function *function_of(const struct function *f) {
  static struct {
    const struct function *function;
    any_function *found;
  } cache[MOST_FUNCTIONS];
  __typeof__(cache[0]) *entry = &cache[(uintptr_t)f / sizeof *f % MOST_FUNCTIONS];
  for (size_t i = 0; entry->function != f && i < sizeof known / sizeof *known; i++)
    if (!strcmp(known[i].name, f->name) && !strcmp(known[i].letters, f->letters) && !strchr(f->letters, '!'))
      entry->found = dlsym(library, f->name) ? dlsym(RTLD_DEFAULT, f->name) : NULL;
  entry->function = f;
  return entry->found;
}

void make_call(struct call *c) {
  const struct function *f = c->function;
  if (!errors_muted && f->letters[0]) errors_muted = h.H5Eset_auto2(H_DEFAULT, NULL, NULL) >= 0;
  if (f->name[0] != 'H') {
    if (!strcmp(f->name, "adopt")) adopt(c);
    if (!strcmp(f->name, "rename")) rename_file(c);
    if (!strcmp(f->name, "copy")) make_copy(c);
    if (!strcmp(f->name, "broadcast")) make_broadcast(c);
    return;
  }
  /* Of the calls that failed, only probes are made again. Another might succeed, and change a file. */
  if (c->result < 0 && (f->activity != OPENING || f->traits & CLOSES)) return;
  if (function_of(f)) make_hdf5_call(c, function_of(f));
  else count_unreplayed(f->name, "this function is not replayed");
}
