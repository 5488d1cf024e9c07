#include "datasets.h"

#include "arguments.h"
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
  if (creating && bytes > file->largest_bytes) file->largest_bytes = bytes;
  bool large = bytes >= ALWAYS_BYTES || (bytes >= NEVER_BYTES && bytes * SHARE_OF_LARGEST >= file->largest_bytes);
  return large && rank >= 1 && rank <= MAX_DIMS && !must_be_filled(h, type);
}

enum storage { KNOWN = 1, CHUNKED = 2, FILTERED = 4, LOSSLESS = 8, FILLS = 16, LARGE = 32, NEW = 64, GROWS = 128 };
/* The deflate level lies between those flags and these. */
enum { GZIP_SHIFT = 8, VIRTUAL = 1 << 12, HIGH_BYTE_FIRST = 1 << 13 };

static int storage_of(const struct object *o, hid creation, extent *chunk) {
  const struct hdf5 *h = o->library;
  if (creation <= H_DEFAULT) return creation == H_DEFAULT ? KNOWN : 0; /* contiguous, with no filter or fill value */
  int storage = KNOWN, fill_time = H_FILL_NEVER, fill_value = 0;
  if (h->H5Pget_layout(creation) == H_CHUNKED && h->H5Pget_chunk(creation, MAX_DIMS, chunk) > 0) storage |= CHUNKED;
  if (h->H5Pget_nfilters(creation) > 0) storage |= FILTERED | (keeps_values(h, creation) ? LOSSLESS : 0);
  if (h->H5Pget_layout(creation) == H_VIRTUAL) storage |= VIRTUAL;
  if (storage & FILTERED) storage |= (pipeline_of(h, creation).gzip & 0xf) << GZIP_SHIFT;
  h->H5Pget_fill_time(creation, &fill_time);
  h->H5Pfill_value_defined(creation, &fill_value);
  /* In a shared file HDF5 fills chunks even if no fill value is set. */
  bool wants_fill =
      fill_time == H_FILL_AT_ALLOCATION || fill_value == H_FILL_USER_DEFINED || (storage & CHUNKED && o->file->shared);
  return storage | (fill_time != H_FILL_NEVER && wants_fill ? FILLS : 0);
}

static size_t cache_bytes_of(const struct object *o) {
  size_t slots, bytes = 0;
  double preemption;
  hid access = o->library->H5Dget_access_plist(o->id);
  o->library->H5Pget_chunk_cache(access, &slots, &bytes, &preemption);
  o->library->H5Pclose(access);
  return bytes;
}

static void describe(struct object *o, struct recipe r, int flags) {
  static struct function dataset = {"dataset", "osiiiilDD", OPENING, 0, 0, 0};
  const struct hdf5 *h = o->library;
  extent dims[H_MAX_RANK] = {0}, most[H_MAX_RANK] = {0}, chunk[MAX_DIMS] = {0};
  int rank = r.space < 0 ? 0 : h->H5Sget_simple_extent_dims(r.space, dims, most), class = h->H5Tget_class(r.type);
  int storage = storage_of(o, r.creation, chunk) | flags | (o->large ? LARGE : 0);
  for (int i = 0; i < rank; i++) storage |= most[i] > dims[i] ? GROWS : 0;
  if (class <= H_FLOAT && h->H5Tget_order(r.type) != H_LITTLE_ENDIAN) storage |= HIGH_BYTE_FIRST;
  o->rank = rank <= MAX_DIMS ? rank : 0;
  o->described_in = trace_number;
  o->layout_known = storage & KNOWN;
  o->elements = r.space < 0 ? 0 : h->H5Sget_simple_extent_npoints(r.space);
  o->counted_at = resizings;
  struct fields f;
  f.count = RESULT_FIELD;
  add_field(&f, 0);
  add_field(&f, handle_of(o));
  add_name(&f, o->path);
  add_field(&f, storage);
  add_field(&f, class);
  add_field(&f, h->H5Tget_size(r.type));
  add_field(&f, class == H_COMPOUND ? h->H5Tget_nmembers(r.type) : 0);
  add_field(&f, storage & CHUNKED ? cache_bytes_of(o) : 0);
  add_field(&f, o->rank);
  for (int i = 0; i < o->rank; i++) add_field(&f, dims[i]);
  add_field(&f, storage & CHUNKED ? o->rank : 0);
  for (int i = 0; storage & CHUNKED && i < o->rank; i++) add_field(&f, chunk[i]);
  write_call(&dataset, o->key, &f, NULL);
}

void describe_created(struct object *o, struct recipe recipe) { describe(o, recipe, NEW); }

void describe_opened(struct object *o, bool just_opened, hid creation) {
  const struct hdf5 *h = o->library;
  /* The creation list is made from the object header. With collective reads, using that header broadcasts. */
  bool asks = creation < 0 && just_opened && !o->file->collective_reads;
  struct recipe r = {h->H5Dget_type(o->id), -1, asks ? h->H5Dget_create_plist(o->id) : creation};
  /* The extent of a virtual dataset is found by opening its sources. */
  if (r.creation < 0 || h->H5Pget_layout(r.creation) != H_VIRTUAL) {
    r.space = h->H5Dget_space(o->id);
    o->large = is_large(h, o->file, r.type, r.space, false);
  }
  describe(o, r, 0);
  h->H5Tclose(r.type);
  if (r.space >= 0) h->H5Sclose(r.space);
  if (asks && r.creation >= 0) h->H5Pclose(r.creation);
}
