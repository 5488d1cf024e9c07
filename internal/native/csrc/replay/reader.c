/* Reads one process's trace. hdf5lab has read it whole and checked its sums before. */
#include "replay.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static struct process own;
static FILE *parts;
static struct live live;
static uint8_t part[PART_BYTES];
static size_t part_size, part_at;
static uint64_t file_at = MAGIC_BYTES;
static bool ended;

static struct definition definitions[KEPT_DEFINITIONS], *large[KEPT_LARGE];
static int64_t definition_count, large_count;
static struct function functions[MOST_FUNCTIONS];
static int function_count;
static struct context {
  uint64_t count, last[MOST_FIELDS], step[MOST_FIELDS];
} contexts[CONTEXTS];

static FILE *open_part(const char *ending) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s.%s", own.stem, ending);
  return fopen(path, "r");
}

void open_trace(const struct process *p) {
  own = *p;
  FILE *unfinished = open_part("live");
  if (unfinished && (fseek(unfinished, own.live_at, SEEK_SET) != 0 || fread(&live, sizeof live, 1, unfinished) != 1))
    live.committed = 0;
  if (unfinished) fclose(unfinished);
  parts = open_part(own.id ? "pack" : "calls");
  if (!parts || fseek(parts, own.id ? 0 : MAGIC_BYTES, SEEK_SET) != 0) fail("cannot read the calls of %s", own.stem);
}

/* find_part reads the size and the sum of the process's next part. */
static bool find_part(uint32_t head[2]) {
  if (!own.id) return fread(head, PART_HEAD_BYTES, 1, parts) == 1;
  struct entry_head entry;
  while (own.parts > 0 && fread(&entry, sizeof entry, 1, parts) == 1 && fread(head, PART_HEAD_BYTES, 1, parts) == 1) {
    if (entry.id == own.id && head[0] > 0) {
      own.parts--;
      return true;
    }
    fseek(parts, head[0], SEEK_CUR);
  }
  return false;
}

/* The last part of a process that did not exit is still in its live file. */
static void read_part(void) {
  uint32_t head[2];
  size_t pending = live.committed & 0xfffff;
  part_at = 0;
  if (find_part(head) && head[0] <= PART_BYTES && fread(part, head[0], 1, parts) == 1) {
    part_size = head[0];
    file_at += PART_HEAD_BYTES + part_size;
  } else if (live.committed >> 20 == file_at && pending > 0 && pending <= PART_BYTES) {
    memcpy(part, live.pending, part_size = pending);
    live.committed = 0;
  } else {
    ended = true;
  }
}

static uint8_t take_byte(void) {
  if (part_at == part_size && !ended) read_part();
  return ended ? 0 : part[part_at++];
}

static uint64_t take_number(void) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    uint8_t byte = take_byte();
    value |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80) break;
  }
  return value;
}

static char *take_text(size_t *size) {
  uint64_t length = take_number();
  if (length > MOST_DEFINITION_BYTES) fail("the trace is damaged");
  char *text = allocate(length + 1);
  for (uint64_t i = 0; i < length; i++) text[i] = take_byte();
  if (size) *size = length;
  return text;
}

static void drop(struct definition *d) {
  if (d->made > 0) (d->is_type ? h.H5Tclose : h.H5Pclose)(d->made);
  free_layout(&d->layout);
  free(d->bytes);
  *d = (struct definition){0};
}

static void read_definition(void) {
  struct definition *d = &definitions[++definition_count % KEPT_DEFINITIONS];
  drop(d);
  d->number = definition_count;
  d->bytes = take_text(&d->size);
  if (d->size <= LARGE_BYTES) return;
  struct definition **oldest = &large[large_count++ % KEPT_LARGE];
  if (*oldest && *oldest != d && (*oldest)->size > LARGE_BYTES) drop(*oldest);
  *oldest = d;
}

struct definition *definition(int64_t number) {
  struct definition *d = &definitions[(uint64_t)number % KEPT_DEFINITIONS];
  return number > 0 && d->number == number ? d : NULL;
}

void forget_made(void) {
  for (struct definition *d = definitions; d < definitions + KEPT_DEFINITIONS; d++) d->made = 0;
}

static void read_function(void) {
  if (function_count == MOST_FUNCTIONS) fail("the trace is damaged");
  struct function *f = &functions[function_count++];
  f->name = take_text(NULL);
  f->letters = take_text(NULL);
  f->activity = take_number();
  f->traits = take_number();
}

static void read_numbers(enum tag tag) {
  uint64_t numbers[3] = {0}, count = take_number();
  for (uint64_t i = 0; i < count && !ended; i++) numbers[i < 3 ? i : 2] = take_number();
  if (tag == SAMPLE && !ended) add_sample(own.stem, numbers[0], numbers[1], numbers[2]);
}

static bool read_fields(struct context *context, struct call *c) {
  uint64_t head = take_number();
  if (head & NEW_LENGTH) context->count = take_number();
  for (int skipped = (head & TIMED ? 2 : 0) + (head & SELECTS ? 1 : 0); skipped > 0; skipped--) take_number();
  for (uint64_t changes = head >> FLAG_BITS; changes > 0 && !ended; changes--) {
    uint64_t field = take_number(), step = take_number();
    context->step[field % MOST_FIELDS] = step >> 1 ^ -(step & 1);
  }
  if (ended) return false;
  if (context->count < 2 || context->count > MOST_FIELDS) fail("the trace is damaged");
  for (uint64_t i = 0; i < context->count; i++) context->last[i] += context->step[i];
  if (context->last[0] >= (uint64_t)function_count) fail("the trace is damaged");
  const int64_t *fields = (const int64_t *)context->last;
  *c = (struct call){&functions[fields[0]], fields[1], fields + 2, fields + context->count, head & SELECTS};
  return true;
}

bool read_call(struct call *c) {
  for (;;) {
    uint8_t tag = take_byte();
    if (ended) return false;
    if (tag >= FIRST_CONTEXT) return read_fields(&contexts[(tag - FIRST_CONTEXT) % CONTEXTS], c);
    if (tag == DEFINITION) read_definition();
    else if (tag == FUNCTION) read_function();
    else if (tag != NOTE) read_numbers(tag);
    for (int texts = tag == NOTE ? 2 : 0; texts > 0; texts--) free(take_text(NULL));
  }
}

const int64_t *take(struct call *c, int64_t count) {
  if (count < 0 || count > c->end - c->next) fail("the trace is damaged, in a call of %s", c->function->name);
  c->next += count;
  return c->next - count;
}
