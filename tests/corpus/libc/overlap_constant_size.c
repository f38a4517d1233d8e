// expect: param-overlap
// A copy of a small constant size overlaps, though it is short enough to be checked inline.
#include "corpus.h"

int main(void) {
  char *block = heap_letters(64);
  memcpy(HIDE(block + TWIN(23, 24)), block, 24); // BUG
  ESCAPE(block);
  free(block);
}
