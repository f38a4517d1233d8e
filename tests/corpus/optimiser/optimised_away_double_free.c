// expect: double-free
// asan: misses at -O2, the allocation and both frees are deleted before it instruments
// A block that is never used is freed twice.
#include "corpus.h"

int main(void) {
  char *block = malloc(8);
  free(block);
  free(TWIN(block, NULL)); // BUG
}
