#include "sites.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "library.h"

static bool is_io_library(const char *path) {
  const char *name = strrchr(path, '/');
  return name && (strstr(name, "libhdf5") || strstr(name, "libnetcdf") || strstr(name, "libdarshan"));
}

static PER_THREAD int callback_depth;

/* The first backtrace loads the unwinder. */
static void load_unwinder(void) {
  static bool loaded;
  if (!loaded) backtrace(&(void *){NULL}, 1);
  loaded = true;
}

void prepare_callbacks(void) {
  load_unwinder();
  has_python();
}

void enter_callback(void) { callback_depth++; }

void leave_callback(void) { callback_depth--; }

/* A native site is "native", and then for each of the first frames outside the libraries of I/O: its object, its
 * address there, and the name of the exported function that it lies in, if any. */
static int64_t define_native_site(void) {
  enum { MOST_FRAMES = 40, KEPT_FRAMES = 10 };
  void *frames[MOST_FRAMES];
  load_unwinder();
  delay_forks();
  int count = backtrace(frames, MOST_FRAMES), kept = 0;
  allow_forks();
  uint64_t hash = hash_bytes(SITE, (const char *)frames, count * sizeof *frames);
  int64_t known = recent_definition(hash);
  if (known) return known;
  char text[2 * PATH_MAX] = "native\n", program[PATH_MAX] = "";
  size_t length = strlen(text);
  if (readlink("/proc/self/exe", program, sizeof program - 1) < 0) program[0] = 0;
  for (int i = 0; i < count && kept < KEPT_FRAMES; i++) {
    struct loaded object = object_at(frames[i]);
    Dl_info symbol = {0};
    if (is_io_library(object.name)) continue;
    if (!callback_depth) dladdr(frames[i], &symbol);
    /* The return address lies after the call, perhaps on the next line. */
    size_t more = snprintf(
        text + length, sizeof text - length, "%s\n%llu\n%s\n", object.name[0] ? object.name : program,
        (unsigned long long)((uintptr_t)frames[i] - 1 - object.bias), symbol.dli_sname ? symbol.dli_sname : "");
    if (length + more >= sizeof text) break;
    length += more;
    kept++;
  }
  return define_as(hash, text, length);
}

/* goes_on reports that two positions lie in one call of the wrapper: the user's frame has not moved, and a frame of the
 * wrapper has moved forward. A new call from a loop would start further back. */
static bool goes_on(const struct position *before, const struct position *now) {
  for (int i = 0; i < before->depth && i < now->depth; i++) {
    if (before->frames[i].code != now->frames[i].code) return false;
    if (before->frames[i].instruction != now->frames[i].instruction)
      return i > 0 && now->frames[i].instruction > before->frames[i].instruction;
  }
  return false;
}

static struct {
  uint64_t unsampled_ns, interval_ns;
  /* After a sample in Python the next call is looked at too, to tell whether the gap between them was the wrapper's. */
  bool probes;
  struct position last;
} sampler;

static pthread_mutex_t sampling = PTHREAD_MUTEX_INITIALIZER;

static void sample_in_child(void) { pthread_mutex_init(&sampling, NULL); }

__attribute__((constructor)) static void follow_forks(void) { pthread_atfork(NULL, NULL, sample_in_child); }

enum gap { UNKNOWN_GAP, WRAPPERS_GAP, USERS_GAP };

static void take_sample(enum activity activity, uint32_t key, bool is_due) {
  struct position now;
  bool in_python = find_position(&now);
  int64_t site = in_python ? define(now.text, strlen(now.text)) : define_native_site();
  enum gap gap = UNKNOWN_GAP;
  if (sampler.probes && in_python && activity != SELECTING)
    gap = goes_on(&sampler.last, &now) ? WRAPPERS_GAP : USERS_GAP;
  write_numbers(SITE, (uint64_t[]){site, is_due ? sampler.unsampled_ns : 0, activity, key, gap}, 5);
  sampler.probes = in_python && is_due && activity != SELECTING && now.depth > 1;
  if (sampler.probes) sampler.last = now;
}

void account_time(uint64_t ns, enum activity activity, uint32_t key) {
  /* The interval keeps the cost of sampling near 0.25% of the time in HDF5. It varies, so that it keeps no step with a
   * loop. */
  enum { LEAST_INTERVAL_NS = 200000, MOST_INTERVAL_NS = 5000000, TIMES_THE_COST = 400 };
  sampler.unsampled_ns += ns;
  bool is_due = sampler.unsampled_ns >= sampler.interval_ns;
  if (!is_due && (!sampler.probes || activity == SELECTING)) return;
  /* No Python runs in such a callback, so the sample after the iteration finds the same line. */
  if (callback_depth && has_released_python()) return;
  if (pthread_mutex_trylock(&sampling) != 0) return;
  int program_errno = errno;
  uint64_t started = now_ns();
  take_sample(activity, key, is_due);
  if (is_due) {
    static uint64_t least_cost_ns = UINT32_MAX; /* the first sample loads the unwinder */
    uint64_t cost = now_ns() - started;
    if (cost < least_cost_ns) least_cost_ns = cost;
    uint64_t mean = least_cost_ns * TIMES_THE_COST;
    if (mean < LEAST_INTERVAL_NS || least_cost_ns == cost) mean = LEAST_INTERVAL_NS;
    if (mean > MOST_INTERVAL_NS) mean = MOST_INTERVAL_NS;
    sampler.interval_ns = mean / 2 + mix(started) % mean;
    sampler.unsampled_ns = 0;
  }
  errno = program_errno;
  pthread_mutex_unlock(&sampling);
}
