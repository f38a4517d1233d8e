// expect: stack-use-after-return
// variants: read write after_calls large
// A pointer to a local outlives its function.
#include "corpus.h"

char *volatile small, *volatile large;

NOINLINE void publish_small(void) {
  TWIN(, static) char text[16] = "";
  small = text;
}

NOINLINE void publish_large(void) {
  TWIN(, static) char text[4000] = "";
  large = text;
}

int main(int argc, char **argv) {
  publish_small();
  publish_large();
  if (VARIANT(read)) USE(small[0]); // BUG read
  if (VARIANT(write)) small[15] = 1; // BUG write
  if (VARIANT(large)) USE(large[3999]); // BUG large
  scrub_stack();
  if (VARIANT(after_calls)) USE(small[0]); // BUG after_calls
}
