/* The HDF5 functions that stand in for the real ones. */
#include "preload.h"

#include <time.h>

PER_THREAD int depth;

/* A call is watched only if the program made it, not HDF5 or a profiler on the program's behalf. */
struct call {
  struct hdf5 *h;
  void *real;
  bool watched;
  uint64_t started_ns;
};

static uint64_t now_ns(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000000000ull + t.tv_nsec;
}

static struct call enter(void *caller, void **known, const char *name) {
  struct call c = {.h = library_of(caller)};
  c.real = real_function(c.h, known, name);
  if (!active || depth > 0) return c;
  unsigned *v = c.h->version;
  if (v[0] == 0) c.h->H5get_libversion(&v[0], &v[1], &v[2]);
  c.watched = v[0] > 1 || v[1] >= 10; /* identifiers had 32 bits before */
  if (c.watched) release_overdue();
  return c;
}

#define ENTER(name) \
  static void *known[MAX_LIBRARIES]; \
  struct call c = enter(__builtin_return_address(0), known, #name); \
  __typeof__(&name) real = (__typeof__(&name))c.real

static void start(struct call *c) {
  depth++;
  if (observe_directory) c->started_ns = now_ns();
}

/* stop returns the time of the call. */
static uint64_t stop(const struct call *c, enum activity activity) {
  depth--;
  if (!observe_directory) return 0;
  uint64_t ns = now_ns() - c->started_ns;
  __atomic_fetch_add(&seen.ns[activity], ns, __ATOMIC_RELAXED);
  __atomic_fetch_add(&seen.calls[activity], 1, __ATOMIC_RELAXED);
  seen.library = c->h;
  return ns;
}

/* note_order adds a call that reads metadata to the sequence that all ranks must share. */
static void note_order(const struct call *c, const char *function, hid location, const char *name) {
  if (!observe_directory || !in_shared_file(c->h, location)) return;
  pthread_mutex_lock(&lock);
  seen.call_order = hash_text(hash_text(seen.call_order, function), name);
  pthread_mutex_unlock(&lock);
}

EXPORT hid H5Fcreate(const char *name, unsigned flags, hid creation, hid access) {
  ENTER(H5Fcreate);
  if (!c.watched) return real(name, flags, creation, access);
  bool shared = uses_mpio(c.h, access);
  hid new_creation = tuned_file_creation(c.h, creation), new_access = tuned_file_access(c.h, access, true, shared);
  start(&c);
  hid file = real(name, flags, new_creation, new_access);
  stop(&c, CREATING);
  if (file >= 0) note_file(c.h, new_access, name, shared, true), seen.files_created++;
  release(c.h, new_creation, creation, file < 0);
  release(c.h, new_access, access, file < 0);
  return file;
}

EXPORT hid H5Fopen(const char *name, unsigned flags, hid access) {
  ENTER(H5Fopen);
  if (!c.watched) return real(name, flags, access);
  bool shared = uses_mpio(c.h, access);
  hid new_access = tuned_file_access(c.h, access, false, shared);
  if (settings[COLD_READ].value && name) sync_file(name, true);
  start(&c);
  hid file = real(name, flags, new_access);
  stop(&c, OPENING);
  if (file >= 0) note_file(c.h, new_access, name, shared, flags & H_READ_WRITE);
  release(c.h, new_access, access, file < 0);
  return file;
}

/* close_object counts as writing where the close flushes what was written. */
static int close_object(struct call *c, int (*real)(hid), hid id) {
  int type = c->watched && observe_directory ? c->h->H5Iget_type(id) : 0;
  if (type != H_FILE && type != H_DATASET && type != H_GROUP) return real(id);
  char name[PATH_MAX];
  unsigned intent = 0;
  bool wrote = type == H_FILE ? c->h->H5Fget_intent(id, &intent) >= 0 && intent & H_READ_WRITE : was_written(c->h, id);
  bool syncs = type == H_FILE && wrote && settings[SYNC].value && c->h->H5Fget_name(id, name, sizeof name) > 0;
  start(c);
  int status = real(id);
  if (syncs && status >= 0) sync_file(name, false);
  stop(c, wrote ? FINISHING : OPENING);
  if (type == H_FILE) forget_descriptors();
  return status;
}

/* h5py closes everything through H5Idec_ref. */
#define CLOSING(name) \
  EXPORT int name(hid id) { \
    ENTER(name); \
    return close_object(&c, real, id); \
  }
CLOSING(H5Fclose)
CLOSING(H5Dclose)
CLOSING(H5Gclose)
CLOSING(H5Oclose)
CLOSING(H5Idec_ref)

/* Identifiers start over once the library is closed. */
EXPORT int H5close(void) {
  ENTER(H5close);
  forget_datasets();
  return real();
}

struct creation {
  hid type, space, given_creation, given_access, creation, access;
};

static struct creation before_creation(struct call *c, hid location, const char *name, hid type, hid space, hid creation, hid access) {
  struct creation lists = {type, space, creation, access, tuned_dataset_creation(c->h, creation, type, space), tuned_dataset_access(c->h, access, location)};
  note_order(c, "H5Dcreate", location, name);
  start(c);
  return lists;
}

static hid after_creation(const struct call *c, const struct creation *lists, hid dataset, bool anonymous) {
  stop(c, CREATING);
  if (dataset >= 0 && observe_directory) note_creation(c->h, dataset, &(struct recipe){lists->type, lists->space, lists->creation}, anonymous);
  release(c->h, lists->creation, lists->given_creation, dataset < 0);
  release(c->h, lists->access, lists->given_access, dataset < 0);
  return dataset;
}

EXPORT hid H5Dcreate1(hid location, const char *name, hid type, hid space, hid creation) {
  ENTER(H5Dcreate1);
  if (!c.watched) return real(location, name, type, space, creation);
  struct creation lists = before_creation(&c, location, name, type, space, creation, H_DEFAULT);
  return after_creation(&c, &lists, real(location, name, type, space, lists.creation), false);
}

EXPORT hid H5Dcreate2(hid location, const char *name, hid type, hid space, hid link, hid creation, hid access) {
  ENTER(H5Dcreate2);
  if (!c.watched) return real(location, name, type, space, link, creation, access);
  struct creation lists = before_creation(&c, location, name, type, space, creation, access);
  return after_creation(&c, &lists, real(location, name, type, space, link, lists.creation, lists.access), false);
}

EXPORT hid H5Dcreate_anon(hid location, hid type, hid space, hid creation, hid access) {
  ENTER(H5Dcreate_anon);
  if (!c.watched) return real(location, type, space, creation, access);
  struct creation lists = before_creation(&c, location, NULL, type, space, creation, access);
  return after_creation(&c, &lists, real(location, type, space, lists.creation, lists.access), true);
}

EXPORT int H5Olink(hid object, hid location, const char *name, hid creation, hid access) {
  ENTER(H5Olink);
  if (!c.watched || !observe_directory) return real(object, location, name, creation, access);
  note_order(&c, "H5Olink", location, name);
  start(&c);
  int status = real(object, location, name, creation, access);
  stop(&c, CREATING);
  if (status >= 0) note_link(c.h, object);
  return status;
}

EXPORT hid H5Dopen2(hid location, const char *name, hid access) {
  ENTER(H5Dopen2);
  if (!c.watched) return real(location, name, access);
  hid new_access = tuned_dataset_access(c.h, access, location);
  note_order(&c, "H5Dopen2", location, name);
  start(&c);
  hid dataset = real(location, name, new_access);
  stop(&c, OPENING);
  release(c.h, new_access, access, dataset < 0);
  return dataset;
}

EXPORT int H5Dset_extent(hid dataset, const extent *dims) {
  ENTER(H5Dset_extent);
  struct dataset d;
  extent before[MAX_DIMS];
  if (!c.watched || !observe_directory || !find_dataset(c.h, dataset, &d) || !current_dims(c.h, dataset, before)) return real(dataset, dims);
  note_order(&c, "H5Dset_extent", dataset, NULL);
  start(&c);
  int status = real(dataset, dims);
  stop(&c, CREATING);
  if (status >= 0) note_extent(c.h, &d, before);
  return status;
}

typedef int transfer_function(hid dataset, hid type, hid memory_space, hid file_space, hid list, void *buffer);

static int transfer(struct call *c, enum direction direction, hid dataset, hid type, hid memory_space, hid file_space, hid list, void *buffer) {
  transfer_function *real = (transfer_function *)c->real;
  struct dataset d;
  if (!c->watched || !find_dataset(c->h, dataset, &d)) return real(dataset, type, memory_space, file_space, list, buffer);
  struct transfer t = {direction, type, file_space, tuned_transfer(c->h, list, d.shared), 0};
  start(c);
  int status = real(dataset, type, memory_space, file_space, t.list, buffer);
  t.ns = stop(c, direction == WRITE ? WRITING : READING);
  if (status >= 0 && observe_directory) note_transfer(c->h, &d, &t);
  release(c->h, t.list, list, status < 0);
  return status;
}

#define TRANSFER(name, direction) \
  EXPORT int name(hid dataset, hid type, hid memory_space, hid file_space, hid list, void *buffer) { \
    static void *known[MAX_LIBRARIES]; \
    struct call c = enter(__builtin_return_address(0), known, #name); \
    return transfer(&c, direction, dataset, type, memory_space, file_space, list, buffer); \
  }
TRANSFER(H5Dwrite, WRITE)
TRANSFER(H5Dread, READ)

/* The other functions are only timed and put in order. They take integers and pointers alone, so one signature with
 * more parameters than any of them serves all: the extra ones are passed on and never read. */
typedef intptr_t word;
typedef word any_function(word, word, word, word, word, word, word, word, word, word, word, word);

enum { NAMED = 1, OPAQUE = 2, CALLS_BACK = 4 };

static word pass_on(struct call *c, const char *function, enum activity activity, int traits, const word *a) {
  bool timed = c->watched && observe_directory && !(traits & CALLS_BACK);
  if (c->watched && traits & OPAQUE) __atomic_fetch_add(&seen.unseen_transfers, 1, __ATOMIC_RELAXED);
  else if (c->watched) note_order(c, function, a[0], traits & NAMED ? (const char *)a[1] : NULL);
  if (timed) start(c);
  word result = ((any_function *)c->real)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11]);
  if (timed) stop(c, activity);
  return result;
}

/* NAMED: the second argument names an object. OPAQUE: it moves data or makes objects in a way that is not followed.
 * CALLS_BACK: the program's own code runs inside it. */
#define OTHER(name, activity, traits) \
  EXPORT word name(word a, word b, word d, word e, word f, word g, word h, word i, word j, word k, word l, word m) { \
    static void *known[MAX_LIBRARIES]; \
    struct call c = enter(__builtin_return_address(0), known, #name); \
    return pass_on(&c, #name, activity, traits, (word[]){a, b, d, e, f, g, h, i, j, k, l, m}); \
  }
#include "others.h"
