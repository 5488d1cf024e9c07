#include "replay.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../mpi_handles.h"

void fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("hdf5lab-replay: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  _exit(EXIT_FAILURE);
}

void *allocate(size_t bytes) {
  void *memory = calloc(1, bytes);
  if (!memory) fail("out of memory");
  return memory;
}

/* version_of asks in a child, so that a library of another version never enters this process. */
static bool version_of(const char *path, char *text, size_t room) {
  int ends[2];
  if (pipe(ends) != 0) fail("cannot make a pipe");
  pid_t child = fork();
  if (child == 0) {
    if (load_hdf5(path, RTLD_LAZY) && h.H5get_libversion(&version[0], &version[1], &version[2]) >= 0)
      dprintf(ends[1], "%u.%u.%u%s", version[0], version[1], version[2],
              h.H5Pset_dxpl_mpio || !plan.uses_mpi ? "" : " without MPI");
    _exit(0);
  }
  close(ends[1]);
  ssize_t size = read(ends[0], memset(text, 0, room), room - 1);
  close(ends[0]);
  waitpid(child, NULL, 0);
  return size > 0;
}

/* Encoded access lists do not decode across versions, so only the recorded one will do. */
static void load_recorded_hdf5(void) {
  char found[64], other[64] = "";
  const char *name = strrchr(plan.library, '/');
  for (int i = -2; i < 0 || installed_names[i]; i++) {
    const char *path = i == -2 ? plan.library : i == -1 ? (name ? name + 1 : "") : installed_names[i];
    if (!path[0] || !version_of(path, found, sizeof found)) continue;
    if (!strcmp(found, plan.version) && load_hdf5(path, RTLD_NOW | RTLD_GLOBAL)) return;
    if (!other[0]) snprintf(other, sizeof other, "%s", found);
  }
  fail("the trace needs HDF5 %s, and this machine has %s; load the recorded version, or put it on LD_LIBRARY_PATH",
       plan.version, other[0] ? other : "none");
}

static void replay(const struct process *p) {
  struct call c;
  open_trace(p);
  if (p->id) borrow_samples();
  for (uint64_t index = 0; read_call(&c); index++) {
    wait_for_turn(p->number, index);
    make_call(&c);
    tell_done(p->number, index);
  }
  print_unreplayed();
}

static bool reap(void) {
  int status;
  return wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

/* replay_workers starts the processes that do not use MPI, with as many side by side as there were. */
static bool replay_workers(void) {
  int running = 0;
  bool good = true;
  for (const struct process *p = plan.processes; p < plan.processes + plan.process_count; p++) {
    if (p->uses_mpi) continue;
    for (; running > p->beside; running--) good &= reap();
    pid_t child = fork();
    if (child < 0) fail("cannot start a process");
    if (child == 0) {
      replay(p);
      exit(0);
    }
    running++;
  }
  for (; running > 0; running--) good &= reap();
  return good;
}

int main(int argc, char **argv) {
  if (argc != 3) fail("usage: hdf5lab-replay PLAN RANKS");
  read_plan(argv[1], atoi(argv[2]) > 0 ? launcher_rank() : 0);
  load_recorded_hdf5();
  if (!plan.uses_mpi) return !replay_workers();
  const struct process *own = NULL;
  for (size_t i = 0; i < plan.process_count; i++)
    if (plan.processes[i].uses_mpi) own = &plan.processes[i];
  pid_t workers = plan.process_count > (own != NULL) ? fork() : -1; /* before MPI starts, which bears no fork */
  if (workers == 0) return !replay_workers();
  start_mpi();
  if (own) replay(own);
  end_mpi();
  int status = 0;
  return workers > 0 && (waitpid(workers, &status, 0) < 0 || status != 0);
}
