/* hdf5lab-collect, started in the directory of a run's observations, writes one line of JSON for each process to
 * observed.jsonl. It prints where each process was that did not exit by itself. */
#include "../state.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct observations process;

static void text(FILE *out, const char *key, const char *value) {
  fprintf(out, "\"%s\":\"", key);
  for (const unsigned char *c = (const unsigned char *)(value ? value : ""); *c; c++)
    fprintf(out, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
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
  if (g->storage.chunked) NUMBERS(out, "chunk", g->storage.chunk, g->rank);
  number(out, "type_class", g->type_class);
  number(out, "element_bytes", g->element_bytes);
  number(out, "cache_bytes", g->cache_bytes);
  number(out, "created", g->use.created);
  flag(out, "storage_unknown", !g->storage.known && g->key);
  flag(out, "filtered", g->storage.filtered);
  flag(out, "shared", g->shared);
  flag(out, "fills", g->storage.fills);
  print_flow(out, "write", &g->use.flows[WRITE], g->rank);
  print_flow(out, "read", &g->use.flows[READ], g->rank);
  number(out, "converted", g->use.converted);
  number(out, "collective_asked", g->use.collective_asked);
  number(out, "collective_done", g->use.collective_done);
  number(out, "causes", g->use.causes);
  finish(out, true, "},");
}

static void print_groups(FILE *out) {
  bool any = false;
  fputs("\"datasets\":[", out);
  for (const struct group *g = process.groups; g < process.groups + process.group_count; g++) {
    if (!g->use.created && !g->use.flows[WRITE].calls && !g->use.flows[READ].calls) continue;
    print_group(out, g);
    any = true;
  }
  finish(out, any, "]");
}

/* print_own gives the program's value of a knob as a user would type it, if it has just one. */
static void print_own(FILE *out, const struct knob_use *use, const char *words) {
  if (!use->own_count || use->own_varies) return;
  if (!words) {
    fprintf(out, "\"own\":\"%lld\",", use->own);
    return;
  }
  for (long long place = 0; place < use->own && *words; place++) {
    words += strcspn(words, " ");
    words += strspn(words, " ");
  }
  fprintf(out, "\"own\":\"%.*s\",", (int)strcspn(words, " "), words);
}

static void print_knobs(FILE *out) {
#define TEXTS(name, key, words) {key, words},
  static const struct {
    const char *key, *words;
  } knobs[KNOBS] = {ALL_KNOBS(TEXTS)};
  bool any = false;
  fputs("\"knobs\":{", out);
  for (int k = 0; k < KNOBS; k++) {
    const struct knob_use *use = &process.knobs[k];
    if (!use->applied && !use->obstacle[0] && !use->own_count) continue;
    fprintf(out, "\"%s\":{", knobs[k].key);
    number(out, "applied", use->applied);
    print_own(out, use, knobs[k].words);
    flag(out, "own_varies", use->own_varies);
    text(out, "obstacle", use->obstacle);
    finish(out, true, "},");
    any = true;
  }
  finish(out, any, "},");
}

static void print_sequences(FILE *out) {
  uint64_t transfers = 0, calls = 0;
  fputs("\"sequences\":[", out);
  for (const struct sequence *s = process.sequences; s < process.sequences + MAX_SEQUENCES && s->calls; s++) {
    fprintf(out, "%s{\"ranks\":%d,\"transfers\":%" PRIu64 ",\"calls\":%" PRIu64 "}", calls ? "," : "", s->ranks,
            s->transfers, s->calls);
    transfers += s->transfers;
    calls += s->calls;
  }
  fputs("],", out);
  /* A release that knows no sequences reads these. */
  number(out, "transfer_order", transfers);
  number(out, "call_order", calls);
}

static void print_process(FILE *out) {
  const struct observations *p = &process;
  fprintf(out, "{\"hdf5\":\"%u.%u.%u\",", p->version[0], p->version[1], p->version[2]);
  text(out, "host", p->host);
  text(out, "mpi", p->mpi);
  text(out, "layer", p->layer);
  number(out, "rank", p->rank);
  number(out, "world_size", p->world_size);
  number(out, "pid", p->pid);
  number(out, "parent_pid", p->parent_pid);
  number(out, "first_ns", p->first_ns);
  number(out, "last_ns", p->last_ns);
  number(out, "protecting_ns", p->protecting_ns);
  NUMBERS(out, "ns", p->ns, ACTIVITIES);
  NUMBERS(out, "calls", p->calls, ACTIVITIES);
  NUMBERS(out, "write_sizes", p->system[WRITE].sizes, SIZE_BINS);
  NUMBERS(out, "read_sizes", p->system[READ].sizes, SIZE_BINS);
  flag(out, "own_files_only", true);
  number(out, "written_bytes", p->system[WRITE].bytes);
  number(out, "read_bytes", p->system[READ].bytes);
  number(out, "dataset_count", p->datasets);
  number(out, "files_created", p->files_created);
  number(out, "unseen_transfers", p->unseen_transfers);
  print_sequences(out);
  number(out, "written_sum", p->written_sum);
  number(out, "private_sum", p->private_sum);
  number(out, "shared_sum", p->shared_sum);
  flag(out, "coverage_unknown", p->coverage_unknown || p->unnamed_datasets);
  flag(out, "metadata_collective", p->metadata_collective);
  print_knobs(out);
  print_groups(out);
  fputs("}\n", out);
}

static void print_place(void) {
  if (process.exited || !process.call[0]) return;
  printf("hdf5lab: rank %d was ended %s %s", process.rank, process.in_call ? "in" : "outside HDF5, after",
         process.call);
  if (process.call_object[0]) fputs(" of ", stdout);
  for (const char *c = process.call_object; *c; c++) putchar(*c == '\n' ? '?' : *c);
  putchar('\n');
}

static int is_state(const struct dirent *entry) { return !strncmp(entry->d_name, STATE_PREFIX, strlen(STATE_PREFIX)); }

int main(void) {
  struct dirent **names;
  int count = scandir(".", &names, is_state, versionsort);
  FILE *out = NULL;
  for (int i = 0; i < count; i++) {
    FILE *state = fopen(names[i]->d_name, "r");
    if (!state) {
      perror(names[i]->d_name);
      return 1;
    }
    bool whole = fread(&process, sizeof process, 1, state) == 1; /* or else it was ended before its first call */
    fclose(state);
    if (!whole) continue;
    if (!out) out = fopen("observed.jsonl", "w");
    if (!out) break;
    print_process(out);
    print_place();
  }
  if (count < 0 || (process.pid && (!out || ferror(out) || fclose(out) != 0))) {
    perror("observed.jsonl");
    return 1;
  }
  return 0;
}
