/* The inner loop of the benchmark. It is C because one cgo call per tile would show in the timings. */
#ifndef HDF5LAB_REPLAY_H
#define HDF5LAB_REPLAY_H

#include "bind.h"

#include <stdint.h>

enum { CREATE_FIRST = 1, OPEN_FIRST = 2, CLOSE_AFTER = 4 };
enum selection { SELECT_TILE, SELECT_ALL, SELECT_NONE };
enum { LATENCY_BUCKETS = 40 };

/* One transfer. */
typedef struct {
  uint32_t flags;
  uint32_t name;   /* where the dataset's name starts in the batch's names */
  uint64_t array;  /* the number of the first array moved, in file order; it seeds the values */
  hsize_t lead[2]; /* the indices before the row and the column */
} access_t;

/* What is in memory: planes of rows x columns, each with `padding` ghost cells on every side.
 * Only the rows before full_rows, and the first partial_columns of the partial_rows after them,
 * were ever written; the rest belongs to idle ranks. */
typedef struct {
  double *values;
  uint64_t planes, rows, columns, padding;
  uint64_t first_row, first_column, array_columns;
  uint64_t full_rows, partial_rows, partial_columns;
  uint32_t salt;
} region_t;

typedef struct {
  hid_t file, dataset, file_type, file_space, memory_space, lcpl, dcpl, dapl, dxpl, events;
  int rank;
  enum selection selection;
  bool writing, verify, collective, async;
  region_t region;

  int64_t open_ns, select_ns, transfer_ns, close_ns, untimed_ns, calls;
  int64_t latency[LATENCY_BUCKETS]; /* bucket b counts transfers of 2^b to 2^(b+1) ns */
  int64_t sampled, sampled_collective;
  uint32_t causes;

  uint64_t wrong_array, wrong_row, wrong_column;
  double wrong_value, right_value;
} replay_t;

enum outcome { REPLAYED, HDF5_FAILED, WRONG_VALUE };

enum outcome replay(replay_t *r, const access_t *accesses, size_t count, const char *names);
herr_t begin_events(replay_t *r);
herr_t await_events(replay_t *r);
herr_t end_events(replay_t *r);

#endif
