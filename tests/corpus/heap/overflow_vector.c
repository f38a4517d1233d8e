// expect: heap-buffer-overflow
// variants: load16 store16 load32 store64
// Only the last byte of a vector access lies outside the block.
#include "corpus.h"

typedef char bytes16 __attribute__((vector_size(16), aligned(1)));
typedef char bytes32 __attribute__((vector_size(32), aligned(1)));
typedef char bytes64 __attribute__((vector_size(64), aligned(1)));
bytes16 narrow;
bytes32 wide;
bytes64 widest;

int main(int argc, char **argv) {
  char *block = heap_letters(100), *end = block + TWIN(101, 100);
  if (VARIANT(load16)) narrow = *(bytes16 *)(end - 16); // BUG load16
  if (VARIANT(store16)) *(bytes16 *)(end - 16) = narrow; // BUG store16
  if (VARIANT(load32)) wide = *(bytes32 *)(end - 32); // BUG load32
  if (VARIANT(store64)) *(bytes64 *)(end - 64) = widest; // BUG store64
  ESCAPE(block);
  free(block);
}
