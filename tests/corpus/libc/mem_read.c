// expect: heap-buffer-overflow
// variants: memcmp memcmp_second bcmp memchr memrchr memmem memmem_needle
// A mem function reads one byte more than the block holds.
#include "corpus.h"

int main(int argc, char **argv) {
  char *block = heap_letters(TWIN(19, 20)), *other = heap_letters(64);
  size_t n = HIDE(20);
  if (VARIANT(memcmp)) USE(memcmp(block, other, n)); // BUG memcmp
  if (VARIANT(memcmp_second)) USE(memcmp(other, block, n)); // BUG memcmp_second
  if (VARIANT(bcmp)) USE(bcmp(block, other, n)); // BUG bcmp
  if (VARIANT(memchr)) USE(memchr(block, 'z', n)); // BUG memchr
  if (VARIANT(memrchr)) USE(memrchr(block, 'z', n)); // BUG memrchr
  if (VARIANT(memmem)) USE(memmem(block, n, "zz", 2)); // BUG memmem
  if (VARIANT(memmem_needle)) USE(memmem(other, 64, block, n)); // BUG memmem_needle
  free(block);
  free(other);
}
