// expect: stack-buffer-overflow
// A callee fills one element more than its caller's array holds.
#include "corpus.h"

NOINLINE void count_up(int *values, int count) {
  for (int i = 0; i < count; i++) {
    values[i] = i; // BUG
  }
}

int main(void) {
  int values[10];
  count_up(values, HIDE(TWIN(11, 10)));
  ESCAPE(values);
}
