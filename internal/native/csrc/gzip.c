#include "gzip.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "binding.h"
#include "settings.h"
#include "software.h"
#include "watch.h"

/* The start of zlib's z_stream, and two of its results. */
struct stream {
  const char *next_in;
  unsigned avail_in;
  unsigned long total_in;
  char *next_out;
  unsigned avail_out;
  unsigned long total_out;
};
enum { Z_OK, Z_STREAM_END };

static struct zlib {
  int (*compress2)(char *to, unsigned long *room, const char *from, unsigned long bytes, int level);
  int (*inflate)(struct stream *s, int flush);
} zlibs[MOST_LIBRARIES];

#define LIBDEFLATE_FUNCTIONS(X) \
  X(void *, libdeflate_alloc_compressor, (int)) \
  X(size_t, libdeflate_zlib_compress, (void *, const void *, size_t, void *, size_t)) \
  X(void, libdeflate_free_compressor, (void *)) \
  X(void *, libdeflate_alloc_decompressor, (void)) \
  X(int, libdeflate_zlib_decompress_ex, (void *, const void *, size_t, void *, size_t, size_t *, size_t *)) \
  X(void, libdeflate_free_decompressor, (void *))
static struct libdeflate {
  LIBDEFLATE_FUNCTIONS(DECLARE_FUNCTION)
  bool is_loaded;
} libdeflates[MOST_LIBRARIES];
enum { SUCCESS = 0, INSUFFICIENT_SPACE = 3 };

/* A conda environment has libdeflate in the directory of its HDF5. */
static struct libdeflate load_libdeflate(const struct hdf5 *h) {
  static const char name[] = "libdeflate.so.0";
  char beside[PATH_MAX + sizeof name];
  const char *slash = strrchr(h->path, '/');
  snprintf(beside, sizeof beside, "%.*s%s", slash ? (int)(slash + 1 - h->path) : 0, h->path, name);
  void *handle = dlopen(beside, RTLD_LAZY);
  if (!handle) handle = dlopen(name, RTLD_LAZY);
  struct libdeflate found = {.is_loaded = handle};
#define LOAD_FUNCTION(result, name, parameters) \
  found.is_loaded = found.is_loaded && (found.name = (result(*) parameters)dlsym(handle, #name));
  LIBDEFLATE_FUNCTIONS(LOAD_FUNCTION)
  return found;
}

static bool uses_libdeflate(int library) {
  return is_on(GZIP_LIBRARY) &&
         takes(setting_for(GZIP_LIBRARY, NULL), libdeflates[library].is_loaded,
               "libdeflate is not installed; `conda install libdeflate` or `apt install libdeflate0` brings it");
}

/* Whatever libdeflate cannot do is left to zlib, which then also reports the error. */
static int compress_chunk(int library, char *to, unsigned long *room, const char *from, unsigned long bytes,
                          int level) {
  const struct libdeflate *fast = &libdeflates[library];
  uint64_t began_ns = begin_part();
  void *compressor = level > 0 && uses_libdeflate(library) ? fast->libdeflate_alloc_compressor(level) : NULL;
  size_t stored = compressor ? fast->libdeflate_zlib_compress(compressor, from, bytes, to, *room) : 0;
  if (compressor) fast->libdeflate_free_compressor(compressor);
  if (stored) *room = stored;
  int result = stored ? Z_OK : zlibs[library].compress2(to, room, from, bytes, level);
  end_part(&inside.work.compressing_ns, began_ns);
  inside.work.compressed_bytes += bytes;
  return result;
}

/* libdeflate needs room for the whole chunk, and HDF5 enlarges its buffer step by step. So the decompressed chunk is
 * kept here, and copied out in parts. size stays as the guess for the next chunk. */
static PER_THREAD struct {
  char *bytes;
  size_t size, stored_size;
} whole;

static void drop_whole(void) {
  free(whole.bytes);
  whole.bytes = NULL;
}

static void decompress_whole(const struct libdeflate *fast, const struct stream *s) {
  enum { GROWTH = 4 };
  void *decompressor = fast->libdeflate_alloc_decompressor();
  int result = decompressor ? INSUFFICIENT_SPACE : -1;
  size_t room = whole.size >= s->avail_in ? whole.size + 1 : GROWTH * (size_t)s->avail_in, size = 0;
  for (; result == INSUFFICIENT_SPACE && (whole.bytes = malloc(room)); room *= GROWTH) {
    result = fast->libdeflate_zlib_decompress_ex(decompressor, s->next_in, s->avail_in, whole.bytes, room,
                                                 &whole.stored_size, &size);
    if (result != SUCCESS) drop_whole();
  }
  whole.size = whole.bytes ? size : 0;
  if (decompressor) fast->libdeflate_free_decompressor(decompressor);
}

static int copy_next_part(struct stream *s) {
  size_t left = whole.size - s->total_out, taken = left < s->avail_out ? left : s->avail_out;
  memcpy(s->next_out, whole.bytes + s->total_out, taken);
  s->next_out += taken, s->avail_out -= taken, s->total_out += taken;
  if (taken < left) return Z_OK;
  s->next_in += whole.stored_size, s->avail_in -= whole.stored_size, s->total_in = whole.stored_size;
  drop_whole();
  return Z_STREAM_END;
}

static int decompress_part(int library, struct stream *s, int flush) {
  uint64_t began_ns = begin_part(), bytes_before = s->total_out;
  if (s->total_in == 0 && s->total_out == 0) {
    drop_whole(); /* HDF5 may have stopped in the middle of the last chunk */
    if (uses_libdeflate(library)) decompress_whole(&libdeflates[library], s);
  }
  int result = whole.bytes ? copy_next_part(s) : zlibs[library].inflate(s, flush);
  end_part(&inside.work.decompressing_ns, began_ns);
  inside.work.decompressed_bytes += s->total_out - bytes_before;
  return result;
}

#define ENTRIES(library) \
  static int compress_##library(char *to, unsigned long *room, const char *from, unsigned long bytes, int level) { \
    return compress_chunk(library, to, room, from, bytes, level); \
  } \
  static int decompress_##library(struct stream *s, int flush) { return decompress_part(library, s, flush); }
ENTRIES(0) ENTRIES(1) ENTRIES(2) ENTRIES(3) ENTRIES(4) ENTRIES(5)
#define OF(library) {compress_##library, decompress_##library}
static const struct zlib entries[MOST_LIBRARIES] = {OF(0), OF(1), OF(2), OF(3), OF(4), OF(5)};

static const char *(*zlib_version)(void);

/* The functions that work on one stream have to come from one zlib, so the imports that the loader has not bound yet
 * are bound now. */
static void hook_zlib(const struct hdf5 *h) {
  static const char *const of_streams[] = {"inflateInit_", "inflateEnd", "inflate"};
  void *scope = NULL;
  for (size_t i = 0; i < COUNT(of_streams) && !scope; i++)
    scope = open_loaded(object_at(bound_import(h, of_streams[i])).name);
  if (!scope) scope = dlsym(RTLD_DEFAULT, "inflate") ? RTLD_DEFAULT : h->own;
  struct zlib *z = &zlibs[h->index];
  *z = (struct zlib){dlsym(scope, "compress2"), dlsym(scope, "inflate")};
  void *init = dlsym(scope, "inflateInit_"), *end = dlsym(scope, "inflateEnd");
  if (!z->compress2 || !z->inflate || !init || !end) return;
  STORE(zlib_version, (const char *(*)(void))dlsym(scope, "zlibVersion"));
  if (is_on(GZIP_LIBRARY)) libdeflates[h->index] = load_libdeflate(h);
  bind_import(h->start, "inflateInit_", init);
  bind_import(h->start, "inflateEnd", end);
  bind_import(h->start, "inflate", (void *)entries[h->index].inflate);
  bind_import(h->start, "compress2", (void *)entries[h->index].compress2);
}

void follow_gzip(const struct hdf5 *h) {
  static bool is_followed[MOST_LIBRARIES];
  /* The program's own calls of zlib cannot be told from those of an HDF5 that is linked into it. */
  if (h->symbols) {
    takes(setting_for(GZIP_LIBRARY, NULL), false, "HDF5 is linked statically");
  } else if (!__atomic_exchange_n(&is_followed[h->index], true, __ATOMIC_RELAXED)) {
    hook_zlib(h);
    dlerror(); /* a lookup that failed here is not the program's */
  }
  if (LOAD(zlib_version)) note_software("zlib", LOAD(zlib_version)());
}
