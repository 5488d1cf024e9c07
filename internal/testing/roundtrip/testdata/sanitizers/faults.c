/* One fault for each sanitizer to find. */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

static volatile int eight = 8, shared;

int overrun(void) {
  char *bytes = calloc(eight, 1);
  return bytes[eight];
}

int overflow(void) { return INT_MAX + eight; }

static void *count(void *unused) {
  shared++;
  return unused;
}

void race(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, count, NULL);
  count(NULL);
  pthread_join(thread, NULL);
}
