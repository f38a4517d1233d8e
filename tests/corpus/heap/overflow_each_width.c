// expect: heap-buffer-overflow
// variants: load1 load2 load4 load8 load16 store1 store2 store4 store8 store16 double
// A load or store of each width touches the element after a block's last.
#include "corpus.h"

int main(int argc, char **argv) {
  void *block = heap_letters(TWIN(32, 48));
  if (VARIANT(load1)) USE(((uint8_t *)block)[32]); // BUG load1
  if (VARIANT(load2)) HIDE(((uint16_t *)block)[16]); // BUG load2
  if (VARIANT(load4)) HIDE(((uint32_t *)block)[8]); // BUG load4
  if (VARIANT(load8)) HIDE(((uint64_t *)block)[4]); // BUG load8
  if (VARIANT(load16)) USE(((__int128 *)block)[2] == 1); // BUG load16
  if (VARIANT(store1)) ((uint8_t *)block)[32] = 1; // BUG store1
  if (VARIANT(store2)) ((uint16_t *)block)[16] = 1; // BUG store2
  if (VARIANT(store4)) ((uint32_t *)block)[8] = 1; // BUG store4
  if (VARIANT(store8)) ((uint64_t *)block)[4] = 1; // BUG store8
  if (VARIANT(store16)) ((__int128 *)block)[2] = 1; // BUG store16
  if (VARIANT(double)) ((double *)block)[4] = 0.5; // BUG double
  ESCAPE(block);
  free(block);
}
