#include "python.h"

#include <dlfcn.h>
#include <stdio.h>

#include "library.h"
#include "locks.h"

/* These need no GIL. */
#define PYTHON_FUNCTIONS(X) \
  X(const char *, Py_GetVersion, (void)) \
  X(int, Py_IsInitialized, (void)) \
  X(const char *, PyGILState_GetThisThreadState, (void)) \
  X(int, PyCode_Addr2Line, (const void *, int)) \
  X(const uint8_t *, PyBytes_AsString, (const void *)) \
  X(ssize_t, PyUnicode_GetLength, (const void *)) \
  X(uint32_t *, PyUnicode_AsUCS4, (const void *, uint32_t *, ssize_t, int))

/* The offsets in a 64-bit CPython, from its headers. A test compares the lines with Python's own. */
static const struct layout {
  const char *release;
  /* In the thread's state: the newest frame, or else the C frame that has it at frame_in_c_frame. */
  int frame, frame_in_c_frame;
  /* In a frame. Before 3.11 the instruction is an int, and counts bytes or, in 3.10, pairs of them. */
  int caller, code, instruction;
  /* In a code object, whose name follows its file. Only 3.11 and later need the last three. */
  int type, file, first_line, line_table, instructions;
  /* A free-threaded build has a copy of the instructions for each thread: the frame's index, and the code's array. */
  int copy_index, copies;
} layouts[] = {
    {"3.7", 24, -1, 24, 32, 104, 8, 96, 0, 0, 0, 0, 0},
    {"3.8", 24, -1, 24, 32, 104, 8, 104, 0, 0, 0, 0, 0},
    {"3.9", 24, -1, 24, 32, 104, 8, 104, 0, 0, 0, 0, 0},
    {"3.10", 24, -1, 24, 32, 96, 8, 104, 0, 0, 0, 0, 0},
    {"3.11", 56, 8, 48, 32, 56, 8, 112, 72, 136, 184, 0, 0},
    {"3.12", 56, 0, 8, 0, 56, 8, 112, 68, 136, 192, 0, 0},
    {"3.13", 72, -1, 8, 0, 56, 8, 112, 68, 136, 200, 0, 0},
    {"3.14", 72, -1, 8, 0, 56, 8, 112, 68, 136, 208, 0, 0},
    {"3.15", 72, -1, 8, 0, 56, 8, 112, 68, 136, 208, 0, 0},
    {"3.14t", 72, -1, 8, 0, 56, 24, 128, 84, 152, 232, 72, 224},
};

static struct python {
  PYTHON_FUNCTIONS(DECLARE_FUNCTION)
  const void *code_type;
  const struct layout *layout;
  char release[16];
} py;

static const char *pointer_at(const char *object, int offset) { return *(const char *const *)(object + offset); }

static int int_at(const char *object, int offset) { return *(const int *)(object + offset); }

/* fits rules out a debug build of Python, whose objects are larger. In a type object, tp_basicsize follows ob_type,
 * ob_size and tp_name. */
static bool fits(const struct layout *l, const char *code_type) {
  return pointer_at(code_type, l->type) == dlsym(RTLD_DEFAULT, "PyType_Type") &&
         (!l->instructions || (intptr_t)pointer_at(code_type, l->type + 3 * sizeof code_type) == l->instructions);
}

static struct python look_for_python(void) {
  struct python found = {.code_type = dlsym(RTLD_DEFAULT, "PyCode_Type")};
  bool whole = found.code_type && sizeof(void *) == 8;
#define LOAD_FUNCTION(result, name, parameters) \
  whole = whole && (found.name = (result(*) parameters)dlsym(RTLD_DEFAULT, #name));
  PYTHON_FUNCTIONS(LOAD_FUNCTION)
  int major, minor;
  if (whole && sscanf(found.Py_GetVersion(), "%2d.%2d", &major, &minor) == 2)
    sprintf(found.release, "%d.%d%s", major, minor, dlsym(RTLD_DEFAULT, "_Py_MergeZeroLocalRefcount") ? "t" : "");
  for (size_t i = 0; i < COUNT(layouts); i++)
    if (!strcmp(layouts[i].release, found.release) && fits(&layouts[i], found.code_type)) found.layout = &layouts[i];
  dlerror(); /* a lookup that failed here is not the program's */
  return found;
}

/* Several threads may look for Python at once, and all find the same. None waits for another, since it could be holding
 * the loader's lock. */
static bool looked;

bool is_known_to_have_python(void) { return __atomic_load_n(&looked, __ATOMIC_ACQUIRE) && py.layout; }

bool has_python(void) {
  if (!__atomic_load_n(&looked, __ATOMIC_ACQUIRE)) {
    struct python found = look_for_python();
    take_lock();
    if (!looked) py = found;
    __atomic_store_n(&looked, true, __ATOMIC_RELEASE);
    drop_lock();
  }
  return py.layout;
}

const char *python_release(void) { return has_python(), py.release; }

const char *python_object(void) { return object_at((void *)py.Py_IsInitialized).name; }

void read_python_stack(struct python_stack *stack) {
  enum { TAG_BITS = 3 }; /* from 3.14, a reference has flags in its lowest bits */
  const struct layout *l = py.layout;
  const char *frame = py.Py_IsInitialized() ? py.PyGILState_GetThisThreadState() : NULL;
  if (frame) frame = pointer_at(frame, l->frame);
  if (frame && l->frame_in_c_frame >= 0) frame = pointer_at(frame, l->frame_in_c_frame);
  uint64_t hash = 0;
  int depth = 0;
  for (; frame && depth < MOST_PYTHON_FRAMES; frame = pointer_at(frame, l->caller)) {
    const char *code = (const char *)((uintptr_t)pointer_at(frame, l->code) & ~(uintptr_t)TAG_BITS);
    if (!code || pointer_at(code, l->type) != py.code_type) continue; /* it marks an entry from C */
    intptr_t instruction =
        l->instructions ? (intptr_t)pointer_at(frame, l->instruction) : int_at(frame, l->instruction);
    stack->frames[depth++] = (struct python_frame){frame, code, instruction};
    uint64_t first_line = l->first_line ? int_at(code, l->first_line) : 0;
    uint64_t place = ((uintptr_t)code << 20) + instruction + (first_line << 48);
    hash = (hash ^ hash >> 31 ^ place) * 0x9e3779b97f4a7c15u + (uintptr_t)pointer_at(code, l->file);
  }
  stack->depth = depth;
  stack->hash = mix(hash);
}

/* code_points copies a string's code points and returns their count, which is 0 for a string that is too long for a
 * path. */
enum { MOST_POINTS = PATH_MAX / 4 };
static ssize_t code_points(const void *unicode, uint32_t *points) {
  ssize_t length = py.PyUnicode_GetLength(unicode);
  return length < MOST_POINTS && py.PyUnicode_AsUCS4(unicode, points, MOST_POINTS, 0) ? length : 0;
}

uint64_t hash_of_file(const struct python_frame *f) {
  enum { LAST_POINTS = 24 };
  uint32_t points[MOST_POINTS];
  ssize_t length = code_points(pointer_at(f->code, py.layout->file), points);
  uint64_t hash = length;
  for (ssize_t i = length > LAST_POINTS ? length - LAST_POINTS : 0; i < length; i++) hash = hash * 31 + points[i];
  return mix(hash);
}

/* A byte of a name that is no UTF-8 is kept by Python as a surrogate. */
static void copy_as_utf8(const void *unicode, char *text) {
  enum { FIRST_ESCAPE = 0xdc80, LAST_ESCAPE = 0xdcff };
  uint32_t points[MOST_POINTS];
  ssize_t length = code_points(unicode, points);
  for (const uint32_t *p = points; p < points + length; p++) {
    int more = *p < 0x80 || (FIRST_ESCAPE <= *p && *p <= LAST_ESCAPE) ? 0 : *p < 0x800 ? 1 : *p < 0x10000 ? 2 : 3;
    *text++ = more ? 0xff80 >> more | *p >> 6 * more : *p;
    while (more-- > 0) *text++ = 0x80 | (*p >> 6 * more & 0x3f);
  }
  *text = 0;
}

void file_of_frame(const struct python_frame *f, char *text) {
  copy_as_utf8(pointer_at(f->code, py.layout->file), text);
}

void function_of_frame(const struct python_frame *f, char *text) {
  copy_as_utf8(pointer_at(f->code, py.layout->file + sizeof f->code), text);
}

static unsigned next_number(const uint8_t **at) {
  enum { GOES_ON = 64 };
  unsigned value = 0;
  for (int shift = 0; shift < 30 && (value |= (*++*at % GOES_ON) << shift, **at & GOES_ON);) shift += 6;
  return value;
}

/* take_entry reads one entry of the table of locations, which InternalDocs/code_objects.md of CPython describes. */
static void take_entry(const uint8_t *entry, struct python_place *p) {
  enum { ONE_LINE = 10, NO_COLUMNS = 13, NO_LOCATION = 15 };
  int form = *entry >> 3 & 15;
  *p = (struct python_place){.line = p->line};
  if (form < ONE_LINE) {
    p->column = form * 8 + (entry[1] >> 4 & 7);
    p->end_column = p->column + (entry[1] & 15);
  } else if (form < NO_COLUMNS) {
    *p = (struct python_place){p->line + form - ONE_LINE, 0, entry[1], entry[2]};
  } else if (form != NO_LOCATION) {
    unsigned change = next_number(&entry);
    p->line += change & 1 ? -(int)(change >> 1) : (int)(change >> 1);
    if (form == NO_COLUMNS) return;
    unsigned more_lines = next_number(&entry), column = next_number(&entry), end_column = next_number(&entry);
    if (column && end_column) *p = (struct python_place){p->line, more_lines, column - 1, end_column - 1};
  }
}

/* From 3.11 the table is read here, since Python's own function needs the GIL in some releases. */
struct python_place place_of_frame(const struct python_frame *f) {
  enum { STARTS_ENTRY = 0x80, INSTRUCTION_BYTES = 2 };
  const struct layout *l = py.layout;
  if (!l->instructions) {
    int offset = f->instruction * (strcmp(l->release, "3.10") ? 1 : INSTRUCTION_BYTES);
    return (struct python_place){.line = py.PyCode_Addr2Line(f->code, offset)};
  }
  const char *first = f->code + l->instructions, *table = pointer_at(f->code, l->line_table);
  if (l->copies)
    first = pointer_at(pointer_at(f->code, l->copies), (1 + int_at(f->frame, l->copy_index)) * sizeof first);
  intptr_t left = f->instruction - (intptr_t)first, size = (intptr_t)pointer_at(table, l->type + sizeof table);
  struct python_place place = {.line = int_at(f->code, l->first_line)};
  for (const uint8_t *at = py.PyBytes_AsString(table), *end = at + size; at < end && left >= 0; at++) {
    if (!(*at & STARTS_ENTRY)) continue;
    take_entry(at, &place);
    left -= ((*at & 7) + 1) * INSTRUCTION_BYTES;
  }
  return place;
}
