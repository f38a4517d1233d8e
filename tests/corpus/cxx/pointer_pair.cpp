// expect: invalid-pointer-pair
// flags: -fsanitize=pointer-compare,pointer-subtract
// options: detect_invalid_pointer_pairs=2
// variants: heap far local global null past
// levels: -O0
// Pointers into different objects are ordered or subtracted.
#include "corpus.h"

char first[5000], second[8];

int main(int argc, char **argv) {
  char *block = heap_letters(5000), *other = heap_letters(8), local[8], next[8];
  if (VARIANT(heap))
    USE(block < TWIN(other, block + 8)); // BUG heap
  else if (VARIANT(far))
    USE(TWIN(local, block + 5000) - block); // BUG far
  else if (VARIANT(local))
    USE(HIDE(&local[0]) >= TWIN(next, local + 8)); // BUG local
  else if (VARIANT(global))
    USE(HIDE(&first[0]) - TWIN(second, (first + 5000))); // BUG global
  else if (VARIANT(null))
    USE(block > TWIN(HIDE((char *)0), block)); // BUG null
  else
    USE(other < other + TWIN(9, 8)); // BUG past
  USE((uintptr_t)block - (uintptr_t)other);
  free(block);
  free(other);
}
