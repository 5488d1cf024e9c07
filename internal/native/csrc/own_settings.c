/* Notes the values that the program gives the knobs itself. */
#include "knobs.h"

static hid list_or_default(const struct hdf5 *h, hid list, const char *default_variable) {
  return list == H_DEFAULT ? library_id(h, default_variable) : list;
}

static void note_new_file(const struct hdf5 *h, hid creation, hid access) {
  extent threshold, size;
  int low, high, strategy, latest = latest_format(h);
  bool persists;
  if (h->H5Pget_alignment(access, &threshold, &size) >= 0) {
    note_own(ALIGNMENT_THRESHOLD, threshold);
    note_own(ALIGNMENT_INCREMENT, size);
  }
  if (h->H5Pget_meta_block_size(access, &size) >= 0) note_own(META_BLOCK_SIZE, size);
  if (h->H5Pget_libver_bounds(access, &low, &high) >= 0) {
    note_own(LIBVER_LOW, low == latest ? LATEST : low);
    note_own(LIBVER_HIGH, high == latest ? LATEST : high);
  }
  if (!h->H5Pget_file_space_strategy) return;
  if (h->H5Pget_file_space_strategy(creation, &strategy, &persists, &threshold) >= 0) note_own(FILE_SPACE, strategy);
  if (h->H5Pget_file_space_page_size(creation, &size) >= 0) note_own(PAGE_SIZE, size);
}

void note_own_file_settings(const struct hdf5 *h, hid creation, hid access, bool shared) {
  size_t bytes;
  bool collective;
  access = list_or_default(h, access, "H5P_LST_FILE_ACCESS_ID_g");
  if (creation >= 0) note_new_file(h, list_or_default(h, creation, "H5P_LST_FILE_CREATE_ID_g"), access);
  if (!shared && h->H5Pget_sieve_buf_size(access, &bytes) >= 0) note_own(SIEVE_BUFFER, bytes);
  if (shared && h->H5Pget_all_coll_metadata_ops(access, &collective) >= 0) note_own(METADATA_READ, collective);
  if (shared && h->H5Pget_coll_metadata_write(access, &collective) >= 0) note_own(METADATA_WRITE, collective);
}

void note_own_dataset_settings(const struct hdf5 *h, hid creation) {
  enum { ALLOCATE_LATE = 2, FILL_IF_SET = 2 };
  int allocation = ALLOCATE_LATE, filling = FILL_IF_SET;
  if (creation != H_DEFAULT) {
    h->H5Pget_alloc_time(creation, &allocation);
    h->H5Pget_fill_time(creation, &filling);
    int compression = pipeline_of(h, creation).compression;
    if (compression > 0) note_own(COMPRESSION, compression);
  }
  note_own(ALLOCATION_TIME, allocation);
  note_own(FILL_VALUES, filling);
}
