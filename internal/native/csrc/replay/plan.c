#include "replay.h"

#include <search.h>
#include <stdlib.h>

struct plan plan;
static void *mappings;

static int by_path(const void *a, const void *b) {
  return strcmp(((const struct mapping *)a)->recorded, ((const struct mapping *)b)->recorded);
}

static char *take_text(FILE *file) {
  char *text = NULL;
  size_t room;
  if (getdelim(&text, &room, 0, file) <= 0) fail("the plan is cut short");
  return text;
}

/* take_number also takes true and false. */
static uint64_t take_number(FILE *file) {
  char *text = take_text(file);
  uint64_t number = !strcmp(text, "true") ? 1 : strtoull(text, NULL, 10);
  free(text);
  return number;
}

static void read_process(FILE *file, int rank) {
  struct process p = {.rank = take_number(file)};
  p.uses_mpi = take_number(file);
  p.has_threads = take_number(file);
  p.beside = take_number(file);
  p.offset = take_number(file);
  plan.uses_mpi |= p.uses_mpi;
  if (p.rank != rank) return;
  plan.processes = grow(plan.processes, plan.process_count, sizeof p);
  plan.processes[plan.process_count++] = p;
}

static void read_library(FILE *file) {
  if (plan.library_count == MOST_LIBRARIES) fail("the plan has too many libraries");
  struct library *l = &plan.libraries[plan.library_count++];
  l->path = take_text(file);
  l->version = take_text(file);
  l->needs_mpi = take_number(file);
}

static void read_filter(FILE *file) {
  if (plan.library_count == 0) fail("the plan has a filter without a library");
  struct library *l = &plan.libraries[plan.library_count - 1];
  l->filters = grow(l->filters, l->filter_count, sizeof *l->filters);
  l->filters[l->filter_count].id = take_number(file);
  l->filters[l->filter_count++].path = take_text(file);
}

static void read_mapping(FILE *file) {
  struct mapping *m = allocate(sizeof *m);
  m->recorded = take_text(file);
  m->replayed = take_text(file);
  m->kind = take_number(file);
  tsearch(m, &mappings, by_path);
}

void read_plan(const char *path, int rank) {
  FILE *file = fopen(path, "re");
  if (!file) fail("cannot read %s", path);
  for (int next; (next = getc(file)) != EOF;) {
    ungetc(next, file);
    char *word = take_text(file);
    if (!strcmp(word, "library")) read_library(file);
    else if (!strcmp(word, "filter")) read_filter(file);
    else if (!strcmp(word, "python")) plan.python = take_text(file);
    else if (!strcmp(word, "mpi")) plan.mpi = take_text(file);
    else if (!strcmp(word, "process")) read_process(file, rank);
    else if (!strcmp(word, "file")) read_mapping(file);
    else if (!strcmp(word, "samples")) {
      plan.sample_files = grow(plan.sample_files, plan.sample_file_count, sizeof *plan.sample_files);
      plan.sample_files[plan.sample_file_count++] = take_text(file);
    } else fail("the plan has the unknown word %.40s", word);
    free(word);
  }
  fclose(file);
}

const struct mapping *mapping_of(const char *recorded) {
  struct mapping **found = recorded ? tfind(&(struct mapping){.recorded = (char *)recorded}, &mappings, by_path) : NULL;
  return found ? *found : NULL;
}
