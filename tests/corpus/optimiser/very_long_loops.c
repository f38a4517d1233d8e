// expect: heap-buffer-overflow
// levels: -O2
// variants: forward backward
// A loop that is checked a piece at a time goes wrong in its last piece.
#include "corpus.h"

int main(int argc, char **argv) {
  long size = HIDE(150L << 20), extra = HIDE(TWIN(128L, 0L)), sum = 0;
  char *block = HIDE((char *)calloc(size, 1));
  if (VARIANT(forward))
    for (long i = 0; i < size + extra; i += 128) sum = 3 * sum + block[i]; // BUG forward
  else
    for (long i = size - 1; i >= -extra; i -= 128) sum = 3 * sum + block[i]; // BUG backward
  USE(sum);
  free(block);
}
