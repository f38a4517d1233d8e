// expect: heap-buffer-overflow
// An unaligned store starts one byte before a block and ends inside it.
#include "corpus.h"

struct __attribute__((packed)) stamp {
  uint64_t ticks;
};

int main(void) {
  char *block = heap_letters(32);
  ((struct stamp *)(block + TWIN(-1, 1)))->ticks = 1; // BUG
  ESCAPE(block);
  free(block);
}
