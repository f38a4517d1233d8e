// expect: use-after-free
// asan: misses at -O2, it does not intercept __memcpy_chk
// With _FORTIFY_SOURCE a copy from a freed block becomes a call to __memcpy_chk.
#undef _FORTIFY_SOURCE
#ifdef __OPTIMIZE__
#define _FORTIFY_SOURCE 2
#endif
#include "corpus.h"

int main(void) {
  char copy[64], *message = HIDE(calloc(24, 1));
  TWIN(free(HIDE(message)), );
  memcpy(copy, message, HIDE(24)); // BUG
  USE(copy[20]);
  TWIN(, free(message));
}
