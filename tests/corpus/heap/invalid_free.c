// expect: invalid-free
// variants: interior odd large_interior stack global realloc
// free and realloc are given an address that no allocation returned.
#include "corpus.h"

_Alignas(16) char global[64];

int main(int argc, char **argv) {
  _Alignas(16) char local[64];
  char *block = heap_letters(64), *large = heap_letters(4 << 20);
  ESCAPE(local);
  if (VARIANT(interior)) free(HIDE(TWIN(block + 32, NULL))); // BUG interior
  if (VARIANT(odd)) free(HIDE(TWIN(block + 1, NULL))); // BUG odd
  if (VARIANT(large_interior)) free(HIDE(TWIN(large + 4096, NULL))); // BUG large_interior
  if (VARIANT(stack)) free(HIDE(TWIN(&local[0], NULL))); // BUG stack
  if (VARIANT(global)) free(HIDE(TWIN(&global[32], NULL))); // BUG global
  if (VARIANT(realloc)) block = realloc(HIDE(block + TWIN(32, 0)), 128); // BUG realloc
  free(block);
  free(large);
}
