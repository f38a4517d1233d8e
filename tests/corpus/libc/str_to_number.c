// expect: heap-buffer-overflow
// variants: strtol strtoll atoi atol
// A number's digits run to the very end of a block, with no terminator.
#include "corpus.h"

int main(int argc, char **argv) {
  char *digits = heap_letters(4);
  memcpy(digits, TWIN("1234", "123"), 4);
  if (VARIANT(strtol)) USE(strtol(digits, NULL, 10)); // BUG strtol
  if (VARIANT(strtoll)) USE(strtoll(digits, NULL, 10)); // BUG strtoll
  if (VARIANT(atoi)) USE(atoi(digits)); // BUG atoi
  if (VARIANT(atol)) USE(atol(digits)); // BUG atol
  free(digits);
}
