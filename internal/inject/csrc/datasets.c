#include "datasets.h"

#include <ctype.h>
#include <string.h>

static bool must_be_filled(const struct hdf5 *h, hid type) {
  /* A string inside another type may be of variable length, and HDF5 does not tell. */
  bool strings =
      h->H5Tget_class(type) == H_STRING ? h->H5Tis_variable_str(type) > 0 : h->H5Tdetect_class(type, H_STRING) > 0;
  return strings || h->H5Tdetect_class(type, H_VLEN) > 0 || h->H5Tdetect_class(type, H_REFERENCE) > 0;
}

/* Large is relative to the file, so that a program with small datasets alone can be tuned too, and the coordinates
 * beside a field are left as they are. */
bool is_large(const struct hdf5 *h, struct file *file, hid type, hid space, bool creating) {
  enum { ALWAYS_BYTES = 64 << 10, NEVER_BYTES = 1 << 10, SHARE_OF_LARGEST = 8 };
  extent dims[H_MAX_RANK], most[H_MAX_RANK];
  int rank = h->H5Sget_simple_extent_dims(space, dims, most);
  double bytes = h->H5Tget_size(type);
  for (int i = 0; i < rank; i++) bytes *= most[i];
  if (creating && bytes > file->largest_bytes) file->largest_bytes = bytes;
  bool large = bytes >= ALWAYS_BYTES || (bytes >= NEVER_BYTES && bytes * SHARE_OF_LARGEST >= file->largest_bytes);
  return large && rank >= 1 && rank <= MAX_DIMS && !must_be_filled(h, type);
}

static void inspect_space(const struct hdf5 *h, struct dataset *d, hid space) {
  extent dims[H_MAX_RANK] = {0}, most[H_MAX_RANK] = {0};
  int rank = h->H5Sget_simple_extent_dims(space, dims, most);
  d->rank = rank > 0 && rank <= MAX_DIMS ? rank : 0;
  memcpy(d->dims, dims, sizeof d->dims);
  d->elements = h->H5Sget_simple_extent_npoints(space);
  d->growable |= memcmp(dims, most, sizeof dims) != 0;
}

static void inspect_type(const struct hdf5 *h, struct dataset *d, hid type) {
  d->element_bytes = h->H5Tget_size(type);
  d->type_class = h->H5Tget_class(type);
  d->members = d->type_class == H_COMPOUND ? h->H5Tget_nmembers(type) : 0;
}

static struct storage inspect_storage(const struct object *o, hid creation) {
  const struct hdf5 *h = o->library;
  struct storage s = {.known = true};
  if (creation == H_DEFAULT) return s; /* contiguous, with no filter and no fill value */
  int layout = h->H5Pget_layout(creation), fill_time = H_FILL_NEVER, fill_value = 0;
  s.is_virtual = layout == H_VIRTUAL;
  s.chunked = layout == H_CHUNKED && h->H5Pget_chunk(creation, MAX_DIMS, s.chunk) > 0;
  s.filtered = h->H5Pget_nfilters(creation) > 0;
  h->H5Pget_fill_time(creation, &fill_time);
  h->H5Pfill_value_defined(creation, &fill_value);
  /* In a shared file HDF5 fills chunks even if no fill value is set. */
  s.fills = fill_time != H_FILL_NEVER &&
            (fill_time == H_FILL_AT_ALLOCATION || fill_value == H_FILL_USER_DEFINED || (s.chunked && o->file->shared));
  return s;
}

static void inspect_cache(struct object *o) {
  if (!o->dataset.storage.chunked) return;
  size_t slots, bytes = 0;
  double preemption;
  hid access = o->library->H5Dget_access_plist(o->id);
  o->library->H5Pget_chunk_cache(access, &slots, &bytes, &preemption);
  o->library->H5Pclose(access);
  o->dataset.cache_bytes = bytes;
}

/* The storage of recent datasets, for when one is opened again and HDF5 must not be asked. */
static struct {
  uint64_t identity;
  struct storage storage;
} remembered[1024];

static void remember(const struct dataset *d) {
  pthread_mutex_lock(&lock);
  remembered[d->identity % COUNT(remembered)].identity = d->identity;
  remembered[d->identity % COUNT(remembered)].storage = d->storage;
  pthread_mutex_unlock(&lock);
}

static void recall(struct dataset *d) {
  pthread_mutex_lock(&lock);
  size_t place = d->identity % COUNT(remembered);
  if (remembered[place].identity == d->identity) d->storage = remembered[place].storage;
  pthread_mutex_unlock(&lock);
}

/* join puts a dataset into its group. Once the table is full, the last group takes all that is new. */
static int join(struct group *g, const char *name) {
  for (; *name; name++)
    if (!isdigit((unsigned char)*name)) g->key = hash_more(g->key, *name);
  for (int i = 0; i < MAX_DIMS; i++) g->key = hash_more(g->key, g->storage.chunk[i]);
  int traits = g->storage.known << 3 | g->storage.filtered << 2 | g->shared << 1 | g->storage.fills;
  g->key = hash_more(g->key, g->element_bytes << 16 | g->rank << 8 | traits);
  for (int i = 0; i < seen->group_count; i++)
    if (seen->groups[i].key == g->key) return i;
  if (seen->group_count < MAX_GROUPS - 1) {
    seen->groups[seen->group_count] = *g;
    return seen->group_count++;
  }
  struct group *rest = &seen->groups[MAX_GROUPS - 1];
  strcpy(rest->name, "other datasets");
  rest->shared |= g->shared;
  rest->storage.fills |= g->storage.fills;
  seen->group_count = MAX_GROUPS;
  return MAX_GROUPS - 1;
}

/* count_distinct undercounts as its bits fill up: by 1% at 5,000 datasets. */
static void count_distinct(uint64_t identity) {
  static uint8_t bits[1 << 15];
  uint8_t *byte = &bits[identity / 8 % sizeof bits], bit = 1 << identity % 8;
  seen->datasets += !(*byte & bit);
  *byte |= bit;
}

struct group *group_of(struct object *o) {
  struct dataset *d = &o->dataset;
  if (!d->grouped) {
    const char *name = o->path[0] ? o->path : "(opened without a name)";
    struct group g = {.rank = d->rank, .type_class = d->type_class, .element_bytes = d->element_bytes,
                      .cache_bytes = d->cache_bytes, .storage = d->storage, .shared = o->file->shared};
    g.storage.chunked &= d->rank > 0;
    g.storage.fills &= d->fill_optional;
    memcpy(g.name, name, strnlen(name, NAME_BYTES - 1));
    memcpy(g.dims, d->dims, sizeof g.dims);
    d->group = join(&g, name);
    d->grouped = true;
    count_distinct(d->identity);
  }
  return &seen->groups[d->group];
}

static uint64_t *existing_sum(const struct object *o) {
  return o->file->shared ? &seen->shared_sum : &seen->private_sum;
}

static void count_creation(struct object *o) {
  struct dataset *d = &o->dataset;
  d->identity = hash_text(o->file->name_hash, o->path);
  remember(d);
  pthread_mutex_lock(&lock);
  group_of(o)->use.created++;
  *existing_sum(o) += box_sum(d, d->dims);
  pthread_mutex_unlock(&lock);
}

void note_creation(struct object *o, const struct recipe *recipe) {
  struct dataset *d = &o->dataset;
  d->inspected = d->created = true;
  d->fill_optional = recipe->large;
  inspect_space(o->library, d, recipe->space);
  inspect_type(o->library, d, recipe->type);
  d->storage = inspect_storage(o, recipe->creation);
  inspect_cache(o);
  /* h5py creates a dataset with no name, and links it next. */
  if (o->path[0]) count_creation(o);
  else ADD(seen->unnamed_datasets, 1);
}

void note_link(struct object *o) {
  if (!o->dataset.created) return;
  ADD(seen->unnamed_datasets, -1);
  /* What was written before it had a name went into the sums under another identity. */
  seen->coverage_unknown |= o->dataset.written && o->dataset.fill_optional;
  o->dataset.grouped = false;
  count_creation(o);
}

void note_creation_list(struct object *o, hid creation) {
  if (o->dataset.storage.known) return;
  o->dataset.storage = inspect_storage(o, creation);
  o->dataset.grouped = false;
  inspect_cache(o);
  remember(&o->dataset);
}

void note_opening(struct object *o, bool collective_reads) {
  const struct hdf5 *h = o->library;
  struct dataset *d = &o->dataset;
  d->inspected = true;
  d->identity = hash_text(o->file->name_hash, o->path);
  /* The creation list is made from the object header. With collective reads, using that header broadcasts. */
  if (collective_reads) {
    if (o->path[0]) recall(d);
  } else {
    hid creation = h->H5Dget_create_plist(o->id);
    if (creation >= 0) d->storage = inspect_storage(o, creation);
    if (creation >= 0) h->H5Pclose(creation);
  }
  inspect_cache(o);
  hid type = h->H5Dget_type(o->id);
  inspect_type(h, d, type);
  /* The extent of a virtual dataset is found by opening its sources. */
  if (!d->storage.is_virtual) {
    hid space = h->H5Dget_space(o->id);
    inspect_space(h, d, space);
    d->fill_optional = is_large(h, o->file, type, space, false);
    h->H5Sclose(space);
  }
  h->H5Tclose(type);
}

/* Another identifier of the same dataset may have changed its extent. */
void refresh_dims(struct object *o) {
  if (!o->dataset.growable || o->dataset.storage.is_virtual) return;
  hid space = o->library->H5Dget_space(o->id);
  inspect_space(o->library, &o->dataset, space);
  o->library->H5Sclose(space);
}

void note_extent(struct object *o, const extent *dims, bool only_grows) {
  struct dataset *d = &o->dataset;
  pthread_mutex_lock(&lock);
  struct group *g = group_of(o);
  *existing_sum(o) -= box_sum(d, d->dims);
  for (int i = 0; i < d->rank; i++) {
    if (only_grows && dims[i] < d->dims[i]) continue;
    /* Shrinking drops what was written, which the sums cannot follow. */
    seen->coverage_unknown |= d->fill_optional && dims[i] < d->dims[i];
    d->dims[i] = dims[i];
    if (dims[i] > g->dims[i]) g->dims[i] = dims[i];
  }
  d->growable = true;
  *existing_sum(o) += box_sum(d, d->dims);
  pthread_mutex_unlock(&lock);
}
