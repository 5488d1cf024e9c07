/* Records what a package of Python does for the user's line outside the calls that are replayed: it prepares them and
 * cleans up, it waits for its own threads, as dask does, or it has HDF5 convert values in memory, as h5py does for
 * those of variable length. */
#include "wrapper.h"

#include <errno.h>
#include <semaphore.h>

#include "handlers.h"
#include "python.h"
#include "system.h"
#include "watch.h"

static void record_work(struct site site, int kind, uint64_t began_ns) {
  enum { LEAST_NS = 50000 };
  uint64_t end_ns = now_ns();
  if (!site.number || end_ns - began_ns < LEAST_NS || !is_recording()) return;
  int program_errno = errno;
  struct fields f;
  start_fields(&f, 0);
  f.values[FIELD_SITE] = site.number;
  add_field(&f, kind);
  write_call(&own_wrapper, 0, &f, &(struct timing){.end_ns = end_ns, .ns = end_ns - began_ns});
  errno = program_errno;
}

/* A gap is the time between two recorded calls. Whenever a package releases an identifier in a gap, the Python stack
 * shows which part of the gap belongs to the package. Reading the stack each time would cost too much. So after many
 * gaps only a sample of them is measured, and each of those counts weight times. */
static PER_THREAD struct gap {
  uint64_t count, weight, since_ns;
  /* parts has the time of the line that the gap began on, and that of the last one. */
  struct sum {
    int64_t site;
    uint64_t ns;
  } parts[2], sums[16];
  unsigned trace;
} gap;

void step_in_gap(void) {
  if (!gap.weight || gap.trace != trace_number) return;
  uint64_t began_ns = now_ns();
  struct site site = step_in_wrapper();
  struct sum *part = &gap.parts[gap.parts[1].site != 0];
  if (site.in_wrapper && gap.since_ns) part->ns += began_ns - gap.since_ns;
  else if (site.number && site.number != part->site) gap.parts[1] = (struct sum){site.number, 0};
  gap.since_ns = now_ns();
}

static void add_to_sum(struct sum part) {
  enum { RECORDED_NS = 500000, LONG_NS = 1000000 };
  struct sum *sum = &gap.sums[part.site % COUNT(gap.sums)];
  if (!part.site || !part.ns) return;
  if (sum->site != part.site) {
    record_work((struct site){sum->site, false}, WRAPPER_SURROUNDS, now_ns() - sum->ns);
    *sum = (struct sum){part.site, 0};
  }
  /* A long part is more likely a pause of the machine than typical of the skipped gaps. */
  sum->ns += part.ns < LONG_NS ? part.ns * gap.weight : part.ns;
  if (sum->ns < RECORDED_NS) return;
  record_work((struct site){sum->site, false}, WRAPPER_SURROUNDS, now_ns() - sum->ns);
  sum->ns = 0;
}

void begin_gap(struct site site) {
  enum { ALL_UP_TO = 512, ONE_IN = 16 };
  if (!is_known_to_have_python()) return;
  if (gap.trace != trace_number) gap = (struct gap){.trace = trace_number};
  /* A gap inside one call of a package counts whole, by the flag of the call that ends it. */
  if (gap.weight && !site.in_wrapper) {
    step_in_gap();
    add_to_sum(gap.parts[0]);
    add_to_sum(gap.parts[1]);
  }
  gap.weight = ++gap.count <= ALL_UP_TO ? 1 : mix(gap.count) % ONE_IN == 0 ? ONE_IN : 0;
  if (!gap.weight) return;
  gap.parts[0] = (struct sum){step_in_wrapper().number, 0};
  gap.parts[1] = (struct sum){0};
  gap.since_ns = 0;
}

void start_gap_clock(void) {
  if (gap.weight) gap.since_ns = now_ns();
}

word on_conversion(struct call *c) {
  enum { LEAST_ELEMENTS = 64 };
  static PER_THREAD bool is_converting; /* the conversion of a compound calls this again for its members */
  if (!is_recording() || c->arguments[2] < LEAST_ELEMENTS || is_converting) return untouched(c);
  struct site site = python_site(false);
  is_converting = true;
  uint64_t began_ns = now_ns();
  word result = untouched(c);
  is_converting = false;
  gap.since_ns = 0;
  record_work(site, WRAPPER_CONVERTS, began_ns);
  return result;
}

/* Python's locks are semaphores. It also takes them while it starts and ends, when its frames cannot be read; but then
 * they are free. */
#define WAITS(name, parameters, arguments) \
  EXPORT int name parameters { \
    static int(*real) parameters; \
    if (!LOAD(real)) STORE(real, (int(*) parameters)dlsym(BEHIND_HOOKS, #name)); \
    if (!LOAD(real)) return errno = ENOSYS, -1; \
    if (!is_recording() || inside.in_call || !is_known_to_have_python()) return LOAD(real) arguments; \
    int program_errno = errno; \
    if (sem_trywait(s) == 0) return 0; \
    struct site site = begin_waiting(); \
    uint64_t began_ns = now_ns(); \
    errno = program_errno; \
    int result = LOAD(real) arguments; \
    gap.since_ns = 0; \
    record_work(site, WRAPPER_WAITS, began_ns); \
    return result; \
  }

WAITS(sem_wait, (sem_t * s), (s))
WAITS(sem_timedwait, (sem_t * s, const struct timespec *end), (s, end))
WAITS(sem_clockwait, (sem_t * s, clockid_t clock, const struct timespec *end), (s, clock, end))
