/* The object that is linked into a program with a static HDF5. The linker's --wrap sends each hooked call here, and it
 * goes straight on to HDF5 unless the preloaded library has attached. So the program needs nothing of hdf5lab to run.
 *
 * All references are weak, since each release of HDF5 lacks some of the names. relink.go has the options that draw
 * them out of the archive. */
#include "../base.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "wrap.h"

#define CALL(name, recorded_name, letters, kind, activity, traits) \
  extern char __real_##name[] __attribute__((weak)); \
  static void *name##_target = __real_##name; \
  word __wrap_##name(PARAMETERS) { return ((any_function *)name##_target)(ARGUMENTS); }
#include "../calls.h"
#undef CALL

/* A wrapped function is listed a second time here, at its wrapper. The first entry of a name counts. */
#define DECLARE(name) extern char name[] __attribute__((weak));
#define DECLARE_USED(result, name, parameters) DECLARE(name)
HDF5_FUNCTIONS(DECLARE_USED)
OTHER_SYMBOLS(DECLARE)

#define LIST(name) {#name, name, NULL},
#define LIST_USED(result, name, parameters) LIST(name)
static const struct linked_symbol symbols[] = {
#define CALL(name, recorded_name, letters, kind, activity, traits) {#name, __real_##name, &name##_target},
#include "../calls.h"
#undef CALL
    HDF5_FUNCTIONS(LIST_USED) OTHER_SYMBOLS(LIST){NULL, NULL, NULL}};

static void not_linked(void) {
  fputs("hdf5lab: the program calls a function that was not linked in; link it without hdf5lab's flags\n", stderr);
  abort();
}

/* It comes before the program's own constructors, which may call HDF5. */
__attribute__((constructor(101))) static void attach(void) {
  for (const struct linked_symbol *s = symbols; s->target; s++)
    if (!s->address) *s->target = (void *)not_linked;
  attach_function *function = (attach_function *)dlsym(RTLD_DEFAULT, ATTACH_FUNCTION);
  if (function) function(symbols);
  else dlerror(); /* that lookup is not the program's */
}
