#include "replay.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../mpi_handles.h"

/* A worker reports a crash itself, but cannot report that it was killed. */
static bool reap(void) {
  int status;
  if (wait(&status) < 0) return false;
  if (WIFSIGNALED(status))
    fprintf(stderr, "hdf5lab-replay: a process of the replayer was ended by signal %d (%s)\n", WTERMSIG(status),
            strsignal(WTERMSIG(status)));
  return status == 0;
}

/* The other workers may be waiting for the one that has failed. They end with this process. */
static void reap_or_end(void) {
  if (!reap()) _exit(EXIT_FAILURE);
}

/* replay_workers starts the processes that do not use MPI, with as many side by side as there were. */
static int replay_workers(void) {
  int running = 0;
  for (const struct process *p = plan.processes; p < plan.processes + plan.process_count; p++) {
    if (p->uses_mpi) continue;
    for (; running > p->beside; running--) reap_or_end();
    pid_t child = fork();
    if (child < 0) fail("cannot start a process");
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      replay_process(p);
      exit(0);
    }
    running++;
  }
  for (; running > 0; running--) reap_or_end();
  return 0;
}

int main(int argc, char **argv) {
  if (argc != 3) fail("usage: hdf5lab-replay PLAN RANKS");
  read_plan(argv[1], atoi(argv[2]) > 0 ? launcher_rank() : 0);
  if (!plan.uses_mpi) load_without_mpi();
  load_libraries();
  if (!plan.uses_mpi) return replay_workers();
  const struct process *own = NULL;
  for (size_t i = 0; i < plan.process_count; i++)
    if (plan.processes[i].uses_mpi) own = &plan.processes[i];
  pid_t workers = plan.process_count > (own != NULL) ? fork() : -1; /* a fork is not safe once MPI has started */
  if (workers == 0) return replay_workers();
  start_mpi(own && own->has_threads);
  if (own) replay_process(own);
  end_mpi();
  int status = 0;
  return workers > 0 && (waitpid(workers, &status, 0) < 0 || status != 0);
}
