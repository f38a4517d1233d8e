// expect: stack-buffer-overflow
// flags: --strict
// asan: misses at -O2, the array and its stores are deleted before it instruments
// An overflow of a local that is never read again is kept.
#include "corpus.h"

int main(void) {
  int squares[TWIN(6, 7)] __attribute__((unused));
  for (int i = 0; i <= 6; i++) {
    squares[i] = i * i; // BUG
  }
}
