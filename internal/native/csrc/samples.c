#include "samples.h"

#include <stdlib.h>
#include <string.h>

/* A sample is longer than the window of the common compressors, so that repeating it does not help them. Of a large
 * write it has several pieces, and of small ones many in a row. */
enum { SAMPLE_BYTES = 256 << 10, PIECES = 8, MOST_SMALL_WRITES = 256, BUDGET_BYTES = 8 << 20 };

/* A simulation's data changes as it runs, so a new sample is taken whenever the bytes written have grown eightfold. */
enum { GROWTH = 8 };

static struct source {
  uint32_t key;
  unsigned trace;
  uint64_t written_bytes, next_at, offset, filled, room;
} sources[64];
static uint64_t used_bytes;
static unsigned used_in;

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

static void start_sample(struct source *s, uint64_t write_bytes) {
  uint64_t room = write_bytes < SAMPLE_BYTES / MOST_SMALL_WRITES ? write_bytes * MOST_SMALL_WRITES : SAMPLE_BYTES;
  /* Half of the budget is kept for the first samples of other datasets. */
  if (used_bytes + room > (s->next_at ? BUDGET_BYTES / 2 : BUDGET_BYTES)) return;
  *s = (struct source){s->key, s->trace, s->written_bytes, GROWTH * (s->written_bytes + room), used_bytes, 0, room};
  used_bytes += room;
}

static pthread_mutex_t sampling = PTHREAD_MUTEX_INITIALIZER;

/* Another thread may have held the mutex at the fork. */
static void sample_in_child(void) { pthread_mutex_init(&sampling, NULL); }

__attribute__((constructor)) static void follow_forks(void) { pthread_atfork(NULL, NULL, sample_in_child); }

void sample_write(uint32_t key, const char *buffer, size_t element_bytes, const int64_t *selection, uint64_t elements) {
  struct source *s = &sources[key % COUNT(sources)];
  uint64_t bytes = elements * element_bytes;
  bool is_known = s->key == key && s->trace == trace_number;
  if (is_known && ADD(s->written_bytes, bytes) < s->next_at && s->filled == s->room) return;
  if (is_packed()) return;
  if (!buffer || bytes == 0 || selection[0] > REGULAR || pthread_mutex_trylock(&sampling) != 0) return;
  if (used_in != trace_number) used_bytes = 0;
  used_in = trace_number;
  if (!is_known) *s = (struct source){key, trace_number, .written_bytes = bytes};
  if (s->filled == s->room) start_sample(s, bytes);
  uint64_t wanted = (s->room - s->filled) / element_bytes, pieces = 1;
  if (wanted > elements) wanted = elements;
  if (wanted < elements && wanted >= PIECES) pieces = PIECES;
  if (wanted > 0 && (selection[0] != REGULAR || lies_inside(selection))) {
    uint64_t each = wanted / pieces, size = each * pieces * element_bytes;
    char *taken = allocate(size);
    for (uint64_t i = 0; i < pieces; i++)
      gather(taken + i * each * element_bytes, buffer, element_bytes, selection, i * (elements / pieces), each);
    if (write_to("sample", s->offset + s->filled, taken, size))
      write_numbers(SAMPLE, (uint64_t[]){key, s->offset, s->filled + size}, 3);
    s->filled += size;
    free(taken);
  }
  if (wanted < elements) s->room = s->filled;
  if (s->filled == s->room && s->written_bytes >= s->next_at) s->next_at = GROWTH * s->written_bytes;
  pthread_mutex_unlock(&sampling);
}
