/* The sites of Python code: which frames are the user's, and through which package they reach HDF5. */
#include "sites.h"

#include <stdlib.h>

#include "python.h"
#include "software.h"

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

/* is_own_package reports a file of a package that HDF5LAB_OWN_PACKAGES names, with commas between the names. */
static bool is_own_package(const char *file) {
  const char *inside = strstr(file, "-packages/"), *names = getenv("HDF5LAB_OWN_PACKAGES");
  if (!inside || !names) return false;
  const char *package = inside + strlen("-packages/");
  size_t length = strcspn(package, "/.");
  for (; *(names += strspn(names, ", ")); names += strcspn(names, ", "))
    if (strcspn(names, ", ") == length && !strncmp(names, package, length)) return true;
  return false;
}

/* An installed package is not the user's code, unless HDF5LAB_OWN_PACKAGES names it. Its frames are still used as the
 * site if the stack has no frame of the user's. */
enum owner { LIBRARY, INSTALLED, USER };

static enum owner owner_of(const char *file) {
  const char *ending = strrchr(file, '.');
  bool is_package = strstr(file, "-packages/");
  bool is_standard = !is_package && (strstr(file, "/lib/python3") || strstr(file, "/lib64/python3"));
  if (is_standard || wrapper_of(file) || !strncmp(file, "<frozen", 7) || !strncmp(file, "<interpreter", 12))
    return LIBRARY;
  if (!strncmp(file, "<ipython-input-", 15) || is_own_package(file)) return USER;
  /* A script with no ending is the user's, unless it is the command that a package has installed. */
  bool is_script = (!ending || strchr(ending, '/')) && file[0] != '<' && !strstr(file, "/bin/");
  return !is_package && (is_script || (ending && !strcmp(ending, ".py"))) ? USER : INSTALLED;
}

/* A named stack has its site, and the index of the user's frame in it. is_users is false where an installed package has
 * to stand for the user, and has_wrapper says that an I/O package is called. It fits one word, with the top bits of the
 * stack's hash. */
struct named {
  uint64_t site : 17, users_frame : 7, is_users : 1, has_wrapper : 1, hash : 38;
};
_Static_assert(MOST_SITES <= 1 << 17 && MOST_PYTHON_FRAMES < 1 << 7, "a named stack must fit a word");

static __attribute__((noinline)) struct named name_stack(const struct python_stack *stack) {
  enum { KEPT_FRAMES = 16 };
  char file[PATH_MAX], function[PATH_MAX];
  enum owner owners[MOST_PYTHON_FRAMES], best = LIBRARY;
  const char *wrappers[MOST_PYTHON_FRAMES], *wrapper = NULL;
  for (int i = 0; i < stack->depth; i++) {
    file_of_frame(&stack->frames[i], file);
    owners[i] = owner_of(file);
    wrappers[i] = wrapper = wrapper_of(file) ? wrapper_of(file) : wrapper;
    if (best != USER) note_package(file);
    if (owners[i] > best) best = owners[i];
  }
  int kept[KEPT_FRAMES], count = 0;
  for (int i = 0; best != LIBRARY && i < stack->depth && count < KEPT_FRAMES; i++)
    if (owners[i] == best) kept[count++] = i;
  struct named named = {0, count ? kept[0] : 0, best == USER, count && wrappers[kept[0]], 0};
  while (count-- > 0) {
    const struct python_frame *f = &stack->frames[kept[count]];
    file_of_frame(f, file);
    function_of_frame(f, function);
    wrapper = count == 0 ? wrappers[kept[0]] : NULL;
    struct python_place p = place_of_frame(f);
    struct frame frame = {true, file, function, wrapper, p.line, p.more_lines, p.column, p.end_column};
    named.site = define_site(named.site, frame);
  }
  return named;
}

static uint64_t tag_of(uint64_t hash, const struct python_frame *users) {
  return (hash ^ hash_of_file(users)) >> 26 | 1;
}

static struct named recognise(const struct python_stack *stack) {
  static _Alignas(uint64_t) struct named known[1 << 14];
  uint64_t hash = mix(stack->hash + trace_number);
  struct named named, *place = &known[hash % COUNT(known)];
  __atomic_load(place, &named, __ATOMIC_ACQUIRE);
  if (named.users_frame < stack->depth && named.hash == tag_of(hash, &stack->frames[named.users_frame])) return named;
  named = name_stack(stack);
  named.hash = tag_of(hash, &stack->frames[named.users_frame]);
  __atomic_store(place, &named, __ATOMIC_RELEASE);
  return named;
}

/* The stack of a thread's last call, at index last, and that of its current call, at the other index. */
struct stacks {
  struct python_stack stacks[2];
  int users_frames[2], last;
};

/* is_same_wrapper_call reports that two stacks lie in one call of the wrapper: the user's frame has not moved, and a
 * frame of the wrapper has moved forward. A new call from a loop would start further back. */
static bool is_same_wrapper_call(const struct stacks *own) {
  int i = own->users_frames[own->last], j = own->users_frames[!own->last];
  for (bool is_users = true; i >= 0 && j >= 0; i--, j--, is_users = false) {
    const struct python_frame *before = &own->stacks[own->last].frames[i], *now = &own->stacks[!own->last].frames[j];
    if (before->code != now->code) return false;
    if (before->instruction != now->instruction) return !is_users && now->instruction > before->instruction;
  }
  return false;
}

/* is_returning reports that the current stack is the last one without its innermost frames, so the wrapper is
 * returning. */
static bool is_returning(const struct stacks *own) {
  int i = own->users_frames[own->last], j = own->users_frames[!own->last];
  if (j >= i) return false;
  for (; j >= 0; i--, j--) {
    const struct python_frame *before = &own->stacks[own->last].frames[i], *now = &own->stacks[!own->last].frames[j];
    if (before->code != now->code || before->instruction != now->instruction) return false;
  }
  return true;
}

struct site step_in_wrapper(void) {
  static PER_THREAD void *memory;
  struct stacks *own = thread_memory(&memory, sizeof *own);
  struct python_stack *stack = &own->stacks[!own->last];
  read_python_stack(stack);
  if (stack->depth == 0) return (struct site){0};
  struct named named = recognise(stack);
  own->users_frames[!own->last] = named.users_frame;
  bool in_wrapper = named.is_users && (is_same_wrapper_call(own) || is_returning(own));
  own->last ^= 1;
  return (struct site){named.is_users && named.has_wrapper ? named.site : 0, in_wrapper};
}

static PER_THREAD void *memory;

/* The high 32 bits have the number of the trace, and the low ones that of the site. */
static uint64_t waiting_site;

struct site begin_waiting(void) {
  struct stacks *own = thread_memory(&memory, sizeof *own);
  struct python_stack *stack = &own->stacks[!own->last];
  read_python_stack(stack);
  struct named named = stack->depth ? recognise(stack) : (struct named){0};
  if (!named.is_users || !named.has_wrapper) return (struct site){0};
  STORE(waiting_site, (uint64_t)trace_number << 32 | named.site);
  return (struct site){named.site, false};
}

struct site python_site(bool follows_wrapper) {
  if (!has_python()) return (struct site){0};
  struct stacks *own = thread_memory(&memory, sizeof *own);
  struct python_stack *stack = &own->stacks[!own->last];
  read_python_stack(stack);
  if (stack->depth == 0) return (struct site){0};
  struct named named = recognise(stack);
  own->users_frames[!own->last] = named.users_frame;
  bool in_wrapper = follows_wrapper && is_same_wrapper_call(own);
  own->last ^= follows_wrapper;
  uint64_t waiting = named.is_users ? 0 : LOAD(waiting_site);
  return (struct site){waiting >> 32 == trace_number ? (uint32_t)waiting : named.site, in_wrapper};
}
