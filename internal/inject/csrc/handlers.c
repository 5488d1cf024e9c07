/* The handlers of calls on any object. */
#include "handlers.h"

#include "datasets.h"
#include "files.h"
#include "watch.h"

word untouched(struct call *c) {
  const word *a = c->arguments;
  return c->real(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11]);
}

static const char *name_in(const struct call *c) { return c->traits & NAMED ? (const char *)c->arguments[1] : NULL; }

typedef int callback(word, word, word, word);
static PER_THREAD struct iteration {
  const struct call *call;
  callback *function;
} iteration;

/* The time in the program's callback is the program's, and the HDF5 calls there are its own. Its first argument is an
 * identifier that HDF5 has made, for the object that is iterated. */
static int call_back(word location, word b, word c, word d) {
  struct iteration own = iteration;
  const struct hdf5 *h = own.call->h;
  struct inside paused = pause_watch();
  const struct object *start = known_object(h, location) ? NULL : known_object(h, own.call->arguments[0]);
  if (start) add_object(h, location, start, name_in(own.call) ? name_in(own.call) : ".");
  int result = own.function(location, b, c, d);
  if (start) forget_object(h, location);
  iteration = own; /* it may have iterated too */
  resume_watch(paused);
  return result;
}

word timed(struct call *c, const char *object, uint64_t *ns) {
  int place = c->traits >> CALLBACK_SHIFT;
  if (place && c->arguments[place]) {
    iteration = (struct iteration){c, (callback *)c->arguments[place]};
    c->arguments[place] = (word)call_back;
  }
  start_watch(c->h, c->function, object, c->activity);
  if (c->traits & NO_ID && object) inside.file_name = hash_last_part(object);
  word result = untouched(c);
  uint64_t elapsed = stop_watch();
  if (ns) *ns = elapsed;
  return result;
}

word on_local(struct call *c) { return observe_directory() ? timed(c, NULL, NULL) : untouched(c); }

/* on_metadata is for a call that may read metadata, which is collective if the file's access list says so. */
word on_metadata(struct call *c) {
  if (!observe_directory()) return untouched(c);
  if (c->traits & OPAQUE) ADD(seen->unseen_transfers, 1);
  const struct object *o = c->traits & NO_ID ? NULL : find_object(c->h, c->arguments[0]);
  if (o) note_order(o->file, hash_text(hash_text(0, c->function), name_in(c)), false);
  return timed(c, name_in(c) || !o ? name_in(c) : o->path, NULL);
}

static word opening(struct call *c, const char *name) {
  const struct object *parent = find_object(c->h, c->arguments[0]);
  hid id = on_metadata(c);
  if (id < 0 || !parent || known_object(c->h, id)) return id;
  struct object *o = add_object(c->h, id, parent, name);
  if (observe_directory() && c->h->H5Iget_type(id) == H_DATASET) note_opening(o, o->file->collective_reads);
  return id;
}

word on_new_object(struct call *c) { return opening(c, name_in(c)); }

/* on_same_object is for a call that returns an attribute, which goes by the name of its object. */
word on_same_object(struct call *c) { return opening(c, "."); }

/* A close counts as writing where it flushes what was written. */
word on_close(struct call *c) {
  hid id = c->arguments[0];
  const struct object *o = known_object(c->h, id);
  bool is_file = c->h->H5Iget_type(id) == H_FILE;
  if (!o && is_file) o = find_object(c->h, id);
  if (o && o->file && (is_file ? o->file->writable : o->dataset.written)) c->activity = FINISHING;
  word status = timed(c, o && !is_file ? o->path : NULL, NULL);
  if ((int)status >= 0 && o && c->h->H5Iis_valid(id) <= 0) forget_object(c->h, id);
  return status;
}

/* h5py closes everything through H5Idec_ref, spaces and lists too. */
word on_release(struct call *c) {
  const struct object *o = known_object(c->h, c->arguments[0]);
  if (o && !o->file) return on_untimed_close(c);
  return o || find_object(c->h, c->arguments[0]) ? on_close(c) : untouched(c);
}

word on_untimed_close(struct call *c) {
  word status = untouched(c);
  hid list = c->arguments[0];
  if ((int)status >= 0 && known_object(c->h, list) && c->h->H5Iis_valid(list) <= 0) forget_object(c->h, list);
  return status;
}
