// expect: heap-buffer-overflow
// flags: -fno-builtin
// variants: memcpy memmove memset bzero indirect
// A mem function, called and not expanded, writes one byte more than the block holds.
#include "corpus.h"

int main(int argc, char **argv) {
  char *block = heap_letters(TWIN(19, 20)), *other = heap_letters(20);
  if (VARIANT(memcpy)) memcpy(block, other, 20); // BUG memcpy
  if (VARIANT(memmove)) memmove(block, other, 20); // BUG memmove
  if (VARIANT(memset)) memset(block, 0, 20); // BUG memset
  if (VARIANT(bzero)) bzero(block, 20); // BUG bzero
  if (VARIANT(indirect)) HIDE (&memcpy)(block, other, 20); // BUG indirect
  free(block);
  free(other);
}
