// expect: use-after-poison
// address only: it poisons memory
// A pool allocator that uses the public poisoning macros under the usual feature test is checked.
#include "corpus.h"

#if __has_feature(address_sanitizer) || defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(p, n) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(p, n) ((void)0)
#endif

int main(void) {
  char *pool = HIDE(malloc(256));
  ASAN_POISON_MEMORY_REGION(pool, 256);
  volatile char *cell = pool + 64;
  ASAN_UNPOISON_MEMORY_REGION((char *)cell, 32);
  cell[0] = 1;
  ASAN_POISON_MEMORY_REGION((char *)cell, TWIN(32, 0));
  cell[1] = 2; // BUG
  free(pool);
}
