/* Starts the library, and at exit adds this process's observations to one file that all ranks share, as a line of JSON. */
#include "preload.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct observations seen;
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
const char *observe_directory;
bool active;

/* A child of fork reports only what it does itself. */
static void start_over(void) {
  pthread_mutex_init(&lock, NULL);
  if (!seen.library) return;
  memset(&seen, 0, sizeof seen);
  forget_datasets();
}

__attribute__((constructor)) static void start(void) {
  const char *directory = getenv("HDF5LAB_OBSERVE");
  observe_directory = directory && *directory ? strdup(directory) : NULL;
  active = read_settings(getenv("HDF5LAB_KNOBS")) || observe_directory;
  if (active) pthread_atfork(NULL, NULL, start_over);
}

/* append_record takes a lock, since appending is not atomic on NFS. Where there are no locks, it appends all the same. */
void append_record(const char *name, const char *data, size_t size) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", observe_directory, name);
  int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) return;
  fcntl(file, F_SETLKW, &(struct flock){.l_type = F_WRLCK});
  for (ssize_t n = 0; size > 0 && (n = write(file, data, size)) > 0; size -= n) data += n;
  close(file);
}

static void text(FILE *out, const char *key, const char *value) {
  fprintf(out, "\"%s\":\"", key);
  for (const unsigned char *c = (const unsigned char *)(value ? value : ""); *c; c++) fprintf(out, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
  fputs("\",", out);
}

/* number and flag leave out what is zero. */
static void number(FILE *out, const char *key, uint64_t value) {
  if (value) fprintf(out, "\"%s\":%" PRIu64 ",", key, value);
}

static void flag(FILE *out, const char *key, bool value) {
  if (value) fprintf(out, "\"%s\":true,", key);
}

#define NUMBERS(out, key, values, count) \
  do { \
    fprintf(out, "\"%s\":[", key); \
    for (int n = 0; n < (count); n++) fprintf(out, "%s%" PRIu64, n ? "," : "", (uint64_t)(values)[n]); \
    fputs("],", out); \
  } while (0)

/* finish closes an object or array over the comma that follows its last member. */
static void finish(FILE *out, bool has_members, const char *closing) {
  fseek(out, -(long)has_members, SEEK_CUR);
  fputs(closing, out);
}

static void print_flow(FILE *out, const char *key, const struct flow *f, int rank) {
  if (!f->calls) return;
  fprintf(out, "\"%s\":{", key);
  number(out, "calls", f->calls);
  number(out, "bytes", f->bytes);
  number(out, "ns", f->ns);
  NUMBERS(out, "selection", f->selection, rank);
  number(out, "piece_bytes", f->piece_bytes);
  number(out, "chunk_bytes", f->chunk_bytes);
  number(out, "most_chunk_bytes", f->most_chunk_bytes);
  number(out, "repeated_chunk_bytes", f->repeated_chunk_bytes);
  finish(out, true, "},");
}

static void print_group(FILE *out, const struct group *g) {
  fputs("{", out);
  text(out, "name", g->name);
  number(out, "key", g->key);
  NUMBERS(out, "dims", g->dims, g->rank);
  if (g->chunked) NUMBERS(out, "chunk", g->chunk, g->rank);
  number(out, "type_class", g->type_class);
  number(out, "element_bytes", g->element_bytes);
  number(out, "cache_bytes", g->cache_bytes);
  number(out, "created", g->created);
  flag(out, "filtered", g->filtered);
  flag(out, "shared", g->shared);
  flag(out, "fills", g->fills);
  print_flow(out, "write", &g->flows[WRITE], g->rank);
  print_flow(out, "read", &g->flows[READ], g->rank);
  number(out, "converted", g->converted);
  number(out, "collective_asked", g->collective_asked);
  number(out, "collective_done", g->collective_done);
  number(out, "causes", g->causes);
  finish(out, true, "},");
}

static void print_settings(FILE *out) {
  bool any = false;
  fputs("\"knobs\":{", out);
  for (const struct setting *s = settings; s < settings + SYNC; s++) {
    if (!s->set) continue;
    fprintf(out, "\"%s\":{", s->key);
    number(out, "applied", s->applied);
    text(out, "obstacle", s->obstacle);
    finish(out, any = true, "},");
  }
  finish(out, any, "},");
}

/* launcher_rank also knows the rank of a process that never starts MPI. */
static uint64_t launcher_rank(void) {
  static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID", "SLURM_PROCID"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (getenv(names[i])) return strtoull(getenv(names[i]), NULL, 10);
  return 0;
}

static void print_process(FILE *out) {
  char host[256] = "";
  const unsigned *v = seen.library->version;
  gethostname(host, sizeof host - 1);
  fprintf(out, "{\"hdf5\":\"%u.%u.%u\",", v[0], v[1], v[2]);
  text(out, "host", host);
  text(out, "mpi", seen.mpi);
  text(out, "layer", seen.layer);
  number(out, "rank", launcher_rank());
  number(out, "world_size", seen.world_size);
  NUMBERS(out, "ns", seen.ns, ACTIVITIES);
  NUMBERS(out, "calls", seen.calls, ACTIVITIES);
  NUMBERS(out, "write_sizes", seen.system[WRITE].sizes, SIZE_BINS);
  NUMBERS(out, "read_sizes", seen.system[READ].sizes, SIZE_BINS);
  number(out, "written_bytes", seen.system[WRITE].bytes);
  number(out, "read_bytes", seen.system[READ].bytes);
  number(out, "dataset_count", seen.datasets);
  number(out, "files_created", seen.files_created);
  number(out, "unseen_transfers", seen.unseen_transfers);
  number(out, "transfer_order", seen.transfer_order);
  number(out, "call_order", seen.call_order);
  number(out, "written_sum", seen.written_sum);
  number(out, "private_sum", seen.private_sum);
  number(out, "shared_sum", seen.shared_sum);
  flag(out, "coverage_unknown", seen.coverage_unknown || seen.unnamed_datasets);
  flag(out, "metadata_collective", seen.metadata_collective);
  print_settings(out);
  fputs("\"datasets\":[", out);
  for (int i = 0; i < seen.group_count; i++) print_group(out, &seen.groups[i]);
  finish(out, seen.group_count > 0, "]}\n");
}

__attribute__((destructor)) static void report(void) {
  char *line = NULL;
  size_t size = 0;
  FILE *out = observe_directory && seen.library ? open_memstream(&line, &size) : NULL;
  if (!out) return;
  print_process(out);
  if (fclose(out) == 0) append_record("observed.jsonl", line, size);
  flush_written_files();
  free(line);
}
