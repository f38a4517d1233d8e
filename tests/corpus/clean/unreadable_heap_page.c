// expect: clean
// asan: false alarm, its leak check crashes on the protected page
// Scans skip a guard page inside a live block, and still see the pointer that follows it.
#include "corpus.h"

#include <sys/mman.h>
#include <unistd.h>

char *volatile guarded;

NOINLINE void build(void) {
  size_t page = getpagesize();
  guarded = aligned_alloc(page, 3 * page);
  *(void **)(guarded + 2 * page) = malloc(40);
  CHECK(mprotect(guarded + page, page, PROT_NONE) == 0);
}

int main(void) {
  build();
  forget();
  churn(1000, 64 << 10);
}
