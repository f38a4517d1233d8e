// A loop that has been recorded is recorded again in a later epoch.
#include "races.h"

#include <semaphore.h>

long table[500];
static sem_t passed;

NOINLINE static void sum(long *from, long count) {
  long total = 0;
  for (long i = 0; i < count; i++) total += from[i]; // RACE
  keep(total);
}

static void reader(void) {
  sum(table, 500), sum(table, 500);
  sem_post(&passed);
  if (RACY) sum(table, 500);
  next_turn();
}

static void writer(void) {
  wait_turn(1), sem_wait(&passed);
  table[499] = 1; // RACE
}

int main(void) { together(reader, writer); }
