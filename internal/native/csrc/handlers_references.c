/* The handlers of calls that make or follow a reference. A reference is recorded by the address that it holds. */
#include "handlers.h"

#include "datasets.h"

word on_reference(struct call *c) {
  struct record r;
  begin_call(&r, c, subject_of(c));
  word status = make_call(&r, NULL);
  if (r.described && (int)status >= 0) {
    bool is_old_region = c->function->kind == MAKES_OLD_REFERENCE && (int)*argument_of(c, 'i') == H_REGION_REFERENCE;
    read_reference(&r.description.fields.values[r.description.reference_at], (const void *)*argument_of(c, 'R'),
                   is_old_region);
  }
  end_call(&r, (int)status >= 0, NULL);
  return status;
}

/* HDF5 has no function that tells the file of a reference without reading it, so its identifier is checked instead. */
word on_reference_open(struct call *c) {
  const struct hdf5 *h = c->h;
  const struct reference *given = (const struct reference *)c->arguments[0];
  bool has_file = given && h->H5Iis_valid(given->file) > 0 && h->H5Iget_type(given->file) == H_FILE;
  struct object *file = has_file ? find_object(h, given->file) : NULL;
  char attribute[PATH_MAX] = "";
  if (file && c->function->traits & ON_ATTRIBUTE) h->H5Rget_attr_name(given, attribute, sizeof attribute);
  struct call recorded = *c;
  word arguments[] = {file ? file->id : 0, (word)given, (word)attribute, c->arguments[1], c->arguments[2]};
  memcpy(recorded.arguments, arguments, sizeof arguments);
  struct record r;
  begin_call(&r, &recorded, file);
  r.call = c;
  hid id = make_call(&r, NULL);
  struct object *o = id >= 0 && file ? add_object(h, id, file, NULL) : NULL;
  end_call(&r, id >= 0, o);
  if (o && is_recording()) describe_if_dataset(o, &r.description);
  return id;
}
