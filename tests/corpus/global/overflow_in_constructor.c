// expect: global-buffer-overflow
// Globals have their red zones before the program's own constructors run.
#include "corpus.h"

int table[5];

__attribute__((constructor(101))) static void fill(void) {
  HIDE(&table[0])[TWIN(5, 4)] = 1; // BUG
}

int main(void) {}
