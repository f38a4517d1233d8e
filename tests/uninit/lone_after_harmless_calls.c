// expect: use-of-uninitialized-value
// variants: assembly size
// Neither of these can write through its pointer, so a single unset byte still counts.
#include "corpus.h"
#include <malloc.h>

int main(int argc, char **argv) {
  char *block = HIDE(TWIN(malloc(32), calloc(1, 32)));
  if (VARIANT(assembly))
    __asm__ volatile("nop" : "+r"(block));
  else
    USE(malloc_usable_size(block));
  if (block[9] == 1) USE(1); // BUG
  free(block);
}
