// expect: clean
// A wild pointer is harmless in a loop that runs no times, or that never takes the arm using it.
#include "corpus.h"

NOINLINE void fill(int *values, long count) {
  for (long i = 0; i < count; i++) values[i] = i;
}

NOINLINE void repeat(const int *value, int count) {
  for (int i = 0; i < count; i++) USE(*value);
}

NOINLINE void never(const int *values, int count, int when) {
  for (int i = 0; i < count; i++) {
    USE(i);
    if (i == when) USE(values[0] + values[i]);
  }
}

int main(void) {
  int *freed = malloc(16);
  free(HIDE(freed));
  int *wild[] = {NULL, freed, (int *)-4, (int *)0x4141414141414140, (int *)0x100000000};
  for (int i = 0; i < 5; i++) {
    fill(HIDE(wild[i]), HIDE(0));
    fill(HIDE(wild[i]), HIDE(-5));
    repeat(HIDE(wild[i]), HIDE(0));
    never(HIDE(wild[i]), HIDE(100), HIDE(-1));
    memset(HIDE(wild[i]), 0, HIDE(0));
  }
}
