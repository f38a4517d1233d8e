/* Blocks that one thread allocates and another frees. */
#include "bench.h"
#include <pthread.h>
#include <semaphore.h>

enum { BATCHES = 4000, BATCH = 1000, QUEUE = 8 };
static uint64_t *queue[QUEUE][BATCH];
static sem_t filled, emptied;

static void *consume(void *unused) {
  for (int batch = 0; batch < BATCHES; batch++) {
    sem_wait(&filled);
    for (int i = 0; i < BATCH; i++) {
      sum_int(*queue[batch % QUEUE][i]);
      free(queue[batch % QUEUE][i]);
    }
    sem_post(&emptied);
  }
  return unused;
}

int main(void) {
  pthread_t consumer;
  CHECK(!sem_init(&filled, 0, 0) && !sem_init(&emptied, 0, QUEUE));
  CHECK(!pthread_create(&consumer, NULL, consume, NULL));
  for (int batch = 0; batch < BATCHES; batch++) {
    sem_wait(&emptied);
    for (int i = 0; i < BATCH; i++) {
      uint64_t *block = queue[batch % QUEUE][i] = malloc(8 + rnd(200));
      CHECK(block);
      *block = rnd(1000);
    }
    sem_post(&filled);
  }
  pthread_join(consumer, NULL);
  return sum_print();
}
