// expect: heap-buffer-overflow
// variants: 1 7 8 13 16 255 256 4096 65536 1048576 33554433
// The byte after a block is written, for sizes from one byte to many megabytes.
#include "corpus.h"

int main(int argc, char **argv) {
  size_t size = strtoul(argv[1], NULL, 10);
  char *block = HIDE(malloc(size)), *edge = block + TWIN(size, size - 1);
  if (VARIANT(1)) *edge = 1; // BUG 1
  if (VARIANT(7)) *edge = 1; // BUG 7
  if (VARIANT(8)) *edge = 1; // BUG 8
  if (VARIANT(13)) *edge = 1; // BUG 13
  if (VARIANT(16)) *edge = 1; // BUG 16
  if (VARIANT(255)) *edge = 1; // BUG 255
  if (VARIANT(256)) *edge = 1; // BUG 256
  if (VARIANT(4096)) *edge = 1; // BUG 4096
  if (VARIANT(65536)) *edge = 1; // BUG 65536
  if (VARIANT(1048576)) *edge = 1; // BUG 1048576
  if (VARIANT(33554433)) *edge = 1; // BUG 33554433
  ESCAPE(block);
  free(block);
}
