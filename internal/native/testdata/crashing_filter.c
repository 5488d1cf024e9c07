/* A plugin with a filter that changes nothing, and crashes unless IS_PROGRAM is set. */
#include <signal.h>
#include <stdlib.h>

#include "../csrc/api.h"

static size_t filter(unsigned flags, size_t count, const unsigned *values, size_t bytes, size_t *room, void **data) {
  (void)flags, (void)count, (void)values, (void)room, (void)data;
  if (!getenv("IS_PROGRAM")) raise(SIGSEGV);
  return bytes;
}

int H5PLget_plugin_type(void) { return 0; }

const void *H5PLget_plugin_info(void) {
  static const struct filter_class class = {1, 300, 1, 1, "crashing", NULL, NULL, (void *)filter};
  return &class;
}
