// expect: clean
// A pointer is moved far outside its object, and an index brings each access back inside.
#include "corpus.h"

char global[64];

NOINLINE void fill_window(char *base, long first, long count) {
  for (long i = first; i < first + count; i++) base[i] = i;
  USE(base[first + count - 1]);
}

NOINLINE void one_based(int *values) {
  values[1] = 1;
  values[2] = 2;
  values[16] = 16;
}

NOINLINE void constant_bias(char *base) {
  USE(base[100000]);
  USE(base[100063]);
}

int main(void) {
  _Alignas(int) char local[64];
  char *block = heap_letters(64), *objects[] = {block, local, global};
  long biases[] = {1, -64, 100, 1 << 20, -(1L << 32), 1L << 46};
  for (int i = 0; i < 3; i++) {
    for (int j = 0; j < 6; j++) fill_window(HIDE(objects[i] - biases[j]), biases[j], HIDE(64));
    constant_bias(HIDE(objects[i] - 100000));
  }
  one_based(HIDE((int *)block - 1));
  one_based(HIDE((int *)local - 1));
  free(block);
}
