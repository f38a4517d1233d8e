// expect: use-after-free
// flags: -pthread
// An access is repeated after another thread has freed the block behind a mutex.
#include "corpus.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int done;

static void *release(void *block) {
  pthread_mutex_lock(&lock);
  TWIN(free(block), );
  done = 1;
  pthread_mutex_unlock(&lock);
  return NULL;
}

int main(void) {
  char *block = heap_letters(16);
  pthread_t thread;
  pthread_mutex_lock(&lock);
  pthread_create(&thread, NULL, release, block);
  USE(block[3]);
  while (!done) {
    pthread_mutex_unlock(&lock);
    pthread_mutex_lock(&lock);
  }
  USE(block[3]); // BUG
  pthread_mutex_unlock(&lock);
  pthread_join(thread, NULL);
  free(block);
}
