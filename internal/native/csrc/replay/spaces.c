/* Makes the dataspaces of a call. */
#include "replay.h"

/* The thread's newest memory space and file space in each library, with the fields that each was made from. */
static __thread struct newest {
  struct selection selection;
  unsigned era;
  int64_t fields[2 + 5 * MAX_DIMS];
} newest_spaces[MOST_LIBRARIES][2];

static hid create(int rank, const int64_t *dims, const int64_t *most) {
  if (rank <= 0) return rank == 0 ? h.H5Screate(H_SCALAR) : rank == NULL_RANK ? h.H5Screate(H_NULL_SPACE) : -1;
  return h.H5Screate_simple(rank, (const extent *)dims, (const extent *)most);
}

static int count_of(int64_t rank) {
  if (rank > MAX_DIMS) fail("the trace is damaged");
  return rank < 0 ? 0 : rank;
}

hid take_extent(struct call *c) {
  int64_t rank = *take(c, 1);
  const int64_t *dims = take(c, 2 * count_of(rank));
  return create(rank, dims, dims + count_of(rank));
}

/* Selecting is timed only where the program selected too. */
static int select_slab(hid space, bool timed, int operator, const extent *slab, int rank) {
  __typeof__(h.H5Sselect_hyperslab) select = timed ? HOOKED(H5Sselect_hyperslab) : h.H5Sselect_hyperslab;
  return select(space, operator, slab, slab + rank, slab + 2 * rank, slab + 3 * rank);
}

static bool select_listed(hid space, bool timed, enum selection_kind kind, const struct definition *d, int rank) {
  if (!d || rank == 0) return false;
  const extent *at = (const extent *)d->bytes, *end = at + d->size / sizeof *at;
  if (kind == POINTS) {
    __typeof__(h.H5Sselect_elements) select = timed ? HOOKED(H5Sselect_elements) : h.H5Sselect_elements;
    return select(space, H_SET, (end - at) / rank, at) >= 0;
  }
  bool good = (timed ? HOOKED(H5Sselect_none) : h.H5Sselect_none)(space) >= 0;
  for (; good && at + 1 + 4 * rank <= end; at += 1 + 4 * rank)
    good = select_slab(space, timed, at[0], at + 1, rank) >= 0;
  return good;
}

struct selection take_selection(struct call *c, int which) {
  const int64_t *fields = take(c, 2);
  enum selection_kind kind = fields[0];
  int rank = count_of(fields[1]);
  if (kind == WHOLE_DATASET) return (struct selection){H_ALL, 0, 0, NULL};
  const int64_t *dims = take(c, rank),
                *slab = take(c, kind == REGULAR ? 4 * rank : kind == OPERATIONS || kind == POINTS);
  size_t size = (&c->fields[c->taken] - fields) * sizeof *fields;
  if (kind > REGULAR) take(c, 1 + 2 * rank);
  struct newest *newest = &newest_spaces[current - plan.libraries][which];
  if (newest->era != current->era) *newest = (struct newest){.era = current->era};
  struct selection *s = &newest->selection;
  if (s->space > 0 && !memcmp(newest->fields, fields, size) && !(c->selects && kind > REGULAR)) return *s;
  if (kind >= NOT_FOLLOWED) return (struct selection){-1, 0, 0, NULL};

  /* The preloaded library sees a selection change only through its hooks. So a selection that is made without them
   * needs a new dataspace. */
  bool same_extent = s->space > 0 && !memcmp(newest->fields + 1, fields + 1, (1 + rank) * sizeof *fields);
  if (!same_extent || kind != REGULAR || !c->selects) {
    if (s->space > 0) h.H5Sclose(s->space);
    s->space = create(fields[1], dims, NULL);
  }
  bool good = s->space > 0;
  if (good && kind == NONE) good = h.H5Sselect_none(s->space) >= 0;
  if (good && kind == REGULAR) good = select_slab(s->space, c->selects, H_SET, (const extent *)slab, rank) >= 0;
  if (good && kind > REGULAR) good = select_listed(s->space, c->selects, kind, definition(*slab), rank);
  memcpy(newest->fields, fields, size);
  if (!good) newest->fields[0] = NOT_FOLLOWED;
  if (!good) return (struct selection){-1, 0, 0, NULL};
  s->start = kind == REGULAR ? (const extent *)newest->fields + 2 + rank : NULL;
  s->elements = h.H5Sget_simple_extent_npoints(s->space);
  s->selected = h.H5Sget_select_npoints(s->space);
  return *s;
}
