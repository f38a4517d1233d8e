// expect: clean
// Every allocator entry honours its alignment, and malloc suits any type.
#include "corpus.h"

#include <malloc.h>
#include <unistd.h>

static void check_and_free(void *block, size_t alignment, size_t size) {
  CHECK(HIDE(block) && (uintptr_t)HIDE(block) % alignment == 0);
  memset(block, 1, size);
  ESCAPE(block);
  free(block);
}

int main(void) {
  for (size_t size = 16; size < 300; size++) check_and_free(malloc(size), 16, size);
  for (size_t alignment = sizeof(void *); alignment <= 2 << 20; alignment *= 2) {
    void *block;
    CHECK(posix_memalign(&block, alignment, 100) == 0);
    check_and_free(block, alignment, 100);
    check_and_free(memalign(alignment, alignment + 1), alignment, alignment + 1);
    check_and_free(aligned_alloc(alignment, alignment), alignment, alignment);
    check_and_free(realloc(memalign(alignment, 1), 100), 16, 100);
  }
  check_and_free(valloc(1), getpagesize(), 1);
  check_and_free(pvalloc(1), getpagesize(), getpagesize());
}
