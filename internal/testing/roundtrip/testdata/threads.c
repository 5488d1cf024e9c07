/* Threads on a thread-safe HDF5. */
#include <pthread.h>

#include "hdf5_cases.h"

enum { THREADS = 8 };
static hid_t file, shared;
static pthread_barrier_t barrier;

static void side_by_side(void *(*work)(void *)) {
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; i++) REQUIRE(pthread_create(&threads[i], NULL, work, (void *)i) == 0);
  for (size_t i = 0; i < THREADS; i++) REQUIRE(pthread_join(threads[i], NULL) == 0);
}

static void *write_own_part(void *number) {
  for (hsize_t i = 0; i < 10; i++) {
    hid_t part = block_of(shared, DIMS((size_t)number * 100 + i * 10), DIMS(10));
    OK(H5Dwrite(shared, DOUBLE, line_of(10), part, DEFAULT, values));
  }
  return NULL;
}

CASE(one_dataset, "quick") {
  shared = new_vector(file = new_file("a.h5"), "x");
  side_by_side(write_own_part);
  READ(shared, DOUBLE, values);
  finish(shared, file);
}

static void *write_own_dataset(void *number) {
  double own[N];
  char name[] = {'x', '0' + (size_t)number, 0};
  hid_t x = new_dataset(file, name, DOUBLE, line_of(N), deflated_chunks_of(1, DIMS(N)));
  fill(own, N, (size_t)number % 3);
  WRITE(x, DOUBLE, own);
  OK(H5Dclose(x));
  return NULL;
}

CASE(a_dataset_each, "") {
  file = new_file("a.h5");
  side_by_side(write_own_dataset);
  OK(H5Fclose(file));
}

static void *write_own_file(void *number) {
  char name[] = {'0' + (size_t)number, '.', 'h', '5', 0};
  hid_t own = new_file(name), x = new_vector(own, "x");
  WRITE(x, DOUBLE, values);
  finish(x, own);
  return NULL;
}

CASE(a_file_each, "") {
  OK(H5Fclose(new_file("a.h5")));
  side_by_side(write_own_file);
}

/* Each step needs the one before it, which another thread has made. */
static void *take_turns(void *number) {
  for (size_t step = 0; step < 3 * THREADS; step++) {
    if (step % THREADS == (size_t)number) {
      hid_t inner = new_group(shared, "g");
      OK(H5Gclose(shared));
      shared = inner;
    }
    pthread_barrier_wait(&barrier);
  }
  return NULL;
}

CASE(identifiers_handed_on, "") {
  shared = new_group(file = new_file("a.h5"), "g");
  REQUIRE(pthread_barrier_init(&barrier, NULL, THREADS) == 0);
  side_by_side(take_turns);
  OK(H5Gclose(shared));
  OK(H5Fclose(file));
}

CASE(many_short_threads, "") {
  shared = new_vector(file = new_file("a.h5"), "x");
  for (int round = 0; round < 10; round++) side_by_side(write_own_part);
  finish(shared, file);
}
