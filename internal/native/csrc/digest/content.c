/* Hashes the values of a dataset or an attribute.
 *
 * The hash is the sum, over all elements, of the hash of the value times a weight that belongs to the position. So the
 * elements can be read in any order and in any blocks. The weights are differences of one sequence, so those of all
 * positions add up to a known number, and what was never written need not be read: it all has one value, the blank. */
#include "digest.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct content {
  hid object, type, space;
  struct layout layout;
  int rank;
  extent dims[H_MAX_RANK], chunk[H_MAX_RANK], count;
  uint64_t blank, shape, sum, unhashed_before;
};

static struct content open_content(hid object, hid stored_type, hid space) {
  struct content c = {.object = object, .space = space, .count = h.H5Sget_simple_extent_npoints(space)};
  c.unhashed_before = unhashed;
  struct layout stored = layout_of(stored_type);
  c.type = stored.has_pointers ? h.H5Tget_native_type(stored_type, 0) : h.H5Tcopy(stored_type);
  c.layout = layout_of(c.type);
  c.rank = h.H5Sget_simple_extent_dims(space, c.dims, NULL);
  c.shape = hash_bytes(hash_more(hash_type(c.type), c.count), (const char *)c.dims, sizeof c.dims);
  free_layout(&stored);
  h.H5Tclose(stored_type);
  return c;
}

static struct digest close_content(struct content *c, enum depth depth) {
  free_layout(&c->layout);
  h.H5Tclose(c->type);
  h.H5Sclose(c->space);
  return (struct digest){unhashed == c->unhashed_before ? depth : UNREADABLE, c->shape, c->sum};
}

static uint64_t weight_before(uint64_t position) { return mix(position + 0x9e3779b97f4a7c15u); }

static void add_row(struct content *c, uint64_t position, const char *data, extent count) {
  uint64_t before = weight_before(position), sum = 0;
  for (extent i = 0; i < count; i++, data += c->layout.size) {
    uint64_t after = weight_before(++position);
    sum += (after - before) * (hash_element(&c->layout, c->object, data) - c->blank);
    before = after;
  }
  c->sum += sum;
}

static uint64_t position_of(const struct content *c, const extent *start, const extent *offset) {
  uint64_t position = 0;
  for (int i = 0; i < c->rank; i++) position = position * c->dims[i] + start[i] + offset[i];
  return position;
}

static void reclaim(const struct content *c, hid space, char *data) {
  if (c->layout.has_pointers && CALL_HDF5(int, H5Treclaim, c->type, space, (hid)H_DEFAULT, data) < 0 &&
      h.H5Dvlen_reclaim)
    h.H5Dvlen_reclaim(c->type, space, H_DEFAULT, data);
}

static bool add_block(struct content *c, const extent *start, const extent *step) {
  extent count[H_MAX_RANK], row[H_MAX_RANK], offset[H_MAX_RANK] = {0}, elements = 1;
  for (int i = 0; i < c->rank; i++) {
    count[i] = c->dims[i] - start[i] < step[i] ? c->dims[i] - start[i] : step[i];
    row[i] = i == c->rank - 1 ? count[i] : 1;
    elements *= count[i];
  }
  char *data = calloc(elements, c->layout.size), *next = data;
  hid memory = h.H5Screate_simple(c->rank, count, NULL);
  if (c->rank > 0) h.H5Sselect_hyperslab(c->space, 0, start, NULL, count, NULL);
  bool read = data && h.H5Dread(c->object, c->type, memory, c->space, H_DEFAULT, data) >= 0;
  extent length = c->rank > 0 ? count[c->rank - 1] : 1;
  for (bool more = read; more; more = advance((struct grid){c->rank, count, row}, offset)) {
    add_row(c, position_of(c, start, offset), next, length);
    next += length * c->layout.size;
  }
  if (read) reclaim(c, memory, data);
  h.H5Sclose(memory);
  free(data);
  return read;
}

/* block_of gives blocks of whole units, near a size, that grow along the last dimension first. */
static void block_of(const struct content *c, const extent *unit, double bytes, extent most_units, extent *step) {
  bytes /= c->layout.size;
  for (int i = 0; i < c->rank; i++) bytes /= unit[i];
  extent room = bytes < 1 ? 1 : bytes > most_units ? most_units : bytes;
  for (int i = c->rank - 1; i >= 0; i--) {
    extent along = (c->dims[i] + unit[i] - 1) / unit[i], taken = room < along ? room : along;
    step[i] = taken * unit[i];
    room /= taken;
  }
}

enum { BLOCK_BYTES = 1 << 20 };

/* add_unchunked skips the blocks that lie in holes of the file, if it is given. Those read as zeros. */
static bool add_unchunked(struct content *c, int file, uint64_t address) {
  extent start[H_MAX_RANK] = {0}, none[H_MAX_RANK] = {0}, one[H_MAX_RANK] = {0}, step[H_MAX_RANK],
         bytes = c->layout.size;
  for (int i = 0; i < c->rank; i++) one[i] = 1;
  block_of(c, one, BLOCK_BYTES, BLOCK_BYTES, step);
  for (int i = 0; i < c->rank; i++) bytes *= step[i];
  off_t data = -1;
  do {
    off_t at = address + position_of(c, start, none) * c->layout.size;
    if (file >= 0 && data < at) data = lseek(file, at, SEEK_DATA);
    if (file >= 0 && data < 0 && errno == ENXIO) break;
    if ((file < 0 || data < at + (off_t)bytes) && !add_block(c, start, step)) return false;
  } while (advance((struct grid){c->rank, c->dims, step}, start));
  return true;
}

static bool add_chunk(const extent *start, void *content) {
  struct content *c = content;
  return add_block(c, start, c->chunk);
}

static bool add_chunked(struct content *c) {
  enum { MOST_CHUNKS_AT_ONCE = 1024 }; /* HDF5 needs kilobytes for each */
  struct grid chunks = {c->rank, c->dims, c->chunk};
  if (!most_chunks_are_stored(c->object, chunks)) return visit_stored_chunks(c->object, chunks, add_chunk, c);
  extent start[H_MAX_RANK] = {0}, step[H_MAX_RANK];
  block_of(c, c->chunk, BLOCK_BYTES, MOST_CHUNKS_AT_ONCE, step);
  do {
    if (!add_block(c, start, step)) return false;
  } while (advance((struct grid){c->rank, c->dims, step}, start));
  return true;
}

/* add_stored_chunk is for a filter that only the program has, such as h5py's LZF. */
static bool add_stored_chunk(const extent *start, void *content) {
  struct content *c = content;
  __typeof__(h.H5Dread_chunk) read_chunk = h.H5Dread_chunk1 ? h.H5Dread_chunk1 : h.H5Dread_chunk;
  extent size = 0;
  uint32_t skipped_filters;
  if (!read_chunk || h.H5Dget_chunk_storage_size(c->object, start, &size) < 0) return false;
  char *data = malloc(size);
  bool read = data && read_chunk(c->object, H_DEFAULT, start, &skipped_filters, data) >= 0;
  if (read)
    c->sum += hash_bytes(hash_bytes(skipped_filters, (const char *)start, c->rank * sizeof *start), data, size);
  free(data);
  return read;
}

/* set_blank starts the sum as if no element were written. Without creation, the blank is all zeros. */
static void set_blank(struct content *c, hid creation) {
  int fill_time = H_FILL_NEVER, fill_value = 0;
  char *element = calloc(1, c->layout.size);
  if (!element) abort();
  if (creation >= 0) h.H5Pget_fill_time(creation, &fill_time);
  if (creation >= 0) h.H5Pfill_value_defined(creation, &fill_value);
  if (fill_time != H_FILL_NEVER && fill_value == H_FILL_USER_DEFINED) h.H5Pget_fill_value(creation, c->type, element);
  c->blank = hash_element(&c->layout, c->object, element);
  c->sum = c->blank * (weight_before(c->count) - weight_before(0));
  free(element);
}

static bool add_contiguous(struct content *c, hid creation, const char *plain_path) {
  const uint64_t nowhere = -1;
  if (h.H5Dget_storage_size(c->object) == 0 && h.H5Pget_external_count(creation) == 0) {
    set_blank(c, creation);
    return true;
  }
  uint64_t address = plain_path && !c->layout.has_pointers ? h.H5Dget_offset(c->object) : nowhere;
  int file = address == nowhere || h.H5Pget_external_count(creation) > 0 ? -1 : open(plain_path, O_RDONLY);
  set_blank(c, -1);
  bool read = add_unchunked(c, file, address);
  if (file >= 0) close(file);
  return read;
}

static enum depth add_dataset(struct content *c, hid creation, const char *plain_path) {
  int layout = h.H5Pget_layout(creation);
  /* The values of a virtual dataset are those of its sources, which are compared themselves if the run wrote them. */
  if (layout == H_VIRTUAL) {
    set_blank(c, creation);
    c->sum += hash_sources(creation);
  }
  if (c->count == 0 || layout == H_VIRTUAL) return VALUES;
  if (layout != H_CHUNKED) return add_contiguous(c, creation, plain_path) ? VALUES : UNREADABLE;
  h.H5Pget_chunk(creation, c->rank, c->chunk);
  set_blank(c, creation);
  if (add_chunked(c)) return VALUES;
  if (c->layout.has_pointers) return UNREADABLE; /* its stored bytes are addresses */
  set_blank(c, creation);
  c->sum = hash_bytes(c->sum, (const char *)c->chunk, sizeof c->chunk);
  for (int i = 0; i < h.H5Pget_nfilters(creation); i++)
    c->sum = hash_more(c->sum, h.H5Pget_filter2(creation, i, NULL, NULL, NULL, 0, NULL, NULL));
  bool read = visit_stored_chunks(c->object, (struct grid){c->rank, c->dims, c->chunk}, add_stored_chunk, c);
  return read ? STORED_BYTES : UNREADABLE;
}

struct digest digest_dataset(hid dataset, const char *plain_path) {
  struct content c = open_content(dataset, h.H5Dget_type(dataset), h.H5Dget_space(dataset));
  hid creation = h.H5Dget_create_plist(dataset);
  enum depth depth = c.layout.size > 0 && creation >= 0 ? add_dataset(&c, creation, plain_path) : UNREADABLE;
  h.H5Pclose(creation);
  return close_content(&c, depth);
}

struct digest digest_attribute(hid attribute) {
  struct content c = open_content(attribute, h.H5Aget_type(attribute), h.H5Aget_space(attribute));
  if (c.layout.size == 0 || c.count == 0) return close_content(&c, c.layout.size ? VALUES : UNREADABLE);
  char *data = calloc(c.count, c.layout.size);
  bool read = data && h.H5Aread(attribute, c.type, data) >= 0;
  if (read) add_row(&c, 0, data, c.count);
  if (read) reclaim(&c, c.space, data);
  free(data);
  return close_content(&c, read ? VALUES : UNREADABLE);
}
