/* HDF5 sets a flag in the superblock as it opens a file for writing, and clears it as it closes the file. That alone is
 * not worth a copy: many programs open a large input in this way, and only read it. The layout is that of the HDF5 File
 * Format Specification, section II.A. */
#include "files.h"

enum { MOST_BYTES = 256, VERSION_AT = 8, OLD_FLAGS_AT = 20, FLAGS_AT = 11, CHECKSUM_BYTES = 4, WRITE_ACCESS = 1 };

struct superblock {
  off_t offset;
  size_t size;
  unsigned char bytes[MOST_BYTES];
};

static int flags_at(const unsigned char *bytes) { return bytes[VERSION_AT] < 2 ? OLD_FLAGS_AT : FLAGS_AT; }

static bool differs_in_flag_alone(const struct superblock *there, const unsigned char *wanted) {
  size_t at = flags_at(wanted), end = there->size - (at == FLAGS_AT ? CHECKSUM_BYTES : 0);
  return (there->bytes[at] | wanted[at]) <= WRITE_ACCESS && !memcmp(there->bytes, wanted, at) &&
         !memcmp(there->bytes + at + 1, wanted + at + 1, end - at - 1);
}

/* While the flag is set in a real run, a note has the superblock as it was. */
static bool follow_flag(int descriptor, const struct superblock *there, const unsigned char *wanted) {
  char name[32], path[PATH_MAX], note[PATH_MAX];
  int at = flags_at(wanted);
  if (there->bytes[at] == wanted[at]) return true;
  sprintf(name, "/proc/self/fd/%d", descriptor);
  if (!read_link(name, path) || !note_path(note, path, "superblock")) return false;
  if (!wanted[at]) return remove_name(note);
  long file = KERNEL(openat, AT_FDCWD, note, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  bool kept = KERNEL(write, file, there, sizeof *there) == sizeof *there;
  return KERNEL(close, file) == 0 && kept;
}

bool only_marks_as_open(int descriptor, const void *data, size_t size, off_t offset) {
  struct superblock there = {offset, size, {0}};
  int program_errno = errno;
  bool only_marks =
      size > OLD_FLAGS_AT + CHECKSUM_BYTES && size <= MOST_BYTES && !memcmp(data, "\211HDF\r\n\032\n", 8) &&
      KERNEL(pread64, descriptor, there.bytes, size, offset) == (long)size && differs_in_flag_alone(&there, data) &&
      (kind_of_run() == PRIVATE_RUN || follow_flag(descriptor, &there, data));
  errno = program_errno;
  return only_marks;
}

bool unmark_copy(const char *path, const char *copy) {
  char note[PATH_MAX];
  struct superblock earlier;
  long file = note_path(note, path, "superblock") ? KERNEL(openat, AT_FDCWD, note, O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0) return true;
  bool known = KERNEL(read, file, &earlier, sizeof earlier) == sizeof earlier;
  KERNEL(close, file);
  file = known ? KERNEL(openat, AT_FDCWD, copy, O_WRONLY | O_CLOEXEC) : -1;
  bool written = KERNEL(pwrite64, file, earlier.bytes, earlier.size, earlier.offset) == (long)earlier.size;
  return KERNEL(close, file) == 0 && written;
}
