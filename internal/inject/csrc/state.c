#include "state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct observations unpublished;
struct observations *seen = &unpublished;
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* It does not wait for a constructor, since those of the program's libraries run first and may write files. */
const char *observe_directory(void) {
  static char directory[PATH_MAX];
  static bool looked;
  if (!__atomic_load_n(&looked, __ATOMIC_ACQUIRE) && environ) {
    const char *value = getenv("HDF5LAB_OBSERVE");
    if (value) memcpy(directory, value, strnlen(value, sizeof directory - 1));
    __atomic_store_n(&looked, true, __ATOMIC_RELEASE);
  }
  return directory[0] ? directory : NULL;
}

void give_up(const char *format, ...) {
  char message[2 * PATH_MAX];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  dprintf(STDERR_FILENO, "hdf5lab: %s\n", message);
  _exit(EXIT_FAILURE);
}

/* launcher_rank also knows the rank of a process that never starts MPI. */
static int launcher_rank(void) {
  static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID", "SLURM_PROCID"};
  for (size_t i = 0; i < COUNT(names); i++)
    if (getenv(names[i])) return atoi(getenv(names[i]));
  return 0;
}

bool state_is_published(void) { return seen != &unpublished; }

/* map_state uses system calls, so that no hook and no profiler sees the file. It writes the file whole first: a store
 * to a hole would end the program with SIGBUS on a full disk. */
static struct observations *map_state(void) {
  char path[PATH_MAX + 400];
  snprintf(path, sizeof path, "%s/" STATE_PREFIX "%s-%d-%llx", observe_directory(), seen->host, seen->pid,
           (unsigned long long)seen->first_ns);
  int file = syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) return MAP_FAILED;
  void *mapped = MAP_FAILED;
  errno = ENOSPC; /* what a short write means */
  if (syscall(SYS_write, file, seen, sizeof *seen) == sizeof *seen)
    mapped = mmap(NULL, sizeof *seen, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  syscall(SYS_close, file);
  return mapped;
}

void publish_state(void) {
  if (state_is_published()) return;
  int program_errno = errno;
  pthread_mutex_lock(&lock);
  if (!state_is_published()) {
    gethostname(seen->host, sizeof seen->host - 1);
    seen->rank = launcher_rank();
    seen->pid = getpid();
    seen->parent_pid = getppid();
    seen->first_ns = seen->last_ns = now_ns();
    struct observations *mapped = map_state();
    if (mapped == MAP_FAILED) give_up("cannot keep observations in %s: %s", observe_directory(), strerror(errno));
    seen = mapped;
  }
  pthread_mutex_unlock(&lock);
  errno = program_errno;
}

static void before_fork(void) {
  pthread_mutex_lock(&lock);
  if (state_is_published()) unpublished = *seen;
}

static void after_fork(void) { pthread_mutex_unlock(&lock); }

/* A child reports only what it does itself. */
static void start_child(void) {
  if (state_is_published()) munmap(seen, sizeof *seen);
  seen = &unpublished;
  memset(seen, 0, offsetof(struct observations, group_count));
  for (int i = 0; i < seen->group_count; i++) memset(&seen->groups[i].use, 0, sizeof(struct use));
  pthread_mutex_init(&lock, NULL);
}

__attribute__((constructor)) static void follow_forks(void) { pthread_atfork(before_fork, after_fork, start_child); }

__attribute__((destructor)) static void note_exit(void) { seen->exited = true; }
