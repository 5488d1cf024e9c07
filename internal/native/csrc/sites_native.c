/* The sites of compiled code. Unwinding a stack finds where each return address lies in it. A later call from the same
 * depth only reads those places again, one after another: an equal return address means an equal frame, so the next
 * place holds a return address too. */
#include "sites.h"

#include <dlfcn.h>
#include <unistd.h>
#include <unwind.h>

#include "library.h"

enum { MOST_FRAMES = 48, KEPT_FRAMES = 10, STEPS = 1 << 13 };

/* A step's key hashes the return addresses so far. It has the offset of the next one in the stack, or else the site. */
struct step {
  uint64_t key;
  int32_t offset, site;
};
struct steps {
  struct step all[STEPS];
  int count;
};

static struct step *step_with(struct steps *steps, uint64_t key) {
  size_t at = key >> 32;
  while (steps->all[at % STEPS].key && steps->all[at % STEPS].key != key) at++;
  return &steps->all[at % STEPS];
}

static uint64_t next_key(uint64_t key, uintptr_t value) {
  return ((key ^ key >> 29) + value) * 0x9e3779b97f4a7c15u | 1;
}

/* The words of other frames are read, which a sanitizer would take for faults. */
NOT_SANITIZED static uintptr_t word_at(uintptr_t place) {
  return *(const volatile uintptr_t *)place;
}

struct unwound {
  int count;
  uintptr_t bottom, addresses[MOST_FRAMES], places[MOST_FRAMES];
};

/* x86 has a return address at the top of the frame that returns to it. Arm has it further down, and may sign it. */
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *data) {
  enum { ADDRESS_BITS = 48, MOST_FRAME_BYTES = 64 << 10 };
  struct unwound *u = data;
  uintptr_t address = _Unwind_GetIP(context), top = _Unwind_GetCFA(context), place = top - sizeof address;
  if (top <= u->bottom) return _URC_NO_REASON; /* it lies below the hook */
  while ((word_at(place) ^ address) << (64 - ADDRESS_BITS)) {
    if (place <= u->bottom || top - place > MOST_FRAME_BYTES) return _URC_END_OF_STACK;
    place -= sizeof address;
  }
  u->bottom = top;
  u->addresses[u->count] = address;
  u->places[u->count++] = place;
  return address && u->count < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static bool is_io_library(const char *path) {
  const char *name = strrchr(path, '/');
  name = name ? name : path;
  return strstr(name, "libhdf5") || strstr(name, "libnetcdf") || strstr(name, "libdarshan");
}

/* name_frames defines the first frames outside the libraries of I/O, and drops those after them. */
static int64_t name_frames(struct unwound *u) {
  struct {
    struct loaded object;
    uintptr_t address;
  } kept[KEPT_FRAMES];
  struct loaded object = {0};
  int count = 0, at = 0;
  for (; at < u->count && count < KEPT_FRAMES; at++) {
    uintptr_t address = u->addresses[at] - 1; /* a return address lies after the call, perhaps on the next line */
    if (address < object.start || object.end <= address) object = object_at((void *)address);
    if (strstr(object.name, "/libc.so")) break; /* it has started the program or the thread */
    if (object.start == object.end || is_io_library(object.name)) continue;
    kept[count].object = object;
    kept[count++].address = address;
  }
  u->count = at;
  char program[PATH_MAX] = "";
  if (readlink("/proc/self/exe", program, sizeof program - 1) < 0) program[0] = 0;
  int64_t site = 0;
  while (count-- > 0) {
    object = kept[count].object;
    struct frame frame = {.file = object.name[0] ? object.name : program,
                          .position = kept[count].address - object.bias};
    int64_t known = known_site(site, frame);
    Dl_info symbol;
    if (!known && !callback_depth && dladdr((void *)kept[count].address, &symbol)) frame.function = symbol.dli_sname;
    site = known ? known : define_site(site, frame);
  }
  return site;
}

static __attribute__((noinline)) int64_t unwind_and_cache(struct steps *steps, uint64_t key, uintptr_t stack) {
  struct unwound u = {.bottom = stack};
  delay_forks();
  _Unwind_Backtrace(add_frame, &u);
  allow_forks();
  /* A signal handler's stack may lie far from the rest. */
  while (u.count > 0 && u.places[u.count - 1] - stack > INT32_MAX) u.count--;
  int64_t site = name_frames(&u);
  if (steps->count + u.count >= STEPS / 4 * 3) memset(steps, 0, sizeof *steps);
  for (int i = 0; i <= u.count; i++) {
    struct step *step = step_with(steps, key);
    steps->count += !step->key;
    *step = (struct step){key, i < u.count ? (int32_t)(u.places[i] - stack) : 0, site};
    if (i < u.count) key = next_key(key, word_at(u.places[i]));
  }
  return site;
}

int64_t native_site(const void *stack, const void *return_address) {
  static PER_THREAD void *memory;
  struct steps *steps = thread_memory(&memory, sizeof *steps);
  uint64_t first = next_key(next_key(trace_number, (uintptr_t)stack), (uintptr_t)return_address);
  for (uint64_t key = first;;) {
    const struct step *step = step_with(steps, key);
    if (!step->key) return unwind_and_cache(steps, first, (uintptr_t)stack);
    if (!step->offset) return step->site;
    key = next_key(key, word_at((uintptr_t)stack + step->offset));
  }
}
