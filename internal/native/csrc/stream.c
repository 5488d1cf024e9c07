#include "stream.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "mpi_handles.h"

unsigned trace_number = 1;

#define OWN(variable, name, letters, kind, activity, traits) \
  struct function variable = {name, letters, kind, activity, traits, 0, 0};
#include "calls.h"

/* A child of fork resets all of this. */
static struct {
  enum state { NOT_BEGUN, RECORDING, EXITED, STOPPED } state;
  uint64_t last_end_ns;
  /* These are from the last record with TAG_STORAGE. */
  uint64_t requests, storage_bytes;
  size_t pending_bytes;
  int functions, threads, sites;
  int64_t definitions;
  struct {
    uint64_t hash;
    int64_t number;
  } recent[1024];
  /* The contexts are given out in turn. by_subject leads to the one that a subject had last. */
  uint8_t by_subject[1024], next_context;
  struct context {
    uint64_t subject;
    /* moving lists the fields whose step is not 0. */
    int count, moving_count;
    uint8_t moving[MOST_FIELDS];
    uint64_t expected[MOST_FIELDS], step[MOST_FIELDS];
  } contexts[CONTEXTS];
} trace;

bool is_writing;

static void set_state(enum state state) {
  STORE(trace.state, state);
  __atomic_store_n(&is_writing, state == RECORDING || state == EXITED, __ATOMIC_RELEASE);
}

void give_trace_up(int cause) {
  if (trace.state == STOPPED) return;
  set_state(STOPPED);
  live->failed = true;
  /* A worker may outlive the cell or the test that has started it, and so its trace. */
  if (cause == ENOENT && getenv("HDF5LAB_PASSING_TRACE")) return;
  dprintf(STDERR_FILENO,
          "hdf5lab: recording has stopped, since the trace in %s cannot be written: %s. The program goes on.\n",
          observe_directory(), strerror(cause));
}

static void flush(void) {
  size_t size = trace.pending_bytes;
  trace.pending_bytes = 0;
  if (trace.state == STOPPED || size == 0 || !write_part(size)) return;
  if (trace.state == RECORDING)
    __atomic_store_n(&live->committed, trace_bytes << PENDING_BITS, __ATOMIC_RELEASE);
}

static void put_bytes(const void *data, size_t size) {
  while (size > 0 && trace.state != STOPPED) {
    size_t room = PART_BYTES - trace.pending_bytes, taken = size < room ? size : room;
    memcpy(live->pending + trace.pending_bytes, data, taken);
    trace.pending_bytes += taken;
    data = (const char *)data + taken, size -= taken;
    if (trace.pending_bytes == PART_BYTES) flush();
  }
}

static inline uint8_t *number_at(uint8_t *to, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *to++ = value | 0x80;
  *to++ = value;
  return to;
}

static inline uint64_t zigzag(int64_t value) { return (uint64_t)value << 1 ^ (uint64_t)(value >> 63); }

static void put_number(uint64_t value) {
  uint8_t bytes[10];
  put_bytes(bytes, number_at(bytes, value) - bytes);
}

static void put_text(const void *data, size_t size) {
  put_number(size);
  put_bytes(data, size);
}

/* commit ends a record, and releases the lock. */
static void commit(void) {
  if (trace.state == EXITED) flush(); /* another library's destructor has called HDF5 */
  if (trace.state == RECORDING)
    __atomic_store_n(&live->committed, trace_bytes << PENDING_BITS | trace.pending_bytes, __ATOMIC_RELEASE);
  drop_lock();
}

void write_note(const char *key, const char *format, ...) {
  if (!is_recording()) return;
  char value[2 * PATH_MAX];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(value, sizeof value, format, arguments);
  va_end(arguments);
  take_lock();
  put_number(TAG_NOTE);
  put_text(key, strlen(key));
  put_text(value, strlen(value));
  commit();
}

static void write_numbers(enum tag tag, const uint64_t *numbers, int count) {
  take_lock();
  put_number(tag);
  put_number(count);
  for (int i = 0; i < count; i++) put_number(numbers[i]);
  commit();
}

int64_t write_site(const uint64_t *numbers) {
  take_lock();
  int64_t number = trace.sites + 1 < MOST_SITES ? ++trace.sites : 0;
  if (number) write_numbers(TAG_SITE, numbers, SITE_NUMBERS);
  drop_lock();
  return number;
}

/* A reader keeps only KEPT_DEFINITIONS. So a definition is used again only while it is recent, and is still kept when
 * the call that refers to it is read. */
int64_t recent_definition(uint64_t hash) {
  __typeof__(trace.recent[0]) *entry = &trace.recent[hash % COUNT(trace.recent)];
  int64_t number = __atomic_load_n(&entry->number, __ATOMIC_ACQUIRE);
  bool same = __atomic_load_n(&entry->hash, __ATOMIC_ACQUIRE) == hash && LOAD(entry->number) == number;
  return same && LOAD(trace.definitions) - number < KEPT_DEFINITIONS / 2 ? number : 0;
}

static int64_t write_definition(uint64_t hash, const void *data, size_t size) {
  if (size > MOST_DEFINITION_BYTES) return 0;
  take_lock();
  int64_t number = trace.definitions + 1;
  STORE(trace.definitions, number);
  put_number(TAG_DEFINITION);
  put_text(data, size);
  if (size <= LARGE_BYTES) {
    __typeof__(trace.recent[0]) *entry = &trace.recent[hash % COUNT(trace.recent)];
    __atomic_store_n(&entry->hash, 0, __ATOMIC_RELEASE);
    __atomic_store_n(&entry->number, number, __ATOMIC_RELEASE);
    __atomic_store_n(&entry->hash, hash, __ATOMIC_RELEASE);
  }
  commit();
  return number;
}

int64_t define(const void *data, size_t size) {
  uint64_t hash = size <= LARGE_BYTES ? hash_bytes(size, data, size) : 0;
  int64_t number = hash ? recent_definition(hash) : 0;
  return number ? number : write_definition(hash, data, size);
}

/* The last run of digits becomes a field of its own, so that the names of a loop share one definition. */
void add_name(struct fields *f, const char *name) {
  enum { MOST_DIGITS = 16 };
  size_t length = name ? strlen(name) : 0, end = length;
  while (end > 0 && (name[end - 1] < '0' || name[end - 1] > '9')) end--;
  size_t start = end;
  while (start > 0 && name[start - 1] >= '0' && name[start - 1] <= '9' && end - start < MOST_DIGITS) start--;
  if (start == end || length >= PATH_MAX) {
    add_field(f, name ? define(name, length) : 0);
    add_field(f, 0);
    return;
  }
  char pattern[PATH_MAX];
  int64_t number = 0;
  for (size_t i = start; i < end; i++) number = number * 10 + name[i] - '0';
  memcpy(pattern, name, start);
  pattern[start] = 0;
  memcpy(pattern + start + 1, name + end, length - end);
  add_field(f, define(pattern, start + 1 + length - end));
  add_field(f, (number + 1) * NAME_WIDTHS + (name[start] == '0' ? end - start : 0));
}

static struct context *context_of(uint64_t subject) {
  uint8_t *known = &trace.by_subject[subject % COUNT(trace.by_subject)];
  if (trace.contexts[*known].subject != subject) {
    *known = trace.next_context;
    trace.next_context = (trace.next_context + 1) % CONTEXTS;
    trace.contexts[*known].subject = subject;
  }
  return &trace.contexts[*known];
}

static void define_function(struct function *function) {
  function->number = trace.functions++;
  function->defined_in = trace_number;
  put_number(TAG_FUNCTION);
  put_text(function->name, strlen(function->name));
  put_text(function->letters, strlen(function->letters));
  put_number(function->activity);
  put_number(function->traits);
}

/* thread_number needs the lock. */
static int thread_number(void) {
  static PER_THREAD unsigned numbered_in;
  static PER_THREAD int number;
  if (numbered_in != trace_number) number = trace.threads++;
  numbered_in = trace_number;
  return number;
}

/* Each field is expected to change by the same step as last time. encode_changes writes the index and the new step of
 * each field that does not, counts those fields, and returns the end of what it has written. */
static uint8_t *encode_changes(struct context *c, const struct fields *f, uint8_t *change, uint64_t *count) {
  if (f->count == c->count && !memcmp(c->expected, f->values, f->count * sizeof *f->values)) {
    for (int i = 0; i < c->moving_count; i++) c->expected[c->moving[i]] += c->step[c->moving[i]];
    return change;
  }
  int moving_count = 0;
  for (int i = 0, end = f->count; i < end; i++) {
    uint64_t missed_by = f->values[i] - c->expected[i];
    if (!(missed_by | c->step[i])) continue;
    if (missed_by) {
      change = number_at(number_at(change, i), zigzag(c->step[i] += missed_by));
      ++*count;
    }
    c->expected[i] = f->values[i] + c->step[i];
    if (c->step[i]) c->moving[moving_count++] = i;
  }
  c->moving_count = moving_count;
  return change;
}

/* work_at needs the lock. */
static uint8_t *work_at(uint8_t *at, const struct work *w) {
  if (w->storage_ns) {
    bool differs = w->requests != trace.requests || w->storage_bytes != trace.storage_bytes;
    at = number_at(number_at(at, TAG_STORAGE), (w->storage_ns + STORAGE_TICK_NS / 2) / STORAGE_TICK_NS << 1 | differs);
    if (differs) at = number_at(number_at(at, trace.requests = w->requests), trace.storage_bytes = w->storage_bytes);
  }
  if (!(w->compressing_ns | w->decompressing_ns)) return at;
  at = number_at(number_at(number_at(at, TAG_GZIP), w->compressing_ns), w->compressed_bytes);
  return number_at(number_at(at, w->decompressing_ns), w->decompressed_bytes);
}

void write_call(struct function *function, uint64_t subject, struct fields *f, const struct timing *timing) {
  uint8_t changes[MOST_FIELDS * 12], head[160], *at = head;
  uint64_t count = 0;
  take_lock();
  if (function->defined_in != trace_number) define_function(function);
  f->values[FIELD_FUNCTION] = function->number;
  f->values[FIELD_THREAD] = thread_number();
  struct context *c = context_of(mix(subject << 10 | function->number) | 1);
  uint8_t *change = encode_changes(c, f, changes, &count);
  bool selects = timing && timing->selecting_ns;
  if (timing) at = work_at(at, &timing->work);
  *at++ = TAG_FIRST_CONTEXT + (c - trace.contexts);
  at = number_at(at, count << FLAG_BITS | (f->count != c->count ? FLAG_NEW_LENGTH : 0) | (timing ? FLAG_TIMED : 0) |
                         (selects ? FLAG_SELECTS : 0) | (timing && timing->in_wrapper ? FLAG_IN_WRAPPER : 0));
  if (f->count != c->count) at = number_at(at, c->count = f->count);
  if (timing) {
    at = number_at(number_at(at, zigzag(timing->end_ns - timing->ns - trace.last_end_ns)), timing->ns);
    trace.last_end_ns = timing->end_ns;
  }
  if (selects) at = number_at(at, timing->selecting_ns);
  put_bytes(head, at - head);
  if (count) put_bytes(changes, change - changes);
  commit();
}

static void note_command(void) {
  char words[512];
  int file = syscall(SYS_openat, AT_FDCWD, "/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
  long size = file < 0 ? 0 : syscall(SYS_read, file, words, sizeof words);
  if (file >= 0) syscall(SYS_close, file);
  for (long i = 0; i < size; i++) words[i] = words[i] ? words[i] : ' ';
  if (size > 0) write_note("command", "%.*s", (int)size - 1, words);
  size = syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", words, sizeof words);
  if (size > 0 && size < (long)sizeof words) write_note("executable", "%.*s", (int)size, words);
}

void begin_trace(void) {
  if (LOAD(trace.state) != NOT_BEGUN || !observe_directory() || lock_depth) return;
  int program_errno = errno;
  char host[65] = "", directory[PATH_MAX] = "";
  struct timespec today;
  take_lock();
  bool begins = trace.state == NOT_BEGUN;
  if (begins) {
    gethostname(host, sizeof host - 1);
    clock_gettime(CLOCK_REALTIME, &today);
    trace.last_end_ns = now_ns();
    begin_trace_files(host);
    if (trace.state != STOPPED) set_state(RECORDING);
  }
  drop_lock();
  if (begins) {
    write_note("process", "%d %d %d %lld %s", launcher_rank(), getpid(), getppid(),
               today.tv_sec * 1000000000ll + today.tv_nsec, host);
    write_note("directory", "%s", getcwd(directory, sizeof directory) ? directory : "");
    note_command();
  }
  errno = program_errno;
}

static void start_over(enum state state) {
  forget_trace_files();
  memset(&trace, 0, sizeof trace);
  set_state(state);
  trace_number++;
}

static void start_child(void) {
  if (trace.state != NOT_BEGUN) start_over(trace.state == STOPPED ? STOPPED : NOT_BEGUN);
}

__attribute__((constructor)) static void follow_forks(void) { pthread_atfork(NULL, NULL, start_child); }

__attribute__((destructor)) static void write_end(void) {
  if (trace.state != RECORDING || lock_depth) return; /* the live file has all whole records */
  write_numbers(TAG_TOTALS, (const uint64_t *)&live->totals, sizeof live->totals / sizeof(uint64_t));
  write_numbers(TAG_END, NULL, 0);
  take_lock();
  flush();
  if (trace.state == RECORDING) {
    set_state(EXITED);
    remove_live();
  }
  drop_lock();
}

void end_trace(void) {
  write_end();
  take_lock();
  set_state(STOPPED);
  drop_lock();
}

void restart_trace(const char *directory) {
  take_lock();
  observe_in(directory);
  start_over(NOT_BEGUN);
  drop_lock();
}
