// expect: use-after-free
// asan: misses, the block has left its quarantine and is in use again
// A stale pointer in a global is used after 400 MB of frees and many allocations of its size.
#include "corpus.h"

enum { SIZE = 200, KEPT = 4096 };
char *volatile stale, *volatile kept[KEPT];

int main(void) {
  stale = malloc(SIZE);
  TWIN(free(stale), );
  churn(6400, 64 << 10);
  for (int i = 0; i < KEPT; i++) kept[i] = malloc(SIZE);
  stale[0] = 1; // BUG
  for (int i = 0; i < KEPT; i++) free(kept[i]);
}
