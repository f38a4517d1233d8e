// Built without checks, so that it is the same under every tool.
#define _GNU_SOURCE
#include "mutant.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int chosen = -1;
static const char *reached_log; // lists the mutants that a run reaches
static bool is_logged[1 << 16];

static _Thread_local bool drops_next;
static _Thread_local pthread_mutex_t *dropped;

// Build tools and shells run the tests, and would take far longer under it than the tests do.
static void start_again_under_valgrind(int count, char **arguments, const char *log) {
  char **words = calloc(count + 4, sizeof *words);
  words[0] = "valgrind";
  words[1] = "--error-exitcode=1";
  asprintf(&words[2], "--log-file=%s", log);
  memcpy(words + 3, arguments, count * sizeof *words);
  unsetenv("MUTANT_VALGRIND_LOG");
  execvp(*words, words);
  abort();
}

__attribute__((constructor)) static void start(int count, char **arguments) {
  if (getenv("MUTANT_VALGRIND_LOG"))
    start_again_under_valgrind(count, arguments, getenv("MUTANT_VALGRIND_LOG"));
  chosen = getenv("MUTANT") ? atoi(getenv("MUTANT")) : -1;
  reached_log = getenv("MUTANT_LOG");
}

int mutant_is(int number) {
  if (reached_log && !__atomic_exchange_n(&is_logged[number], true, __ATOMIC_RELAXED)) {
    FILE *log = fopen(reached_log, "a");
    fprintf(log, "%d\n", number);
    fclose(log);
  }
  return number == chosen;
}

int mutant_drops_lock(int number) {
  drops_next |= mutant_is(number);
  return 0;
}

int mutant_mutex_lock(pthread_mutex_t *mutex) {
  if (!drops_next)
    return pthread_mutex_lock(mutex);
  drops_next = false;
  dropped = mutex;
  return 0;
}

int mutant_mutex_unlock(pthread_mutex_t *mutex) {
  if (dropped != mutex)
    return pthread_mutex_unlock(mutex);
  dropped = NULL;
  return 0;
}

// A wait needs the lock after all.
static pthread_mutex_t *held(pthread_mutex_t *mutex) {
  if (dropped == mutex) {
    dropped = NULL;
    pthread_mutex_lock(mutex);
  }
  return mutex;
}

int mutant_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
  return pthread_cond_wait(condition, held(mutex));
}

int mutant_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                          const struct timespec *until) {
  return pthread_cond_timedwait(condition, held(mutex), until);
}
