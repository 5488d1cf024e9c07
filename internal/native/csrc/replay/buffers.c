/* The data that a replay writes, and the memory that it reads into. */
#include "replay.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct sample {
  char *bytes;
  uint64_t size;
};

/* The pages are read at once, so that no timed call waits for them. HDF5 may change a buffer that it writes. */
static struct sample whole_file(const char *path) {
  enum { MOST_BYTES = 64 << 20 };
  struct stat status;
  struct sample file = {0};
  int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor >= 0 && fstat(descriptor, &status) == 0 && status.st_size <= MOST_BYTES) {
    file.bytes = allocate(status.st_size + 1);
    ssize_t size = pread(descriptor, file.bytes, status.st_size, 0);
    file.size = size > 0 ? size : 0;
  }
  if (descriptor >= 0) close(descriptor);
  return file;
}

/* recorded_sample takes the fields of a buffer, and returns no bytes where there are none. */
static struct sample recorded_sample(const int64_t *fields) {
  static struct sample *files;
  uint64_t number = fields[BUFFER_SAMPLE_FILE] - 1ull, offset = fields[BUFFER_SAMPLE_OFFSET];
  uint64_t size = fields[BUFFER_SAMPLE_BYTES];
  if (number >= plan.sample_file_count) return (struct sample){0};
  if (!files) files = allocate(plan.sample_file_count * sizeof *files);
  struct sample *file = &files[number];
  if (!file->bytes) *file = whole_file(plan.sample_files[number]);
  return offset < file->size && size <= file->size - offset ? (struct sample){file->bytes + offset, size}
                                                            : (struct sample){0};
}

/* Without a sample, the values are small and irregular. */
static struct sample sample_of(const int64_t *fields) {
  enum { FILLER_BYTES = 1 << 20 };
  static struct sample filler;
  struct sample recorded = recorded_sample(fields);
  if (recorded.size > 0) return recorded;
  if (!filler.bytes) {
    filler = (struct sample){allocate(FILLER_BYTES), FILLER_BYTES};
    for (size_t i = 0; i < filler.size; i++) filler.bytes[i] = mix(i + 1) & 0x3f;
  }
  return filler;
}

/* Small writes take one piece of their sample after another. A sample starts over if another has taken its entry in the
 * table. */
static char *next_piece(struct sample s, uint64_t bytes) {
  static struct place {
    const char *sample;
    uint64_t next;
  } places[1 << 13];
  struct place *p = &places[mix((uintptr_t)s.bytes) % COUNT(places)];
  if (p->sample != s.bytes || p->next + bytes > s.size) *p = (struct place){s.bytes, 0};
  p->next += bytes;
  return s.bytes + p->next - bytes;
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

void point_at_filler(const struct layout *l, char *element, uint64_t length) {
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

void *buffer_to_write(const struct layout *l, uint64_t elements, uint64_t selected, const int64_t *fields) {
  /* A buffer of which little is selected is left empty, since filling it would need memory that the program may not
   * have. */
  enum { MOST_UNSELECTED_BYTES = 256 << 20 };
  static __thread struct region region;
  static __thread uint64_t filled_bytes;
  static __thread const char *filled_from;
  uint64_t bytes;
  if (__builtin_mul_overflow(elements, l->size, &bytes)) return NULL;
  struct sample s = sample_of(fields);
  if (!l->has_pointers && bytes <= s.size) return next_piece(s, bytes);
  if (!region.bytes || bytes > region.size || l->has_pointers || filled_from != s.bytes) filled_bytes = 0;
  if (!make_room(&region, bytes)) return NULL;
  filled_from = s.bytes;
  if (l->has_pointers) {
    memset(region.bytes, 0, bytes);
    for (uint64_t at = 0; at < bytes; at += l->size) point_at_filler(l, region.bytes + at, fields[BUFFER_MEAN_LENGTH]);
  } else if (bytes > filled_bytes && (elements - selected) * l->size < MOST_UNSELECTED_BYTES) {
    for (uint64_t at = 0; at < bytes; at += s.size)
      memcpy(region.bytes + at, s.bytes, bytes - at < s.size ? bytes - at : s.size);
    filled_bytes = bytes;
  }
  return region.bytes;
}

void *buffer_to_read(const struct layout *l, uint64_t elements, enum pages pages) {
  enum { MOST_TOUCHED_BYTES = 1 << 30 };
  static __thread struct region regions[3];
  static __thread uint64_t touched_bytes;
  struct region *r = &regions[(unsigned)pages % 3];
  uint64_t bytes;
  if (__builtin_mul_overflow(elements, l->size, &bytes)) return NULL;
  if (pages == USED_PAGES && bytes > r->size) touched_bytes = 0;
  if (!make_room(r, bytes)) return NULL;
  if (pages != USED_PAGES) madvise(r->bytes, r->size, MADV_DONTNEED);
  if (pages == FRESH_HUGE_PAGES) madvise(r->bytes, r->size, MADV_HUGEPAGE);
  if (pages == USED_PAGES && (l->has_pointers || (bytes > touched_bytes && bytes <= MOST_TOUCHED_BYTES))) {
    memset(r->bytes, 0, bytes);
    if (bytes > touched_bytes) touched_bytes = bytes;
  }
  return r->bytes;
}

/* The sample is a whole chunk, and no larger than any other. What follows its end is not looked at by deflate. */
void *chunk_to_write(const int64_t *fields) {
  static __thread struct region region;
  uint64_t bytes = fields[BUFFER_STORED_BYTES];
  struct sample s = recorded_sample(fields);
  if (bytes >> 40 || !make_room(&region, bytes)) return NULL;
  memset(region.bytes, 0, bytes);
  return s.size > 0 ? memcpy(region.bytes, s.bytes, s.size < bytes ? s.size : bytes) : region.bytes;
}
