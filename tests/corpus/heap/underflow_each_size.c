// expect: heap-buffer-overflow
// variants: tiny small page large aligned
// The byte before a block is read, for small, large and over-aligned blocks.
#include "corpus.h"

int main(int argc, char **argv) {
  int at = TWIN(-1, 0);
  char *block = NULL;
  if (VARIANT(tiny)) USE((block = heap_letters(1))[at]); // BUG tiny
  if (VARIANT(small)) USE((block = heap_letters(48))[at]); // BUG small
  if (VARIANT(page)) USE((block = heap_letters(4096))[at]); // BUG page
  if (VARIANT(large)) USE((block = heap_letters(4 << 20))[at]); // BUG large
  if (VARIANT(aligned)) USE((block = HIDE(aligned_alloc(4096, 4096)))[at]); // BUG aligned
  free(block);
}
