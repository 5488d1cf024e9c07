#include "settings.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "stream.h"

static struct setting settings[KNOBS] = {
#define SETTING(name, its_key, its_words) {.key = its_key, .words = its_words, .knob = name},
    ALL_KNOBS(SETTING)};

unsigned set_knobs, knobs_on;
_Static_assert(KNOBS <= 32, "the knobs must fit a word");

static struct setting *of_datasets;
static size_t of_datasets_count;

/* place_of returns where a word of a given length stands in a list, or -1. */
static int place_of(const char *word, size_t length, const char *list) {
  for (int place = 0; *list; place++) {
    size_t own = strcspn(list, " ");
    if (own == length && !strncmp(word, list, length)) return place;
    list += own + (list[own] == ' ');
  }
  return -1;
}

static void read_value(struct setting *s, const char *text) {
  char *end;
  s->value = s->words ? place_of(text, strcspn(text, " "), s->words) : strtoll(text, &end, 10);
  s->set = s->words ? s->value >= 0 : end != text;
  if (s->knob != CHUNK) return;
  for (s->rank = 0; s->set && s->rank < H_MAX_RANK && (s->rank == 0 || *text++ == 'x'); text = end)
    s->shape[s->rank++] = strtoull(text, &end, 10);
}

static struct setting *add_pattern(const struct setting *whole, const char *key, size_t length) {
  of_datasets = realloc(of_datasets, ++of_datasets_count * sizeof *of_datasets);
  char *own_key = strndup(key, length);
  if (!of_datasets || !own_key) give_up("out of memory");
  struct setting *s = &of_datasets[of_datasets_count - 1];
  *s = (struct setting){own_key, whole->words, .pattern = strchr(own_key, '.') + 1, .knob = whole->knob};
  return s;
}

bool read_settings(const char *text) {
  bool any = false;
  for (; text && *text; text += strcspn(text, " "), text += strspn(text, " ")) {
    size_t length = strcspn(text, "= "), before_pattern = strcspn(text, ".= ");
    for (struct setting *s = settings; s < settings + KNOBS && text[length] == '='; s++) {
      if (place_of(text, before_pattern, s->key) != 0) continue;
      read_value(before_pattern < length ? add_pattern(s, text, length) : s, text + length + 1);
      any = true;
    }
  }
  for (enum knob k = 0; k < KNOBS; k++) {
    set_knobs |= (unsigned)settings[k].set << k;
    knobs_on |= (unsigned)(settings[k].set && settings[k].value) << k;
  }
  return any;
}

struct setting *setting_for(enum knob k, const char *path) {
  struct setting *best = &settings[k];
  for (struct setting *s = of_datasets; path && s < of_datasets + of_datasets_count; s++)
    if (s->knob == k && fnmatch(s->pattern, path, FNM_PATHNAME | FNM_LEADING_DIR) == 0 &&
        (!best->pattern || strlen(s->pattern) > strlen(best->pattern)))
      best = s;
  return best;
}

struct setting *next_setting(enum knob k, struct setting *previous) {
  if (!previous && settings[k].set) return &settings[k];
  for (size_t i = previous && previous->pattern ? previous - of_datasets + 1 : 0; i < of_datasets_count; i++)
    if (of_datasets[i].knob == k && of_datasets[i].set) return &of_datasets[i];
  return NULL;
}

struct edit editing(const struct hdf5 *h, hid list, const char *class_variable) {
  return (struct edit){h, list, list, class_variable};
}

hid own(struct edit *e) {
  if (e->list == e->original) {
    e->h->H5open();
    e->list =
        e->original == H_DEFAULT ? e->h->H5Pcreate(library_id(e->h, e->class_variable)) : e->h->H5Pcopy(e->original);
  }
  return e->list;
}

static void note_obstacle(struct setting *s, const char *obstacle) {
  take_lock();
  bool is_noted = !claim_note(&s->obstacle_noted_in) && s->obstacle == obstacle;
  s->obstacle = obstacle;
  drop_lock();
  if (!is_noted) write_note("obstacle", "%s %s", s->key, obstacle);
}

void note_knobs(void) {
#define KEY(name, key, words) key " "
  write_note("knobs", "%s", ALL_KNOBS(KEY));
}

void note_own(enum knob k, long long value) {
  struct setting *s = &settings[k];
  take_lock();
  bool is_noted = !claim_note(&s->own_noted_in) && s->own == value;
  s->own = value;
  drop_lock();
  if (is_noted) return;
  const char *word = s->words;
  for (long long place = 0; word && place < value; place++) {
    word += strcspn(word, " ");
    word += strspn(word, " ");
  }
  if (word) write_note("own", "%s %.*s", s->key, (int)strcspn(word, " "), word);
  else write_note("own", "%s %lld", s->key, value);
}

bool takes(struct setting *s, bool possible, const char *obstacle) {
  if (!s->set) return false;
  if (!possible) {
    note_obstacle(s, obstacle);
  } else if (!s->pattern) {
    ADD(live->totals.applied[s->knob], 1);
  } else if (claim_note(&s->use_noted_in)) {
    write_note("applied", "%s", s->key);
  }
  return possible;
}
