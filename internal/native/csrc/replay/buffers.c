/* The data that a replay writes, and the memory that it reads into. */
#include "replay.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_SAMPLE_BYTES = 1 << 20 };

/* The newest sample of each kind of dataset. next is where the next small write starts in it. */
static struct sample {
  uint32_t key;
  char *bytes;
  uint64_t size, next, serial;
} samples[256];

void add_sample(const char *stem, uint32_t key, uint64_t offset, uint64_t size) {
  static int file = -1;
  static const char *open_stem;
  static uint64_t serial;
  if (stem != open_stem) {
    char path[PATH_MAX];
    if (file >= 0) close(file);
    open_stem = stem;
    snprintf(path, sizeof path, "%s.sample", stem);
    file = open(path, O_RDONLY | O_CLOEXEC);
  }
  if (file < 0 || size == 0 || size > MOST_SAMPLE_BYTES) return;
  struct sample *s = &samples[key % 256];
  /* A sample of small writes grows by one write at a time, and the next write is that one. */
  uint64_t next = s->key == key && s->size < size ? s->size : 0;
  free(s->bytes);
  *s = (struct sample){key, allocate(size), size, next, ++serial};
  if (pread(file, s->bytes, size, offset) != (ssize_t)size) s->size = 0;
}

/* Without a sample, the values are small and irregular. */
static struct sample *sample_of(uint32_t key) {
  static struct sample filler;
  struct sample *s = &samples[key % 256];
  if (s->key == key && s->size > 0) return s;
  if (!filler.bytes) {
    filler = (struct sample){0, allocate(MOST_SAMPLE_BYTES), MOST_SAMPLE_BYTES, 0, UINT64_MAX};
    for (size_t i = 0; i < filler.size; i++) filler.bytes[i] = mix(i + 1) & 0x3f;
  }
  return &filler;
}

struct region {
  char *bytes;
  uint64_t size;
};

static bool make_room(struct region *r, uint64_t size) {
  if (r->bytes && size <= r->size) return true;
  if (r->bytes) munmap(r->bytes, r->size);
  r->size = size + 1;
  r->bytes = mmap(NULL, r->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (r->bytes == MAP_FAILED) r->bytes = NULL;
  return r->bytes;
}

/* point_at_filler gives each string and sequence of an element a length. References stay null. */
static void point_at_filler(const struct layout *l, char *element, uint64_t length) {
  enum { FILLER_BYTES = 16 << 20, NESTED_LENGTH = 8 };
  static char *text, *zeros;
  if (!text) {
    text = memset(allocate(FILLER_BYTES + 1), 'x', FILLER_BYTES);
    zeros = allocate(FILLER_BYTES);
  }
  uint64_t most = FILLER_BYTES / (l->kind == SEQUENCE ? l->parts->size + 1 : 1);
  if (length > most) length = most;
  if (l->kind == TEXT_POINTER) memcpy(element, &(char *){text + FILLER_BYTES - length}, sizeof(char *));
  if (l->kind == SEQUENCE) memcpy(element, (uintptr_t[]){length, (uintptr_t)zeros}, 2 * sizeof(uintptr_t));
  for (size_t i = 0; l->kind == MEMBERS && i < l->count; i++)
    point_at_filler(&l->parts[i], element + l->parts[i].offset, NESTED_LENGTH);
  for (size_t at = 0; l->kind == ARRAY && at < l->size; at += l->parts->size)
    point_at_filler(l->parts, element + at, NESTED_LENGTH);
}

void *buffer_to_write(const struct layout *l, uint64_t elements, uint64_t selected, uint32_t key,
                      uint64_t mean_length) {
  /* A buffer of which little is selected is left empty, since filling it would need memory that the program may not
   * have. */
  enum { MOST_UNSELECTED_BYTES = 256 << 20 };
  static struct region region;
  static uint64_t filled_bytes, filled_serial;
  uint64_t bytes;
  if (__builtin_mul_overflow(elements, l->size, &bytes)) return NULL;
  struct sample *s = sample_of(key);
  if (!l->has_pointers && bytes <= s->size) {
    if (s->next + bytes > s->size) s->next = 0;
    s->next += bytes;
    return s->bytes + s->next - bytes;
  }
  if (!region.bytes || bytes > region.size || l->has_pointers || filled_serial != s->serial) filled_bytes = 0;
  if (!make_room(&region, bytes)) return NULL;
  filled_serial = s->serial;
  if (l->has_pointers) {
    memset(region.bytes, 0, bytes);
    for (uint64_t i = 0; i < elements; i++) point_at_filler(l, region.bytes + i * l->size, mean_length);
  } else if (bytes > filled_bytes && (elements - selected) * l->size < MOST_UNSELECTED_BYTES) {
    for (uint64_t at = 0; at < bytes; at += s->size)
      memcpy(region.bytes + at, s->bytes, bytes - at < s->size ? bytes - at : s->size);
    filled_bytes = bytes;
  }
  return region.bytes;
}

void *buffer_to_read(const struct layout *l, uint64_t elements, enum buffer_state state) {
  enum { MOST_TOUCHED_BYTES = 1 << 30 };
  static struct region regions[3];
  static uint64_t touched_bytes;
  struct region *r = &regions[(unsigned)state % 3];
  uint64_t bytes;
  if (__builtin_mul_overflow(elements, l->size, &bytes)) return NULL;
  if (state == USED_BEFORE && bytes > r->size) touched_bytes = 0;
  if (!make_room(r, bytes)) return NULL;
  if (state != USED_BEFORE) madvise(r->bytes, r->size, MADV_DONTNEED);
  if (state == FRESH_HUGE_PAGES) madvise(r->bytes, r->size, MADV_HUGEPAGE);
  if (state == USED_BEFORE && (l->has_pointers || (bytes > touched_bytes && bytes <= MOST_TOUCHED_BYTES))) {
    memset(r->bytes, 0, bytes);
    if (bytes > touched_bytes) touched_bytes = bytes;
  }
  return r->bytes;
}
