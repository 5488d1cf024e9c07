/* Programs that a lock of the preload library could hang. They need no thread-safe HDF5. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <hdf5.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef PLUGIN
/* The loader's lock is held here. The pause lets the other thread notice the new library first. */
__attribute__((constructor)) static void start(void) {
  usleep(100000);
  H5open();
}
#else
static atomic_bool done;

/* H5open changes nothing once HDF5 is open, but passes through a hook. */
static void *keep_calling(void *unused) {
  while (!done) H5open();
  return unused;
}

static int stop_at_first(struct dl_phdr_info *object, size_t size, void *unused) {
  (void)size, (void)unused;
  return object != NULL;
}

static void select_some(hid_t space) {
  H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){1}, NULL, (hsize_t[]){2}, NULL);
}

static hid_t file, space;
static volatile bool interrupts;

static void end_in_handler(int signal) {
  (void)signal;
  interrupts = false;
  select_some(space);
  exit(H5Lexists(file, "d", H5P_DEFAULT) != 0);
}

/* The library writes its trace between two HDF5 calls, with its lock held, and asks for this limit first. */
int getrlimit(__rlimit_resource_t resource, struct rlimit *limit) {
  if (interrupts && resource == RLIMIT_FSIZE) raise(SIGUSR1);
  return prlimit(0, resource, NULL, limit);
}

static void be_interrupted(void) {
  file = H5Fcreate("out.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  space = H5Screate_simple(1, (hsize_t[]){10}, NULL);
  signal(SIGUSR1, end_in_handler);
  interrupts = true;
  for (int i = 0; i < 1000000; i++) H5Lexists(file, "d", H5P_DEFAULT);
  exit(2);
}

int main(int argc, char **argv) {
  pthread_t other;
  alarm(30);
  H5open();
  if (argc < 2) be_interrupted();
  pthread_create(&other, NULL, keep_calling, NULL);
  int failed = strcmp(argv[1], "fork") && !dlopen(argv[1], RTLD_NOW);
  for (int i = 0; !strcmp(argv[1], "fork") && i < 200 && !failed; i++) {
    if (fork() == 0) {
      alarm(10);
#ifndef H5_HAVE_THREADSAFE /* or else HDF5's own lock may be left held */
      H5open();
#endif
      _exit(!dl_iterate_phdr(stop_at_first, NULL)); /* as the throwing of an exception does */
    }
    wait(&failed);
  }
  done = true;
  pthread_join(other, NULL);
  return failed != 0;
}
#endif
