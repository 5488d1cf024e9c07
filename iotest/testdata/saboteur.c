/* Preloaded by tests to make one thing go wrong at a chosen call. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <hdf5.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int due(const char *variable, int call) { return getenv(variable) && atoi(getenv(variable)) == call; }

herr_t H5Dwrite(hid_t dataset, hid_t type, hid_t memory, hid_t file, hid_t dxpl, const void *values) {
  static int calls;
  __typeof__(H5Dwrite) *real = dlsym(RTLD_NEXT, "H5Dwrite");
  calls++;
  /* An idle rank selects nothing, and its buffer ends before this value. */
  if (due("CORRUPT_WRITE", calls) && H5Sget_select_npoints(file) > 7) ((double *)values)[7] += 1;
  if (due("KILL_AT_WRITE", calls)) raise(SIGKILL);
  while (due("HANG_AT_WRITE", calls)) pause();
  return real(due("FAIL_WRITE", calls) ? -1 : dataset, type, memory, file, dxpl, values);
}
