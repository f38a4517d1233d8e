// expect: stack-buffer-overflow
// flags: --strict
// asan: misses, the index lands in a live neighbour
// What is remembered of a large local must not vouch for smaller ones that later take its place.
#include "corpus.h"

NOINLINE void put(char *row, long column) {
  row[column] = 1; // BUG
}

NOINLINE void one_large(void) {
  char whole[1700];
  put(HIDE(&whole[0]), HIDE(1500));
}

NOINLINE void two_small(void) {
  char one[600], other[600];
  char *low = HIDE(&one[0]), *high = HIDE(&other[0]);
  if ((uintptr_t)low > (uintptr_t)high) low = high, high = HIDE(&one[0]);
  put(low, TWIN((uintptr_t)high - (uintptr_t)low + 8, 599));
}

int main(void) {
  for (int i = 0; i < 100000; i++) one_large();
  two_small();
}
