/* Measures the selection of each read and write. */
#include "datasets.h"

#include <string.h>

#include "files.h"

/* Whether every element was written is decided with fixed memory. Each position along each dimension of each dataset
 * has a random number, an interval is worth the difference of its ends, and a box the product of its intervals. The
 * worth of boxes that tile a dataset adds up to the worth of the whole; a gap or an overlap spoils the sum, but for a
 * chance near 2^-50. So the answer is "written exactly once", and any doubt counts as no. */
static uint64_t interval_sum(const struct dataset *d, int dimension, extent start, extent end) {
  uint64_t seed = hash_more(d->identity, dimension);
  return mix(hash_more(seed, end)) - mix(hash_more(seed, start));
}

uint64_t box_sum(const struct dataset *d, const extent *dims) {
  uint64_t product = d->fill_optional;
  for (int i = 0; i < d->rank; i++) product *= interval_sum(d, i, 0, dims[i]);
  return product;
}

struct selection {
  struct box bounds;
  uint64_t elements, piece_elements, sum;
  bool sum_known;
};

static void measure_box(const struct dataset *d, struct selection *s) {
  s->sum = s->piece_elements = s->sum_known = 1;
  bool joined = true;
  for (int i = d->rank - 1; i >= 0; i--) {
    extent length = s->bounds.end[i] - s->bounds.start[i];
    s->sum *= interval_sum(d, i, s->bounds.start[i], s->bounds.end[i]);
    if (joined) s->piece_elements *= length;
    joined = joined && length == d->dims[i];
  }
}

static void measure_strided(const struct hdf5 *h, const struct dataset *d, hid space, bool needs_sum,
                            struct selection *s) {
  enum { MOST_BLOCKS = 1 << 20 };
  extent start[H_MAX_RANK], stride[H_MAX_RANK], count[H_MAX_RANK], block[H_MAX_RANK];
  s->piece_elements = 1;
  if (h->H5Sget_select_type(space) != H_SELECT_HYPERSLABS || h->H5Sis_regular_hyperslab(space) <= 0 ||
      h->H5Sget_regular_hyperslab(space, start, stride, count, block) < 0)
    return;
  s->sum = s->sum_known = 1;
  bool joined = true;
  for (int i = d->rank - 1; i >= 0; i--) {
    uint64_t along = 0;
    extent first = s->bounds.start[i], run = count[i] == 1 || stride[i] == block[i] ? count[i] * block[i] : block[i];
    s->sum_known = s->sum_known && count[i] <= MOST_BLOCKS;
    for (extent n = 0; needs_sum && s->sum_known && n < count[i]; n++)
      along += interval_sum(d, i, first + n * stride[i], first + n * stride[i] + block[i]);
    s->sum *= along;
    if (joined) s->piece_elements *= run;
    joined = joined && run == d->dims[i];
  }
}

static struct selection measure(const struct hdf5 *h, const struct dataset *d, const struct transfer *t) {
  struct selection s = {0};
  extent start[H_MAX_RANK] = {0}, last[H_MAX_RANK], volume = 1;
  if (t->file_space == H_SPACE_IN_LIST) return s;
  if (t->file_space != H_ALL) {
    s.elements = h->H5Sget_select_npoints(t->file_space);
    s.sum_known = s.elements == 0;
    if (s.elements == 0 || d->rank == 0 || h->H5Sget_select_bounds(t->file_space, start, last) < 0) return s;
  }
  for (int i = 0; i < d->rank; i++) {
    s.bounds.start[i] = start[i];
    s.bounds.end[i] = t->file_space == H_ALL ? d->dims[i] : last[i] + 1;
    volume *= s.bounds.end[i] - start[i];
  }
  if (t->file_space == H_ALL) s.elements = d->rank ? volume : d->elements;
  if (s.elements == volume) measure_box(d, &s);
  else if (t->file_space != H_ALL) measure_strided(h, d, t->file_space, t->direction == WRITE && d->fill_optional, &s);
  return s;
}

static void vote(struct flow *f, const struct dataset *d, const struct selection *s) {
  extent shape[MAX_DIMS] = {0};
  for (int i = 0; i < d->rank; i++) shape[i] = s->bounds.end[i] - s->bounds.start[i];
  if (f->votes == 0) {
    memcpy(f->selection, shape, sizeof shape);
    f->piece_bytes = s->piece_elements < s->elements ? s->piece_elements * d->element_bytes : 0;
  }
  f->votes += memcmp(f->selection, shape, sizeof shape) ? -1 : 1;
}

static void count_chunks(struct flow *f, struct dataset *d, const struct selection *s) {
  uint64_t touched = d->element_bytes, repeated = d->element_bytes;
  for (int i = 0; i < d->rank; i++) {
    extent size = d->storage.chunk[i], start = s->bounds.start[i] / size, end = (s->bounds.end[i] + size - 1) / size;
    extent from = start > d->last_chunks.start[i] ? start : d->last_chunks.start[i],
           to = end < d->last_chunks.end[i] ? end : d->last_chunks.end[i];
    touched *= (end - start) * size;
    repeated *= to > from ? (to - from) * size : 0;
    d->last_chunks.start[i] = start;
    d->last_chunks.end[i] = end;
  }
  f->chunk_bytes += touched;
  f->repeated_chunk_bytes += repeated;
  if (touched > f->most_chunk_bytes) f->most_chunk_bytes = touched;
}

static void inspect_memory_type(const struct hdf5 *h, struct dataset *d, hid type) {
  d->memory_type = type;
  d->converts = h->H5Tget_size(type) != d->element_bytes;
  d->partial_type = d->members > 0 && (h->H5Tget_nmembers(type) < d->members || d->converts);
}

void note_transfer(struct object *o, const struct transfer *t) {
  const struct hdf5 *h = o->library;
  struct dataset *d = &o->dataset;
  int asked = 0, actual = 0;
  uint32_t local_causes = 0, causes = 0;
  if (o->file->shared && t->list != H_DEFAULT && h->H5Pget_dxpl_mpio(t->list, &asked) >= 0 && asked == H_COLLECTIVE) {
    h->H5Pget_mpio_actual_io_mode(t->list, &actual);
    h->H5Pget_mpio_no_collective_cause(t->list, &local_causes, &causes);
  }
  if (t->memory_type != d->memory_type) inspect_memory_type(h, d, t->memory_type);
  if (t->file_space == H_ALL) refresh_dims(o);
  struct selection s = measure(h, d, t);
  note_order(o->file, d->identity + t->direction, true);

  pthread_mutex_lock(&lock);
  struct group *g = group_of(o);
  struct use *use = &g->use;
  struct flow *f = &use->flows[t->direction];
  f->calls++;
  f->ns += t->ns;
  f->bytes += s.elements * d->element_bytes;
  if (s.elements > 0) vote(f, d, &s);
  if (s.elements > 0 && g->storage.chunked) count_chunks(f, d, &s);
  use->converted += d->converts;
  use->collective_asked += asked == H_COLLECTIVE;
  /* A rank with nothing selected touches no chunk, so it has no mode; it still took part if nothing stood in the way.
   */
  use->collective_done += actual > H_CHUNKS_INDEPENDENT || (asked == H_COLLECTIVE && s.elements == 0 && causes == 0);
  use->causes |= causes;
  if (t->direction == WRITE && d->fill_optional) {
    seen->written_sum += s.sum;
    seen->coverage_unknown |= !s.sum_known || d->partial_type;
  }
  /* Reading a new dataset before writing it, as += does, relies on the fill value. */
  seen->coverage_unknown |= t->direction == READ && d->fill_optional && d->created && !d->written;
  d->written |= t->direction == WRITE;
  pthread_mutex_unlock(&lock);
}
