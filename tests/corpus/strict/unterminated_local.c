// expect: stack-buffer-overflow
// flags: --strict
// asan: misses, the unwritten byte happens to be zero
// A string in a local ends in a byte that was never written.
#include "corpus.h"

NOINLINE void measure(void) {
  char name[16];
  memset(name, 'a', HIDE(15));
  TWIN(, name[15] = 0);
  USE(strlen(name)); // BUG
}

int main(void) {
  scrub_stack();
  measure();
}
