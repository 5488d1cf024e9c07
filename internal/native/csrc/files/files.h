/* The library that guards a user's files. It is preloaded into every process of a run in a lab, knows nothing of HDF5's
 * calls, and works in one of two ways:
 *
 *   HDF5LAB_EARLIER   The run is real. Before it first changes a file, an earlier copy goes into that directory.
 *                     Nothing here may make a call of the program fail, or change its result.
 *   HDF5LAB_PRIVATE   The run is private. Each change lands in that directory, and the program sees it in its place.
 *                     Nothing here may change a file of the user's.
 *
 * Package safety/private of hdf5lab makes those directories, and describes them.
 *
 * Its layers, of which each uses only those above it:
 *   run, callers, notes  which kind of run this is, whose code calls, and what it tells hdf5lab
 *   copy, superblock     copying one file, and when that can wait
 *   view, listing        where a name leads, and what a directory holds
 *   earlier, private     what is done before a change, in each kind of run
 *   redirect             the choice between those
 *   hooks_*              the functions that stand in for those of libc
 *
 * A hook may run between vfork and exec, or in a signal handler. So only the hooks of functions that allocate memory do
 * so, none holds a lock in memory, and our own file operations are system calls, which no hook sees. */
#ifndef HDF5LAB_FILES_H
#define HDF5LAB_FILES_H

#include "../guard.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A package is built with the headers of an old system, and runs on new ones. */
#if !defined SYS_statx && defined __x86_64__
#define SYS_statx 332
#elif !defined SYS_statx && defined __aarch64__
#define SYS_statx 291
#endif

/* run.c */
enum run { UNGUARDED, REAL_RUN, PRIVATE_RUN };
enum run kind_of_run(void);
/* guard_directory is the value of the run's variable. */
const char *guard_directory(void);
const char *guard_variable(void);

/* Every hooked function takes at most six integers or pointers, so one signature serves all. */
typedef word libc_function(word, ...);
libc_function *next_function(libc_function **known, const char *name);
#define NEXT(name) \
  ({ \
    static libc_function *known; \
    known ? known : next_function(&known, #name); \
  })
#define HOOK(name) \
  EXPORT word name##_hook(word a, word b, word c, word d, word e, word f) __asm__(#name); \
  word name##_hook(word a, word b, word c, word d, word e, word f)
#define PASS_ON(name) NEXT(name)(a, b, c, d, e, f)
#define KERNEL(call, ...) NEXT(syscall)(SYS_##call, ##__VA_ARGS__)

static inline bool status_of(const char *path, struct stat *status) {
  return KERNEL(newfstatat, AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW) == 0;
}
static inline bool may_write(const char *path) { return KERNEL(faccessat, AT_FDCWD, path, W_OK) == 0; }
static inline bool remove_name(const char *path) { return KERNEL(unlinkat, AT_FDCWD, path, 0) == 0; }
static inline bool move_name(const char *from, const char *to) {
  return KERNEL(renameat2, AT_FDCWD, from, AT_FDCWD, to, 0) == 0;
}
static inline bool fail(int cause) {
  errno = cause;
  return false;
}
/* These two fill PATH_MAX bytes, and fail where those are too few. */
bool read_link(const char *path, char *text);
__attribute__((format(printf, 2, 3))) bool format_path(char *path, const char *format, ...);
bool is_under(const char *path, const char *directory);

/* callers.c. CALLER is the address of the code that has called a hook. */
#define CALLER caller_at(__builtin_return_address(0))
const void *caller_at(const void *return_address);
bool is_in_hdf5(const void *address);
bool is_in_mpi(const void *address);
/* is_in_name_service reports the code that looks up users and hosts, or has a user vouched for. */
bool is_in_name_service(const void *address);

/* notes.c. A note is a symbolic link in the guard's directory, named after a hash of its subject and its kind. */
bool note_path(char *path, const char *subject, const char *kind);
bool has_note(const char *subject, const char *kind);
/* add_note leaves a note that exists as it is. If it cannot be made, the notes count as incomplete. */
void add_note(const char *subject, const char *kind, const char *text);
/* note_unseen tells of a part of the program that can change files behind the hooks' back, and note_contact of a
 * server or a batch system. */
void note_unseen(const char *kind, const char *name);
void note_contact(const char *kind, const char *name);
/* One process at a time has the turn to copy a file. take_turn fails if the one that has it seems to have died. */
bool take_turn(const char *path);
void end_turn(const char *path);
/* The time from begin_copying to end_copying is neither the program's nor HDF5's. */
uint64_t begin_copying(void);
void end_copying(uint64_t began_ns);

/* copy.c. copy_file makes a file with the mode and times of another, and with its content unless empty is set. It
 * leaves reserve_bytes of the file system free. A symbolic link is copied as one. */
bool copy_file(const char *from, const char *to, bool empty, double reserve_bytes);

/* superblock.c. only_marks_as_open reports a write that needs no copy before it. A private run leaves it out. A real
 * one makes it, and a copy that is made later needs unmark_copy. */
bool only_marks_as_open(int descriptor, const void *data, size_t size, off_t offset);
bool unmark_copy(const char *path, const char *copy);

/* view.c. A place is what a name leads to. */
struct place {
  /* path is absolute, has no link before its last part, and is as the program knows it. */
  char path[PATH_MAX];
  /* below is the user's file or directory that stands there, or "". In a real run it is path. */
  char below[PATH_MAX];
  /* type is the S_IFMT part of its mode, or 0 if nothing is there. */
  mode_t type;
  /* in_tree: the private run has its own file there, or a directory with its changes to the one below. */
  bool in_tree;
  /* diverted: the kernel would not come to the same place by the name. */
  bool diverted;
};
/* find_place fails if the place's directory does not exist. directory is a descriptor, as for openat. */
bool find_place(int directory, const char *name, bool follow, struct place *p);
bool find_parent(const char *path, struct place *parent);
/* is_unguarded reports devices, the kernel's files, the run's scratch directory, and what MPI keeps for itself. */
bool is_unguarded(const char *path, const void *caller);
/* tree_path is where the private run keeps its own version of a path. without_tree is the reverse, or its argument. */
bool tree_path(char *real, const char *path);
const char *without_tree(const char *real);
/* In a directory of the tree, NAMES has a link for each name that does not lead to the user's file of that name: to
 * another file of theirs, or to GONE. */
#define NAMES ".hdf5lab-names"
#define GONE "-"
#define OWN_MODE ".hdf5lab-own-mode"

/* listing.c. list_place calls a function for each name in a directory, until that returns false. */
struct name {
  const char *text;
  uint64_t inode;
  unsigned char type;
};
typedef bool name_visitor(struct name name, void *data);
bool list_real(const char *directory, name_visitor *visit, void *data);
bool list_place(const struct place *directory, name_visitor *visit, void *data);
bool is_empty(const struct place *directory);
bool is_dot(const char *name);

/* earlier.c. With is_removed, the name is about to lose its file, which then needs no copying. It returns whether it
 * has kept the file in that way; if the file stays after all, forget_earlier must follow. */
bool keep_earlier(const struct place *p, bool is_removed);
void forget_earlier(const char *path);
/* give_room_back removes the copies. When it returns, their room is free, whoever removed them. */
void give_room_back(void);

/* private.c. These fail as the program's call would. real gets the name for the kernel. */
bool private_to_read(struct place *p, char *real);
bool private_to_change(struct place *p, bool empty, char *real);
bool private_to_make(const struct place *p, char *real);
bool private_remove(struct place *p, bool is_directory);
bool private_rename(struct place *from, struct place *to);

/* redirect.c */
enum use {
  READS = 0,
  WRITES = 1,
  EMPTIES = 2,         /* with WRITES: the content is dropped */
  CREATES = 4,         /* it is made if it is missing */
  EXCLUSIVE = 8,       /* with CREATES: it must be missing */
  SETS_ATTRIBUTES = 16,
  NO_FOLLOW = 32,
  MAY_WAIT = 64,       /* with WRITES: all writes will pass the hooks, so a copy can wait for the first */
  BY_HDF5 = 128,
  LINKS = 256,         /* with SETS_ATTRIBUTES: it gets a second name, by which it may be written */
  OPENS = 512,         /* the program gets a descriptor of it */
};
struct target {
  /* name is what to give the kernel: the program's own, or buffer. */
  const char *name;
  /* waits: no copy was made. In a private run, name is the user's file, and must be opened for reading alone. */
  bool waits;
  /* appends: it must be opened for appending, and not be emptied. */
  bool appends;
  /* kept_mode has the bits that must stay set: a directory of the tree takes copies of the files below it. */
  mode_t kept_mode;
  char buffer[PATH_MAX];
};
/* redirect prepares for one use of a name. It fails only in a private run, and otherwise keeps errno. */
bool redirect(int directory, const char *name, enum use use, const void *caller, struct target *t);
/* redirect_descriptor is for the file that is open. It leaves no name if the descriptor itself will do. */
bool redirect_descriptor(int descriptor, enum use use, struct target *t);
/* These make the call themselves. flags are those of unlinkat and renameat2. */
int remove_guarded(int directory, const char *name, int flags, const void *caller);
int rename_guarded(int from_directory, const char *from, int to_directory, const char *to, int flags);
/* note_made is for a file that a real run has just made under a name that was free. */
void note_made(const char *name);

/* hooks_descriptors.c */
void set_waiting(int descriptor, bool waits);
bool any_is_waiting(void);

#endif
