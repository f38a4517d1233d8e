// expect: use-after-free
// variants: first last write atomic copy large
// Every part of a freed block is out of bounds, to every kind of access.
#include "corpus.h"

char copy[100];

int main(int argc, char **argv) {
  char *block = heap_letters(100), *large = heap_letters(4 << 20);
  TWIN((free(HIDE(block)), free(HIDE(large))), );
  if (VARIANT(first)) USE(block[0]); // BUG first
  if (VARIANT(last)) USE(block[99]); // BUG last
  if (VARIANT(write)) block[50] = 1; // BUG write
  if (VARIANT(atomic)) __atomic_fetch_add((int *)block, 1, __ATOMIC_RELAXED); // BUG atomic
  if (VARIANT(copy)) memcpy(copy, block, sizeof copy); // BUG copy
  if (VARIANT(large)) USE(large[2 << 20]); // BUG large
  TWIN(, (free(block), free(large)));
}
