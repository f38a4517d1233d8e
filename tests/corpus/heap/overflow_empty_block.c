// expect: heap-buffer-overflow
// A block of no bytes has no first byte.
#include "corpus.h"

int main(void) {
  char *block = HIDE(malloc(TWIN(0, 1)));
  block[0] = 1; // BUG
  ESCAPE(block);
  free(block);
}
