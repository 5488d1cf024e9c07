#include "datasets.h"

#include "arguments.h"
#include "echoes.h"
#include "knobs.h"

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
  take_lock();
  if (creating && bytes > file->largest_bytes) file->largest_bytes = bytes;
  bool large = bytes >= ALWAYS_BYTES || (bytes >= NEVER_BYTES && bytes * SHARE_OF_LARGEST >= file->largest_bytes);
  drop_lock();
  return large && rank >= 1 && rank <= MAX_DIMS && !must_be_filled(h, type);
}

static int storage_of(const struct object *o, hid creation, extent *chunk) {
  const struct hdf5 *h = o->library;
  /* The default is contiguous, with no filter or fill value. */
  if (creation <= H_DEFAULT) return creation == H_DEFAULT ? STORAGE_KNOWN : 0;
  int storage = STORAGE_KNOWN, layout = h->H5Pget_layout(creation), fill_time = H_FILL_NEVER, fill_value = 0;
  if (layout == H_CHUNKED && h->H5Pget_chunk(creation, MAX_DIMS, chunk) > 0) storage |= STORAGE_CHUNKED;
  if (layout == H_VIRTUAL) storage |= STORAGE_VIRTUAL;
  int filters = h->H5Pget_nfilters(creation), gzip = filters > 0 ? pipeline_of(h, creation).gzip & 0xf : 0;
  if (filters > 0)
    storage |= STORAGE_FILTERED | (keeps_values(h, creation) ? STORAGE_LOSSLESS : 0) | gzip << STORAGE_GZIP_SHIFT |
               (filters > (gzip > 0) ? STORAGE_OTHER_FILTERS : 0);
  h->H5Pget_fill_time(creation, &fill_time);
  h->H5Pfill_value_defined(creation, &fill_value);
  /* In a shared file HDF5 fills chunks even if no fill value is set. */
  bool wants_fill = fill_time == H_FILL_AT_ALLOCATION || fill_value == H_FILL_USER_DEFINED ||
                    (storage & STORAGE_CHUNKED && o->file->shared);
  return storage | (fill_time != H_FILL_NEVER && wants_fill ? STORAGE_FILLS : 0);
}

static size_t cache_bytes_of(const struct object *o) {
  size_t slots, bytes = 0;
  double preemption;
  hid access = o->library->H5Dget_access_plist(o->id);
  o->library->H5Pget_chunk_cache(access, &slots, &bytes, &preemption);
  o->library->H5Pclose(access);
  return bytes;
}

/* ask_size returns whether the dataset can grow. */
static bool ask_size(const struct hdf5 *h, hid space, struct dataset_facts *facts) {
  extent dims[H_MAX_RANK], most[H_MAX_RANK];
  int rank = h->H5Sget_simple_extent_dims(space, dims, most);
  facts->rank = rank > 0 && rank <= MAX_DIMS ? rank : 0;
  facts->elements = h->H5Sget_simple_extent_npoints(space);
  memcpy(facts->dims, dims, facts->rank * sizeof *dims);
  return rank > 0 && memcmp(dims, most, rank * sizeof *dims);
}

static struct dataset_facts facts_of(const struct object *o, struct recipe r, int storage) {
  const struct hdf5 *h = o->library;
  struct dataset_facts facts = {.type_class = h->H5Tget_class(r.type), .element_bytes = h->H5Tget_size(r.type)};
  storage |= storage_of(o, r.creation, facts.chunk);
  if (r.space >= 0 && ask_size(h, r.space, &facts)) storage |= STORAGE_GROWS;
  if (facts.type_class <= H_FLOAT && h->H5Tget_order(r.type) != H_LITTLE_ENDIAN) storage |= STORAGE_BIG_ENDIAN;
  if (facts.type_class == H_COMPOUND) facts.members = h->H5Tget_nmembers(r.type);
  if (storage & STORAGE_CHUNKED) facts.cache_bytes = cache_bytes_of(o);
  facts.storage = storage;
  return facts;
}

static void write_description(struct object *o) {
  const struct dataset_facts *d = &o->facts;
  int chunk_rank = d->storage & STORAGE_CHUNKED ? d->rank : 0;
  o->described_in = trace_number;
  o->sized_at = LOAD(structure_changes);
  struct fields f;
  start_fields(&f, o->library->index);
  add_field(&f, handle_of(o));
  add_name(&f, o->path);
  add_fields(&f, (extent[]){d->storage, d->type_class, d->element_bytes, d->members, d->cache_bytes, d->rank}, 6);
  add_fields(&f, d->dims, d->rank);
  add_field(&f, chunk_rank);
  add_fields(&f, d->chunk, chunk_rank);
  write_call(&own_dataset, o->key, &f, NULL);
}

void describe_created(struct object *o, struct recipe recipe, bool large) {
  o->facts = facts_of(o, recipe, STORAGE_CREATED | (large ? STORAGE_LARGE : 0));
  if (o->facts.storage & STORAGE_FILTERED) expect_echoes();
  write_description(o);
}

void describe_opened(struct object *o, bool just_opened, hid creation) {
  const struct hdf5 *h = o->library;
  /* The creation list is made from the object header. With collective reads, using that header broadcasts. */
  bool asks = creation < 0 && just_opened && !o->file->collective_reads;
  struct recipe r = {h->H5Dget_type(o->id), -1, asks ? h->H5Dget_create_plist(o->id) : creation};
  /* The extent of a virtual dataset is found by opening its sources. */
  if (r.creation < 0 || h->H5Pget_layout(r.creation) != H_VIRTUAL) r.space = h->H5Dget_space(o->id);
  o->facts = facts_of(o, r, r.space >= 0 && is_large(h, o->file, r.type, r.space, false) ? STORAGE_LARGE : 0);
  write_description(o);
  h->H5Tclose(r.type);
  if (r.space >= 0) h->H5Sclose(r.space);
  if (asks && r.creation >= 0) h->H5Pclose(r.creation);
}

/* A cache of recent descriptions. The key hashes all that a description depends on: the opening of the file, the path,
 * the access list and the count of structure changes. */
static struct cached_facts {
  uint64_t key;
  bool is_dataset;
  struct dataset_facts facts;
} facts_cache[512];

void describe_if_dataset(struct object *o, const struct description *opening) {
  const struct fields *f = &opening->fields;
  uint64_t key = hash_more(hash_more(hash_more(o->identity, o->file->serial), f->values[f->count - 1]), trace_number);
  key = mix(key + LOAD(structure_changes));
  struct cached_facts *known = &facts_cache[o->identity % COUNT(facts_cache)];
  take_lock();
  bool is_known = known->key == key && !o->file->follows_writer, is_dataset = known->is_dataset;
  if (is_known && is_dataset) o->facts = known->facts;
  drop_lock();
  if (is_known) {
    if (is_dataset) write_description(o);
    return;
  }
  if ((is_dataset = o->library->H5Iget_type(o->id) == H_DATASET)) describe_opened(o, true, -1);
  take_lock();
  *known = (struct cached_facts){key, is_dataset, o->facts};
  drop_lock();
}

/* Describing a dataset late may read its header again. That is harmless only in a file that is read-only and not
 * shared. */
struct object *find_dataset(const struct hdf5 *h, hid id) {
  struct object *o = find_object(h, id);
  if (!o || o->described_in == trace_number || !is_recording()) return o;
  if (h->H5Iget_type(o->id) != H_DATASET) return NULL;
  describe_opened(o, !o->file->shared && !o->file->writable, -1);
  return o;
}

const struct dataset_facts *current_facts(struct object *dataset) {
  uint64_t changes = LOAD(structure_changes);
  if (dataset->sized_at != changes && dataset->facts.rank > 0) {
    hid space = dataset->library->H5Dget_space(dataset->id);
    ask_size(dataset->library, space, &dataset->facts);
    dataset->library->H5Sclose(space);
    dataset->sized_at = changes;
  }
  return &dataset->facts;
}
