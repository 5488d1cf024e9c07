/* The frame of a C program of cases. Its one argument names the case to run. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
  const char *name;
  void (*run)(void);
} cases[64];
static size_t case_count;

/* The tests read the traits from the source. */
#define CASE(function, traits)                                    \
  static void case_##function(void);                              \
  __attribute__((constructor)) static void add_##function(void) { \
    cases[case_count].name = #function;                           \
    cases[case_count++].run = case_##function;                    \
  }                                                               \
  static void case_##function(void)

static inline int64_t checked(int64_t result, const char *call, int line) {
  if (result >= 0) return result;
  fprintf(stderr, "line %d: %s failed\n", line, call);
  exit(1);
}

/* A call of HDF5 or netCDF fails with a negative result. */
#define OK(call) checked(call, #call, __LINE__)
#define REQUIRE(condition) checked((condition) ? 0 : -1, #condition, __LINE__)

/* Fills a buffer with one of three kinds of data, which compress very well, fairly and not at all. */
enum data { CONSTANT, STEPS, NOISE };
static inline void fill(double *values, size_t count, enum data kind) {
  static _Thread_local uint64_t state = 1;
  for (size_t i = 0; i < count; i++) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    values[i] = kind == CONSTANT ? 1 : kind == STEPS ? (double)(state >> 60) : (double)(state >> 11) / 3;
  }
}

int main(int argc, char **argv) {
  for (size_t i = 0; argc == 2 && i < case_count; i++) {
    if (strcmp(argv[1], cases[i].name) != 0) continue;
    cases[i].run();
    return 0;
  }
  fputs("the argument has to name a case\n", stderr);
  return 2;
}
