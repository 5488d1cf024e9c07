#include "sites.h"

#include <errno.h>
#include <stdlib.h>

PER_THREAD int callback_depth;

/* The sites by their hashes. A site that is pushed out of this table is simply defined again. */
static struct known {
  uint64_t hash;
  int64_t number;
} sites[1 << 16];

static uint64_t hash_of(int64_t caller, struct frame f) {
  uint64_t extent = (uint64_t)f.more_lines << 48 ^ (uint64_t)f.column << 24 ^ f.end_column;
  uint64_t hash = hash_more(hash_more(hash_more(trace_number, caller), f.position), extent);
  return hash_text(hash_text(hash, f.file), f.wrapper) | 1;
}

/* place_of needs the lock. */
static struct known *place_of(uint64_t hash) {
  enum { MOST_STEPS = 8 };
  size_t at = hash / 2;
  for (int steps = 0; steps < MOST_STEPS && sites[at % COUNT(sites)].hash; steps++, at++)
    if (sites[at % COUNT(sites)].hash == hash) break;
  return &sites[at % COUNT(sites)];
}

int64_t known_site(int64_t caller, struct frame frame) {
  uint64_t hash = hash_of(caller, frame);
  take_lock();
  struct known found = *place_of(hash);
  drop_lock();
  return found.hash == hash ? found.number : 0;
}

static uint64_t define_text(const char *text) { return text && text[0] ? define(text, strlen(text)) : 0; }

int64_t define_site(int64_t caller, struct frame f) {
  uint64_t hash = hash_of(caller, f);
  take_lock();
  struct known *place = place_of(hash);
  if (place->hash != hash) {
    uint64_t numbers[SITE_NUMBERS] = {
        [SITE_CALLER] = caller, [SITE_IS_PYTHON] = f.is_python, [SITE_FILE] = define_text(f.file),
        [SITE_POSITION] = f.position, [SITE_FUNCTION] = define_text(f.function),
        [SITE_WRAPPER] = define_text(f.wrapper), [SITE_MORE_LINES] = f.more_lines,
        [SITE_COLUMN] = f.column, [SITE_END_COLUMN] = f.end_column};
    *place = (struct known){hash, write_site(numbers)};
  }
  int64_t number = place->number;
  drop_lock();
  return number;
}

/* A thread's blocks of memory form a list. */
struct block {
  struct block *next;
  void **slot;
  max_align_t content[];
};
static pthread_key_t blocks_key;
static bool has_blocks_key;

static void free_blocks(void *first) {
  for (struct block *b = first, *next; b; b = next) {
    next = b->next;
    *b->slot = NULL; /* a later destructor may still call HDF5 */
    free(b);
  }
}

static void make_blocks_key(void) { has_blocks_key = pthread_key_create(&blocks_key, free_blocks) == 0; }

void *thread_memory(void **slot, size_t bytes) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (*slot) return *slot;
  pthread_once(&once, make_blocks_key);
  struct block *b = allocate(sizeof *b + bytes);
  if (has_blocks_key) {
    *b = (struct block){pthread_getspecific(blocks_key), slot};
    pthread_setspecific(blocks_key, b);
  }
  return *slot = b->content;
}

struct site find_site(const void *stack, const void *return_address, bool follows_wrapper) {
  int program_errno = errno;
  struct site site = python_site(follows_wrapper);
  if (!site.number) site.number = native_site(stack, return_address);
  errno = program_errno;
  return site;
}
