// expect: heap-buffer-overflow
// variants: set copy_to copy_from move set_n copy_to_n copy_from_n move_n assign long_set
// Memory intrinsics of constant and of variable size run one byte past a block.
#include "corpus.h"

struct record {
  char bytes[24];
} other;

int main(int argc, char **argv) {
  char *block = heap_letters(TWIN(23, 24)), *big = heap_letters(TWIN(99999, 100000));
  size_t n = HIDE(24);
  if (VARIANT(set)) memset(block, 0, 24); // BUG set
  if (VARIANT(copy_to)) memcpy(block, &other, 24); // BUG copy_to
  if (VARIANT(copy_from)) memcpy(&other, block, 24); // BUG copy_from
  if (VARIANT(move)) memmove(block + 1, block, 23); // BUG move
  if (VARIANT(set_n)) memset(block, 0, n); // BUG set_n
  if (VARIANT(copy_to_n)) memcpy(block, &other, n); // BUG copy_to_n
  if (VARIANT(copy_from_n)) memcpy(&other, block, n); // BUG copy_from_n
  if (VARIANT(move_n)) memmove(block, block + 1, n - 1); // BUG move_n
  if (VARIANT(assign)) *(struct record *)block = other; // BUG assign
  if (VARIANT(long_set)) memset(big, 0, 100000); // BUG long_set
  ESCAPE(block), ESCAPE(big);
  free(block);
  free(big);
}
