// expect: allocation-too-big
// options: allocator_may_return_null=0
// variants: malloc calloc realloc aligned_alloc
// An impossible size is a finding once the allocator may not return NULL.
#include "corpus.h"

int main(int argc, char **argv) {
  size_t size = HIDE((size_t)TWIN(1ULL << 62, 64));
  void *block = NULL;
  if (VARIANT(malloc)) block = malloc(size); // BUG malloc
  if (VARIANT(calloc)) block = calloc(size, 16); // BUG calloc
  if (VARIANT(realloc)) block = realloc(heap_letters(8), size); // BUG realloc
  if (VARIANT(aligned_alloc)) block = aligned_alloc(64, size); // BUG aligned_alloc
  free(HIDE(block));
}
