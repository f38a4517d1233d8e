// expect: heap-buffer-overflow
// A narrow access does not vouch for a wider one at the same address.
#include "corpus.h"

NOINLINE void inspect(const void *cell) {
  USE(*(const char *)cell);
  USE(*(const long *)cell > 0); // BUG
}

int main(void) {
  char *block = heap_letters(TWIN(7, 8));
  inspect(block);
  free(block);
}
