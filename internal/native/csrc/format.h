/* The format of a trace, which docs/trace-format.md describes. The library writes it; the replayer and package trace of
 * hdf5lab read it. */
#ifndef HDF5LAB_FORMAT_H
#define HDF5LAB_FORMAT_H

#include <stdint.h>

#define TRACE_MAGIC "H5LTRACE\1\0\0\0"
enum { MAGIC_BYTES = 12, PART_HEAD_BYTES = 8, PART_BYTES = 32 << 10 };

/* From this rank on, the processes of a node share one pack of parts, each with this head, and one live file of slots.
 * The first part of a process is empty, and has its slot plus one in place of the sum. */
enum { OWN_FILE_RANKS = 8, LIVE_SLOT_BYTES = 64 << 10 };
#define ENTRY_MAGIC {'H', '5', 'L', 'P'}
struct entry_head {
  char magic[4];
  uint32_t rank;
  uint64_t id;
};

/* A tag from FIRST_CONTEXT on starts a call, and names the context that predicts its fields. */
enum tag { DEFINITION, NOTE, FUNCTION, TOTALS, END, SITE, SAMPLE, FIRST_CONTEXT = 8, CONTEXTS = 120 };
enum call_flag { NEW_LENGTH = 1, TIMED = 2, SELECTS = 4, FLAG_BITS = 3 };

/* A reader keeps so many of the newest definitions, and of the large ones among them. */
enum { KEPT_DEFINITIONS = 4096, KEPT_LARGE = 8, LARGE_BYTES = 16 << 10, MOST_DEFINITION_BYTES = 16 << 20 };
enum { MOST_FIELDS = 160, MOST_FUNCTIONS = 256, MAX_DIMS = 8, WIDTHS = 32 };

enum activity { WRITING, READING, CREATING, FINISHING, OPENING, SELECTING };
/* NAMED: the second argument is a name below the first. NO_ID: the first argument is no identifier.
 * OPAQUE: the call moves data or makes objects in a way that is not followed.
 * LOCAL: it reads no metadata, so one rank may make it alone. CLOSES: it ends its first argument. */
enum trait { NAMED = 1, NO_ID = 2, OPAQUE = 4, LOCAL = 8, CLOSES = 16 };
enum driver { POSIX_DRIVER, MPI_DRIVER, OTHER_DRIVER };
enum selection_kind { WHOLE_DATASET, ALL, NONE, REGULAR, OPERATIONS, POINTS, NOT_FOLLOWED };
/* What is known of the buffer of a large read. */
enum buffer_state { USED_BEFORE, FRESH, FRESH_HUGE_PAGES };

enum { SIZE_BINS = 10, MOST_KNOBS = 40 };
struct totals {
  /* The system calls inside HDF5 calls: writes, then reads. */
  struct {
    uint64_t bytes, sizes[SIZE_BINS];
  } system[2];
  uint64_t protecting_ns, applied[MOST_KNOBS];
};

/* A live file is mapped while its process runs, and is removed when that exits. */
struct live {
  /* The size of the file of calls, shifted left by 20 bits, and the bytes of pending that hold whole records. */
  uint64_t committed;
  uint32_t in_call, failed;
  char call[32], object[96];
  struct totals totals;
  uint8_t pending[PART_BYTES];
};

#endif
