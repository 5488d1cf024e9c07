#include "trace_files.h"

#include <errno.h>
#include <fcntl.h>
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

static const struct {
  char magic[sizeof MAGIC - 1];
  uint32_t format;
} file_head = {MAGIC, FORMAT};
enum { FILE_HEAD_BYTES = sizeof file_head };

static struct {
  char stem[PATH_MAX - 16];
  bool is_mapped;
  /* entry has a rank only for a process in a pack. */
  struct entry_head entry;
} files;

uint64_t trace_bytes;

bool is_packed(void) { return files.entry.rank > 0; }

static void trace_path(char *path, const char *ending) { snprintf(path, PATH_MAX, "%s.%s", files.stem, ending); }

/* The files are reached by system calls, so that no hook and no profiler sees them, and no descriptor stays open for
 * the program to close. */
static int open_file(const char *ending, int flags) {
  char path[PATH_MAX];
  trace_path(path, ending);
  /* A sample holds the user's data. hdf5lab makes it readable to others once it knows who can read the files that it
   * came from. */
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

bool write_to(const char *ending, uint64_t offset, const void *data, size_t size) {
  int program_errno = errno, file = open_file(ending, O_CREAT);
  bool written = file >= 0 && write_whole(file, offset, data, size);
  if (!written) give_trace_up(errno);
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
  if (offset < 0) give_trace_up(errno);
  if (file >= 0) syscall(SYS_close, file);
  errno = program_errno;
  return offset;
}

static bool write_with_head(uint32_t size, uint32_t sum) {
  static struct {
    struct entry_head entry;
    uint32_t size, sum;
    uint8_t content[PART_BYTES];
  } part;
  part.entry = files.entry, part.size = size, part.sum = sum;
  memcpy(part.content, live->pending, size);
  if (is_packed()) return append_to("pack", &part, sizeof part.entry + PART_HEAD_BYTES + size) >= 0;
  return write_to("calls", trace_bytes, (char *)&part + sizeof part.entry, PART_HEAD_BYTES + size);
}

/* This is the slicing-by-8 method. tables[n] is for a byte with n more after it. */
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

bool write_part(size_t size) {
  if (!write_with_head(size, crc32_of((const uint8_t *)live->pending, size))) return false;
  trace_bytes += PART_HEAD_BYTES + size;
  return true;
}

/* write_heads returns the offset of the process's live struct, or -1. That is written whole first: a store to a hole
 * would end the program with SIGBUS on a full disk. */
static int64_t write_heads(void) {
  live->committed = FILE_HEAD_BYTES << PENDING_BITS;
  if (!is_packed())
    return write_to("calls", 0, &file_head, FILE_HEAD_BYTES) && write_to("live", 0, live, sizeof *live) ? 0 : -1;
  void *slot = memcpy(allocate(LIVE_SLOT_BYTES), live, sizeof *live);
  int64_t offset = append_to("live", slot, LIVE_SLOT_BYTES);
  free(slot);
  bool is_slot = offset >= 0 && offset % LIVE_SLOT_BYTES == 0;
  return offset >= 0 && write_with_head(0, is_slot ? offset / LIVE_SLOT_BYTES + 1 : 0) && is_slot ? offset : -1;
}

static bool is_linked(int file) {
  struct stat status;
  return syscall(SYS_fstat, file, &status) == 0 && status.st_nlink > 0;
}

/* lock_live opens and locks a node's live file, so that no process removes it while another takes a slot. The lock
 * lasts until the file is closed. On a file system without locks it goes on unlocked, and it waits for about a second
 * at most. */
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
  int64_t offset = write_heads();
  int file = offset < 0 ? -1 : open_file("live", 0);
  /* In a file that was removed and created again meanwhile, the slot would be another process's. */
  bool is_own = file >= 0 && (!is_packed() || is_linked(locked));
  void *mapped = is_own ? mmap(NULL, sizeof *live, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset) : MAP_FAILED;
  files.is_mapped = mapped != MAP_FAILED; /* if not, a process that does not exit loses its last part */
  if (files.is_mapped) live = mapped;
  if (file >= 0) syscall(SYS_close, file);
  if (locked >= 0) syscall(SYS_close, locked);
}

static void name_files(const char *host) {
  unsigned long long id = hash_text(now_ns() ^ (uint64_t)getpid() << 40, host) >> 16;
  int rank = launcher_rank();
  if (rank >= OWN_FILE_RANKS) files.entry = (struct entry_head){ENTRY_MAGIC, rank, id};
  if (is_packed()) snprintf(files.stem, sizeof files.stem, "%.3900s/node-%012llx", observe_directory(),
                            (unsigned long long)hash_text(0, host) >> 16);
  else snprintf(files.stem, sizeof files.stem, "%.3900s/%d-%012llx", observe_directory(), rank, id);
}

void begin_trace_files(const char *host) {
  name_files(host);
  trace_bytes = FILE_HEAD_BYTES;
  map_live();
}

/* Another thread may be storing to live, so its pages are replaced and not removed. */
void forget_trace_files(void) {
  static struct live unmapped;
  if (files.is_mapped) mmap(live, sizeof *live, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  live = memset(&unmapped, 0, sizeof unmapped);
  memset(&files, 0, sizeof files);
}

static bool has_slot_in_use(int file) {
  uint64_t committed = 0;
  for (uint64_t at = 0; !committed; at += LIVE_SLOT_BYTES)
    if (syscall(SYS_pread64, file, &committed, sizeof committed, at) <= 0) break;
  return committed != 0;
}

/* Only a process that seems to be the last to use a shared file takes the lock. */
void remove_live(void) {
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
