/* The steps that all handlers take, and the handlers of calls on any object. */
#include "handlers.h"

#include <string.h>

#include "datasets.h"
#include "sites.h"
#include "spaces.h"
#include "watch.h"

word untouched(struct call *c) {
  const word *a = c->arguments;
  return c->real(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11]);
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
}

typedef int callback(word, word, word, word);
static PER_THREAD struct iteration {
  struct record *record;
  callback *function;
} iteration;

/* The time in the program's callback is the program's, and the HDF5 calls there are its own. Its first argument is an
 * identifier that HDF5 has made, for the object that is iterated. */
static int call_back(word location, word b, word c, word d) {
  struct iteration own = iteration;
  const struct hdf5 *h = own.record->call->h;
  const char *name = name_in(own.record->call);
  struct inside paused = pause_watch();
  own.record->description.fields.values[own.record->description.callbacks_at]++;
  struct object *start = known_object(h, location) ? NULL : known_object(h, own.record->call->arguments[0]);
  struct object *made = start ? add_object(h, location, start, name ? name : ".") : NULL;
  if (made && !strcmp(made->path, start->path) && start->handle_of == trace_number) {
    made->handle = start->handle;
    made->handle_of = trace_number;
    made->is_alias = true;
  }
  enter_callback();
  int result = own.function(location, b, c, d);
  leave_callback();
  if (made) forget_object(h, location);
  iteration = own; /* it may have iterated too */
  resume_watch(paused);
  return result;
}

void begin_call(struct record *r, struct call *c, struct object *subject) {
  r->call = c;
  r->subject = subject;
  r->key = subject ? subject->key : 0;
  r->context = (uint64_t)key_of(name_in(c)) << 24 ^ r->key;
  r->described = is_recording();
  if (r->described) describe_call(&r->description, c->h, c->function->arguments, c->arguments, subject);
}

word make_call(struct record *r, const char *name) {
  struct call *c = r->call;
  if (r->described && r->description.callbacks_at) {
    word *given = &c->arguments[strchr(c->function->arguments, 'c') - c->function->arguments];
    iteration = (struct iteration){r, (callback *)*given};
    prepare_callbacks();
    if (*given) *given = (word)call_back;
  }
  if (!name) name = name_in(c);
  start_watch(c->h, c->function->name, name || !r->subject ? name : r->subject->path, c->function->activity);
  if (c->function->traits & NO_ID && name) inside.file_name = hash_last_part(name);
  word result = untouched(c);
  r->timing = stop_watch();
  return result;
}

static PER_THREAD uint64_t selecting_ns;

void end_call(struct record *r, bool succeeded, struct object *opened) {
  if (!r->described) return;
  struct fields *f = &r->description.fields;
  /* The callbacks may have pushed the definitions of its arguments out. */
  if (succeeded && r->description.callbacks_at) {
    int64_t callbacks = f->values[r->description.callbacks_at];
    describe_call(&r->description, r->call->h, r->call->function->arguments, r->call->arguments, subject_of(r->call));
    f->values[r->description.callbacks_at] = callbacks;
  }
  if (opened) give_handle(opened);
  f->values[RESULT_FIELD] = !succeeded ? -1 : opened ? opened->handle : 0;
  r->timing.selecting_ns = selecting_ns;
  selecting_ns = 0;
  write_call(r->call->function, r->context, f, &r->timing);
  if (succeeded) account_time(r->timing.ns, r->call->function->activity, opened ? opened->key : r->key);
}

/* Most functions return an int. Those that return a size or an identifier are never negative in their low bits alone,
 * but for a dataset of gigabytes, whose call then counts as failed and is still replayed. */
word on_metadata(struct call *c) {
  if (!is_recording()) return untouched(c);
  struct record r;
  begin_call(&r, c, subject_of(c));
  word result = make_call(&r, NULL);
  end_call(&r, (int)result >= 0, NULL);
  return result;
}

/* open_object returns the new object through made, which is NULL if there is none. */
static word open_object(struct call *c, const char *name, struct object **made) {
  struct record r;
  begin_call(&r, c, subject_of(c));
  hid id = make_call(&r, NULL);
  bool is_new = id >= 0 && r.subject && !known_object(c->h, id);
  *made = is_new ? add_object(c->h, id, r.subject, name) : NULL;
  if (is_new || id < 0) end_call(&r, id >= 0, *made); /* an identifier that was open has only gained a reference */
  return id;
}

word on_new_object(struct call *c) {
  struct object *o;
  hid id = open_object(c, name_in(c), &o);
  if (o && is_recording() && c->h->H5Iget_type(id) == H_DATASET) describe_opened(o, true, -1);
  return id;
}

word on_same_file(struct call *c) {
  struct object *o;
  return open_object(c, "/", &o);
}

/* An attribute goes by the name of its object. */
word on_attribute_open(struct call *c) {
  struct object *o;
  return open_object(c, ".", &o);
}

word on_attribute_create(struct call *c) {
  struct object *o;
  hid space = c->arguments[strchr(c->function->arguments, 'e') - c->function->arguments], id = open_object(c, ".", &o);
  if (o && is_recording()) o->elements = c->h->H5Sget_simple_extent_npoints(space);
  return id;
}

word on_commit(struct call *c) {
  struct record r;
  begin_call(&r, c, subject_of(c));
  word status = make_call(&r, NULL);
  bool committed = (int)status >= 0;
  end_call(&r, committed, committed && r.subject ? add_object(c->h, c->arguments[2], r.subject, name_in(c)) : NULL);
  return status;
}

word on_reference(struct call *c) {
  struct record r;
  begin_call(&r, c, NULL);
  word status = make_call(&r, NULL);
  if (r.described && (int)status >= 0)
    memcpy(&r.description.fields.values[r.description.reference_at], (const void *)c->arguments[0], sizeof(int64_t));
  end_call(&r, (int)status >= 0, NULL);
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
  word status = untouched(c);
  if (o && (int)status >= 0 && c->h->H5Iis_valid(o->id) <= 0) forget_object(c->h, o->id);
  return status;
}

/* select_in reports whether the call succeeded while recording. */
static bool select_in(struct call *c, word *result) {
  if (!is_recording()) {
    *result = untouched(c);
    return false;
  }
  start_watch(c->h, c->function->name, NULL, SELECTING);
  *result = untouched(c);
  uint64_t ns = stop_watch().ns;
  selecting_ns += ns;
  if ((int)*result < 0) forget_space(c->arguments[0]);
  else account_time(ns, SELECTING, 0);
  return (int)*result >= 0;
}

word on_hyperslab(struct call *c) {
  word result;
  if (select_in(c, &result)) follow_hyperslab(c->h, c->arguments);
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
  static struct function charges[] = {{"charge", "", WRITING, 0, 0, 0}, {"charge", "", READING, 0, 0, 0}};
  struct fields f = {FIRST_ARGUMENT_FIELD, {0}};
  if (is_recording()) write_call(&charges[activity == READING], 0, &f, &(struct timing){now_ns(), ns, 0});
}
