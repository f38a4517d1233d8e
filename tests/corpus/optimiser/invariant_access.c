// expect: heap-buffer-overflow
// variants: always sometimes
// An access that is the same in every iteration is out of bounds.
#include "corpus.h"

// Volatile, because a load that the optimiser itself hoists loses its line.
NOINLINE void always(const volatile char *limit, int count) {
  for (int i = 0; i < count; i++) USE(i < *limit); // BUG always
}

NOINLINE void sometimes(const char *limit, int count, int when) {
  for (int i = 0; i < count; i++)
    if (i == when) USE(*limit); // BUG sometimes
}

int main(int argc, char **argv) {
  char *block = heap_letters(12);
  if (VARIANT(always)) always(block + TWIN(12, 11), HIDE(50));
  if (VARIANT(sometimes)) sometimes(block + TWIN(12, 11), HIDE(50), HIDE(40));
  free(block);
}
