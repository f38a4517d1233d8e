// expect: use-after-free
// variants: heap mapping thread_local interior
// asan: misses, the block has left its quarantine and is in use again
// The only pointer to a freed block waits out 400 MB of frees somewhere other than a plain global.
#include "corpus.h"

#include <sys/mman.h>

enum { SIZE = 200, KEPT = 4096 };
char *volatile kept[KEPT], *inside;
_Thread_local char *per_thread;

NOINLINE void plant(char *volatile *slot, int offset) {
  char *block = heap_letters(SIZE);
  *slot = block + offset;
  TWIN(free(block), kept[0] = block);
}

NOINLINE char *stale_in(char *volatile *slot, int offset) {
  plant(slot, offset);
  forget();
  churn(6400, 64 << 10);
  for (int i = 1; i < KEPT; i++) kept[i] = malloc(SIZE);
  return *slot;
}

int main(int argc, char **argv) {
  char **heap = malloc(sizeof *heap);
  char **mapping = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (VARIANT(heap)) USE(*stale_in(heap, 0)); // BUG heap
  if (VARIANT(mapping)) USE(*stale_in(mapping, 0)); // BUG mapping
  if (VARIANT(thread_local)) USE(*stale_in(&per_thread, 0)); // BUG thread_local
  if (VARIANT(interior)) USE(*stale_in(&inside, SIZE - 1)); // BUG interior
  for (int i = 0; i < KEPT; i++) free(kept[i]);
  free(heap);
}
