#include "samples.h"

#include <stdlib.h>

#include "likeness.h"

/* A sample is longer than the window of the common compressors, so that repeating it does not help them. Of a large
 * write it has several pieces, and of small ones many in a row. */
enum { SAMPLE_BYTES = 256 << 10, SHORT_SAMPLE_BYTES = 64 << 10, PIECES = 8, MOST_SMALL_WRITES = 256 };

/* The first quarter of the budget is for any dataset, and the second for compressed ones. The rest is for short samples
 * of compressed data that is like none so far. The count of samples is shared out in the same way. */
enum { BUDGET_BYTES = 8 << 20, MOST_SAMPLES = 1024 };

/* A simulation's data changes as it runs, so a new sample is taken whenever the bytes written have grown eightfold. */
enum { GROWTH = 8 };

/* A child of fork resets all of this. The lock guards it. */
static struct {
  unsigned trace;
  uint64_t used_bytes;
  int count;
  struct kept {
    struct sample sample;
    uint64_t room;
    struct fingerprint fingerprint;
    /* family is the key of the dataset that it was taken from. */
    uint32_t family;
    /* After a few small writes, further ones are copied into a memory mapping of the sample's part of the file. */
    int appends;
    char *mapped;
  } kept[MOST_SAMPLES];
  /* A source is a dataset that is written. fills: its sample is not borrowed from another dataset, and has room for
   * more. */
  struct source {
    uint64_t identity, written_bytes, next_at;
    struct kept *kept;
    bool fills;
  } sources[4096];
} all;

/* offset_of finds an element of a regular selection in the buffer, and how many follow it in one run. */
static uint64_t offset_of(const int64_t *selection, uint64_t element, uint64_t *run) {
  int rank = selection[1];
  const int64_t *dims = selection + 2, *start = dims + rank, *stride = start + rank, *count = stride + rank,
                *block = count + rank;
  uint64_t offset = 0, step = 1;
  for (int i = rank - 1; i >= 0; i--) {
    uint64_t along = count[i] * block[i], at = element % along;
    if (i == rank - 1) *run = stride[i] == block[i] ? along - at : block[i] - at % block[i];
    offset += step * (start[i] + at / block[i] * stride[i] + at % block[i]);
    step *= dims[i];
    element /= along;
  }
  return offset;
}

static bool lies_inside(const int64_t *selection) {
  int rank = selection[1];
  const int64_t *dims = selection + 2, *start = dims + rank, *stride = start + rank, *count = stride + rank,
                *block = count + rank;
  for (int i = 0; i < rank; i++)
    if (start[i] + (count[i] - 1) * stride[i] + block[i] > dims[i]) return false;
  return true;
}

static void gather(char *to, const char *buffer, size_t element_bytes, const int64_t *selection, uint64_t first,
                   uint64_t count) {
  while (count > 0) {
    uint64_t run = count, offset = selection[0] == REGULAR ? offset_of(selection, first, &run) : first;
    if (run > count) run = count;
    to = mempcpy(to, buffer + offset * element_bytes, run * element_bytes);
    first += run, count -= run;
  }
}

/* copy_pieces returns a copy of evenly spread pieces of a write, to be freed, and sets size to its bytes. */
static char *copy_pieces(struct written w, uint64_t most_bytes, uint64_t *size) {
  uint64_t wanted = most_bytes / w.element_bytes < w.elements ? most_bytes / w.element_bytes : w.elements;
  uint64_t pieces = wanted < w.elements && wanted >= PIECES ? PIECES : 1, each = wanted / pieces;
  *size = each * pieces * w.element_bytes;
  char *taken = allocate(*size + 1);
  for (uint64_t i = 0; i < pieces; i++)
    gather(taken + i * each * w.element_bytes, w.buffer, w.element_bytes, w.selection, i * (w.elements / pieces), each);
  return taken;
}

static struct source *source_of(uint64_t identity) {
  if (all.trace != trace_number) {
    if (all.trace) memset(&all, 0, sizeof all);
    all.trace = trace_number;
  }
  struct source *s = &all.sources[identity % COUNT(all.sources)];
  if (s->identity != identity) *s = (struct source){.identity = identity};
  return s;
}

/* reserve returns NULL unless a sample fits into so many quarters of the budget. */
static struct kept *reserve(uint64_t room, int quarters) {
  if (all.used_bytes + room > BUDGET_BYTES / 4ull * quarters || all.count >= MOST_SAMPLES / 4 * quarters) return NULL;
  all.kept[all.count] = (struct kept){.sample.offset = all.used_bytes, .room = room};
  all.used_bytes += room;
  return &all.kept[all.count++];
}

static void append(struct kept *k, const void *data, uint64_t size) {
  enum { WRITTEN_SINGLY = 4, LEAST_MAPPED_WRITES = 32 };
  if (k->appends++ == WRITTEN_SINGLY && (k->room - k->sample.bytes) / LEAST_MAPPED_WRITES > size)
    k->mapped = map_end_of("sample", k->sample.offset, k->sample.bytes, k->room);
  if (k->mapped) memcpy(k->mapped + k->sample.bytes, data, size);
  if (k->mapped || write_to("sample", k->sample.offset + k->sample.bytes, data, size)) k->sample.bytes += size;
}

/* nearest_sample returns the sample that is most like a fingerprint, and its distance in least. It avoids samples of
 * under half the given bytes, which a replay would repeat. family may be NULL, for any. */
static struct kept *nearest_sample(struct fingerprint wanted, uint64_t bytes, const uint32_t *family, float *least) {
  struct kept *best = NULL;
  for (struct kept *k = all.kept; k < all.kept + all.count; k++) {
    if (family && k->family != *family) continue;
    float own = distance(wanted, k->fingerprint) + (k->sample.bytes < bytes / 2 ? 1 : 0);
    if (k->fingerprint.element_bytes && k->sample.bytes && (!best || own < *least)) best = k, *least = own;
  }
  return best;
}

static void choose_sample(struct source *s, const struct object *dataset, struct written w) {
  const struct dataset_facts *d = &dataset->facts;
  uint64_t write_bytes = w.elements * w.element_bytes, room = SAMPLE_BYTES, size;
  if (write_bytes < SAMPLE_BYTES / MOST_SMALL_WRITES) room = write_bytes * MOST_SMALL_WRITES;
  if (!(d->storage & STORAGE_GROWS) && w.elements <= d->elements && d->elements < room / w.element_bytes)
    room = d->elements * w.element_bytes;
  s->next_at = GROWTH * (s->written_bytes + room);
  bool is_compressed = d->storage & STORAGE_FILTERED;
  char *taken = copy_pieces(w, FINGERPRINT_BYTES, &size);
  struct fingerprint fingerprint = fingerprint_of(taken, size, w.element_bytes);
  free(taken);
  float least = 0;
  struct kept *of_family = s->kept ? NULL : nearest_sample(fingerprint, room, &dataset->key, &least);
  if (of_family && (!is_compressed || (least < NEAR_DISTANCE && size > FINGERPRINT_BYTES / 2))) {
    s->kept = of_family;
    return;
  }
  struct kept *own = reserve(room, is_compressed ? 2 : 1);
  if (!own && !is_compressed) return;
  if (!own) {
    if (room > SHORT_SAMPLE_BYTES) room = SHORT_SAMPLE_BYTES;
    s->kept = nearest_sample(fingerprint, room < write_bytes ? room : write_bytes, NULL, &least);
    if (s->kept && least < NEAR_DISTANCE) return;
    if (!(own = reserve(room, 4))) return;
  }
  own->fingerprint = fingerprint;
  own->family = dataset->key;
  s->kept = own;
  s->fills = true;
}

static void fill_sample(struct source *s, struct written w) {
  uint64_t size;
  char *taken = copy_pieces(w, s->kept->room - s->kept->sample.bytes, &size);
  append(s->kept, taken, size);
  free(taken);
  s->fills = size == w.elements * w.element_bytes && s->kept->sample.bytes < s->kept->room;
}

struct sample sample_write(const struct object *dataset, struct written w) {
  if (is_packed() || !w.buffer || w.elements * w.element_bytes == 0 || w.selection[0] > REGULAR)
    return (struct sample){0};
  take_lock();
  struct source *s = source_of(dataset->identity);
  s->written_bytes += w.elements * w.element_bytes;
  if ((s->fills || s->written_bytes >= s->next_at) && (w.selection[0] != REGULAR || lies_inside(w.selection))) {
    if (!s->fills) choose_sample(s, dataset, w);
    if (s->fills) fill_sample(s, w);
  }
  struct sample sample = s->kept ? s->kept->sample : (struct sample){0};
  drop_lock();
  return sample;
}

struct sample sample_chunk(const struct object *dataset, const void *chunk, size_t bytes) {
  if (is_packed() || !chunk) return (struct sample){0};
  take_lock();
  struct source *s = source_of(~dataset->identity);
  struct kept *own = !s->kept || bytes < s->kept->sample.bytes ? reserve(bytes, 3) : NULL;
  if (own) append(s->kept = own, chunk, bytes);
  struct sample sample = s->kept ? s->kept->sample : (struct sample){0};
  drop_lock();
  return sample;
}
