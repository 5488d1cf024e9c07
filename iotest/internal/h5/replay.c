#include "replay.h"

#include <time.h>

static inline int64_t now_ns(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (int64_t)t.tv_sec * 1000000000 + t.tv_nsec;
}

/* Values run from 1 to 2^24: exact in a float, and never the fill value. */
static inline double value_at(uint32_t position) { return (int32_t)(position & 0xFFFFFF) + 1; }

/* The multiplier is odd, so no two of 2^24 consecutive arrays agree anywhere. */
static inline uint32_t row_position(const region_t *m, uint64_t array, uint64_t row) {
  return (uint32_t)(array * 0x9E3779B1u + m->salt + (m->first_row + row) * m->array_columns + m->first_column);
}

static inline double *row_values(const region_t *m, uint64_t plane, uint64_t row) {
  uint64_t height = m->rows + 2 * m->padding, width = m->columns + 2 * m->padding;
  return m->values + (plane * height + m->padding + row) * width + m->padding;
}

/* The kernel reads ahead and writes back while the timers are stopped, so this time is kept
 * short: the loops have no branches, and use wide vectors where the processor has them. */
#if defined(__x86_64__) && defined(__GLIBC__)
#define WIDE __attribute__((target_clones("avx2", "default")))
#else
#define WIDE
#endif

WIDE static void fill(const region_t *m, uint64_t array) {
  for (uint64_t row = 0; row < m->rows; row++) {
    double *values = row_values(m, 0, row);
    uint32_t position = row_position(m, array, row);
    for (uint64_t column = 0, columns = m->columns; column < columns; column++) values[column] = value_at(position++);
  }
}

WIDE static bool row_differs(const double *values, uint64_t columns, uint32_t position) {
  int64_t differs = 0;
  for (uint64_t column = 0; column < columns; column++) differs |= values[column] != value_at(position++) ? -1 : 0;
  return differs;
}

static bool check(replay_t *r, uint64_t array) {
  const region_t *m = &r->region;
  for (uint64_t plane = 0; plane < m->planes; plane++)
    for (uint64_t row = 0; row < m->full_rows + m->partial_rows; row++) {
      const double *values = row_values(m, plane, row);
      uint32_t position = row_position(m, array + plane, row), column = 0;
      if (!row_differs(values, row < m->full_rows ? m->columns : m->partial_columns, position)) continue;
      while (values[column] == value_at(position + column)) column++;
      r->wrong_array = array + plane;
      r->wrong_row = m->first_row + row;
      r->wrong_column = m->first_column + column;
      r->wrong_value = values[column];
      r->right_value = value_at(position + column);
      return false;
    }
  return true;
}

#if HAVE_ASYNC
#define CALL(function, ...) (r->async ? function##_async(__VA_ARGS__, r->events) : function(__VA_ARGS__))

herr_t begin_events(replay_t *r) { return r->async && (r->events = H5EScreate()) < 0 ? -1 : 0; }
herr_t end_events(replay_t *r) { return r->async ? H5ESclose(r->events) : 0; }

herr_t await_events(replay_t *r) {
  size_t running;
  hbool_t failed = false;
  if (!r->async) return 0;
  int64_t start = now_ns();
  herr_t status = H5ESwait(r->events, H5ES_WAIT_FOREVER, &running, &failed);
  r->close_ns += now_ns() - start;
  return failed ? -1 : status;
}
#else
#define CALL(function, ...) function(__VA_ARGS__)

herr_t begin_events(replay_t *r) { return r->async ? -1 : 0; }
herr_t end_events(replay_t *r) { return begin_events(r); }
herr_t await_events(replay_t *r) { return begin_events(r); }
#endif

static hid_t open_dataset(replay_t *r, const access_t *a, const char *name) {
  if (a->flags & CREATE_FIRST)
    return CALL(H5Dcreate, r->file, name, r->file_type, r->file_space, r->lcpl, r->dcpl, r->dapl);
  return CALL(H5Dopen, r->file, name, r->dapl);
}

static herr_t select_tile(replay_t *r, const access_t *a) {
  static const hsize_t once[] = {1, 1, 1, 1};
  const hsize_t start[] = {a->lead[0], a->lead[1], r->region.first_row, r->region.first_column};
  const hsize_t block[] = {1, 1, r->region.rows, r->region.columns};
  int unused = 4 - r->rank;
  return H5Sselect_hyperslab(r->file_space, H5S_SELECT_SET, start + unused, NULL, once, block + unused);
}

static herr_t transfer(replay_t *r) {
  if (r->writing)
    return CALL(H5Dwrite, r->dataset, H5T_NATIVE_DOUBLE, r->memory_space, r->file_space, r->dxpl, r->region.values);
  return CALL(H5Dread, r->dataset, H5T_NATIVE_DOUBLE, r->memory_space, r->file_space, r->dxpl, r->region.values);
}

/* Asks how the last transfer really went. All transfers of a phase are alike, so one a batch will do. */
static herr_t sample_mode(replay_t *r) {
  H5D_mpio_actual_io_mode_t mode;
  uint32_t local, global;
  if (H5Pget_mpio_actual_io_mode(r->dxpl, &mode) < 0 || H5Pget_mpio_no_collective_cause(r->dxpl, &local, &global) < 0)
    return -1;
  r->sampled++;
  r->sampled_collective += mode != H5D_MPIO_NO_COLLECTIVE && mode != H5D_MPIO_CHUNK_INDEPENDENT;
  r->causes |= local | global;
  return 0;
}

/* Adds the time since *clock to a timer and restarts the clock; returns that time. */
static inline int64_t lap(int64_t *clock, int64_t *timer) {
  int64_t start = *clock;
  *clock = now_ns();
  *timer += *clock - start;
  return *clock - start;
}

enum outcome replay(replay_t *r, const access_t *accesses, size_t count, const char *names) {
  const bool verify = r->verify && r->selection != SELECT_NONE;
  int64_t clock = now_ns();
  for (const access_t *a = accesses; a < accesses + count; a++) {
    if (verify && r->writing) {
      fill(&r->region, a->array);
      lap(&clock, &r->untimed_ns);
    }
    if (a->flags & (CREATE_FIRST | OPEN_FIRST)) {
      if ((r->dataset = open_dataset(r, a, names + a->name)) < 0) return HDF5_FAILED;
      lap(&clock, &r->open_ns);
    }
    if (r->selection == SELECT_TILE) {
      if (select_tile(r, a) < 0) return HDF5_FAILED;
      lap(&clock, &r->select_ns);
    }
    if (transfer(r) < 0) return HDF5_FAILED;
    int bucket = 63 - __builtin_clzll((uint64_t)lap(&clock, &r->transfer_ns) | 1);
    r->latency[bucket < LATENCY_BUCKETS ? bucket : LATENCY_BUCKETS - 1]++;
    r->calls++;
    /* There is one buffer, so a verified transfer has to end before the buffer is used again. */
    if (r->async && r->verify) {
      if (await_events(r) < 0) return HDF5_FAILED;
      clock = now_ns();
    }
    if (r->collective && a == accesses && sample_mode(r) < 0) return HDF5_FAILED;
    if (verify && !r->writing) {
      if (!check(r, a->array)) return WRONG_VALUE;
      lap(&clock, &r->untimed_ns);
    }
    if (a->flags & CLOSE_AFTER) {
      if (CALL(H5Dclose, r->dataset) < 0) return HDF5_FAILED;
      lap(&clock, &r->close_ns);
    }
  }
  return REPLAYED;
}
