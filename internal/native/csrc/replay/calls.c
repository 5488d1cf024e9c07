/* Makes one call of HDF5: prepares what it needs beside its arguments, and keeps what it returns. */
#include "replay.h"

#include <stdlib.h>
#include <unistd.h>

typedef word any_function(word, word, word, word, word, word, word, word, word, word, word, word);

/* The places of a transfer's arguments. */
enum { DATASET, TYPE, MEMORY_SPACE, FILE_SPACE, LIST, BUFFER, TRANSFER_ARGUMENTS };

static word *argument_of(const struct function *f, struct arguments *a, char letter) {
  return &a->values[strchr(f->letters, letter) - f->letters];
}

/* remove_existing_target deletes the link or attribute that a call is about to create. The copy of an input may have it
 * already, from the recorded run. */
static void remove_existing_target(const struct function *f, const word *a) {
  bool creates = f->activity == CREATING && f->traits & NAMED && strchr(f->letters, '>');
  if (f->kind == CREATES_ATTRIBUTE || (f->kind == RENAMES_ATTRIBUTE && !(f->traits & BY_NAME))) {
    hid object = f->traits & BY_NAME ? h.H5Oopen(a[0], (const char *)a[1], H_DEFAULT) : a[0];
    const char *name = (const char *)a[f->letters[2] == 's' ? 2 : 1];
    if (h.H5Aexists(object, name) > 0) h.H5Adelete(object, name);
    if (f->traits & BY_NAME) h.H5Oclose(object);
  } else if (creates || f->kind == LINKS_OBJECT) {
    a += !creates;
    if (h.H5Lexists(a[0], (const char *)a[1], H_DEFAULT) > 0) h.H5Ldelete(a[0], (const char *)a[1], H_DEFAULT);
  }
}

static void set_values(struct arguments *a, const word *values, int count) {
  memcpy(a->values, values, (a->count = count) * sizeof *values);
}

/* A direct call is recorded as a transfer. Its last argument is only for H5Dread_chunk2. An echo writes the chunk that
 * the thread has just read. */
static void prepare_chunk(const struct call *c, struct arguments *a) {
  static __thread uint32_t skipped_filters;
  const int64_t *fields = (const int64_t *)a->values[BUFFER];
  const extent *start = a->selections[1].start;
  if (start) memcpy(a->dims, start, h.H5Sget_simple_extent_dims(a->selections[1].space, NULL, NULL) * sizeof *start);
  extent *bytes = &a->dims[H_MAX_RANK - 1];
  void *buffer;
  static __thread struct {
    void *buffer;
    extent bytes;
  } last_read;
  if (c->function->activity == WRITING && fields[BUFFER_PAGES] == ECHOED_PAGES) {
    buffer = last_read.buffer;
    set_values(a, (word[]){a->subject.id, H_DEFAULT, skipped_filters, (word)a->dims, last_read.bytes, (word)buffer}, 6);
  } else if (c->function->activity == WRITING) {
    buffer = chunk_to_write(fields);
    set_values(a, (word[]){a->subject.id, H_DEFAULT, fields[BUFFER_SKIPPED_FILTERS], (word)a->dims,
                           fields[BUFFER_STORED_BYTES], (word)buffer}, 6);
  } else {
    h.H5Dget_chunk_storage_size(a->subject.id, a->dims, bytes);
    buffer = last_read.buffer = buffer_to_read(&(struct layout){.size = 1}, last_read.bytes = *bytes, USED_PAGES);
    set_values(a, (word[]){a->subject.id, H_DEFAULT, (word)a->dims, (word)&skipped_filters, (word)buffer,
                           (word)bytes}, 6);
  }
  if (!buffer) a->obstacle = "its buffer does not fit into memory";
}

/* The reference is created again from the address of its object. */
static void prepare_reference_opening(const struct function *f, struct arguments *a) {
  struct reference *r = &a->reference.replayed;
  hid object = UNHOOKED(H5Oopen_by_token)(a->subject.id, r->address, 0);
  int made = f->traits & ON_ATTRIBUTE ? UNHOOKED(H5Rcreate_attr)(object, ".", (const char *)a->values[2], H_DEFAULT, r)
                                      : UNHOOKED(H5Rcreate_object)(object, ".", H_DEFAULT, r);
  if (made < 0) a->obstacle = "its reference leads to no object in the replay's file";
  h.H5Oclose(object);
  set_values(a, (word[]){(word)r, a->values[3], a->values[4]}, 3);
}

static void prepare_member(const struct call *c, struct arguments *a) {
  const struct function *f = c->function;
  const struct mapping *file = a->subject.file;
  if (strchr(f->letters, 'q')) find_reference(&a->reference, a->subject.id);
  switch (f->kind) {
  case TRANSFERS_CHUNK: prepare_chunk(c, a); break;
  case OPENS_REFERENCE: prepare_reference_opening(f, a); break;
  case CREATES_DATASET: a->obstacle = missing_filter(*argument_of(f, a, 'P')); break;
  case COMMITS_TYPE: a->type = *argument_of(f, a, 't') = h.H5Tcopy(a->type); break;
  case MAKES_OLD_REFERENCE:
    if (*argument_of(f, a, 'S') == H_ALL) *argument_of(f, a, 'S') = -1;
    break;
  case CREATES_FILE:
    /* The file may have been removed by a process that has no trace. */
    if (file->kind < INPUT_FILE && !(a->values[1] & H_TRUNCATE) && access(file->replayed, F_OK) == 0)
      a->values[1] = H_TRUNCATE;
    break;
  default: break;
  }
  if (!a->obstacle && file && file->kind == COPIED_INPUT) remove_existing_target(f, a->values);
}

void add_member(struct attempt *t, struct call *c) {
  /* A struct arguments holds pointers into itself, so each is allocated separately and never moved. */
  if (t->member_count == t->member_room) {
    t->members = grow(t->members, t->member_room, sizeof *t->members);
    t->members[t->member_room++] = allocate(sizeof **t->members);
  }
  struct arguments *a = memset(t->members[t->member_count++], 0, sizeof *a);
  if (!(t->symbol = symbol_for(c))) {
    a->obstacle = c->function->is_known ? "this HDF5 does not have it" : "its arguments are not in the trace";
    return;
  }
  take_arguments(c, a);
  if (!a->obstacle && !a->lacks_object) prepare_member(c, a);
  if (c->function->traits & CLOSES) object_at(c->fields[FIELD_FIRST_ARGUMENT])->id = 0;
}

/* gather_batch returns the count of the arguments of a call on several datasets. */
static int gather_batch(struct attempt *t, word *values) {
  size_t count = t->member_count;
  t->arrays = allocate(TRANSFER_ARGUMENTS * count * sizeof *t->arrays);
  values[0] = count;
  for (int place = 0; place < TRANSFER_ARGUMENTS; place++) {
    for (size_t i = 0; i < count; i++) t->arrays[place * count + i] = t->members[i]->values[place];
    values[1 + place] = place == LIST ? t->arrays[place * count] : (word)&t->arrays[place * count];
  }
  return 1 + TRANSFER_ARGUMENTS;
}

static hid event_set(void) {
  return current->event_set ? current->event_set : (current->event_set = UNHOOKED(H5EScreate)());
}

void prepare_call(struct attempt *t) {
  for (size_t i = 0; i < t->member_count; i++)
    if (t->members[i]->obstacle || t->members[i]->lacks_object) t->symbol = NULL;
  if (!t->symbol) return;
  word *values = t->values;
  if (t->call.fields[FIELD_ASYNC]) values = mempcpy(values, (word[]){(word) "", (word) "", 0}, 3 * sizeof *values);
  const struct arguments *a = t->members[0];
  int count = a->count;
  if (t->call.fields[FIELD_BATCH]) count = gather_batch(t, values);
  else memcpy(values, a->values, count * sizeof *values);
  if (t->call.fields[FIELD_ASYNC]) values[count] = event_set();
  if (t->call.function->letters[0] == 'E') values[0] = event_set();
}

void make_call(struct attempt *t) {
  const word *v = t->values;
  if (t->symbol)
    t->result = ((any_function *)t->symbol)(v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9], v[10], v[11]);
}

static void keep_result(const struct attempt *t, struct arguments *a) {
  const struct function *f = t->call.function;
  const char *arrow = strchr(f->letters, '>');
  int64_t handle = t->call.fields[FIELD_RESULT];
  if (arrow && arrow[1] == 'p') UNHOOKED(H5Idec_ref)(t->result);
  else if (handle > 0) *object_at(handle) = (struct object){f->kind == COMMITS_TYPE ? a->type : t->result, current,
                                                             a->subject.file};
  else if (arrow && arrow[1] == 'o')
    ((int (*)(hid))find_hooked("H5Idec_ref"))(t->result); /* it failed in the program */
  if (f->kind == MAKES_OLD_REFERENCE || f->kind == MAKES_REFERENCE) keep_reference(&a->reference);
  if (a->pointers && h.H5Dvlen_reclaim) h.H5Dvlen_reclaim(a->type, a->memory, H_DEFAULT, a->pointers);
}

/* Some functions return a count of bytes, and never fail. Most return an int. */
static bool has_succeeded(const struct attempt *t) {
  const char *arrow = strchr(t->call.function->letters, '>');
  return t->symbol && (arrow && arrow[1] != 'T' ? t->result >= 0 : (int)t->result >= 0);
}

static const char *cause_of_failure(const struct attempt *t) {
  const char *error = newest_error();
  if (t->call.function->kind != TRANSFERS) return error;
  hid creation = h.H5Dget_create_plist(t->members[0]->subject.id);
  const char *missing = missing_filter(creation);
  h.H5Pclose(creation);
  return missing ? missing : error;
}

static void count_failure(const struct attempt *t) {
  const char *reason = t->symbol ? cause_of_failure(t) : NULL;
  for (size_t i = 0; i < t->member_count && !reason; i++)
    if (!t->members[i]->lacks_object) reason = t->members[i]->obstacle;
  count_unreplayed(t->call.function->name, reason);
}

/* A library that was closed gives out the same identifiers again. */
static void start_over(void) {
  forget_objects();
  current->era++;
  current->is_set_up = false;
  current->collective_list = current->event_set = 0;
}

void finish_call(struct attempt *t) {
  enum kind kind = t->call.function->kind;
  int64_t handle = t->call.fields[FIELD_RESULT];
  bool succeeded = has_succeeded(t);
  if (!succeeded && handle >= 0) count_failure(t);
  if (!succeeded && handle > 0) object_at(handle)->id = 0;
  for (size_t i = 0; i < t->member_count; i++) {
    struct arguments *a = t->members[i];
    if (succeeded) keep_result(t, a);
    if ((succeeded && kind == MAKES_REFERENCE) || (t->symbol && kind == OPENS_REFERENCE))
      UNHOOKED(H5Rdestroy)(&a->reference.replayed);
    release_arguments(a);
  }
  free(t->arrays);
  t->arrays = NULL;
  t->member_count = 0;
  if (kind == CLOSES_LIBRARY) start_over();
}
