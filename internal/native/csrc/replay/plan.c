#include "replay.h"

#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct plan plan;

/* A process waits before its call until another has made a call of its own. */
struct turn {
  int process, other;
  uint64_t index, other_index;
};
struct limit {
  uint64_t key, most, count;
};

static struct loan {
  char *stem;
  uint64_t key, offset, size;
} loans[256];
static size_t loan_count;

static void *mappings, *limits, *awaited;
static struct turn *turns;
static size_t turn_count;

static int by_path(const void *a, const void *b) {
  return strcmp(((const struct mapping *)a)->recorded, ((const struct mapping *)b)->recorded);
}

static int by_key(const void *a, const void *b) { return memcmp(a, b, sizeof(uint64_t)); }

static void *copy_of(const void *value, size_t size) { return memcpy(allocate(size), value, size); }

static char *take_text(FILE *file) {
  char *text = NULL;
  size_t room;
  return getdelim(&text, &room, 0, file) > 0 ? text : NULL;
}

static uint64_t take_number(FILE *file) {
  char *text = take_text(file);
  if (!text) fail("the plan is cut short");
  uint64_t number = strtoull(text, NULL, 10);
  free(text);
  return number;
}

static uint64_t mark_of(int process, uint64_t index) { return hash_more(process, index); }

static void read_process(FILE *file, int rank, int number) {
  struct process p = {.number = number, .stem = take_text(file)};
  p.rank = take_number(file);
  p.uses_mpi = take_number(file);
  p.beside = take_number(file);
  p.id = take_number(file);
  p.parts = take_number(file);
  p.live_at = take_number(file);
  plan.uses_mpi |= p.uses_mpi;
  if (p.rank != rank) return free(p.stem);
  plan.processes = realloc(plan.processes, ++plan.process_count * sizeof p);
  if (!plan.processes) fail("out of memory");
  plan.processes[plan.process_count - 1] = p;
}

static void read_turn(FILE *file) {
  struct turn t = {.process = take_number(file)};
  t.index = take_number(file);
  t.other = take_number(file);
  t.other_index = take_number(file);
  tsearch(copy_of(&(uint64_t){mark_of(t.other, t.other_index)}, sizeof(uint64_t)), &awaited, by_key);
  if (turn_count % 1024 == 0) turns = realloc(turns, (turn_count + 1024) * sizeof t);
  if (!turns) fail("out of memory");
  turns[turn_count++] = t;
}

void read_plan(const char *path, int rank) {
  FILE *file = fopen(path, "r");
  if (!file) fail("cannot read %s", path);
  int processes = 0;
  for (char *word; (word = take_text(file)); free(word)) {
    if (!strcmp(word, "library")) {
      plan.library = take_text(file);
      plan.version = take_text(file);
    } else if (!strcmp(word, "process")) {
      read_process(file, rank, processes++);
    } else if (!strcmp(word, "file")) {
      struct mapping m = {.recorded = take_text(file)};
      m.replayed = take_text(file);
      m.kind = take_number(file);
      tsearch(copy_of(&m, sizeof m), &mappings, by_path);
    } else if (!strcmp(word, "turn")) {
      read_turn(file);
    } else if (!strcmp(word, "sample")) {
      struct loan *l = &loans[loan_count++ % 256];
      l->stem = take_text(file);
      l->key = take_number(file);
      l->offset = take_number(file);
      l->size = take_number(file);
    } else if (!strcmp(word, "limit")) {
      struct limit l = {.key = take_number(file)};
      l.most = take_number(file);
      tsearch(copy_of(&l, sizeof l), &limits, by_key);
    }
  }
  fclose(file);
}

void borrow_samples(void) {
  for (const struct loan *l = loans; l < loans + 256 && l->stem; l++) add_sample(l->stem, l->key, l->offset, l->size);
}

const struct mapping *mapping_of(const char *recorded) {
  struct mapping **found = recorded ? tfind(&(struct mapping){.recorded = (char *)recorded}, &mappings, by_path) : NULL;
  return found ? *found : NULL;
}

static const char *sign_of(int process, uint64_t index) {
  static char name[64];
  snprintf(name, sizeof name, "done-%d-%" PRIu64, process, index);
  return name;
}

/* Each look can be a request to a server, from each of thousands of ranks. So the pauses grow. */
static void await_sign(const char *name) {
  enum { FIRST_US = 200, LONGEST_US = 50000 };
  for (int us = FIRST_US; access(name, F_OK) != 0; us += us < LONGEST_US ? us / 8 : 0) usleep(us);
}

/* The turns are in the order of their processes, and then of their calls. */
void wait_for_turn(int process, uint64_t index) {
  static size_t next;
  while (next < turn_count && turns[next].process < process) next++;
  for (; next < turn_count && turns[next].process == process && turns[next].index <= index; next++)
    await_sign(sign_of(turns[next].other, turns[next].other_index));
}

void tell_done(int process, uint64_t index) {
  if (awaited && tfind(&(uint64_t){mark_of(process, index)}, &awaited, by_key) &&
      symlink(".", sign_of(process, index)) != 0)
    fail("cannot write in the scratch directory");
}

bool is_left_out(uint32_t key, bool writes) {
  struct limit **found = tfind(&(uint64_t){2ull * key + writes}, &limits, by_key);
  return found && ++(*found)->count > (*found)->most;
}
