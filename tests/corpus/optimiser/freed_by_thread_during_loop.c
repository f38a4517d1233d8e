// expect: use-after-free
// levels: -O2
// flags: -pthread
// variants: invariant known signalling
// Another thread frees a block while a loop, which has no call in it, is still using that.
#include "corpus.h"

#include <pthread.h>

// The loops read `stop` plainly. Their store through a char pointer keeps that read inside them.
static long *stop, *block;
static char *started;

#define UNTIL_SEEN_TWICE for (long seen = 0; seen < 2; seen += *until)

NOINLINE void invariant(long *value, long *until, char *out) {
  UNTIL_SEEN_TWICE *out = *value | 1; // BUG invariant
}

NOINLINE void known(long *value, long *until, char *out) {
  if (*value) return;
  UNTIL_SEEN_TWICE *out = *value | 1; // BUG known
}

NOINLINE void signalling(volatile long *value, long *until, char *out) {
  *value = 0;
  UNTIL_SEEN_TWICE *value = 1, *out = 1; // BUG signalling
}

static void *release(void *unused) {
  while (!*(volatile char *)started) {}
  TWIN(free(block), );
  *(volatile long *)stop = 1;
  return unused;
}

int main(int argc, char **argv) {
  static long flags[2];
  stop = HIDE(&flags[0]), started = HIDE((char *)&flags[1]), block = calloc(1, 8);
  pthread_t thread;
  pthread_create(&thread, NULL, release, NULL);
  if (VARIANT(invariant)) invariant(block, stop, started);
  if (VARIANT(known)) known(block, stop, started);
  if (VARIANT(signalling)) signalling(block, stop, started);
  pthread_join(thread, NULL);
  free(block);
}
