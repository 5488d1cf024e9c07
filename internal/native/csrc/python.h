/* Reads the calling thread's Python stack. A wrapper such as h5py releases the global interpreter lock (GIL) around
 * HDF5, and taking it again could hang the program. But only a thread itself changes its frames, and they keep their
 * code alive. So they are read from memory, by a table of each release's layout. */
#ifndef HDF5LAB_PYTHON_H
#define HDF5LAB_PYTHON_H

#include "base.h"

/* instruction grows as the frame moves forward in its code. */
struct python_frame {
  const char *frame, *code;
  intptr_t instruction;
};

/* A place is that of an expression. It has only a line before Python 3.11. */
struct python_place {
  int line, more_lines, column, end_column;
};

enum { MOST_PYTHON_FRAMES = 127 };

/* A stack has the innermost frame first. hash is the same whenever all frames are at the same places. */
struct python_stack {
  int depth;
  uint64_t hash;
  struct python_frame frames[MOST_PYTHON_FRAMES];
};

/* has_python is false for a release whose layout is not known. */
bool has_python(void);
/* is_known_to_have_python is false until has_python has asked the loader. */
bool is_known_to_have_python(void);
/* python_release is "3.12", or "3.14t" for a free-threaded build; "" without Python. python_object is the path of its
 * library, or "" if the program itself holds it. */
const char *python_release(void);
const char *python_object(void);

void read_python_stack(struct python_stack *stack);
/* hash_of_file tells apart two code objects that have had one address, as the cells of a notebook may. */
uint64_t hash_of_file(const struct python_frame *f);
/* These are slow. The texts have room for PATH_MAX bytes. */
void file_of_frame(const struct python_frame *f, char *text);
void function_of_frame(const struct python_frame *f, char *text);
struct python_place place_of_frame(const struct python_frame *f);

#endif
