// expect: heap-buffer-overflow
// A merged group reaches below its base pointer, and that access is the bad one.
#include "corpus.h"

NOINLINE void inspect(const char *cursor) {
  USE(cursor[0]);
  USE(cursor[5]);
  USE(cursor[-3]); // BUG
  USE(cursor[2]);
}

int main(void) {
  char *block = heap_letters(16);
  inspect(block + TWIN(2, 3));
  free(block);
}
