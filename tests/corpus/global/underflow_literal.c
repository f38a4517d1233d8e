// expect: global-buffer-overflow
// The byte before a string literal is read.
#include "corpus.h"

int main(void) {
  ESCAPE("an earlier literal");
  USE(HIDE(&"four"[0])[TWIN(-1, 0)]); // BUG
}
