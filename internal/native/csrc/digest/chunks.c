/* Finds the chunks that are stored, in a time that grows with their number and not with the size of the dataset. */
#include "digest.h"

/* advance moves to the next block in row order, and reports whether there is one. */
bool advance(struct grid g, extent *start) {
  for (int i = g.rank - 1; i >= 0; i--) {
    start[i] += g.step[i];
    if (start[i] < g.dims[i]) return true;
    start[i] = 0;
  }
  return false;
}

static double chunks_in(struct grid g) {
  double count = 1;
  for (int i = 0; i < g.rank; i++) count *= (g.dims[i] + g.step[i] - 1) / g.step[i];
  return count;
}

/* count_stored is false on an HDF5 before 1.10.5. */
static bool count_stored(hid dataset, extent *count) {
  hid space = h.H5Dget_space(dataset);
  bool known = h.H5Dget_num_chunks && h.H5Dget_num_chunks(dataset, space, count) >= 0;
  h.H5Sclose(space);
  return known;
}

bool most_chunks_are_stored(hid dataset, struct grid chunks) {
  extent stored;
  return !count_stored(dataset, &stored) || 2.0 * stored >= chunks_in(chunks);
}

static bool is_stored(hid dataset, struct grid chunks, const extent *start) {
  extent size = 0;
  for (int i = 0; i < chunks.rank; i++)
    if (start[i] >= chunks.dims[i] || start[i] % chunks.step[i]) return false;
  return h.H5Dget_chunk_storage_size(dataset, start, &size) >= 0 && size > 0;
}

struct walk {
  hid dataset;
  struct grid chunks;
  stored_chunk_visitor *visit;
  void *data;
  extent checked;
};

/* Some releases list wrong positions for some kinds of index. So a list is first checked, with no visitor. */
static bool visit_or_check(struct walk *w, const extent *start) {
  if (w->visit) return w->visit(start, w->data);
  w->checked++;
  return is_stored(w->dataset, w->chunks, start);
}

static int on_iterated_chunk(const extent *start, unsigned skipped_filters, uint64_t address, extent size, void *walk) {
  (void)skipped_filters, (void)address, (void)size;
  return visit_or_check(walk, start) ? 0 : -1;
}

static bool can_iterate(void) { return h.H5Dchunk_iter && (version[0] > 1 || version[1] >= 14); }

static bool walk_list(struct walk *w, extent stored) {
  if (can_iterate()) return h.H5Dchunk_iter(w->dataset, H_DEFAULT, on_iterated_chunk, w) >= 0;
  extent start[H_MAX_RANK + 1], size;
  uint64_t address;
  unsigned skipped_filters;
  hid space = h.H5Dget_space(w->dataset);
  bool good = true;
  for (extent i = 0; good && i < stored; i++)
    good = h.H5Dget_chunk_info(w->dataset, space, i, start, &skipped_filters, &address, &size) >= 0 &&
           visit_or_check(w, start);
  h.H5Sclose(space);
  return good;
}

bool visit_stored_chunks(hid dataset, struct grid chunks, stored_chunk_visitor *visit, void *data) {
  /* Without H5Dchunk_iter, finding chunk i walks over all chunks before it. Probing one position costs as much as
   * walking over probe_cost chunks. */
  const double probe_cost = 200, most_probes = 1e8;
  extent stored;
  if (count_stored(dataset, &stored) && (can_iterate() || (double)stored * stored < probe_cost * chunks_in(chunks))) {
    struct walk check = {dataset, chunks, NULL, NULL, 0}, real = {dataset, chunks, visit, data, 0};
    if (stored == 0) return true;
    if (walk_list(&check, stored) && check.checked == stored) return walk_list(&real, stored);
  }
  if (chunks_in(chunks) > most_probes) return false;
  extent start[H_MAX_RANK] = {0};
  do {
    if (is_stored(dataset, chunks, start) && !visit(start, data)) return false;
  } while (advance(chunks, start));
  return true;
}
