// expect: heap-buffer-overflow
// asan: misses, it checks only the granule in which the load starts
// A four-byte load through a cast pointer starts inside a block and ends two bytes past it.
#include "corpus.h"

NOINLINE uint32_t word_at(const unsigned char *packet, int offset) {
  return *(const uint32_t *)(packet + offset); // BUG
}

int main(void) {
  unsigned char *packet = HIDE(calloc(16, 1));
  HIDE(word_at(packet, HIDE(TWIN(14, 11))));
  free(packet);
}
