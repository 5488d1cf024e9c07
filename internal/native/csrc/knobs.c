/* The settings of files and transfers. */
#include "settings.h"

static bool is_set(enum knob k) { return set_knobs >> k & 1; }

static long long value(enum knob k) { return setting_for(k, NULL)->value; }

static bool applies(enum knob k, bool possible, const char *obstacle) {
  return takes(setting_for(k, NULL), possible, obstacle);
}

static bool wanted(enum knob k) { return applies(k, true, NULL); }

static const char not_shared[] = "the file is not opened through MPI-IO",
                  not_created[] = "the file is opened, not created";

hid tuned_file_creation(const struct hdf5 *h, hid list) {
  struct edit e = editing(h, list, "H5P_CLS_FILE_CREATE_ID_g");
  const char *too_old = "it needs HDF5 1.10.1";
  if (applies(FILE_SPACE, h->H5Pset_file_space_strategy, too_old))
    h->H5Pset_file_space_strategy(own(&e), value(FILE_SPACE), false, 1);
  if (applies(PAGE_SIZE, h->H5Pset_file_space_page_size, too_old))
    h->H5Pset_file_space_page_size(own(&e), value(PAGE_SIZE));
  return e.list;
}

int latest_format(const struct hdf5 *h) {
  int low, latest = 0;
  h->H5open();
  h->H5Pget_libver_bounds(library_id(h, "H5P_LST_FILE_ACCESS_ID_g"), &low, &latest);
  return latest;
}

static void set_formats(struct edit *e, bool creating) {
  if (!is_set(LIBVER_LOW) && !is_set(LIBVER_HIGH)) return;
  int bounds[2], latest = latest_format(e->h);
  e->h->H5Pget_libver_bounds(own(e), &bounds[0], &bounds[1]);
  for (int i = 0; i < 2; i++) {
    enum knob k = i ? LIBVER_HIGH : LIBVER_LOW;
    int format = value(k) == LATEST ? latest : value(k);
    /* Raising the format of an existing file would change it for its other readers. */
    if (applies(k, creating && format <= latest, creating ? "this HDF5 does not know that format" : not_created))
      bounds[i] = format;
  }
  e->h->H5Pset_libver_bounds(e->list, bounds[0] < bounds[1] ? bounds[0] : bounds[1], bounds[1]);
}

static void set_alignment(struct edit *e, bool creating) {
  bool new_threshold = applies(ALIGNMENT_THRESHOLD, creating, not_created),
       new_increment = applies(ALIGNMENT_INCREMENT, creating, not_created);
  extent threshold, increment;
  if ((new_threshold || new_increment) && e->h->H5Pget_alignment(own(e), &threshold, &increment) >= 0)
    e->h->H5Pset_alignment(e->list, new_threshold ? (extent)value(ALIGNMENT_THRESHOLD) : threshold,
                           new_increment ? (extent)value(ALIGNMENT_INCREMENT) : increment);
}

hid tuned_file_access(const struct hdf5 *h, hid list, bool creating, bool shared) {
  struct edit e = editing(h, list, "H5P_CLS_FILE_ACCESS_ID_g");
  struct cache_config cache = {.version = 1};
  int unused;
  size_t slots, bytes;
  double preemption;
  /* h5py opens datasets with H5Oopen, so the file's default is the only way to their caches. */
  if (is_set(CHUNK_CACHE) && h->H5Pget_cache(own(&e), &unused, &slots, &bytes, &preemption) >= 0 &&
      wanted(CHUNK_CACHE))
    h->H5Pset_cache(e.list, unused, slots > CHUNK_CACHE_SLOTS ? slots : CHUNK_CACHE_SLOTS, value(CHUNK_CACHE),
                    preemption);
  if (wanted(METADATA_CACHE) && h->H5Pget_mdc_config(own(&e), &cache) >= 0) {
    cache.set_initial_size = true;
    cache.initial_size = cache.min_size = cache.max_size = value(METADATA_CACHE);
    h->H5Pset_mdc_config(e.list, &cache);
  }
  if (applies(META_BLOCK_SIZE, creating, not_created)) h->H5Pset_meta_block_size(own(&e), value(META_BLOCK_SIZE));
  if (applies(SIEVE_BUFFER, !shared, "the MPI-IO driver does not sieve"))
    h->H5Pset_sieve_buf_size(own(&e), value(SIEVE_BUFFER));
  if (applies(METADATA_READ, shared, not_shared)) h->H5Pset_all_coll_metadata_ops(own(&e), value(METADATA_READ) != 0);
  if (applies(METADATA_WRITE, shared, not_shared)) h->H5Pset_coll_metadata_write(own(&e), value(METADATA_WRITE));
  set_alignment(&e, creating);
  set_formats(&e, creating);
  return e.list;
}

hid tuned_transfer(const struct hdf5 *h, hid list, bool shared) {
  if (!(set_knobs & (1u << MPI_IO | 1u << CONVERSION_BUFFER))) return list;
  struct edit e = editing(h, list, "H5P_CLS_DATASET_XFER_ID_g");
  if (applies(MPI_IO, shared, not_shared)) h->H5Pset_dxpl_mpio(own(&e), value(MPI_IO));
  if (wanted(CONVERSION_BUFFER)) h->H5Pset_buffer(own(&e), value(CONVERSION_BUFFER), NULL, NULL);
  return e.list;
}

/* After a failed call, the copy of a list is closed only at the next call: closing it would clear the error stack that
 * the program may want to read. */
enum { MOST_COPIES = 2 };
static PER_THREAD struct {
  const struct hdf5 *h;
  hid list;
} overdue[MOST_COPIES];
static PER_THREAD int overdue_count;

void release(const struct hdf5 *h, hid tuned, hid original, bool call_failed) {
  if (tuned == original || tuned < 0) return;
  if (!call_failed) {
    h->H5Pclose(tuned);
  } else if (overdue_count < MOST_COPIES) {
    overdue[overdue_count].h = h;
    overdue[overdue_count++].list = tuned;
  }
}

void release_overdue(void) {
  while (overdue_count > 0) {
    overdue_count--;
    if (overdue[overdue_count].h->H5Iis_valid(overdue[overdue_count].list) > 0)
      overdue[overdue_count].h->H5Pclose(overdue[overdue_count].list);
  }
}
