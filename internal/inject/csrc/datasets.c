/* Looks at each dataset once, and sorts it into a group of like ones. */
#include "preload.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* HDF5 does not reuse identifiers, so an entry is never wrong. One that is pushed out is looked at again. */
enum { OPEN_DATASETS = 1024 };
static struct dataset open_datasets[OPEN_DATASETS];

static struct dataset *slot_of(hid id) { return &open_datasets[(uint64_t)id % OPEN_DATASETS]; }

void keep_dataset(const struct dataset *d) { *slot_of(d->id) = *d; }

void forget_datasets(void) { memset(open_datasets, 0, sizeof open_datasets); }

/* fill_is_optional leaves out small datasets, where filling costs nothing, and types that HDF5 must fill. */
bool fill_is_optional(const struct hdf5 *h, hid type, hid space) {
  enum { SMALL_BYTES = 64 << 10 };
  extent dims[H_MAX_RANK], most[H_MAX_RANK];
  int rank = h->H5Sget_simple_extent_dims(space, dims, most);
  double bytes = h->H5Tget_size(type);
  for (int i = 0; i < rank; i++) bytes *= most[i];
  /* A string inside another type may be of variable length, and HDF5 does not tell. */
  bool strings = h->H5Tget_class(type) == H_STRING ? h->H5Tis_variable_str(type) > 0 : h->H5Tdetect_class(type, H_STRING) > 0;
  return rank >= 1 && rank <= MAX_DIMS && bytes >= SMALL_BYTES && !strings && h->H5Tdetect_class(type, H_VLEN) <= 0 && h->H5Tdetect_class(type, H_REFERENCE) <= 0;
}

bool current_dims(const struct hdf5 *h, hid id, extent *dims) {
  extent all[H_MAX_RANK] = {0};
  hid space = h->H5Dget_space(id);
  int rank = h->H5Sget_simple_extent_dims(space, all, NULL);
  h->H5Sclose(space);
  memcpy(dims, all, MAX_DIMS * sizeof *dims);
  return rank >= 0 && rank <= MAX_DIMS;
}

static void inspect_shape(const struct hdf5 *h, struct dataset *d, hid type, hid space, struct group *g) {
  extent dims[H_MAX_RANK] = {0}, most[H_MAX_RANK] = {0};
  int rank = h->H5Sget_simple_extent_dims(space, dims, most);
  g->rank = d->rank = rank > 0 && rank <= MAX_DIMS ? rank : 0;
  memcpy(d->dims, dims, sizeof d->dims);
  memcpy(g->dims, dims, sizeof g->dims);
  d->elements = h->H5Sget_simple_extent_npoints(space);
  d->growable = memcmp(dims, most, sizeof dims) != 0;
  d->fill_optional = fill_is_optional(h, type, space);
  g->element_bytes = h->H5Tget_size(type);
  g->type_class = h->H5Tget_class(type);
  d->members = g->type_class == H_COMPOUND ? h->H5Tget_nmembers(type) : 0;
}

static void inspect_storage(const struct hdf5 *h, const struct dataset *d, hid creation, struct group *g) {
  if (creation == H_DEFAULT) return; /* contiguous, with no filter and no fill value */
  int fill_time = H_FILL_NEVER, fill_value = 0;
  g->chunked = g->rank > 0 && h->H5Pget_layout(creation) == H_CHUNKED && h->H5Pget_chunk(creation, MAX_DIMS, g->chunk) > 0;
  g->filtered = h->H5Pget_nfilters(creation) > 0;
  h->H5Pget_fill_time(creation, &fill_time);
  h->H5Pfill_value_defined(creation, &fill_value);
  /* In a shared file HDF5 fills chunks even if no fill value is set. */
  g->fills = d->fill_optional && fill_time != H_FILL_NEVER && (fill_time == H_FILL_AT_ALLOCATION || fill_value == H_FILL_USER_DEFINED || (g->chunked && g->shared));
  if (g->chunked) {
    size_t slots, bytes = 0;
    double preemption;
    hid access = h->H5Dget_access_plist(d->id);
    h->H5Pget_chunk_cache(access, &slots, &bytes, &preemption);
    h->H5Pclose(access);
    g->cache_bytes = bytes;
  }
}

/* join puts a dataset into its group. Once the table is full, the last group takes all that is new. */
static struct group *join(struct group *g, const char *name) {
  for (; *name; name++)
    if (!isdigit((unsigned char)*name)) g->key = hash_more(g->key, *name);
  for (int i = 0; i < MAX_DIMS; i++) g->key = hash_more(g->key, g->chunk[i]);
  g->key = hash_more(g->key, g->element_bytes << 16 | g->rank << 8 | g->filtered << 2 | g->shared << 1 | g->fills);
  for (int i = 0; i < seen.group_count; i++)
    if (seen.groups[i].key == g->key) return &seen.groups[i];
  if (seen.group_count < MAX_GROUPS - 1) return memcpy(&seen.groups[seen.group_count++], g, sizeof *g);
  if (seen.group_count < MAX_GROUPS) seen.groups[seen.group_count++] = (struct group){.name = "other datasets"};
  seen.groups[MAX_GROUPS - 1].shared |= g->shared;
  seen.groups[MAX_GROUPS - 1].fills |= g->fills;
  return &seen.groups[MAX_GROUPS - 1];
}

/* count_distinct undercounts as its bits fill up: by 1% at 5,000 datasets. */
static void count_distinct(uint64_t identity) {
  static uint8_t bits[1 << 15];
  uint8_t *byte = &bits[identity / 8 % sizeof bits], bit = 1 << identity % 8;
  seen.datasets += !(*byte & bit);
  *byte |= bit;
}

/* inspect asks HDF5 for copies of what a dataset was made from, which takes microseconds, only if that is not at hand. */
static void inspect(const struct hdf5 *h, struct dataset *d, const struct recipe *given, struct group *g) {
  struct recipe r = given ? *given : (struct recipe){h->H5Dget_type(d->id), h->H5Dget_space(d->id), h->H5Dget_create_plist(d->id)};
  inspect_shape(h, d, r.type, r.space, g);
  inspect_storage(h, d, r.creation, g);
  if (given) return;
  h->H5Tclose(r.type);
  h->H5Sclose(r.space);
  h->H5Pclose(r.creation);
}

static void add_dataset(const struct hdf5 *h, hid id, const struct recipe *recipe, struct dataset *d) {
  *d = (struct dataset){.library = h, .id = id};
  struct group g = {0};
  char name[1024];
  name[0] = 0;
  uint64_t file = file_of(h, id, &d->shared);
  if (observe_directory) {
    h->H5Iget_name(id, name, sizeof name);
    memcpy(g.name, name, strnlen(name, NAME_BYTES - 1));
    d->identity = hash_text(file, name);
    g.shared = d->shared;
    inspect(h, d, recipe, &g);
  }
  pthread_mutex_lock(&lock);
  d->group = join(&g, name);
  d->element_bytes = g.element_bytes;
  count_distinct(d->identity);
  keep_dataset(d);
  pthread_mutex_unlock(&lock);
}

bool find_dataset(const struct hdf5 *h, hid id, struct dataset *d) {
  pthread_mutex_lock(&lock);
  *d = *slot_of(id);
  pthread_mutex_unlock(&lock);
  if (d->id == id && d->library == h) return true;
  if (h->H5Iget_type(id) != H_DATASET) return false;
  add_dataset(h, id, NULL, d);
  return true;
}

bool was_written(const struct hdf5 *h, hid id) {
  pthread_mutex_lock(&lock);
  bool written = slot_of(id)->id == id && slot_of(id)->library == h && slot_of(id)->written;
  pthread_mutex_unlock(&lock);
  return written;
}

static uint64_t *existing_sum(const struct dataset *d) { return d->shared ? &seen.shared_sum : &seen.private_sum; }

/* h5py creates a dataset with no name and links it next, so the newest such dataset is all that has to be remembered. */
static PER_THREAD hid unnamed;

static void count_creation(struct dataset *d) {
  pthread_mutex_lock(&lock);
  d->group->created++;
  d->created = true;
  keep_dataset(d);
  *existing_sum(d) += box_sum(d, d->dims);
  pthread_mutex_unlock(&lock);
}

void note_creation(const struct hdf5 *h, hid id, const struct recipe *recipe, bool anonymous) {
  struct dataset d;
  if (anonymous) {
    unnamed = id;
    __atomic_fetch_add(&seen.unnamed_datasets, 1, __ATOMIC_RELAXED);
    return;
  }
  add_dataset(h, id, recipe, &d);
  count_creation(&d);
}

void note_link(const struct hdf5 *h, hid id) {
  struct dataset d;
  if (id != unnamed) return;
  unnamed = 0;
  __atomic_fetch_sub(&seen.unnamed_datasets, 1, __ATOMIC_RELAXED);
  if (find_dataset(h, id, &d)) count_creation(&d);
}

void note_extent(const struct hdf5 *h, struct dataset *d, const extent *before) {
  current_dims(h, d->id, d->dims);
  pthread_mutex_lock(&lock);
  for (int i = 0; i < d->rank; i++) {
    /* Shrinking drops what was written, which the sums cannot follow. */
    seen.coverage_unknown |= d->fill_optional && d->dims[i] < before[i];
    if (d->dims[i] > d->group->dims[i]) d->group->dims[i] = d->dims[i];
  }
  *existing_sum(d) += box_sum(d, d->dims) - box_sum(d, before);
  keep_dataset(d);
  pthread_mutex_unlock(&lock);
}
