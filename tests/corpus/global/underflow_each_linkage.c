// expect: global-buffer-overflow
// variants: internal zeroed constant
// asan: misses, it pads globals only at their end
// The byte before a global is read through a pointer, for each way of defining one.
#include "corpus.h"

static char internal[16] = "internal";
char zeroed[7];
const char constant[32] = "constant";

int main(int argc, char **argv) {
  int at = TWIN(-1, 0);
  if (VARIANT(internal)) USE(HIDE(&internal[0])[at]); // BUG internal
  if (VARIANT(zeroed)) USE(HIDE(&zeroed[0])[at]); // BUG zeroed
  if (VARIANT(constant)) USE(HIDE(&constant[0])[at]); // BUG constant
}
