// expect: clean
// Programs keep hashes, tags and error codes in pointers, which are no addresses either.
#include "corpus.h"

int main(void) {
  void *volatile kept;
  uint64_t hash = 1;
  for (int i = 0; i < 3000000; i++) {
    hash = hash * 6364136223846793005 + 1442695040888963407;
    kept = (void *)(i % 4 ? hash : (uint64_t)-i);
    if (kept == (void *)8) USE(1);
  }
  for (int byte = 0; byte < 256; byte++) {
    kept = (void *)(byte * 0x0101010101010101U);
    if (kept == (void *)8) USE(1);
  }
}
