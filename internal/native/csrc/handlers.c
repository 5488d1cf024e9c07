/* The steps that all handlers take, and the handlers of calls on any object. */
#include "handlers.h"

#include <string.h>

#include "datasets.h"
#include "sites.h"
#include "spaces.h"
#include "watch.h"
#include "wrapper.h"

word untouched(struct call *c) {
  const word *a = c->arguments;
  const word *s = c->source;
  if (c->function->traits & ASYNC)
    return c->real(s[0], s[1], s[2], a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8]);
  return c->real(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11]);
}

word *argument_of(struct call *c, char letter) {
  const char *letters = c->function->letters, *found = memchr(letters, letter, strcspn(letters, ">"));
  return found ? &c->arguments[found - letters] : NULL;
}

static const char *name_in(const struct call *c) {
  return c->function->traits & NAMED ? (const char *)c->arguments[1] : NULL;
}

struct object *subject_of(const struct call *c) {
  return c->function->traits & NO_ID ? NULL : find_object(c->h, c->arguments[0]);
}

void forget_identifiers(const struct hdf5 *h) {
  forget_objects(h);
  forget_spaces();
  forget_types();
  forget_lists();
}

typedef int callback(word, word, word, word, word);
static PER_THREAD struct iteration {
  struct record *record;
  callback *function;
} iteration;

/* Time and HDF5 calls inside the program's callback count as the program's own, not as part of the iteration. location
 * is an identifier that HDF5 has made for the iterated object, except in an iteration over chunks. */
static int call_back(word location, word b, word c, word d, word e) {
  struct iteration own = iteration;
  const struct hdf5 *h = own.record->call->h;
  const char *name = name_in(own.record->call);
  struct inside paused = pause_watch();
  own.record->description.fields.values[own.record->description.callbacks_at]++;
  bool has_location = own.record->call->function->kind != ASKS_FOR_CHUNKS && !known_object(h, location);
  struct object *start = has_location ? known_object(h, own.record->call->arguments[0]) : NULL;
  struct object *made = start ? add_object(h, location, start, name ? name : ".") : NULL;
  if (made && !strcmp(made->path, start->path) && start->handle_of == trace_number) {
    made->handle = start->handle;
    made->handle_of = trace_number;
    made->is_alias = true;
  }
  callback_depth++;
  int result = own.function(location, b, c, d, e);
  callback_depth--;
  if (made) forget_object(h, location);
  iteration = own; /* it may have iterated too */
  resume_watch(paused);
  return result;
}

bool begin_record(struct record *r, struct call *c, struct object *subject) {
  struct description *d = &r->description;
  r->call = c;
  r->subject = subject;
  r->context = (uint64_t)key_of(name_in(c)) << 22 ^ (subject ? subject->key : 0);
  r->described = is_recording();
  if (!r->described) return false;
  struct site site = find_site(c, c->return_address, true);
  r->in_wrapper = site.in_wrapper;
  begin_gap(site);
  d->callbacks_at = 0;
  start_fields(&d->fields, c->h->index);
  d->fields.values[FIELD_SITE] = site.number;
  d->fields.values[FIELD_ASYNC] = !!(c->function->traits & ASYNC);
  return true;
}

void begin_call(struct record *r, struct call *c, struct object *subject) {
  if (begin_record(r, c, subject)) describe_call(&r->description, c->h, c->function, c->arguments, subject);
}

word make_call(struct record *r, const char *name) {
  struct call *c = r->call;
  if (r->described && r->description.callbacks_at) {
    word *given = argument_of(c, 'c');
    iteration = (struct iteration){r, (callback *)*given};
    if (*given) *given = (word)call_back;
  }
  if (!name) name = name_in(c);
  if (name || !r->subject) note_place(c->function->name, name, 0);
  else note_place(c->function->name, r->subject->path, r->subject->identity);
  start_watch(c->h, c->function->activity, c->function->traits & NO_ID && name ? hash_last_part(name) : 0);
  word result = untouched(c);
  r->timing = stop_watch();
  return result;
}

/* The selections since the thread's last call: their time, and their site if that was looked for. */
static PER_THREAD struct selecting {
  uint64_t ns;
  int64_t site;
  unsigned trace;
} selecting;

void end_call(struct record *r, bool succeeded, struct object *opened) {
  if (!r->described) return;
  struct fields *f = &r->description.fields;
  /* A reader keeps only recent definitions, and the callbacks may have added many. So the arguments are defined
   * again. */
  if (succeeded && r->description.callbacks_at) {
    int64_t callbacks = f->values[r->description.callbacks_at];
    describe_call(&r->description, r->call->h, r->call->function, r->call->arguments, subject_of(r->call));
    f->values[r->description.callbacks_at] = callbacks;
  }
  if (opened) give_handle(opened);
  f->values[FIELD_RESULT] = !succeeded ? -1 : opened ? opened->handle : 0;
  if (selecting.trace == trace_number && selecting.site != f->values[FIELD_SITE])
    f->values[FIELD_SELECTING_SITE] = selecting.site;
  r->timing.selecting_ns = selecting.ns;
  r->timing.in_wrapper = r->in_wrapper;
  selecting = (struct selecting){0};
  write_call(r->call->function, r->context, f, &r->timing);
  start_gap_clock();
}

/* Most functions return an int, so only the low 32 bits of the result are tested. A size of gigabytes can be negative
 * in those bits: its call then counts as failed, and is still replayed. */
word on_metadata(struct call *c) {
  if (!is_recording()) return untouched(c);
  struct record r;
  begin_call(&r, c, subject_of(c));
  word result = make_call(&r, NULL);
  end_call(&r, (int)result >= 0, NULL);
  return result;
}

word on_structure_change(struct call *c) {
  word status = on_metadata(c);
  ADD(structure_changes, 1);
  return status;
}

/* open_object returns the new object through made, which is NULL if there is none. */
static word open_object(struct call *c, const char *name, struct object **made) {
  struct record r;
  begin_call(&r, c, subject_of(c));
  hid id = make_call(&r, NULL);
  bool is_new = id >= 0 && r.subject && !known_object(c->h, id);
  *made = is_new ? add_object(c->h, id, r.subject, name) : NULL;
  if (is_new || id < 0) end_call(&r, id >= 0, *made); /* an identifier that was open has only gained a reference */
  bool may_be_dataset = c->function->kind == OPENS_OBJECT || c->function->kind == OPENS_OTHER;
  if (*made && r.described && may_be_dataset) describe_if_dataset(*made, &r.description);
  return id;
}

word on_new_object(struct call *c) {
  struct object *o;
  return open_object(c, name_in(c), &o);
}

word on_same_file(struct call *c) {
  struct object *o;
  return open_object(c, "/", &o);
}

/* An attribute has the path of its object. */
word on_attribute_open(struct call *c) {
  struct object *o;
  return open_object(c, ".", &o);
}

word on_attribute_create(struct call *c) {
  struct object *o;
  hid space = *argument_of(c, 'e'), id = open_object(c, ".", &o);
  if (o && is_recording()) o->facts.elements = c->h->H5Sget_simple_extent_npoints(space);
  return id;
}

word on_commit(struct call *c) {
  struct record r;
  begin_call(&r, c, subject_of(c));
  word status = make_call(&r, NULL);
  bool committed = (int)status >= 0;
  hid type = *argument_of(c, 't');
  end_call(&r, committed, committed && r.subject ? add_object(c->h, type, r.subject, name_in(c)) : NULL);
  return status;
}

/* A close is recorded only if it ends the identifier, and does not just drop one of its references. */
static word close_object(struct call *c, struct object *o) {
  struct record r;
  hid id = c->arguments[0];
  begin_call(&r, c, o);
  word status = make_call(&r, NULL);
  if ((int)status < 0) {
    end_call(&r, false, NULL);
  } else if (c->h->H5Iis_valid(id) <= 0) {
    end_call(&r, true, NULL);
    forget_object(c->h, id);
  }
  return status;
}

word on_close(struct call *c) {
  struct object *o = find_object(c->h, c->arguments[0]);
  return o ? close_object(c, o) : untouched(c);
}

/* on_release is for a function that also closes spaces, types and lists. h5py closes everything through H5Idec_ref. */
word on_release(struct call *c) {
  struct object *o = known_object(c->h, c->arguments[0]);
  if (o && o->file) return close_object(c, o);
  step_in_gap();
  word status = untouched(c);
  if (!o || (int)status < 0 || c->h->H5Iis_valid(o->id) > 0) return status;
  if (o->selection > 0) c->h->H5Sclose(o->selection);
  forget_object(c->h, o->id);
  return status;
}

/* select_in reports whether the call succeeded while recording. */
static bool select_in(struct call *c, word *result) {
  if (!is_recording()) {
    *result = untouched(c);
    return false;
  }
  start_watch(c->h, SELECTING, 0);
  *result = untouched(c);
  uint64_t before_ns = selecting.ns;
  selecting.ns += stop_watch().ns;
  /* Quick selections count for the line of their transfer. The site of slow selections is looked up whenever their
   * summed time doubles. */
  enum { QUICK_NS = 8192 };
  if (selecting.ns >= QUICK_NS && (selecting.ns ^ before_ns) > before_ns) {
    selecting.site = find_site(c, c->return_address, false).number;
    selecting.trace = trace_number;
  }
  if ((int)*result < 0) forget_space(c->arguments[0]);
  return (int)*result >= 0;
}

/* Moving a regular selection always takes about the same time, and less than reading the clock twice. So in a loop of
 * such moves only some are timed. The others get the lesser of the last two times, in case one was interrupted. */
word on_hyperslab(struct call *c) {
  enum { TIMED_ONE_IN = 16, LONGEST_NS = 1000 };
  static PER_THREAD struct {
    unsigned count;
    uint64_t last_ns, usual_ns;
  } moves;
  bool is_timed = moves.count < 2 || moves.count % TIMED_ONE_IN == 0 || moves.usual_ns > LONGEST_NS ||
                  (int)c->arguments[1] != H_SET || !is_recording();
  uint64_t before_ns = selecting.ns;
  word result;
  if (is_timed) {
    if (!select_in(c, &result)) return result;
    uint64_t ns = selecting.ns - before_ns;
    moves.usual_ns = ns < moves.last_ns ? ns : moves.last_ns;
    moves.last_ns = ns;
  } else if ((int)(result = untouched(c)) < 0) {
    forget_space(c->arguments[0]);
    return result;
  } else {
    selecting.ns += moves.usual_ns;
  }
  moves.count = follow_hyperslab(c->h, c->arguments) ? moves.count + 1 : 0;
  return result;
}

word on_select_none(struct call *c) {
  word result;
  if (select_in(c, &result)) follow_select_none(c->h, c->arguments[0]);
  return result;
}

word on_space_change(struct call *c) {
  word result;
  if (select_in(c, &result)) forget_space(c->arguments[0]);
  return result;
}

word on_offset(struct call *c) {
  follow_offset();
  return on_space_change(c);
}

/* The replayer calls this after work that a changed program would do itself, so that it counts as I/O. */
EXPORT void hdf5lab_charge(enum activity activity, uint64_t ns) {
  struct fields f;
  start_fields(&f, 0);
  struct function *work = activity == READING ? &own_work_for_read : &own_work_for_write;
  if (is_recording()) write_call(work, 0, &f, &(struct timing){.end_ns = now_ns(), .ns = ns});
}
