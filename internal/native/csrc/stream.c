#include "stream.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "mpi_handles.h"

unsigned trace_number = 1;

#define OWN(variable, name, letters, kind, activity, traits) \
  struct function variable = {name, letters, kind, activity, traits, 0, 0};
#include "calls.h"

static const struct {
  char magic[sizeof MAGIC - 1];
  uint32_t format;
} file_head = {MAGIC, FORMAT};
enum { FILE_HEAD_BYTES = sizeof file_head };

/* A child of fork starts all of this over. */
static struct {
  enum state { NOT_BEGUN, RECORDING, EXITED, FAILED } state;
  char stem[PATH_MAX - 16];
  uint64_t written_bytes, last_end_ns;
  /* These are of the last record of storage. */
  uint64_t requests, storage_bytes;
  size_t pending_bytes;
  bool is_mapped;
  /* entry has a rank only for a process in a pack. */
  struct entry_head entry;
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

bool is_packed(void) { return trace.entry.rank > 0; }

static void trace_path(char *path, const char *ending) { snprintf(path, PATH_MAX, "%s.%s", trace.stem, ending); }

/* The files are reached by system calls, so that no hook and no profiler sees them, and no descriptor stays open for
 * the program to close. */
static int open_file(const char *ending, int flags) {
  char path[PATH_MAX];
  trace_path(path, ending);
  /* A sample is the user's data. hdf5lab opens it to others once it knows who can read the origin. */
  return syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC | flags, strcmp(ending, "sample") ? 0666 : 0600);
}

/* A write past the limit would end the program by a signal. */
static bool is_past_limit(uint64_t end) {
  struct rlimit limit;
  errno = EFBIG;
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && end > limit.rlim_cur;
}

static bool write_whole(int file, uint64_t offset, const char *data, size_t size) {
  if (is_past_limit(offset + size)) return false;
  while (size > 0) {
    ssize_t written = syscall(SYS_pwrite64, file, data, size, offset);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return false;
    data += written, offset += written, size -= written;
  }
  return true;
}

static void fail(int cause) {
  if (trace.state == FAILED) return;
  set_state(FAILED);
  live->failed = true;
  dprintf(STDERR_FILENO,
          "hdf5lab: recording has stopped, since the trace in %s cannot be written: %s. The program goes on.\n",
          observe_directory(), strerror(cause));
}

bool write_to(const char *ending, uint64_t offset, const void *data, size_t size) {
  int program_errno = errno, file = open_file(ending, O_CREAT);
  bool written = file >= 0 && write_whole(file, offset, data, size);
  if (!written) fail(errno);
  if (file >= 0) syscall(SYS_close, file);
  errno = program_errno;
  return written;
}

/* The zeros are written first: a store to a hole would end the program with SIGBUS on a full disk. */
char *map_end_of(const char *ending, uint64_t offset, size_t used, size_t size) {
  int program_errno = errno;
  void *zeros = allocate(size - used);
  int file = write_to(ending, offset + used, zeros, size - used) ? open_file(ending, 0) : -1;
  free(zeros);
  size_t before = offset % sysconf(_SC_PAGESIZE);
  char *mapped = mmap(NULL, before + size, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset - before);
  if (file >= 0) syscall(SYS_close, file);
  errno = program_errno;
  return mapped == MAP_FAILED ? NULL : mapped + before;
}

/* append_to returns where the data has landed, or -1. One write with O_APPEND is not mixed with another of the same
 * node, on any file system. Between nodes it may be, so each has files of its own. */
static int64_t append_to(const char *ending, const void *data, size_t size) {
  int program_errno = errno, file = open_file(ending, O_CREAT | O_APPEND);
  bool fits = file >= 0 && !is_past_limit(lseek(file, 0, SEEK_END) + (1 << 20)); /* the others go on meanwhile */
  if (fits) errno = ENOSPC; /* the likely cause of a short write */
  int64_t offset = fits && syscall(SYS_write, file, data, size) == (long)size ? lseek(file, 0, SEEK_CUR) - size : -1ul;
  if (offset < 0) fail(errno);
  if (file >= 0) syscall(SYS_close, file);
  errno = program_errno;
  return offset;
}

static bool write_part(uint32_t size, uint32_t sum) {
  static struct {
    struct entry_head entry;
    uint32_t size, sum;
    uint8_t content[PART_BYTES];
  } part;
  part.entry = trace.entry, part.size = size, part.sum = sum;
  memcpy(part.content, live->pending, size);
  if (is_packed()) return append_to("pack", &part, sizeof part.entry + PART_HEAD_BYTES + size) >= 0;
  return write_to("calls", trace.written_bytes, (char *)&part + sizeof part.entry, PART_HEAD_BYTES + size);
}

/* It takes eight bytes at a time. tables[n] is for a byte with n more after it. */
static uint32_t crc32_of(const uint8_t *data, size_t size) {
  static uint32_t tables[8][256];
  for (uint32_t byte = 0; !tables[7][255] && byte < 256; byte++) {
    uint32_t crc = byte;
    for (int bit = 0; bit < 64; bit++) tables[bit / 8][byte] = crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
  }
  uint32_t crc = ~0u;
  for (uint64_t word; size >= sizeof word; data += sizeof word, size -= sizeof word) {
    memcpy(&word, data, sizeof word);
    word ^= crc;
    crc = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) crc ^= tables[7 - i][word >> 8 * i & 0xff];
  }
  for (size_t i = 0; i < size; i++) crc = crc >> 8 ^ tables[0][(crc ^ data[i]) & 0xff];
  return ~crc;
}

static void flush(void) {
  size_t size = trace.pending_bytes;
  trace.pending_bytes = 0;
  if (trace.state == FAILED || size == 0 || !write_part(size, crc32_of((const uint8_t *)live->pending, size))) return;
  trace.written_bytes += PART_HEAD_BYTES + size;
  if (trace.state == RECORDING)
    __atomic_store_n(&live->committed, trace.written_bytes << PENDING_BITS, __ATOMIC_RELEASE);
}

static void put_bytes(const void *data, size_t size) {
  while (size > 0 && trace.state != FAILED) {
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
    __atomic_store_n(&live->committed, trace.written_bytes << PENDING_BITS | trace.pending_bytes, __ATOMIC_RELEASE);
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

/* A definition is used again only while it is young, so that it outlasts the call that refers to it. */
int64_t recent_definition(uint64_t hash) {
  __typeof__(trace.recent[0]) *entry = &trace.recent[hash % COUNT(trace.recent)];
  int64_t number = __atomic_load_n(&entry->number, __ATOMIC_ACQUIRE);
  bool same = __atomic_load_n(&entry->hash, __ATOMIC_ACQUIRE) == hash && LOAD(entry->number) == number;
  return same && LOAD(trace.definitions) - number < KEPT_DEFINITIONS / 2 ? number : 0;
}

int64_t define_as(uint64_t hash, const void *data, size_t size) {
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
  return number ? number : define_as(hash, data, size);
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

/* Each field is expected to move on by the step that it made last. move_on returns the end of the changes that it has
 * written for those that do not, and counts them. */
static uint8_t *move_on(struct context *c, const struct fields *f, uint8_t *change, uint64_t *count) {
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
  uint8_t *change = move_on(c, f, changes, &count);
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

/* begin_files returns the offset of the process's live struct, or -1. That is written whole first: a store to a hole
 * would end the program with SIGBUS on a full disk. */
static int64_t begin_files(void) {
  live->committed = FILE_HEAD_BYTES << PENDING_BITS;
  if (!is_packed())
    return write_to("calls", 0, &file_head, FILE_HEAD_BYTES) && write_to("live", 0, live, sizeof *live) ? 0 : -1;
  void *slot = memcpy(allocate(LIVE_SLOT_BYTES), live, sizeof *live);
  int64_t offset = append_to("live", slot, LIVE_SLOT_BYTES);
  free(slot);
  bool is_slot = offset >= 0 && offset % LIVE_SLOT_BYTES == 0;
  return offset >= 0 && write_part(0, is_slot ? offset / LIVE_SLOT_BYTES + 1 : 0) && is_slot ? offset : -1;
}

static bool is_linked(int file) {
  struct stat status;
  return syscall(SYS_fstat, file, &status) == 0 && status.st_nlink > 0;
}

/* lock_live opens a node's live file, so that none removes it while another takes a slot. The lock lasts until the file
 * is closed. A file system without locks goes without, and none holds the program up for over a second. */
static int lock_live(int flags, int kind) {
  for (int tries = 0; tries < 1000; tries++) {
    int file = open_file("live", flags);
    if (file < 0) break;
    bool is_taken = syscall(SYS_flock, file, kind | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!is_taken && is_linked(file)) return file;
    syscall(SYS_close, file);
    usleep(1000);
  }
  return -1;
}

static void map_live(void) {
  int locked = is_packed() ? lock_live(O_CREAT, LOCK_SH) : -1;
  int64_t offset = begin_files();
  int file = offset < 0 ? -1 : open_file("live", 0);
  /* In a file that was removed and made anew meanwhile, the slot would be another process's. */
  bool is_own = file >= 0 && (!is_packed() || is_linked(locked));
  void *mapped = is_own ? mmap(NULL, sizeof *live, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset) : MAP_FAILED;
  trace.is_mapped = mapped != MAP_FAILED; /* if not, a process that does not exit loses its last part */
  if (trace.is_mapped) live = mapped;
  if (file >= 0) syscall(SYS_close, file);
  if (locked >= 0) syscall(SYS_close, locked);
}

static void name_files(const char *host) {
  unsigned long long id = hash_text(trace.last_end_ns ^ (uint64_t)getpid() << 40, host) >> 16;
  int rank = launcher_rank();
  if (rank >= OWN_FILE_RANKS) trace.entry = (struct entry_head){ENTRY_MAGIC, rank, id};
  if (is_packed()) snprintf(trace.stem, sizeof trace.stem, "%.3900s/node-%012llx", observe_directory(),
                            (unsigned long long)hash_text(0, host) >> 16);
  else snprintf(trace.stem, sizeof trace.stem, "%.3900s/%d-%012llx", observe_directory(), rank, id);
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
    name_files(host);
    trace.written_bytes = FILE_HEAD_BYTES;
    map_live();
    if (trace.state != FAILED) set_state(RECORDING);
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

static void start_child(void) {
  static struct live of_child;
  if (trace.state == NOT_BEGUN) return;
  bool failed = trace.state == FAILED;
  if (trace.is_mapped) munmap(live, sizeof *live);
  live = memset(&of_child, 0, sizeof of_child);
  memset(&trace, 0, sizeof trace);
  set_state(failed ? FAILED : NOT_BEGUN);
  trace_number++;
}

__attribute__((constructor)) static void follow_forks(void) { pthread_atfork(NULL, NULL, start_child); }

static bool has_slot_in_use(int file) {
  uint64_t committed = 0;
  for (uint64_t at = 0; !committed; at += LIVE_SLOT_BYTES)
    if (syscall(SYS_pread64, file, &committed, sizeof committed, at) <= 0) break;
  return committed != 0;
}

/* remove_live leaves a shared file to the last process that uses it. Only one that seems to be the last takes the
 * lock. */
static void remove_live(void) {
  char path[PATH_MAX];
  trace_path(path, "live");
  __atomic_store_n(&live->committed, 0, __ATOMIC_SEQ_CST);
  if (!is_packed()) {
    syscall(SYS_unlinkat, AT_FDCWD, path, 0);
    return;
  }
  int file = open_file("live", 0);
  if (file < 0) return;
  int locked = has_slot_in_use(file) ? -1 : lock_live(0, LOCK_EX);
  if (locked >= 0 && !has_slot_in_use(locked)) syscall(SYS_unlinkat, AT_FDCWD, path, 0);
  if (locked >= 0) syscall(SYS_close, locked);
  syscall(SYS_close, file);
}

__attribute__((destructor)) static void end_trace(void) {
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
