#include "knobs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stream.h"

enum { PER_DATASET = 2, CHUNK_CACHE_SLOTS = 12421 };

static struct setting {
  const char *key, *words;
  bool set;
  long long value;
  /* What the trace was last told, and by which process. */
  const char *obstacle;
  long long own;
  unsigned obstacle_told, own_told;
} settings[KNOBS] = {
#define SETTING(name, its_key, its_words) {.key = its_key, .words = its_words},
    ALL_KNOBS(SETTING)};

static extent chunk[H_MAX_RANK];
static int chunk_rank;

/* place_of returns where a word of a given length stands in a list, or -1. */
static int place_of(const char *word, size_t length, const char *list) {
  for (int place = 0; *list; place++) {
    size_t own = strcspn(list, " ");
    if (own == length && !strncmp(word, list, length)) return place;
    list += own + (list[own] == ' ');
  }
  return -1;
}

static void read_value(struct setting *s, const char *text) {
  char *end;
  s->value = s->words ? place_of(text, strcspn(text, " "), s->words) : strtoll(text, &end, 10);
  s->set = s->words ? s->value >= 0 : end != text;
  if (s != &settings[CHUNK]) return;
  for (chunk_rank = 0; s->set && chunk_rank < H_MAX_RANK && (chunk_rank == 0 || *text++ == 'x'); text = end)
    chunk[chunk_rank++] = strtoull(text, &end, 10);
}

bool read_settings(const char *text) {
  bool any = false;
  for (; text && *text; text += strcspn(text, " "), text += strspn(text, " ")) {
    size_t length = strcspn(text, "= ");
    for (struct setting *s = settings; s < settings + KNOBS && text[length] == '='; s++)
      if (place_of(text, length, s->key) == 0) read_value(s, text + length + 1), any = true;
  }
  return any;
}

/* An edit copies the program's list when the first setting is applied to it. */
struct edit {
  const struct hdf5 *h;
  hid original, list;
  const char *class_variable;
};

static struct edit editing(const struct hdf5 *h, hid list, const char *class_variable) {
  return (struct edit){h, list, list, class_variable};
}

static hid own(struct edit *e) {
  if (e->list == e->original) {
    e->h->H5open();
    e->list =
        e->original == H_DEFAULT ? e->h->H5Pcreate(library_id(e->h, e->class_variable)) : e->h->H5Pcopy(e->original);
  }
  return e->list;
}

static void note_obstacle(struct setting *s, const char *obstacle) {
  if (s->obstacle == obstacle && s->obstacle_told == trace_number) return;
  s->obstacle = obstacle;
  s->obstacle_told = trace_number;
  write_note("obstacle", "%s %s", s->key, obstacle);
}

void note_knobs(void) {
#define KEY(name, key, words) key " "
  write_note("knobs", "%s", ALL_KNOBS(KEY));
}

void note_own(enum knob k, long long value) {
  struct setting *s = &settings[k];
  if (s->own == value && s->own_told == trace_number) return;
  s->own = value;
  s->own_told = trace_number;
  const char *word = s->words;
  for (long long place = 0; word && place < value; place++) {
    word += strcspn(word, " ");
    word += strspn(word, " ");
  }
  if (word) write_note("own", "%s %.*s", s->key, (int)strcspn(word, " "), word);
  else write_note("own", "%s %lld", s->key, value);
}

/* takes reports whether a setting is named and can go on this list; obstacle says why not, unless possible. */
static bool takes(enum knob k, bool possible, const char *obstacle) {
  if (settings[k].set && possible) ADD(live->totals.applied[k], 1);
  if (settings[k].set && !possible) note_obstacle(&settings[k], obstacle);
  return settings[k].set && possible;
}

static bool wanted(enum knob k) { return takes(k, true, NULL); }

static long long value(enum knob k) { return settings[k].value; }

bool is_on(enum knob k) { return settings[k].set && value(k); }

static const char not_shared[] = "the file is not opened through MPI-IO",
                  not_created[] = "the file is opened, not created";

hid tuned_file_creation(const struct hdf5 *h, hid list) {
  struct edit e = editing(h, list, "H5P_CLS_FILE_CREATE_ID_g");
  const char *too_old = "it needs HDF5 1.10.1";
  if (takes(FILE_SPACE, h->H5Pset_file_space_strategy, too_old))
    h->H5Pset_file_space_strategy(own(&e), value(FILE_SPACE), false, 1);
  if (takes(PAGE_SIZE, h->H5Pset_file_space_page_size, too_old))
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
  if (!settings[LIBVER_LOW].set && !settings[LIBVER_HIGH].set) return;
  int bounds[2], latest = latest_format(e->h);
  e->h->H5Pget_libver_bounds(own(e), &bounds[0], &bounds[1]);
  for (int i = 0; i < 2; i++) {
    enum knob k = i ? LIBVER_HIGH : LIBVER_LOW;
    int format = value(k) == LATEST ? latest : value(k);
    /* Raising the format of a file that exists would change it for its other readers. */
    if (takes(k, creating && format <= latest, creating ? "this HDF5 does not know that format" : not_created))
      bounds[i] = format;
  }
  e->h->H5Pset_libver_bounds(e->list, bounds[0] < bounds[1] ? bounds[0] : bounds[1], bounds[1]);
}

static void set_alignment(struct edit *e, bool creating) {
  bool new_threshold = takes(ALIGNMENT_THRESHOLD, creating, not_created),
       new_increment = takes(ALIGNMENT_INCREMENT, creating, not_created);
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
  if (settings[CHUNK_CACHE].set && h->H5Pget_cache(own(&e), &unused, &slots, &bytes, &preemption) >= 0 &&
      wanted(CHUNK_CACHE))
    h->H5Pset_cache(e.list, unused, slots > CHUNK_CACHE_SLOTS ? slots : CHUNK_CACHE_SLOTS, value(CHUNK_CACHE),
                    preemption);
  if (wanted(METADATA_CACHE) && h->H5Pget_mdc_config(own(&e), &cache) >= 0) {
    cache.set_initial_size = true;
    cache.initial_size = cache.min_size = cache.max_size = value(METADATA_CACHE);
    h->H5Pset_mdc_config(e.list, &cache);
  }
  if (takes(META_BLOCK_SIZE, creating, not_created)) h->H5Pset_meta_block_size(own(&e), value(META_BLOCK_SIZE));
  if (takes(SIEVE_BUFFER, !shared, "the MPI-IO driver does not sieve"))
    h->H5Pset_sieve_buf_size(own(&e), value(SIEVE_BUFFER));
  if (takes(METADATA_READ, shared, not_shared)) h->H5Pset_all_coll_metadata_ops(own(&e), value(METADATA_READ) != 0);
  if (takes(METADATA_WRITE, shared, not_shared)) h->H5Pset_coll_metadata_write(own(&e), value(METADATA_WRITE));
  set_alignment(&e, creating);
  set_formats(&e, creating);
  return e.list;
}

/* keeps_values reports a pipeline of filters that are known to lose nothing. What another filter stores can depend on
 * the shape of the chunks. */
bool keeps_values(const struct hdf5 *h, hid creation) {
  /* deflate, shuffle, Fletcher32, szip, bzip2, LZF, Blosc, LZ4, bitshuffle and Zstandard */
  static const int lossless[] = {1, 2, 3, 4, 307, 32000, 32001, 32004, 32008, 32015};
  for (int i = 0; i < h->H5Pget_nfilters(creation); i++) {
    int filter = h->H5Pget_filter2(creation, i, NULL, NULL, NULL, 0, NULL, NULL);
    size_t place = 0;
    while (place < COUNT(lossless) && lossless[place] != filter) place++;
    if (place == COUNT(lossless)) return false;
  }
  return true;
}

static const char done_already[] = "the program does that already";

static void set_contiguous(struct edit *e, bool movable, bool fixed) {
  if (e->h->H5Pget_layout(e->list) == H_CONTIGUOUS) {
    takes(LAYOUT, false, done_already);
  } else if (takes(LAYOUT, movable && fixed && e->h->H5Pget_nfilters(e->list) == 0,
                   "the datasets are small, filtered or able to grow")) {
    e->h->H5Pset_layout(e->list, H_CONTIGUOUS);
  }
}

/* set_layout leaves small datasets as they are, and any that the new layout cannot hold. It reports whether the dataset
 * had chunks that are now gone. */
static bool set_layout(struct edit *e, hid space, bool large) {
  const struct hdf5 *h = e->h;
  if (!settings[LAYOUT].set && !settings[CHUNK].set) return false;
  extent dims[H_MAX_RANK], most[H_MAX_RANK], shape[H_MAX_RANK], own_shape[H_MAX_RANK];
  int rank = h->H5Sget_simple_extent_dims(space, dims, most), layout = h->H5Pget_layout(own(e));
  bool movable = large && (layout == H_CONTIGUOUS || layout == H_CHUNKED) && h->H5Pget_external_count(e->list) == 0;
  if (settings[LAYOUT].set && value(LAYOUT) == H_CONTIGUOUS) {
    set_contiguous(e, movable, movable && !memcmp(dims, most, rank * sizeof *dims));
    return layout != h->H5Pget_layout(e->list);
  }
  bool fits = movable && rank == chunk_rank && (layout == H_CHUNKED || settings[LAYOUT].set);
  for (int i = 0; fits && i < rank; i++) {
    shape[i] = chunk[i] < most[i] ? chunk[i] : most[i];
    fits = shape[i] > 0;
  }
  const char *obstacle = "no large dataset has that many dimensions and is, or is to be, chunked";
  if (fits && layout == H_CHUNKED && h->H5Pget_chunk(e->list, rank, own_shape) == rank &&
      !memcmp(shape, own_shape, rank * sizeof *shape)) {
    fits = false;
    obstacle = done_already;
  } else if (fits && is_on(ANY_INPUT) && !keeps_values(h, e->list)) {
    static bool told;
    if (!told)
      fputs("hdf5lab: a dataset keeps its own chunks, since its filter may be lossy; --force changes them\n", stderr);
    told = true;
    fits = false;
  }
  if (takes(LAYOUT, fits, obstacle) + takes(CHUNK, fits, obstacle)) h->H5Pset_chunk(e->list, rank, shape);
  return fits && layout == H_CHUNKED;
}

hid tuned_dataset_creation(const struct hdf5 *h, hid list, hid space, bool large, bool *rechunked) {
  struct edit e = editing(h, list, "H5P_CLS_DATASET_CREATE_ID_g");
  const char *obstacle = "the datasets are small, or their type is of variable length";
  *rechunked = set_layout(&e, space, large);
  if (takes(FILL_VALUES, large, obstacle)) h->H5Pset_fill_time(own(&e), value(FILL_VALUES));
  if (takes(ALLOCATION_TIME, large, obstacle)) h->H5Pset_alloc_time(own(&e), value(ALLOCATION_TIME));
  return e.list;
}

hid tuned_dataset_access(const struct hdf5 *h, hid list, bool shared) {
  struct edit e = editing(h, list, "H5P_CLS_DATASET_ACCESS_ID_g");
  size_t slots, bytes;
  double preemption;
  /* netCDF gives each dataset a cache of its own, which would win over the file's. */
  if (settings[CHUNK_CACHE].set && list != H_DEFAULT &&
      h->H5Pget_chunk_cache(own(&e), &slots, &bytes, &preemption) >= 0)
    h->H5Pset_chunk_cache(e.list, slots > CHUNK_CACHE_SLOTS ? slots : CHUNK_CACHE_SLOTS, value(CHUNK_CACHE),
                          preemption);
  if (settings[METADATA_READ].set && value(METADATA_READ) == PER_DATASET && shared)
    h->H5Pset_all_coll_metadata_ops(own(&e), true);
  return e.list;
}

hid tuned_transfer(const struct hdf5 *h, hid list, bool shared) {
  struct edit e = editing(h, list, "H5P_CLS_DATASET_XFER_ID_g");
  if (takes(MPI_IO, shared, not_shared)) h->H5Pset_dxpl_mpio(own(&e), value(MPI_IO));
  if (wanted(CONVERSION_BUFFER)) h->H5Pset_buffer(own(&e), value(CONVERSION_BUFFER), NULL, NULL);
  return e.list;
}

/* After a failed call a copy waits for the next call, so that the program still finds HDF5's error stack. */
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
