/* Stands in for the functions of libc that list a directory. In a private run, one that has changes is read whole when
 * it is opened, and served from memory. No run sees the lab's own files, which a plain run would not find. */
#include "files.h"

#include <dirent.h>
#include <glob.h>
#include <stddef.h>

struct listing {
  DIR *stream;
  /* The entries lie one after the other, each of d_reclen bytes. */
  char *entries;
  size_t size, room, position;
  bool is_stale;
};
static struct listing listings[1024];
static int listing_count;

static struct listing *listing_of(word stream) {
  for (int i = 0, count = __atomic_load_n(&listing_count, __ATOMIC_ACQUIRE); stream && i < count; i++)
    if ((word)listings[i].stream == stream) return &listings[i];
  return NULL;
}

static bool add_entry(struct name name, void *data) {
  struct listing *l = data;
  size_t length = (offsetof(struct dirent64, d_name) + strlen(name.text) + 8) & ~7ul;
  if (l->size + sizeof(struct dirent64) > l->room) {
    char *larger = realloc(l->entries, l->room = 2 * l->room + 4096);
    if (!larger) return !(l->is_stale = true);
    l->entries = larger;
  }
  struct dirent64 *e = (struct dirent64 *)(l->entries + l->size);
  e->d_ino = name.inode, e->d_type = name.type, e->d_reclen = length, e->d_off = l->size += length;
  strcpy(e->d_name, name.text);
  return true;
}

static bool read_entries(struct listing *l) {
  struct place p;
  l->size = l->position = 0, l->is_stale = false;
  return find_place(dirfd(l->stream), ".", true, &p) && list_place(&p, add_entry, l) && !l->is_stale;
}

static word follow_stream(DIR *stream) {
  struct place p;
  int program_errno = errno;
  bool has_changes = stream && kind_of_run() == PRIVATE_RUN && find_place(dirfd(stream), ".", true, &p) && p.in_tree;
  errno = program_errno;
  if (!has_changes) return (word)stream;
  for (int i = 0; i < (int)COUNT(listings); i++) {
    if (!__atomic_compare_exchange_n(&listings[i].stream, &(DIR *){NULL}, stream, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST))
      continue;
    listings[i].is_stale = true;
    for (int count = listing_count; count <= i;)
      __atomic_compare_exchange_n(&listing_count, &count, i + 1, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    return (word)stream;
  }
  NEXT(closedir)((word)stream);
  return fail(EMFILE);
}

HOOK(opendir) {
  struct target t;
  if (!redirect(AT_FDCWD, (const char *)a, READS, NULL, &t)) return 0;
  a = (word)t.name;
  return follow_stream((DIR *)PASS_ON(opendir));
}

HOOK(fdopendir) { return follow_stream((DIR *)PASS_ON(fdopendir)); }

HOOK(closedir) {
  struct listing *l = listing_of(a);
  if (l) {
    free(l->entries);
    l->entries = NULL, l->room = 0;
    __atomic_store_n(&l->stream, NULL, __ATOMIC_RELEASE);
  }
  return PASS_ON(closedir);
}

static struct dirent64 *next_entry(struct listing *l) {
  int program_errno = errno;
  if (l->is_stale && !read_entries(l)) return NULL;
  errno = program_errno;
  if (l->position >= l->size) return NULL;
  struct dirent64 *e = (struct dirent64 *)(l->entries + l->position);
  l->position += e->d_reclen;
  return e;
}

/* The guard's directory "lab" has a link to the lab under each of its own names. */
static __attribute__((noinline)) bool is_in_lab(word stream, const char *name) {
  char link[PATH_MAX], lab[PATH_MAX];
  struct place directory;
  int program_errno = errno;
  bool is = format_path(link, "%s/lab/%s", guard_directory(), name) && read_link(link, lab) &&
            find_place(dirfd((DIR *)stream), ".", true, &directory) && !strcmp(directory.path, lab);
  errno = program_errno;
  return is;
}

static bool is_hidden(word stream, const char *name) {
  static const char *const starts[] = {"hdf5lab-scratch-", "hdf5lab-inputs-", ".hdf5lab-earlier-", ".hdf5lab-running"};
  static const char *const names[] = {"lab.ini", "doit.md", "runs", "logbook.html", "fix.patch", "untested.patch"};
  if (kind_of_run() == UNGUARDED) return false;
  for (size_t i = 0; i < COUNT(starts); i++)
    if (!strncmp(name, starts[i], strlen(starts[i]))) return true;
  for (size_t i = 0; i < COUNT(names); i++)
    if (!strcmp(name, names[i])) return is_in_lab(stream, name);
  return false;
}

/* On 64-bit machines, struct dirent is struct dirent64. */
static struct dirent64 *next_visible(word stream) {
  struct listing *l = listing_of(stream);
  struct dirent64 *e;
  do e = l ? next_entry(l) : (struct dirent64 *)NEXT(readdir64)(stream);
  while (e && is_hidden(stream, e->d_name));
  return e;
}

#define READING(bits) \
  HOOK(readdir##bits) { return kind_of_run() == UNGUARDED ? PASS_ON(readdir##bits) : (word)next_visible(a); } \
  HOOK(readdir##bits##_r) { \
    if (kind_of_run() == UNGUARDED) return PASS_ON(readdir##bits##_r); \
    struct dirent64 *entry = next_visible(a); \
    size_t size = entry ? offsetof(struct dirent64, d_name) + strlen(entry->d_name) + 1 : 0; \
    *(void **)c = entry ? memcpy((void *)b, entry, size) : NULL; \
    return 0; \
  }
READING()
READING(64)

HOOK(rewinddir) {
  if (listing_of(a)) listing_of(a)->is_stale = true;
  return PASS_ON(rewinddir);
}

HOOK(telldir) {
  struct listing *l = listing_of(a);
  return !l ? PASS_ON(telldir) : l->is_stale ? 0 : (word)l->position;
}

HOOK(seekdir) {
  if (!listing_of(a)) return PASS_ON(seekdir);
  listing_of(a)->position = b;
  return 0;
}

/* libc's own scandir and glob would pass these hooks by. */
static int guarded_scandir(const char *name, struct dirent64 ***all, int (*keep)(const struct dirent64 *),
                           int (*compare)(const void *, const void *)) {
  DIR *stream = opendir(name);
  if (!stream) return -1;
  size_t count = 0, room = 0;
  *all = NULL;
  for (struct dirent64 *e; (e = readdir64(stream));) {
    if (keep && !keep(e)) continue;
    if (count == room && !(*all = realloc(*all, (room = 2 * room + 16) * sizeof *all))) abort();
    if (!((*all)[count] = malloc(e->d_reclen))) abort();
    memcpy((*all)[count++], e, e->d_reclen);
  }
  closedir(stream);
  if (compare && count > 0) qsort(*all, count, sizeof *all, compare);
  return count;
}

static int follow_status(const char *name, struct stat64 *status) { return stat64(name, status); }

static int link_status(const char *name, struct stat64 *status) { return lstat64(name, status); }

#define SEARCHING(bits) \
  HOOK(scandir##bits) { \
    if (kind_of_run() == UNGUARDED) return PASS_ON(scandir##bits); \
    return guarded_scandir((const char *)a, (void *)b, (void *)c, (void *)d); \
  } \
  HOOK(glob##bits) { \
    glob64_t *found = (glob64_t *)d; \
    if (kind_of_run() != UNGUARDED && found && !(b & GLOB_ALTDIRFUNC)) { \
      found->gl_opendir = (void *)opendir, found->gl_readdir = (void *)readdir64, \
      found->gl_closedir = (void *)closedir; \
      found->gl_stat = follow_status, found->gl_lstat = link_status; \
      b |= GLOB_ALTDIRFUNC; \
    } \
    return PASS_ON(glob##bits); \
  }
SEARCHING()
SEARCHING(64)
