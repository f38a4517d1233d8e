// expect: heap-buffer-overflow
// variants: forward backward strided pointer lookahead nested second_array search
// A loop whose range could be checked at once steps one element outside its block.
#include "corpus.h"

NOINLINE void forward(int *values, long count) {
  for (long i = 0; i < count; i++) values[i] = i; // BUG forward
}

NOINLINE void backward(int *values, long first, long last) {
  for (long i = last; i >= first; i--) values[i] = i; // BUG backward
}

NOINLINE void strided(int *values, int count) {
  for (int i = 0; i < count; i += 5) values[i] = i; // BUG strided
}

NOINLINE void pointer(const int *at, const int *end) {
  while (at != end) USE(*at++); // BUG pointer
}

NOINLINE void lookahead(const int *values, unsigned count) {
  for (unsigned i = 0; i < count; i++) {
    USE(values[i]);
    USE(values[i + 1]); // BUG lookahead
  }
}

NOINLINE void nested(const int *values, int rows, int columns) {
  for (int row = 0; row < rows; row++)
    for (int column = 0; column < columns; column++) USE(values[row * 10 + column]); // BUG nested
}

NOINLINE void second_array(int *to, const int *from, int count) {
  for (int i = 0; i < count; i++) {
    int value = from[i];
    to[i] = value + 1; // BUG second_array
  }
}

NOINLINE int search(const int *values, int count, int wanted) {
  for (int i = 0; i < count; i++)
    if (values[i] == wanted) return i; // BUG search
  return -1;
}

int main(int argc, char **argv) {
  int *values = HIDE(calloc(100, sizeof(int))), source[101] = {0}, over = HIDE(TWIN(1, 0));
  if (VARIANT(forward)) forward(values, 100 + over);
  if (VARIANT(backward)) backward(values, -over, 99);
  if (VARIANT(strided)) strided(values, 100 + over);
  if (VARIANT(pointer)) pointer(values, values + 100 + over);
  if (VARIANT(lookahead)) lookahead(values, 99 + over);
  if (VARIANT(nested)) nested(values, HIDE(10), 10 + over);
  if (VARIANT(second_array)) second_array(values, source, 100 + over);
  if (VARIANT(search)) USE(search(values, 100 + over, 7));
  free(values);
}
