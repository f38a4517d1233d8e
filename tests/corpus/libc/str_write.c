// expect: heap-buffer-overflow
// variants: strcpy strncpy strncpy_padding strcat strncat strxfrm
// A string function writes its last byte just past the block.
#include "corpus.h"

int main(int argc, char **argv) {
  char *block = heap_letters(TWIN(9, 10)), *nine = heap_string("123456789");
  block[2] = 0;
  if (VARIANT(strcpy)) strcpy(block, nine); // BUG strcpy
  if (VARIANT(strncpy)) strncpy(block, nine, HIDE(10)); // BUG strncpy
  if (VARIANT(strncpy_padding)) strncpy(block, nine + 8, HIDE(10)); // BUG strncpy_padding
  if (VARIANT(strcat)) strcat(block, nine + 2); // BUG strcat
  if (VARIANT(strncat)) strncat(block, nine, HIDE(7)); // BUG strncat
  if (VARIANT(strxfrm)) USE(strxfrm(block, nine, 10)); // BUG strxfrm
  ESCAPE(block);
  free(block);
  free(nine);
}
