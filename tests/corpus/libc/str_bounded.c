// expect: heap-buffer-overflow
// flags: -lbsd
// variants: strlcpy strlcat strlcpy_source
// asan: misses, it does not intercept these functions on Linux
// strlcpy and strlcat are told too large a size, or measure a source that has no terminator.
#include "corpus.h"

#include <bsd/string.h>

int main(int argc, char **argv) {
  char *block = heap_letters(TWIN(9, 10)), *text = heap_letters(20);
  block[2] = 0, text[19] = TWIN('a', 0);
  if (VARIANT(strlcpy)) USE(strlcpy(block, "123456789abc", HIDE(10))); // BUG strlcpy
  if (VARIANT(strlcat)) USE(strlcat(block, "123456789abc", HIDE(10))); // BUG strlcat
  if (VARIANT(strlcpy_source)) USE(strlcpy(block, text, HIDE(4))); // BUG strlcpy_source
  free(block);
  free(text);
}
