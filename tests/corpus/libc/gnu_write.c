// expect: heap-buffer-overflow
// flags: -fno-builtin
// variants: mempcpy memccpy explicit_bzero stpcpy stpncpy
// asan: misses, it does not intercept these functions
// A less common copying function writes one byte more than the block holds.
#include "corpus.h"

int main(int argc, char **argv) {
  char *block = heap_letters(TWIN(9, 10)), *nine = heap_string("123456789");
  if (VARIANT(mempcpy)) USE(mempcpy(block, nine, 10)); // BUG mempcpy
  if (VARIANT(memccpy)) USE(memccpy(block, nine, 0, 100)); // BUG memccpy
  if (VARIANT(explicit_bzero)) explicit_bzero(block, 10); // BUG explicit_bzero
  if (VARIANT(stpcpy)) USE(stpcpy(block, nine)); // BUG stpcpy
  if (VARIANT(stpncpy)) USE(stpncpy(block, nine, 10)); // BUG stpncpy
  free(block);
  free(nine);
}
