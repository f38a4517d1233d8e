// expect: heap-buffer-overflow
// A range starts in one live block and ends in another, so only its middle is bad.
#include "corpus.h"

int main(void) {
  char *first = heap_letters(64), *second = heap_letters(64);
  uintptr_t a = (uintptr_t)first, b = (uintptr_t)second;
  size_t span = a < b ? b - a : a - b;
  USE(span);
  memset(a < b ? first : second, 0, TWIN(span + 64, 64)); // BUG
  ESCAPE(first), ESCAPE(second);
  free(first);
  free(second);
}
