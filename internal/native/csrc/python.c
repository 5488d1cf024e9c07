/* Reads the frames of the thread's Python, through functions that every release from 3.7 has. */
#include "sites.h"

#include <dlfcn.h>
#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#define PYTHON_FUNCTIONS(X) \
  X(int, Py_IsInitialized, (void)) \
  X(void *, PyGILState_GetThisThreadState, (void)) \
  X(int, PyGILState_Check, (void)) \
  X(void *, PyInterpreterState_Head, (void)) \
  X(void *, PyInterpreterState_ThreadHead, (void *)) \
  X(void *, PyThreadState_Next, (void *)) \
  X(int, PyGILState_Ensure, (void)) \
  X(void, PyGILState_Release, (int)) \
  X(void, PyErr_Fetch, (void **, void **, void **)) \
  X(void, PyErr_Restore, (void *, void *, void *)) \
  X(void *, PyEval_GetFrame, (void)) \
  X(int, PyFrame_GetLineNumber, (void *)) \
  X(void *, PyObject_GetAttrString, (void *, const char *)) \
  X(const char *, PyUnicode_AsUTF8, (void *)) \
  X(long, PyLong_AsLong, (void *)) \
  X(void, Py_DecRef, (void *))

/* Python has the first of these from 3.9, and the others from 3.10. */
#define NEWER_FUNCTIONS(X) \
  X(void *, PyThreadState_GetFrame, (void *)) \
  X(int, PyGC_Disable, (void)) \
  X(int, PyGC_Enable, (void))

static struct {
  PYTHON_FUNCTIONS(DECLARE_FUNCTION)
  NEWER_FUNCTIONS(DECLARE_FUNCTION)
  void *none;
} py;

static void look_for_python(void) {
  bool whole = true;
#define LOAD_FUNCTION(result, name, parameters) \
  whole &= (py.name = (result(*) parameters)dlsym(RTLD_DEFAULT, #name)) != NULL;
  PYTHON_FUNCTIONS(LOAD_FUNCTION)
  if (whole) py.none = dlsym(RTLD_DEFAULT, "_Py_NoneStruct");
  NEWER_FUNCTIONS(LOAD_FUNCTION)
  dlerror();
}

/* Threads may look at the same time, and find the same. One that waited for another could hold the loader's lock. */
bool has_python(void) {
  static bool looked;
  if (!__atomic_load_n(&looked, __ATOMIC_ACQUIRE)) {
    look_for_python();
    __atomic_store_n(&looked, true, __ATOMIC_RELEASE);
  }
  return py.none;
}

/* member returns an attribute that its owner keeps alive, or NULL. */
static void *member(void *object, const char *name) {
  void *value = object ? py.PyObject_GetAttrString(object, name) : NULL;
  py.Py_DecRef(value);
  return value == py.none ? NULL : value;
}

static const char *text_of(void *object, const char *name) {
  void *value = member(object, name);
  const char *text = value ? py.PyUnicode_AsUTF8(value) : NULL;
  return text ? text : "";
}

static long instruction_of(void *frame) {
  void *value = py.PyObject_GetAttrString(frame, "f_lasti");
  long instruction = value ? py.PyLong_AsLong(value) : -1;
  py.Py_DecRef(value);
  return instruction;
}

/* wrapper_of returns the package of I/O that a file belongs to, or NULL. */
static const char *wrapper_of(const char *file) {
  static const char *const packages[] = {"h5py", "h5netcdf", "netCDF4", "xarray", "pandas", "tables", "dask", "numpy"};
  const char *inside = strstr(file, "-packages/");
  for (size_t i = 0; inside && i < COUNT(packages); i++) {
    const char *name = inside + strlen("-packages/");
    if (!strncmp(name, packages[i], strlen(packages[i])) && name[strlen(packages[i])] == '/') return packages[i];
  }
  return NULL;
}

static bool is_standard(const char *file) {
  return !strncmp(file, "<frozen", 7) ||
         ((strstr(file, "/lib/python3") || strstr(file, "/lib64/python3")) && !strstr(file, "-packages/"));
}

/* A package that is installed is someone else's, unless it is the program: then no script of the user's calls it. */
static bool is_users(const char *file, bool may_be_installed) {
  const char *ending = strrchr(file, '.');
  if (wrapper_of(file) || is_standard(file)) return false;
  return may_be_installed || (!strstr(file, "-packages/") && ending && !strcmp(ending, ".py"));
}

/* The user's frame is the innermost of theirs. */
static bool walk(struct position *p, void *frame, bool may_be_installed) {
  enum { MOST_FRAMES = 100 };
  void *frames[MOST_FRAMES];
  const char *wrapper = "";
  for (int count = 0; frame && count < MOST_FRAMES; frame = member(frame, "f_back")) {
    void *code = member(frame, "f_code");
    const char *file = text_of(code, "co_filename");
    frames[count++] = frame;
    if (wrapper_of(file)) wrapper = wrapper_of(file);
    if (!is_users(file, may_be_installed)) continue;
    snprintf(p->text, sizeof p->text, "python\n%s\n%d\n%.200s\n%s\n", file, py.PyFrame_GetLineNumber(frame),
             text_of(code, "co_name"), wrapper);
    for (p->depth = 0; p->depth < count && p->depth <= MOST_WRAPPER_FRAMES; p->depth++) {
      p->frames[p->depth].code = member(frames[count - 1 - p->depth], "f_code");
      p->frames[p->depth].instruction = instruction_of(frames[count - 1 - p->depth]);
    }
    return true;
  }
  return false;
}

/* read_frames needs the GIL. thread is NULL for the calling one. */
static bool read_frames(struct position *p, void *thread) {
  void *type, *value, *traceback;
  bool collects = py.PyGC_Disable && py.PyGC_Disable(); /* a collection would run the program's finalizers */
  py.PyErr_Fetch(&type, &value, &traceback);            /* objects are also closed while an exception is on its way */
  void *frame = thread ? py.PyThreadState_GetFrame(thread) : py.PyEval_GetFrame();
  bool found = walk(p, frame, false) || walk(p, frame, true);
  if (thread) py.Py_DecRef(frame);
  py.PyErr_Restore(type, value, traceback);
  if (collects) py.PyGC_Enable();
  return found;
}

/* A thread that has released the GIL may hold a lock, of HDF5 or of the program, for which the GIL's holder waits. A
 * wait for the GIL cannot be given up. So another thread waits for it, and reads the frames if they are still wanted.
 * There is one request at a time, since the callers of find_position take turns. */
enum request_state { IDLE, WAITING, GRANTED, ABANDONED };
static struct {
  enum request_state state;
  void *thread;
  struct position *position;
  bool found;
  sem_t answered;
  uint64_t not_before_ns;
} request;

static bool move_request(enum request_state from, enum request_state to) {
  return __atomic_compare_exchange_n(&request.state, &from, to, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

static void *answer_request(void *unused) {
  int held = py.PyGILState_Ensure();
  if (move_request(WAITING, GRANTED)) {
    request.found = read_frames(request.position, request.thread);
    sem_post(&request.answered);
  } else {
    move_request(ABANDONED, IDLE);
  }
  py.PyGILState_Release(held);
  return unused;
}

/* The new thread takes none of the program's signals. */
static bool start_reader(void) {
  sigset_t all, before;
  pthread_t reader;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  bool started = pthread_create(&reader, NULL, answer_request, NULL) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (started) pthread_detach(reader);
  return started;
}

static bool await_answer(void) {
  enum { PATIENCE_NS = 100000000, SECOND_NS = 1000000000 };
  struct timespec limit;
  clock_gettime(CLOCK_REALTIME, &limit);
  limit.tv_sec += (limit.tv_nsec + PATIENCE_NS) / SECOND_NS;
  limit.tv_nsec = (limit.tv_nsec + PATIENCE_NS) % SECOND_NS;
  while (sem_timedwait(&request.answered, &limit) != 0) {
    if (errno == EINTR) continue;
    if (move_request(WAITING, ABANDONED)) {
      request.not_before_ns = now_ns() + 2ull * SECOND_NS; /* so waits in vain cost at most 5% of the run */
      return false;
    }
    while (sem_wait(&request.answered) != 0) continue; /* the reader has the GIL, and waits for nothing more */
    break;
  }
  move_request(GRANTED, IDLE);
  return request.found;
}

static bool read_through_another_thread(struct position *p, void *thread) {
  if (!py.PyThreadState_GetFrame || now_ns() < request.not_before_ns || !move_request(IDLE, WAITING)) return false;
  request.thread = thread;
  request.position = p;
  sem_init(&request.answered, 0, 0);
  if (start_reader()) return await_answer();
  move_request(WAITING, IDLE);
  return false;
}

static void forget_request(void) { request.state = IDLE; }

__attribute__((constructor)) static void follow_forks(void) { pthread_atfork(NULL, NULL, forget_request); }

static void *own_thread(void) {
  return has_python() && py.Py_IsInitialized() ? py.PyGILState_GetThisThreadState() : NULL;
}

bool has_released_python(void) { return own_thread() && !py.PyGILState_Check(); }

static bool is_only_thread(void *thread) {
  return py.PyInterpreterState_ThreadHead(py.PyInterpreterState_Head()) == thread && !py.PyThreadState_Next(thread);
}

bool find_position(struct position *p) {
  void *thread = own_thread();
  if (!thread) return false;
  if (!py.PyGILState_Check() && !is_only_thread(thread)) return read_through_another_thread(p, thread);
  int held = py.PyGILState_Ensure();
  bool found = read_frames(p, NULL);
  py.PyGILState_Release(held);
  return found;
}
