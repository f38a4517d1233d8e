// expect: heap-buffer-overflow
// An access in an arm that was not taken does not vouch for the same access after the branch.
#include "corpus.h"

NOINLINE void update(char *text, int verbose) {
  if (verbose) USE(text[20]);
  text[20] = 0; // BUG
}

int main(void) {
  char *text = heap_letters(TWIN(20, 21));
  update(text, HIDE(0));
  free(text);
}
