// expect: use-after-free
// variants: invariant indexed
// A loop frees its block part of the way through, so no check can move in front of it.
#include "corpus.h"

NOINLINE void invariant(char *block, int count, int last) {
  for (int i = 0; i < count; i++) {
    USE(block[3]); // BUG invariant
    if (i == last) free(block);
  }
}

NOINLINE void indexed(char *block, int count, int last) {
  for (int i = 0; i < count; i++) {
    USE(block[i]); // BUG indexed
    if (i == last) free(block);
  }
}

int main(int argc, char **argv) {
  if (VARIANT(invariant)) invariant(heap_letters(16), HIDE(16), HIDE(TWIN(9, 15)));
  if (VARIANT(indexed)) indexed(heap_letters(16), HIDE(16), HIDE(TWIN(9, 15)));
}
