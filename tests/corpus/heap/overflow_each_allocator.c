// expect: heap-buffer-overflow
// variants: calloc grown shrunk reallocarray aligned_alloc memalign posix_memalign valloc pvalloc
// Each allocator entry gives a block that ends exactly where it was asked to.
#include "corpus.h"

#include <malloc.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int end = TWIN(64, 63), page_end = getpagesize() - TWIN(0, 1);
  char *p = NULL;
  if (VARIANT(calloc)) (p = HIDE(calloc(8, 8)))[end] = 1; // BUG calloc
  if (VARIANT(grown)) (p = HIDE(realloc(heap_letters(60), 64)))[end] = 1; // BUG grown
  if (VARIANT(shrunk)) (p = HIDE(realloc(heap_letters(70), 64)))[end] = 1; // BUG shrunk
  if (VARIANT(reallocarray)) (p = HIDE(reallocarray(NULL, 8, 8)))[end] = 1; // BUG reallocarray
  if (VARIANT(aligned_alloc)) (p = HIDE(aligned_alloc(64, 64)))[end] = 1; // BUG aligned_alloc
  if (VARIANT(memalign)) (p = HIDE(memalign(256, 64)))[end] = 1; // BUG memalign
  if (VARIANT(posix_memalign)) {
    void *block;
    CHECK(posix_memalign(&block, 128, 64) == 0);
    (p = HIDE(block))[end] = 1; // BUG posix_memalign
  }
  if (VARIANT(valloc)) (p = HIDE(valloc(64)))[end] = 1; // BUG valloc
  if (VARIANT(pvalloc)) (p = HIDE(pvalloc(64)))[page_end] = 1; // BUG pvalloc
  ESCAPE(p);
  free(p);
}
