// expect: use-after-free
// An access is repeated in a handler, after a callee freed the block and threw.
#include "corpus.h"

NOINLINE void discard(char *block) {
  TWIN(delete[] block, );
  throw 1;
}

int main() {
  char *block = HIDE(new char[16]());
  USE(block[3]);
  try {
    discard(HIDE(block));
  } catch (int) {
    USE(block[3]); // BUG
  }
  delete[] block;
}
