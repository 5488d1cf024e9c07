#include "spaces.h"

#include <stdlib.h>
#include <string.h>

struct space {
  const struct hdf5 *library;
  hid id;
  enum selection_kind kind;
  int rank;
  /* slab has the start, the stride, the count and the block of each dimension. */
  extent dims[MAX_DIMS], slab[4 * MAX_DIMS];
  /* For OPERATIONS: the operator and the slab of each call since the selection was empty. */
  extent *log;
  size_t log_count, log_room;
};

static struct space spaces[64];
/* Once the program has moved a selection by an offset, HDF5 is asked every time. */
static bool uses_offsets;

static struct space *place_of(hid id) { return &spaces[(uint64_t)id % COUNT(spaces)]; }

void follow_offset(void) { STORE(uses_offsets, true); }

void forget_space(hid space) {
  take_lock();
  place_of(space)->id = 0;
  drop_lock();
}

void forget_spaces(void) {
  for (size_t i = 0; i < COUNT(spaces); i++) forget_space(i);
}

static bool is_known(const struct space *s, const struct hdf5 *h, hid id) {
  return s->id == id && s->library == h && !LOAD(uses_offsets);
}

static int ask_extent(const struct hdf5 *h, hid space, extent *dims, extent *most) {
  if (h->H5Iget_type(space) != H_DATASPACE) return UNFOLLOWED_RANK;
  int rank = h->H5Sget_simple_extent_dims(space, dims, most);
  if (rank == 0 && h->H5Sget_simple_extent_type(space) == H_NULL_SPACE) return NULL_RANK;
  return rank < 0 || rank > MAX_DIMS ? UNFOLLOWED_RANK : rank;
}

void add_extent(struct fields *f, const struct hdf5 *h, hid space) {
  extent dims[H_MAX_RANK], most[H_MAX_RANK];
  int rank = ask_extent(h, space, dims, most);
  add_field(f, rank);
  add_fields(f, dims, rank);
  add_fields(f, most, rank);
}

static void append(struct space *s, const extent *values, size_t count) {
  if (s->log_count + count > s->log_room) {
    s->log_room = 2 * (s->log_count + count);
    s->log = realloc(s->log, s->log_room * sizeof *s->log);
    if (!s->log) give_up("out of memory");
  }
  memcpy(s->log + s->log_count, values, count * sizeof *values);
  s->log_count += count;
}

static bool fits_definition(double numbers) { return numbers * sizeof(extent) <= MOST_DEFINITION_BYTES; }

static void log_slab(struct space *s, extent operator) {
  append(s, &operator, 1);
  append(s, s->slab, 4 * s->rank);
}

static void drop_log(struct space *s) {
  free(s->log);
  s->log = NULL;
  s->log_count = s->log_room = 0;
}

/* lock_entry returns the table's entry for a dataspace, with its extent filled in and the lock held; or NULL, without
 * the lock. */
static struct space *lock_entry(const struct hdf5 *h, hid id) {
  struct space *s = place_of(id);
  take_lock();
  if (is_known(s, h, id)) return s;
  drop_lock();
  extent dims[H_MAX_RANK];
  int rank = ask_extent(h, id, dims, NULL);
  if (rank < 1) return NULL;
  take_lock();
  drop_log(s);
  *s = (struct space){h, id, NOT_FOLLOWED, rank, .log = NULL};
  memcpy(s->dims, dims, sizeof s->dims);
  return s;
}

void follow_select_none(const struct hdf5 *h, hid space) {
  struct space *s = lock_entry(h, space);
  if (!s) return;
  s->kind = NONE;
  drop_lock();
}

bool follow_hyperslab(const struct hdf5 *h, const word *arguments) {
  int operator = arguments[1];
  struct space *s = lock_entry(h, arguments[0]);
  if (!s) return false;
  bool stays_regular = operator == H_SET && s->kind == REGULAR;
  if (operator != H_SET && s->kind != OPERATIONS) {
    s->log_count = 0;
    if (s->kind == REGULAR) log_slab(s, H_OR);
  }
  for (int part = 0; part < 4; part++) {
    const extent *given = (const extent *)arguments[2 + part];
    static const extent ones[MAX_DIMS] = {1, 1, 1, 1, 1, 1, 1, 1};
    const extent *from = given ? given : ones;
    for (int i = 0, rank = s->rank; i < rank; i++) s->slab[part * rank + i] = from[i];
  }
  if (operator == H_SET) {
    s->kind = REGULAR;
  } else if (s->kind != NOT_FOLLOWED && s->kind != ALL && fits_definition(s->log_count + 1 + 4 * MAX_DIMS)) {
    s->kind = OPERATIONS;
    log_slab(s, operator);
  } else {
    s->kind = NOT_FOLLOWED;
  }
  drop_lock();
  return stays_regular;
}

static void ask_blocks(const struct hdf5 *h, struct space *s) {
  long long blocks = h->H5Sget_select_hyper_nblocks(s->id);
  if (blocks < 0 || !fits_definition(blocks * (1.0 + 4 * s->rank))) return;
  extent *corners = allocate(blocks * 2 * s->rank * sizeof *corners + 1);
  h->H5Sget_select_hyper_blocklist(s->id, 0, blocks, corners);
  for (const extent *first = corners; first < corners + blocks * 2 * s->rank; first += 2 * s->rank) {
    for (int i = 0; i < s->rank; i++) {
      s->slab[i] = first[i];
      s->slab[s->rank + i] = s->slab[2 * s->rank + i] = 1;
      s->slab[3 * s->rank + i] = first[s->rank + i] - first[i] + 1;
    }
    log_slab(s, H_OR);
  }
  free(corners);
  s->kind = OPERATIONS;
}

static void ask_points(const struct hdf5 *h, struct space *s) {
  long long points = h->H5Sget_select_npoints(s->id);
  if (points <= 0 || !fits_definition((double)points * s->rank)) return;
  s->log_count = s->log_room = points * s->rank;
  s->log = allocate(s->log_count * sizeof *s->log);
  if (h->H5Sget_select_elem_pointlist(s->id, 0, points, s->log) >= 0) s->kind = POINTS;
}

static void ask_selection(const struct hdf5 *h, struct space *s) {
  extent dims[H_MAX_RANK], last[H_MAX_RANK], *slab = s->slab;
  int rank = s->rank = ask_extent(h, s->id, dims, NULL);
  s->kind = NOT_FOLLOWED;
  if (rank == UNFOLLOWED_RANK) return;
  memcpy(s->dims, dims, sizeof s->dims);
  int type = h->H5Sget_select_type(s->id);
  if (type == H_SELECT_ALL || type == H_SELECT_NONE) s->kind = type == H_SELECT_ALL ? ALL : NONE;
  else if (type == H_SELECT_POINTS) ask_points(h, s);
  else if (h->H5Sget_select_npoints(s->id) == 0) s->kind = NONE;
  else if (h->H5Sis_regular_hyperslab(s->id) <= 0) ask_blocks(h, s);
  else if (h->H5Sget_regular_hyperslab(s->id, slab, slab + rank, slab + 2 * rank, slab + 3 * rank) >= 0)
    s->kind = REGULAR;
  if (!LOAD(uses_offsets) || s->kind < REGULAR) return;
  /* Of all that HDF5 tells about a selection, only the bounds include the offset. */
  if (s->kind != REGULAR || h->H5Sget_select_bounds(s->id, slab, last) < 0) s->kind = NOT_FOLLOWED;
}

static void add_space(struct fields *f, const struct space *s) {
  add_field(f, s->kind);
  add_field(f, s->rank);
  add_fields(f, s->dims, s->rank);
  if (s->kind == REGULAR) {
    memcpy(&f->values[f->count], s->slab, 4 * s->rank * sizeof *s->slab);
    f->count += 4 * s->rank;
  }
  if (s->kind == OPERATIONS || s->kind == POINTS) add_field(f, define(s->log, s->log_count * sizeof *s->log));
}

/* add_bounds is for a selection that a reader could not measure by itself. */
static void add_bounds(struct fields *f, const struct hdf5 *h, hid space, int rank) {
  extent first[H_MAX_RANK] = {0}, last[H_MAX_RANK] = {0};
  long long elements = h->H5Iget_type(space) == H_DATASPACE ? h->H5Sget_select_npoints(space) : 0;
  if (elements > 0 && rank > 0) h->H5Sget_select_bounds(space, first, last);
  add_field(f, elements);
  add_fields(f, first, rank);
  add_fields(f, last, rank);
}

void add_selection(struct fields *f, const struct hdf5 *h, hid space) {
  if (space == H_ALL) {
    add_field(f, WHOLE_DATASET);
    add_field(f, 0);
    return;
  }
  int64_t *kind = &f->values[f->count], *rank = kind + 1;
  struct space *known = place_of(space);
  take_lock();
  bool followed = is_known(known, h, space) && known->kind != NOT_FOLLOWED;
  if (followed) add_space(f, known);
  drop_lock();
  if (!followed) {
    struct space asked = {h, space, .log = NULL};
    ask_selection(h, &asked);
    add_space(f, &asked);
    drop_log(&asked);
    take_lock();
    drop_log(known);
    *known = asked;
    if (asked.kind > REGULAR || asked.rank < 1) known->id = 0;
    drop_lock();
  }
  if (*kind > REGULAR) add_bounds(f, h, space, *rank);
}
