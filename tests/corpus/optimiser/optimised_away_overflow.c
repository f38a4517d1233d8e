// expect: heap-buffer-overflow
// asan: misses at -O2, the block and its stores are deleted before it instruments
// An off-by-one store goes to a block that the optimiser could remove altogether.
#include "corpus.h"

int main(void) {
  int *squares = malloc(TWIN(6, 7) * sizeof(int));
  for (int i = 0; i <= 6; i++) {
    squares[i] = i * i; // BUG
  }
  int last = squares[5];
  free(squares);
  return last != 25;
}
