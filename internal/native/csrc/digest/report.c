/* Chooses the objects to compare, and prints their lines. */
#include "digest.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

char **patterns;
static const char *file_name;

/* Past LISTED_LINES, files and objects are folded into two lines, so that a run stays small. */
enum { LISTED_LINES = 2000 };
static uint64_t lines, rest_bytes;
static struct digest rest[2] = {{.depth = VALUES}, {.depth = STORED_BYTES}};

static void print_line(const char *head, const char *name) {
  printf("%s ", head);
  for (; *name; name++) putchar(*name == '\n' ? '?' : *name);
  putchar('\n');
}

static void print_digest(const char *object, struct digest d) {
  char head[64] = "unreadable";
  if (d.depth == VALUES) snprintf(head, sizeof head, "%016" PRIx64, d.shape + d.content);
  if (d.depth == STORED_BYTES) snprintf(head, sizeof head, "stored:%016" PRIx64 ":%016" PRIx64, d.shape, d.content);
  print_line(head, object);
}

void report_object(const char *object, struct digest d) {
  if (lines++ < LISTED_LINES) {
    print_digest(object, d);
    return;
  }
  struct digest *sum = &rest[d.depth != VALUES];
  sum->shape = hash_text(hash_more(sum->shape, d.shape), object);
  sum->content = hash_more(sum->content, d.content);
  if (d.depth == UNREADABLE) sum->depth = UNREADABLE;
}

void report_file(const char *path, uint64_t bytes) {
  char head[32];
  file_name = strrchr(path, '/') + 1;
  snprintf(head, sizeof head, "file %" PRIu64, bytes);
  if (lines++ < LISTED_LINES) print_line(head, file_name);
  else rest_bytes += bytes;
}

void report_end(void) {
  if (lines > LISTED_LINES) {
    printf("file %" PRIu64 " the rest\n", rest_bytes);
    print_digest("all further objects", rest[0]);
    if (rest[1].shape) print_digest("further objects that cannot be decoded", rest[1]);
  }
  puts("end");
}

/* A pattern is OBJECT or FILE:OBJECT, and also takes in all that is below the object. */
static bool matches(const char *pattern, const char *object) {
  const char *colon = strstr(pattern, ":/"), *own = colon ? colon + 1 : pattern;
  char part[NAME_BYTES];
  snprintf(part, sizeof part, "%.*s", colon ? (int)(colon - pattern) : 1, colon ? pattern : "*");
  if (fnmatch(part, file_name, 0) != 0) return false;
  if (!strcmp(own, "/")) return true;
  for (const char *const *form = (const char *const[]){"%s%s", "%s%s/*", "%s%s@*", NULL}; *form; form++) {
    snprintf(part, sizeof part, *form, own[0] == '/' || own[0] == '*' ? "" : "/", own);
    if (fnmatch(part, object, 0) == 0) return true;
  }
  return false;
}

bool chosen(const char *object) {
  bool any_named = false, named = false;
  for (char **p = patterns; *p; p++) {
    if (**p == '!' && matches(*p + 1, object)) return false;
    any_named |= **p != '!';
    named |= **p != '!' && matches(*p, object);
  }
  return named || !any_named;
}
