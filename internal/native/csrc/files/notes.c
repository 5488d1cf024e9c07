/* What the processes of a run tell hdf5lab and each other. A note is a symbolic link, since one of those appears whole
 * or not at all, on every file system. */
#include "files.h"

bool note_path(char *path, const char *subject, const char *kind) {
  return format_path(path, "%s/%016llx.%s", guard_directory(), (unsigned long long)hash_text(0, subject), kind);
}

bool has_note(const char *subject, const char *kind) {
  char path[PATH_MAX];
  return note_path(path, subject, kind) && status_of(path, &(struct stat){0});
}

void add_note(const char *subject, const char *kind, const char *text) {
  char path[PATH_MAX];
  int program_errno = errno;
  bool made = note_path(path, subject, kind) && (KERNEL(symlinkat, text, AT_FDCWD, path) == 0 || errno == EEXIST);
  /* Removing a file takes no room, so this works on a full disk too. */
  if (!made && format_path(path, "%s/complete", guard_directory())) remove_name(path);
  errno = program_errno;
}

static void note_fact(const char *family, const char *kind, const char *name) {
  char text[512];
  snprintf(text, sizeof text, "%s %.400s", kind, name);
  add_note(text, family, text);
}

void note_unseen(const char *kind, const char *name) { note_fact("unseen", kind, name); }

void note_contact(const char *kind, const char *name) { note_fact("contact", kind, name); }

/* The holder of a turn shows that it lives by the growth of its copy. The patience covers an fsync of that. */
bool take_turn(const char *path) {
  const uint64_t patience_ns = 20000000000;
  char turn[PATH_MAX], partial[PATH_MAX];
  if (!note_path(turn, path, "turn") || !note_path(partial, path, "partial")) return false;
  uint64_t progress_ns = now_ns();
  for (off_t copied = 0; KERNEL(symlinkat, "-", AT_FDCWD, turn) != 0; usleep(1000)) {
    struct stat status;
    if (errno != EEXIST) return false;
    if (status_of(partial, &status) && status.st_size != copied) copied = status.st_size, progress_ns = now_ns();
    if (now_ns() - progress_ns > patience_ns) return fail(ETIMEDOUT);
  }
  return true;
}

void end_turn(const char *path) {
  char turn[PATH_MAX];
  int cause = errno;
  if (note_path(turn, path, "turn")) remove_name(turn);
  errno = cause;
}

static PER_THREAD uint64_t copying_ns;

uint64_t hdf5lab_copying_ns(void) { return copying_ns; }

uint64_t begin_copying(void) { return now_ns(); }

/* The file "copying" has a line for each span: its end on the calendar's clock, and its length, in nanoseconds. */
void end_copying(uint64_t began_ns) {
  enum { WORTH_A_LINE_NS = 300000 };
  uint64_t ns = now_ns() - began_ns;
  int program_errno = errno;
  char path[PATH_MAX], line[64];
  if (ns >= WORTH_A_LINE_NS && format_path(path, "%s/copying", guard_directory())) {
    struct timespec today;
    clock_gettime(CLOCK_REALTIME, &today);
    long length = sprintf(line, "%lld %llu\n", today.tv_sec * 1000000000ll + today.tv_nsec, (unsigned long long)ns);
    long file = KERNEL(openat, AT_FDCWD, path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    KERNEL(write, file, line, length);
    KERNEL(close, file);
  }
  copying_ns += now_ns() - began_ns;
  errno = program_errno;
}
