/* Finds the HDF5 that a call was meant for.
 *
 * The loader sends all callers to one hook, whichever HDF5 they were linked with, and the return address does not tell
 * them apart: a function that ends in `return H5Fclose(f)` leaves that of its own caller. So once the process holds two
 * libraries, each import of a hook is pointed at an entry that belongs to the library which the loader would have
 * chosen, by the version of the symbol and by the importer's dependencies. With one library, that is done where it is
 * harmless, since a call through an entry need not ask the loader whether another has come. */
#ifndef HDF5LAB_BINDING_H
#define HDF5LAB_BINDING_H

#include "library.h"

struct binding {
  const char *name;
  /* exported is what the loader finds. entries has one function for each library. */
  any_function *exported, *entries[MOST_LIBRARIES];
};

/* hooks.c has the table. After pass_calls_to, a hook passes its calls for that library on to the given function. */
extern const struct bindings {
  const struct binding *all;
  size_t count;
} hooks;
void pass_calls_to(const struct hdf5 *h, const struct binding *b, void *function);

/* binding_named returns NULL for a function that is not hooked. */
const struct binding *binding_named(const char *name);
/* library_for is for a call that came through the exported hook. id is its first argument if that is an identifier,
 * and otherwise 0. It ends the process if the answer would be a guess. */
struct hdf5 *library_for(const struct binding *called, void *return_address, hid id);
/* bind_linked points the wrappers of a relinked program at the entries of its library. */
void bind_linked(const struct linked_symbol *symbols);
/* bind_past_loader also redirects the imports that the loader has bound directly to HDF5 or libc, as it does under
 * RTLD_DEEPBIND. */
void bind_past_loader(void);
/* bind_unhooked points all imports that lead to an HDF5 at its entries, where this library was not preloaded. */
void bind_unhooked(void);
/* These work on one imported symbol. bound_import returns the function that an HDF5's import points at, or NULL if the
 * loader has not bound it yet. bind_import takes any address inside the importing object. */
void *bound_import(const struct hdf5 *h, const char *name);
void bind_import(uintptr_t inside, const char *name, void *function);
any_function *entry_of(struct hdf5 *h, const struct binding *b);
struct hdf5 *library_at(int index);

#endif
