/* What the replayer says when something goes wrong. */
#include "replay.h"

#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

void fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("hdf5lab-replay: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  _exit(EXIT_FAILURE);
}

void *allocate(size_t bytes) {
  void *memory = calloc(1, bytes);
  if (!memory) fail("out of memory");
  return memory;
}

/* The capacity of an array is its count, rounded up to a power of two. */
void *grow(void *array, size_t count, size_t element_bytes) {
  if (count & (count - 1)) return array;
  if (!(array = realloc(array, (count ? 2 * count : 1) * element_bytes))) fail("out of memory");
  return array;
}

static __thread const char *current_function;
static __thread uint64_t current_number;

void note_call(const char *function, uint64_t number) {
  current_function = function;
  current_number = number;
}

static void report_crash(int signal) {
  char place[128] = "between two calls";
  if (current_function) snprintf(place, sizeof place, "in %.40s, its call %" PRIu64, current_function, current_number);
  dprintf(STDERR_FILENO, "hdf5lab-replay: the replayer has crashed with signal %d (%s) %s. This is a fault of hdf5lab, "
                         "and not of your program\n", signal, strsignal(signal), place);
  _exit(EXIT_FAILURE);
}

void report_crashes(void) {
#if !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__ /* a sanitizer's own report says more */
  static char stack[64 << 10];
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  for (const int *signal = (const int[]){SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, 0}; *signal; signal++)
    sigaction(*signal, &(struct sigaction){.sa_handler = report_crash, .sa_flags = SA_ONSTACK | SA_RESETHAND}, NULL);
#else
  (void)report_crash;
#endif
}

static struct unreplayed {
  const char *function;
  char reason[256];
  uint64_t count;
} unreplayed[100];

void count_unreplayed(const char *function, const char *reason) {
  struct unreplayed *u = unreplayed, *last = u + COUNT(unreplayed) - 1;
  if (!reason) reason = "";
  while (u < last && u->count && (u->function != function || strncmp(u->reason, reason, sizeof u->reason - 1))) u++;
  if (u->count++) return;
  u->function = function;
  snprintf(u->reason, sizeof u->reason, "%s", reason);
}

void print_unreplayed(void) {
  for (const struct unreplayed *u = unreplayed; u < unreplayed + COUNT(unreplayed) && u->count; u++)
    dprintf(STDOUT_FILENO, "%s %" PRIu64 " %.40s %s\n", u->reason[0] ? "unreplayed" : "unreplayed-in-consequence",
            u->count, u->function, u->reason[0] ? u->reason : "its object could not be opened");
}
