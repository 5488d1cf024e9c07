/* hdf5lab-digest LIST [PATTERN...] hashes the content of the HDF5 files that a program wrote: shapes, types, values and
 * attributes, but not how they are stored. It reads them with the program's own HDF5, which LIST names beside each.
 * It prints "file SIZE NAME" for each, then "HASH OBJECT" for its objects; an object that cannot be read has no hash. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "api.h"

static struct { HDF5_FUNCTIONS(DECLARE_FUNCTION) } h;
static void *library;
static char **patterns;
static const char *file_name;

enum { SLAB_BYTES = 32 << 20, CACHE_BYTES = 256 << 20, LISTED_LINES = 2000, NAME_BYTES = 4096 };

/* Past LISTED_LINES, files and objects are folded into one line, so that a run stays small. */
static uint64_t lines, rest_hash, rest_bytes;
static bool rest_unreadable;

static void print_line(const char *head, const char *name) {
  printf("%s ", head);
  for (; *name; name++) putchar(*name == '\n' ? '?' : *name);
  putchar('\n');
}

static void report(const char *object, uint64_t hash, bool readable) {
  char head[32] = "unreadable";
  if (readable) snprintf(head, sizeof head, "%016" PRIx64, hash);
  if (lines++ < LISTED_LINES) print_line(head, object);
  else rest_hash = hash_text(hash_more(rest_hash, hash), object), rest_unreadable |= !readable;
}

/* A pattern is OBJECT or FILE:OBJECT, and also takes in all that is below the object. */
static bool matches(const char *pattern, const char *object) {
  const char *colon = strstr(pattern, ":/"), *own = colon ? colon + 1 : pattern;
  char part[NAME_BYTES];
  snprintf(part, sizeof part, "%.*s", colon ? (int)(colon - pattern) : 1, colon ? pattern : "*");
  if (fnmatch(part, strrchr(file_name, '/') + 1, 0) != 0) return false;
  if (!strcmp(own, "/")) return true;
  for (const char *const *form = (const char *const[]){"%s%s", "%s%s/*", "%s%s@*", NULL}; *form; form++) {
    snprintf(part, sizeof part, *form, own[0] == '/' || own[0] == '*' ? "" : "/", own);
    if (fnmatch(part, object, 0) == 0) return true;
  }
  return false;
}

static bool chosen(const char *object) {
  bool any_named = false, named = false;
  for (char **p = patterns; *p; p++) {
    if (**p == '!' && matches(*p + 1, object)) return false;
    if (**p != '!') any_named = true, named = named || matches(*p, object);
  }
  return named || !any_named;
}

/* hash_bytes keeps four sums, so that the multiplications overlap. */
static uint64_t hash_bytes(uint64_t hash, const char *data, size_t size) {
  uint64_t lanes[4] = {hash, 1, 2, 3}, words[4];
  for (size_t at = 0; at < size; at += sizeof words) {
    if (size - at >= sizeof words) memcpy(words, data + at, sizeof words);
    else memcpy(memset(words, 0, sizeof words), data + at, size - at);
    for (int i = 0; i < 4; i++) lanes[i] = hash_more(lanes[i], words[i]);
  }
  for (int i = 0; i < 4; i++) size = hash_more(size, mix(lanes[i]));
  return size;
}

static bool has_pointers(hid type) {
  if (h.H5Tget_class(type) == H_STRING) return h.H5Tis_variable_str(type) > 0;
  return h.H5Tdetect_class(type, H_VLEN) > 0 || h.H5Tdetect_class(type, H_REFERENCE) > 0 || h.H5Tdetect_class(type, H_STRING) > 0;
}

static uint64_t hash_values(uint64_t hash, hid object, hid type, const char *data, size_t count, size_t stride);

/* hash_parts follows members, array elements and sequences. */
static uint64_t hash_parts(uint64_t hash, hid object, hid type, const char *data, size_t count, size_t stride) {
  int class = h.H5Tget_class(type);
  for (int m = 0; m < (class == H_COMPOUND ? h.H5Tget_nmembers(type) : 1); m++) {
    hid part = class == H_COMPOUND ? h.H5Tget_member_type(type, m) : h.H5Tget_super(type);
    size_t size = h.H5Tget_size(part), whole = h.H5Tget_size(type);
    if (class == H_COMPOUND) hash = hash_values(hash, object, part, data + h.H5Tget_member_offset(type, m), count, stride);
    for (size_t i = 0; class != H_COMPOUND && i < count; i++) {
      struct { size_t length; const char *data; } sequence = {whole / size, data + i * stride};
      if (class == H_VLEN) memcpy(&sequence, sequence.data, sizeof sequence);
      hash = hash_values(hash_more(hash, sequence.length), object, part, sequence.data, sequence.length, size);
    }
    h.H5Tclose(part);
  }
  return hash;
}

static uint64_t hash_values(uint64_t hash, hid object, hid type, const char *data, size_t count, size_t stride) {
  size_t size = h.H5Tget_size(type);
  int class = h.H5Tget_class(type);
  bool plain = !has_pointers(type);
  if (plain && stride == size) return hash_bytes(hash, data, count * size);
  if (class == H_COMPOUND || class == H_ARRAY || class == H_VLEN) return hash_parts(hash, object, type, data, count, stride);
  for (size_t i = 0; i < count; i++, data += stride) {
    char target[NAME_BYTES] = "", *text = target;
    /* A reference holds an address, which settings may move; the name of its target stays. */
    if (class == H_REFERENCE && size == sizeof(uint64_t) && h.H5Rget_name) h.H5Rget_name(object, 0, data, target, sizeof target);
    if (class == H_STRING && !plain) memcpy(&text, data, sizeof text);
    hash = plain ? hash_bytes(hash, data, size) : hash_text(hash, text);
  }
  return hash;
}

/* A content is the values of a dataset or an attribute, as they are read into memory. */
struct content {
  hid object, type, space;
  int rank;
  extent dims[H_MAX_RANK], count;
  size_t size;
  uint64_t hash;
};

static struct content open_content(hid object, hid stored_type, hid space) {
  struct content c = {.object = object, .space = space, .count = h.H5Sget_simple_extent_npoints(space)};
  c.type = has_pointers(stored_type) ? h.H5Tget_native_type(stored_type, 0) : h.H5Tcopy(stored_type);
  /* The padding between members is whatever was in the writer's memory. */
  if (h.H5Tget_class(c.type) == H_COMPOUND) h.H5Tpack(c.type);
  c.size = h.H5Tget_size(c.type);
  c.rank = h.H5Sget_simple_extent_dims(space, c.dims, NULL);
  c.hash = hash_bytes(c.size << 8 | h.H5Tget_class(c.type), (const char *)c.dims, sizeof c.dims);
  h.H5Tclose(stored_type);
  return c;
}

static void close_content(const struct content *c) {
  h.H5Tclose(c->type);
  h.H5Sclose(c->space);
}

/* take_values reads with H5Dread if dataset is set, and with H5Aread if not. */
static bool take_values(struct content *c, extent count, bool dataset) {
  char *data = calloc(count, c->size);
  hid memory = h.H5Screate_simple(1, &count, NULL);
  bool read = data && (dataset ? h.H5Dread(c->object, c->type, memory, c->space, H_DEFAULT, data) : h.H5Aread(c->object, c->type, data)) >= 0;
  if (read) c->hash = hash_values(c->hash, c->object, c->type, data, count, c->size);
  if (read && h.H5Dvlen_reclaim && has_pointers(c->type)) h.H5Dvlen_reclaim(c->type, memory, H_DEFAULT, data);
  h.H5Sclose(memory);
  free(data);
  return read;
}

/* advance moves to the next block in row order, and reports whether there is one. */
static bool advance(const struct content *c, extent *start, const extent *step) {
  for (int i = c->rank - 1; i >= 0; i--) {
    if ((start[i] += step[i]) < c->dims[i]) return true;
    start[i] = 0;
  }
  return false;
}

/* take_slabs cuts by the shape alone, so that the hash does not depend on the chunks. */
static bool take_slabs(struct content *c) {
  extent start[H_MAX_RANK] = {0}, step[H_MAX_RANK], count[H_MAX_RANK], room = SLAB_BYTES / c->size + 1;
  for (int i = c->rank - 1; i >= 0; i--) room /= step[i] = room < c->dims[i] ? room : c->dims[i];
  do {
    extent elements = 1;
    for (int i = 0; i < c->rank; i++) elements *= count[i] = c->dims[i] - start[i] < step[i] ? c->dims[i] - start[i] : step[i];
    if (c->rank > 0) h.H5Sselect_hyperslab(c->space, 0, start, NULL, count, NULL);
    if (!take_values(c, elements, true)) return false;
  } while (advance(c, start, step));
  return true;
}

/* take_chunks hashes the stored bytes, for a filter that only the program has, such as h5py's LZF. */
static bool take_chunks(struct content *c) {
  extent start[H_MAX_RANK] = {0}, step[H_MAX_RANK], size;
  hid creation = h.H5Dget_create_plist(c->object);
  __typeof__(h.H5Dread_chunk) read_chunk = h.H5Dread_chunk1 ? h.H5Dread_chunk1 : h.H5Dread_chunk;
  bool read = read_chunk && h.H5Pget_chunk(creation, c->rank, step) > 0;
  h.H5Pclose(creation);
  while (read) {
    if (h.H5Dget_chunk_storage_size(c->object, start, &size) >= 0 && size > 0) {
      uint32_t skipped_filters;
      char *data = malloc(size);
      if ((read = data && read_chunk(c->object, H_DEFAULT, start, &skipped_filters, data) >= 0)) c->hash = hash_bytes(c->hash, data, size);
      free(data);
    }
    c->hash = mix(c->hash + 1);
    if (!advance(c, start, step)) break;
  }
  return read;
}

static int visit_attribute(hid object, const char *name, const void *info, void *path) {
  char full[2 * NAME_BYTES];
  (void)info;
  snprintf(full, sizeof full, "%s@%s", (const char *)path, name);
  if (!chosen(full)) return 0;
  hid attribute = h.H5Aopen(object, name, H_DEFAULT);
  struct content c = open_content(attribute, h.H5Aget_type(attribute), h.H5Aget_space(attribute));
  bool readable = c.size > 0 && (c.count == 0 || take_values(&c, c.count, false));
  report(full, c.hash, readable);
  close_content(&c);
  h.H5Aclose(attribute);
  return 0;
}

static int visit_link(hid file, const char *name, const int *link_type, void *unused) {
  char path[NAME_BYTES];
  (void)unused;
  snprintf(path, sizeof path, "/%s", strcmp(name, "/") ? name : "");
  hid object = *link_type == H_HARD_LINK ? h.H5Oopen(file, name, H_DEFAULT) : -1;
  if (chosen(path) && object >= 0 && h.H5Iget_type(object) == H_DATASET) {
    struct content c = open_content(object, h.H5Dget_type(object), h.H5Dget_space(object));
    bool readable = c.size > 0 && (c.count == 0 || take_slabs(&c) || take_chunks(&c));
    report(path, c.hash, readable);
    close_content(&c);
  } else if (chosen(path)) {
    report(path, *link_type, object >= 0 || *link_type != H_HARD_LINK);
  }
  if (object >= 0) h.H5Aiterate2(object, 0, 0, NULL, visit_attribute, path), h.H5Oclose(object);
  return 0;
}

static bool load(const char *path) {
  if (!(library = dlopen(path, RTLD_NOW))) return fprintf(stderr, "%s\n", dlerror()), false;
#define LOAD_FUNCTION(result, name, parameters) h.name = (result(*) parameters)dlsym(library, #name);
  HDF5_FUNCTIONS(LOAD_FUNCTION)
  return h.H5open() >= 0 && h.H5Eset_auto2(H_DEFAULT, NULL, NULL) >= 0;
}

static bool take_file(void) {
  hid access = h.H5Pcreate(*(hid *)dlsym(library, "H5P_CLS_FILE_ACCESS_ID_g"));
  h.H5Pset_cache(access, 0, 12421, CACHE_BYTES, 0.75);
  hid file = h.H5Fopen(file_name, 0, access);
  h.H5Pclose(access);
  if (file < 0) return false;
  visit_link(file, "/", &(int){H_HARD_LINK}, NULL);
  bool whole = (h.H5Lvisit2 ? h.H5Lvisit2 : h.H5Lvisit)(file, 0, 0, visit_link, NULL) >= 0;
  return h.H5Fclose(file) >= 0 && whole;
}

struct entry { char *library, *file; };

static int by_file(const void *a, const void *b) { return strverscmp(((const struct entry *)a)->file, ((const struct entry *)b)->file); }

int main(int argc, char **argv) {
  if (argc < 2) return fputs("usage: hdf5lab-digest LIST [PATTERN...]\n", stderr), 2;
  patterns = argv + 2;
  FILE *list = fopen(argv[1], "r"); /* a program that wrote nothing leaves none */
  struct entry *entries = NULL, e = {0};
  size_t count = 0, unused;
  for (; list && getdelim(&e.library, &unused, 0, list) > 0 && getdelim(&e.file, &unused, 0, list) > 0; e = (struct entry){0}) {
    if (!(entries = realloc(entries, (count + 1) * sizeof e))) return 1;
    entries[count++] = e;
  }
  if (count > 0) qsort(entries, count, sizeof e, by_file);
  for (size_t i = 0; i < count; i++) {
    struct stat status;
    char head[32];
    file_name = entries[i].file;
    if ((i > 0 && !by_file(&entries[i - 1], &entries[i])) || stat(file_name, &status) != 0) continue;
    snprintf(head, sizeof head, "file %lld", (long long)status.st_size);
    if (lines++ < LISTED_LINES) print_line(head, strrchr(file_name, '/') + 1);
    else rest_bytes += status.st_size;
    if (!(load(entries[i].library) && take_file()) && chosen("/")) report("/", 0, false);
  }
  if (lines > LISTED_LINES) {
    printf("file %" PRIu64 " the rest\n", rest_bytes);
    lines = 0;
    report("all further objects", rest_hash, !rest_unreadable);
  }
  return fflush(stdout) != 0;
}
