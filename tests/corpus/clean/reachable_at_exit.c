// expect: clean
// flags: -pthread
// Blocks held by thread-local variables, keys, libc, a long chain or exit's caller have not leaked.
#include "corpus.h"

#include <locale.h>
#include <pthread.h>
#include <time.h>

static _Thread_local char *volatile per_thread;
static void *volatile chain, *volatile empty, *volatile freed_late;

__attribute__((destructor)) static void release(void) { free(freed_late); }

NOINLINE void allocate(void) {
  per_thread = malloc(8);
  empty = malloc(0);
  freed_late = malloc(8);
  for (int i = 0; i < 40; i++) { // glibc keeps the values of later keys in a block of its own
    pthread_key_t key;
    pthread_key_create(&key, NULL);
    pthread_setspecific(key, malloc(8));
  }
  for (int i = 0; i < 200000; i++) {
    void **link = malloc(sizeof *link);
    *link = chain;
    chain = link;
  }
  putenv(strdup("CORPUS_PUT=1"));
  setenv("CORPUS_SET", "1", 1);
  setvbuf(stdout, malloc(100), _IOFBF, 100);
  setlocale(LC_ALL, "C.UTF-8");
  USE(localtime(&(time_t){0}));
  USE(fopen("/dev/null", "r"));
}

int main(void) {
  char *volatile on_stack = malloc(8);
  allocate();
  forget();
  exit(on_stack == NULL);
}
