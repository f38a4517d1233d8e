// expect: heap-buffer-overflow
// flags: --strict
// variants: memcpy memcpy_source memmove memset
// asan: misses, the whole range lies in valid memory
// The offset of a copy jumps the red zone into a live neighbouring block.
#include "corpus.h"

char other[16];

int main(int argc, char **argv) {
  char *first = heap_letters(48), *second = heap_letters(48);
  long far = HIDE(TWIN((intptr_t)second - (intptr_t)first, 32));
  if (VARIANT(memcpy)) memcpy(first + far, other, 16); // BUG memcpy
  if (VARIANT(memcpy_source)) memcpy(other, first + far, HIDE(16)); // BUG memcpy_source
  if (VARIANT(memmove)) memmove(first + far, first, HIDE(16)); // BUG memmove
  if (VARIANT(memset)) memset(first + far, 0, 16); // BUG memset
  ESCAPE(first);
  free(first);
  free(second);
}
