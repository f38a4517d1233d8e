// expect: clean
// A strided loop's last access ends with the block, though its bound and last stride go further.
#include "corpus.h"

NOINLINE void every_seventh(int *values, int bound) {
  for (int i = 0; i < bound; i += 7) values[i] = i;
}

NOINLINE void every_seventh_down(int *values, int top, int bound) {
  for (int i = top; i > bound; i -= 7) values[i] = i;
}

NOINLINE void wrapping_index(const char *table, unsigned char from, int count) {
  for (int i = 0; i < count; i++) USE(table[from++]);
}

int main(void) {
  int *values = HIDE(calloc(71, sizeof(int)));
  char *table = heap_letters(256);
  every_seventh(values, HIDE(77));
  every_seventh_down(values, HIDE(70), HIDE(-7));
  wrapping_index(table, HIDE(200), HIDE(1000));
  free(values);
  free(table);
}
