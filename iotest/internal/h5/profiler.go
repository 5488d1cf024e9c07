package h5

/*
#include <dlfcn.h>
#include <signal.h>
#include <stddef.h>

static void (*stop_profiler)(void);

// Go runs signal handlers on a stack of their own, and crashes under one that was installed without SA_ONSTACK.
static void move_handler_to_signal_stack(void) {
  struct sigaction action;
  sigaction(SIGALRM, NULL, &action);
  action.sa_flags |= SA_ONSTACK;
  sigaction(SIGALRM, &action, NULL);
}

// gperftools installs its handler as it is loaded, or else as it starts. The first sample may come at once.
static const char *start_profiler(const char *library, const char *file) {
  void *handle = dlopen(library, RTLD_NOW);
  int (*start)(const char *) = handle ? dlsym(handle, "ProfilerStart") : NULL;
  if (!start || !(stop_profiler = dlsym(handle, "ProfilerStop"))) return dlerror();
  move_handler_to_signal_stack();
  if (!start(file)) return "ProfilerStart failed";
  move_handler_to_signal_stack();
  return NULL;
}

static void end_profiler(void) { stop_profiler(); }
*/
import "C"

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
)

// StartProfiler has gperftools sample this process by the wall clock until stop is called.
// Preloading the library gives no samples in a Go program, and it declines a signal that already has a handler.
func StartProfiler(library, file string) (stop func(), err error) {
	signal.Ignore(syscall.SIGPROF, syscall.SIGALRM)
	if err := errors.Join(os.Setenv("CPUPROFILE_REALTIME", "1"), os.Setenv("CPUPROFILE_FREQUENCY", "2000")); err != nil {
		return nil, err
	}
	if problem := C.start_profiler(cString(library), cString(file)); problem != nil {
		return nil, errors.New("gperftools did not start: " + C.GoString(problem))
	}
	return func() { C.end_profiler() }, nil
}
