// expect: heap-buffer-overflow
// A loop's length in bytes wraps round to a small number, which must not pass for its range.
#include "corpus.h"

NOINLINE void walk(const long *values, size_t count) {
  for (size_t i = 0; i < count; i++) USE(values[i]); // BUG
}

int main(void) {
  long *values = HIDE(calloc(8, sizeof(long)));
  walk(values, HIDE(TWIN((1ULL << 61) + 2, 8)));
  free(values);
}
