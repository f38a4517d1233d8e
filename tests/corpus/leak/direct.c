// expect: memory-leak
// variants: malloc calloc realloc aligned strdup large empty
// The only pointer to a block is dropped, for each way of allocating one.
#include "corpus.h"

#define DROP(block) TWIN(ESCAPE, free)(HIDE(block))

NOINLINE void lose(int argc, char **argv) {
  if (VARIANT(malloc)) DROP(malloc(24)); // BUG malloc
  if (VARIANT(calloc)) DROP(calloc(3, 8)); // BUG calloc
  if (VARIANT(realloc)) DROP(realloc(heap_letters(8), 200)); // BUG realloc
  if (VARIANT(aligned)) DROP(aligned_alloc(256, 256)); // BUG aligned
  if (VARIANT(strdup)) DROP(strdup(argv[1])); // BUG strdup
  if (VARIANT(large)) DROP(malloc(4 << 20)); // BUG large
  if (VARIANT(empty)) DROP(malloc(0)); // BUG empty
  USE(argc); // keeps the last allocation from being a tail call
}

int main(int argc, char **argv) {
  lose(argc, argv);
  forget();
}
