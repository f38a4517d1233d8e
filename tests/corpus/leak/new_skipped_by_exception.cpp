// expect: memory-leak
// An exception skips the delete that matches a new.
#include "corpus.h"

NOINLINE void validate(const int *values) {
  if (HIDE(values[0]) == TWIN(0, 1)) throw 1;
}

NOINLINE void process() {
  int *values = new int[10](); // BUG
  validate(values);
  delete[] values;
}

int main() {
  for (int i = 0; i < HIDE(4); i++) {
    try {
      process();
    } catch (int) {
    }
  }
  forget();
}
