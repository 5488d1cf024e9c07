/* The settings of datasets, which can name them by a pattern. */
#include "settings.h"

#include <stdio.h>
#include <string.h>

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

static void set_contiguous(struct edit *e, struct setting *layout, bool is_fixed) {
  if (e->h->H5Pget_layout(e->list) == H_CONTIGUOUS) {
    takes(layout, false, done_already);
  } else if (takes(layout, is_fixed && e->h->H5Pget_nfilters(e->list) == 0,
                   "the datasets are small, filtered or able to grow")) {
    e->h->H5Pset_layout(e->list, H_CONTIGUOUS);
  }
}

/* set_layout leaves small datasets as they are unless a pattern names them, and any that the new layout cannot hold. */
static void set_layout(struct edit *e, struct new_dataset d) {
  const struct hdf5 *h = e->h;
  struct setting *wanted = setting_for(LAYOUT, d.path), *chunk = setting_for(CHUNK, d.path);
  if (!wanted->set && !chunk->set) return;
  extent dims[H_MAX_RANK], most[H_MAX_RANK], shape[H_MAX_RANK], own_shape[H_MAX_RANK];
  int rank = h->H5Sget_simple_extent_dims(d.space, dims, most), layout = h->H5Pget_layout(own(e));
  bool movable = (d.large || ((wanted->pattern || chunk->pattern) && rank > 0)) &&
                 (layout == H_CONTIGUOUS || layout == H_CHUNKED) && h->H5Pget_external_count(e->list) == 0;
  if (wanted->set && wanted->value == H_CONTIGUOUS && (wanted->pattern || !chunk->pattern)) {
    set_contiguous(e, wanted, movable && !memcmp(dims, most, rank * sizeof *dims));
    return;
  }
  bool fits = movable && rank == chunk->rank && (layout == H_CHUNKED || wanted->set || chunk->pattern);
  for (int i = 0; fits && i < rank; i++) {
    shape[i] = chunk->shape[i] < most[i] ? chunk->shape[i] : most[i];
    fits = shape[i] > 0;
  }
  const char *obstacle = "no large dataset has that many dimensions and is, or is to be, chunked";
  if (fits && layout == H_CHUNKED && h->H5Pget_chunk(e->list, rank, own_shape) == rank &&
      !memcmp(shape, own_shape, rank * sizeof *shape)) {
    fits = false;
    obstacle = done_already;
  } else if (fits && is_on(ANY_INPUT) && !keeps_values(h, e->list)) {
    static bool has_warned;
    if (!__atomic_exchange_n(&has_warned, true, __ATOMIC_RELAXED))
      fputs("hdf5lab: a dataset keeps its own chunks, since its filter may be lossy; --force changes them\n", stderr);
    fits = false;
  }
  if (!chunk->pattern) takes(wanted, fits, obstacle);
  if (takes(chunk, fits, obstacle)) h->H5Pset_chunk(e->list, rank, shape);
}

enum { OPTIONAL = 1 };

/* The compressors in the order of COMPRESSIONS, after none. Each is there twice, the second time behind a shuffle. */
static const struct compressor {
  int filter;
  unsigned level;
} compressors[] = {{H_DEFLATE, 1}, {H_DEFLATE, 2}, {H_DEFLATE, 3}, {H_DEFLATE, 4}, {H_DEFLATE, 5}, {H_DEFLATE, 6},
                   {H_DEFLATE, 7}, {H_DEFLATE, 8}, {H_DEFLATE, 9}, {32000, 0},   {32004, 0},   {32015, 3}};

struct pipeline pipeline_of(const struct hdf5 *h, hid creation) {
  struct pipeline p = {0};
  bool shuffles = false;
  for (int i = 0; i < h->H5Pget_nfilters(creation); i++) {
    unsigned level = 0;
    int filter = h->H5Pget_filter2(creation, i, NULL, &(size_t){1}, &level, 0, NULL, NULL);
    shuffles |= filter == H_SHUFFLE;
    p.has_checksum |= filter == H_FLETCHER32;
    if (filter == H_DEFLATE) p.gzip = level;
    if (filter != H_SHUFFLE && filter != H_FLETCHER32) p.compression = -1;
    for (size_t c = 0; c < COUNT(compressors); c++)
      if (compressors[c].filter == filter && (filter != H_DEFLATE || compressors[c].level == level))
        p.compression = 1 + 2 * c + shuffles;
  }
  return p;
}

/* Only a pattern gives a filter to a dataset without one, and not in a shared file, whose writes may be independent. */
static void set_compression(struct edit *e, struct new_dataset d) {
  const struct hdf5 *h = e->h;
  struct setting *s = setting_for(COMPRESSION, d.path);
  if (!s->set) return;
  struct pipeline had = pipeline_of(h, own(e));
  const struct compressor *c = s->value ? &compressors[(s->value - 1) / 2] : NULL;
  const char *obstacle = NULL;
  if (!d.large || h->H5Pget_layout(e->list) != H_CHUNKED || (!had.compression && (!s->pattern || d.shared)))
    obstacle = "no large dataset is compressed";
  else if (!keeps_values(h, e->list)) obstacle = "a dataset has a filter that may be lossy";
  else if (had.compression == s->value) obstacle = done_already;
  else if (c && h->H5Zfilter_avail(c->filter) <= 0) obstacle = "that filter is not installed; set HDF5_PLUGIN_PATH";
  if (!takes(s, !obstacle, obstacle)) return;
  if (h->H5Pget_nfilters(e->list) > 0) h->H5Premove_filter(e->list, 0);
  if (c && s->value % 2 == 0) h->H5Pset_filter(e->list, H_SHUFFLE, OPTIONAL, 0, NULL);
  if (c) h->H5Pset_filter(e->list, c->filter, OPTIONAL, c->level > 0, &c->level);
  if (had.has_checksum) h->H5Pset_filter(e->list, H_FLETCHER32, 0, 0, NULL);
}

hid tuned_dataset_creation(const struct hdf5 *h, hid list, struct new_dataset d) {
  struct edit e = editing(h, list, "H5P_CLS_DATASET_CREATE_ID_g");
  struct setting *filling = setting_for(FILL_VALUES, d.path), *allocation = setting_for(ALLOCATION_TIME, d.path);
  const char *obstacle = "the datasets are small, or their type is of variable length";
  /* Before 1.10.3, a chunk is written directly by an H5Dwrite, which could not be told from any other. */
  if (h->version[0] > 1 || h->version[1] > 10 || h->version[2] >= 3) {
    set_layout(&e, d);
    set_compression(&e, d);
  } else {
    for (const enum knob *k = (const enum knob[]){LAYOUT, CHUNK, COMPRESSION, KNOBS}; *k != KNOBS; k++)
      takes(setting_for(*k, d.path), false, "it needs HDF5 1.10.3");
  }
  if (takes(filling, d.large, obstacle)) h->H5Pset_fill_time(own(&e), filling->value);
  if (takes(allocation, d.large, obstacle)) h->H5Pset_alloc_time(own(&e), allocation->value);
  return e.list;
}

bool has_own_cache(const char *path) { return setting_for(CHUNK_CACHE, path)->pattern; }

/* convert_to_dataset_access replaces a link access list by a dataset access list with the same properties. */
static void convert_to_dataset_access(struct edit *e) {
  const struct hdf5 *h = e->h;
  hid class = library_id(h, e->class_variable), links = e->original, file_access;
  char prefix[PATH_MAX];
  size_t most_links;
  unsigned flags;
  void *callback, *data;
  if (links == H_DEFAULT || h->H5Pisa_class(links, class) != 0) return;
  e->list = h->H5Pcreate(class);
  if (h->H5Pget_nlinks(links, &most_links) >= 0) h->H5Pset_nlinks(e->list, most_links);
  if (h->H5Pget_elink_prefix(links, prefix, sizeof prefix) > 0) h->H5Pset_elink_prefix(e->list, prefix);
  if (h->H5Pget_elink_acc_flags(links, &flags) >= 0) h->H5Pset_elink_acc_flags(e->list, flags);
  if (h->H5Pget_elink_cb(links, &callback, &data) >= 0) h->H5Pset_elink_cb(e->list, callback, data);
  if ((file_access = h->H5Pget_elink_fapl(links)) > 0) {
    h->H5Pset_elink_fapl(e->list, file_access);
    h->H5Pclose(file_access);
  }
}

hid tuned_dataset_access(const struct hdf5 *h, hid list, const char *path, bool shared) {
  enum { PER_DATASET = 2 };
  struct edit e = editing(h, list, "H5P_CLS_DATASET_ACCESS_ID_g");
  struct setting *cache = setting_for(CHUNK_CACHE, path), *reads = setting_for(METADATA_READ, NULL);
  size_t slots, bytes;
  double preemption;
  if (cache->pattern) convert_to_dataset_access(&e);
  /* netCDF gives each dataset a cache of its own, which would win over the file's. */
  if (cache->set && (list != H_DEFAULT || cache->pattern) &&
      h->H5Pget_chunk_cache(own(&e), &slots, &bytes, &preemption) >= 0 && (!cache->pattern || takes(cache, true, NULL)))
    h->H5Pset_chunk_cache(e.list, slots > CHUNK_CACHE_SLOTS ? slots : CHUNK_CACHE_SLOTS, cache->value, preemption);
  if (reads->set && reads->value == PER_DATASET && shared) h->H5Pset_all_coll_metadata_ops(own(&e), true);
  return e.list;
}
