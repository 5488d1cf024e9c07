#include "chunk_notes.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "locks.h"
#include "mpi_handles.h"

/* ext4 has 4 KiB for all attributes of a file, and most of that is left to others. */
enum { MOST_NOTES_ON_FILE = 48 };
static const char attribute[] = "user.hdf5lab.chunks";

static struct {
  uint64_t identity;
  struct chunk_note note;
} remembered[4096];
static uint64_t asked[4096];

uint64_t identity_of(struct file *file, struct chunk_note note) {
  struct stat status;
  uint64_t of_file = LOAD(file->identity);
  if (!of_file) {
    of_file = file->path && stat(file->path, &status) == 0 ? hash_more(status.st_dev, status.st_ino) : file->name_hash;
    STORE(file->identity, of_file);
  }
  return note.address ? mix(hash_more(hash_more(of_file, note.address), note.storage)) : 0;
}

void keep_asked(uint64_t identity) { STORE(asked[identity % COUNT(asked)], identity); }

bool was_asked(uint64_t identity) { return identity && LOAD(asked[identity % COUNT(asked)]) == identity; }

static size_t read_notes(const struct file *file, struct chunk_note *notes) {
  ssize_t bytes = file->path ? getxattr(file->path, attribute, notes, MOST_NOTES_ON_FILE * sizeof *notes) : 0;
  return bytes < 0 ? 0 : bytes / sizeof *notes;
}

/* A file that is created over an old one keeps its attributes. So its first note replaces all others. */
static void write_note_on_file(struct file *file, struct chunk_note note) {
  struct chunk_note notes[MOST_NOTES_ON_FILE];
  take_lock();
  bool is_new = file->largest_bytes < __builtin_inf() && !file->has_notes;
  file->has_notes = true;
  drop_lock();
  size_t count = is_new ? 0 : read_notes(file, notes), place = 0;
  while (place < count && notes[place].address != note.address) place++;
  if (place == MOST_NOTES_ON_FILE) return;
  notes[place] = note;
  if (setxattr(file->path, attribute, notes, (count + (place == count)) * sizeof *notes, 0) != 0)
    removexattr(file->path, attribute); /* an old note must not be taken for the new dataset's */
}

void keep_note(struct file *file, struct chunk_note note) {
  int program_errno = errno;
  uint64_t identity = identity_of(file, note);
  if (identity) {
    take_lock();
    remembered[identity % COUNT(remembered)].identity = identity;
    remembered[identity % COUNT(remembered)].note = note;
    drop_lock();
    if (was_asked(identity)) STORE(asked[identity % COUNT(asked)], 0); /* that was an earlier dataset */
  }
  /* In an observed run, the path may be that of the user's file while a private copy is open. */
  if (identity && file->path && !observe_directory() && (!file->shared || launcher_rank() == 0))
    write_note_on_file(file, note);
  errno = program_errno;
}

/* A note on the file wins over one in memory, since another process may have created the file again. */
bool find_note(struct file *file, struct chunk_note *note) {
  struct chunk_note notes[MOST_NOTES_ON_FILE];
  uint64_t identity = identity_of(file, *note);
  if (!identity) return false;
  take_lock();
  bool found = remembered[identity % COUNT(remembered)].identity == identity;
  if (found) *note = remembered[identity % COUNT(remembered)].note;
  drop_lock();
  for (size_t i = found && observe_directory() ? 0 : read_notes(file, notes); i-- > 0;) {
    if (notes[i].address != note->address || notes[i].storage != note->storage) continue;
    *note = notes[i];
    return true;
  }
  return found;
}
