// expect: clean
// calloc gives zeroes even where dirty blocks of the same size were freed in bulk.
#include "corpus.h"

int main(void) {
  static const char zeroes[300000];
  size_t sizes[] = {200, 5000, sizeof zeroes};
  for (int i = 0; i < 3; i++) {
    for (size_t total = 0; total < 12 << 20; total += sizes[i]) {
      char *block = HIDE(calloc(1, sizes[i]));
      CHECK(memcmp(block, zeroes, sizes[i]) == 0);
      memset(block, 0xff, sizes[i]);
      ESCAPE(block);
      free(block);
    }
  }
}
