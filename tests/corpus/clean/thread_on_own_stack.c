// expect: clean
// flags: -pthread
// A thread's stack and thread-local variables lie in a block that is later reused as data.
#include "corpus.h"

#include <pthread.h>

enum { STACK = 1 << 20 };
_Thread_local char name[13];

static void *work(void *unused) {
  char local[100];
  ESCAPE(local), ESCAPE(name);
  pthread_exit(NULL);
}

int main(void) {
  char *stack = aligned_alloc(4096, STACK);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack, STACK);
  pthread_t thread;
  CHECK(pthread_create(&thread, &attributes, work, NULL) == 0);
  pthread_join(thread, NULL);
  pthread_attr_destroy(&attributes);
  memset(HIDE(stack), 0, STACK);
  ESCAPE(stack);
  free(stack);
}
