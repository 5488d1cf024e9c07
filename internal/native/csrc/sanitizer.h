/* AddressSanitizer ends a program in which another library is loaded before its own, unless it is told not to. Each of
 * our preloaded libraries includes this once. */
#include "base.h"

EXPORT const char *__asan_default_options(void) { return "verify_asan_link_order=0"; }
