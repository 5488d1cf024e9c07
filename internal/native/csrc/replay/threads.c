/* Replays each recorded thread in a thread of its own, and keeps their order: a call starts once all calls have
 * returned that had returned before it in the program. Calls that overlapped then overlap now. Everything but the calls
 * themselves happens under one lock. */
#include "replay.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct thread {
  pthread_t id;
  pthread_cond_t wake;
  bool has_started;
  /* busy_with is the call that it is in, or NULL. */
  const struct call *busy_with;
} threads[MOST_REPLAYED_THREADS];
static int busy_count;

static struct call next;
static bool has_next;

static bool may_overlap(const struct call *running, const struct call *c) {
  enum { MOST_AGE = KEPT_DEFINITIONS / 4 }; /* the definitions of a running call have to stay */
  return plan.libraries[running->fields[FIELD_LIBRARY]].is_thread_safe && c->start_ns < running->end_ns &&
         c->age - running->age < MOST_AGE;
}

/* A close waits for all running calls, since a rewrite may have moved it. */
static bool may_start(const struct call *c) {
  if (busy_count == 0) return true;
  if (!c->is_timed || c->function->traits & CLOSES || c->function->kind == CLOSES_LIBRARY) return false;
  for (const struct thread *t = threads; t < threads + COUNT(threads); t++)
    if (t->busy_with && !may_overlap(t->busy_with, c)) return false;
  return true;
}

static void *work(void *own);

static void wake_next(void) {
  for (struct thread *t = threads; !has_next && t < threads + COUNT(threads); t++)
    if (t->has_started) pthread_cond_signal(&t->wake);
  if (!has_next || !may_start(&next)) return;
  struct thread *t = &threads[next.fields[FIELD_THREAD]];
  if (t->has_started) {
    pthread_cond_signal(&t->wake);
    return;
  }
  t->has_started = true;
  pthread_cond_init(&t->wake, NULL);
  if (pthread_create(&t->id, NULL, work, t) != 0) fail("cannot start a thread");
}

static void take_next(struct call *c) {
  memcpy(c, &next, offsetof(struct call, fields) + next.count * sizeof *next.fields);
  has_next = false;
}

static bool is_next_in_batch(const struct call *first) {
  return first->fields[FIELD_BATCH] && next.fields[FIELD_BATCH] == first->fields[FIELD_BATCH] &&
         next.function == first->function && first->function->kind == TRANSFERS;
}

static void replay_next(struct thread *own, struct attempt *t) {
  take_next(&t->call);
  note_call(t->call.function->name, t->call.number);
  if (t->call.function->kind >= ADOPTS) {
    make_own_call(&t->call);
    has_next = read_call(&next);
    return;
  }
  use_library(t->call.fields[FIELD_LIBRARY]);
  add_member(t, &t->call);
  while ((has_next = read_call(&next)) && is_next_in_batch(&t->call)) {
    t->call.end_ns = next.end_ns;
    add_member(t, &next);
  }
  prepare_call(t);
  own->busy_with = &t->call;
  busy_count++;
  wake_next();
  pthread_mutex_unlock(&lock);
  make_call(t);
  pthread_mutex_lock(&lock);
  use_library(t->call.fields[FIELD_LIBRARY]);
  finish_call(t);
  own->busy_with = NULL;
  busy_count--;
}

static void *work(void *thread) {
  struct thread *own = thread;
  struct attempt attempt = {0};
  pthread_mutex_lock(&lock);
  while (has_next) {
    if (&threads[next.fields[FIELD_THREAD]] != own || !may_start(&next)) {
      pthread_cond_wait(&own->wake, &lock);
      continue;
    }
    replay_next(own, &attempt);
    note_call(NULL, 0);
    wake_next();
  }
  pthread_mutex_unlock(&lock);
  return NULL;
}

void replay_process(const struct process *p) {
  open_calls(p);
  report_crashes();
  pthread_mutex_lock(&lock);
  has_next = read_call(&next);
  threads[0].has_started = true;
  pthread_cond_init(&threads[0].wake, NULL);
  wake_next();
  pthread_mutex_unlock(&lock);
  work(&threads[0]);
  for (struct thread *t = threads + 1; t < threads + COUNT(threads); t++)
    if (t->has_started) pthread_join(t->id, NULL);
  print_unreplayed();
}
