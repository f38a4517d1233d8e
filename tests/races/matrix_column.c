// A column is recorded before its loop, and only its own elements are.
#include "races.h"

int matrix[64 * 100];

NOINLINE static void clear(int *column, long width) {
  for (long row = 0; row < 64; row++) column[row * width] = 0; // RACE
}

static void first(void) {
  long width = 100;
  __asm__("" : "+r"(width));
  clear(matrix + 7, width), clear(matrix + 7, width);
  next_turn();
}

static void second(void) {
  wait_turn(1);
  keep(matrix[63 * 100 + TWIN(7, 8)]); // RACE
}

int main(void) { together(first, second); }
