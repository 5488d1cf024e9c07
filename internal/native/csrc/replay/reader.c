/* Reads one process's calls. hdf5lab has written them in the records of a trace, with no parts and no notes. */
#include "replay.h"

#include <stdlib.h>

static FILE *calls;
static struct definition definitions[KEPT_DEFINITIONS], *large[KEPT_LARGE];
static int64_t definition_count, large_count;
static struct function functions[MOST_FUNCTIONS];
static int function_count;
static struct context {
  uint64_t count, last[MOST_FIELDS], step[MOST_FIELDS];
} contexts[CONTEXTS];

/* A function is replayed only if its letters in the trace equal those in this table. */
static const struct row {
  const char *symbol, *name, *letters;
  enum kind kind;
  enum activity activity;
  int traits;
} rows[] = {
#define CALL(symbol, name, letters, kind, activity, traits) {#symbol, name, letters, kind, activity, traits},
#define OWN CALL
#include "../calls.h"
};

void open_calls(const struct process *p) {
  calls = fopen("calls", "re");
  if (!calls || fseeko(calls, p->offset, SEEK_SET) != 0) fail("cannot read the calls");
}

static uint64_t take_number(void) {
  uint64_t value = 0;
  for (int shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
    if ((byte = getc_unlocked(calls)) == EOF || shift >= 64) fail("the calls are cut short");
    value |= (uint64_t)(byte & 0x7f) << shift;
  }
  return value;
}

static uint64_t take_signed(void) {
  uint64_t value = take_number();
  return value >> 1 ^ -(value & 1);
}

static char *take_text(size_t *size) {
  uint64_t length = take_number();
  if (length > MOST_DEFINITION_BYTES) fail("the trace is damaged");
  char *text = allocate(length + 1);
  if (fread(text, 1, length, calls) != length) fail("the calls are cut short");
  if (size) *size = length;
  return text;
}

static void drop(struct definition *d) {
  if (d->made > 0 && d->era == d->maker->era)
    (d->is_type ? d->maker->functions.H5Tclose : d->maker->functions.H5Pclose)(d->made);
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
  if (number <= 0 || d->number != number) return NULL;
  /* Each library has definitions of its own. Only a file's name may be read under another one, or under none. */
  if (current && (!d->made || d->era != d->maker->era)) {
    d->made = 0;
    d->maker = current;
    d->era = current->era;
  }
  return d;
}

static void read_function(void) {
  if (function_count == MOST_FUNCTIONS) fail("the trace is damaged");
  struct function *f = &functions[function_count++];
  f->name = take_text(NULL);
  f->letters = take_text(NULL);
  take_number();
  take_number();
  for (const struct row *r = rows; !f->is_known && r < rows + COUNT(rows); r++) {
    if (strcmp(r->name, f->name) || strcmp(r->letters, f->letters) || strchr(f->letters, '!')) continue;
    *f = (struct function){f->name, f->letters, r->kind, r->traits, r->activity, .is_known = true};
  }
}

void *symbol_for(const struct call *c) {
  struct function *f = c->function;
  int form = (c->fields[FIELD_ASYNC] ? ASYNC : 0) | (c->fields[FIELD_BATCH] ? MULTI : 0);
  void **symbol = &f->symbols[current - plan.libraries][!!(form & ASYNC)][!!(form & MULTI)];
  for (const struct row *r = rows; f->is_known && !*symbol && r < rows + COUNT(rows); r++)
    if (!strcmp(r->name, f->name) && (r->traits & (ASYNC | MULTI)) == form) *symbol = find_hooked(r->symbol);
  return *symbol;
}

static void read_fields(struct context *context, struct call *c) {
  static uint64_t count, previous_end_ns;
  uint64_t head = take_number(), start_ns = previous_end_ns;
  if (head & FLAG_NEW_LENGTH) context->count = take_number();
  if (head & FLAG_TIMED) {
    start_ns += take_signed();
    previous_end_ns = start_ns + take_number();
  }
  if (head & FLAG_SELECTS) take_number();
  for (uint64_t changes = head >> FLAG_BITS; changes > 0; changes--) {
    uint64_t field = take_number();
    context->step[field % MOST_FIELDS] = take_signed();
  }
  if (context->count < FIELD_FIRST_ARGUMENT || context->count > MOST_FIELDS) fail("the trace is damaged");
  for (uint64_t i = 0; i < context->count; i++) c->fields[i] = context->last[i] += context->step[i];
  if (context->last[FIELD_FUNCTION] >= (uint64_t)function_count || context->last[FIELD_THREAD] >= MOST_REPLAYED_THREADS)
    fail("the trace is damaged");
  c->function = &functions[c->fields[FIELD_FUNCTION]];
  c->number = ++count;
  c->age = definition_count + large_count * (KEPT_DEFINITIONS / KEPT_LARGE);
  c->is_timed = head & FLAG_TIMED;
  c->selects = head & FLAG_SELECTS;
  c->start_ns = start_ns;
  c->end_ns = previous_end_ns;
  c->count = context->count;
  c->taken = FIELD_FIRST_ARGUMENT;
}

bool read_call(struct call *c) {
  uint64_t tag;
  while ((tag = take_number()) == TAG_DEFINITION || tag == TAG_FUNCTION)
    tag == TAG_DEFINITION ? read_definition() : read_function();
  if (tag == TAG_END) return false;
  if (tag - TAG_FIRST_CONTEXT >= CONTEXTS) fail("the trace is damaged");
  read_fields(&contexts[tag - TAG_FIRST_CONTEXT], c);
  return true;
}

const int64_t *take(struct call *c, int64_t count) {
  if (count < 0 || count > c->count - c->taken) fail("the trace is damaged, in a call of %.40s", c->function->name);
  c->taken += count;
  return &c->fields[c->taken - count];
}
