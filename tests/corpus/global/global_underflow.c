// expect: global-buffer-overflow
// asan: misses, it pads globals only at their end
// Index -1 of the first global in its section is read.
#include "corpus.h"

int weights[4] = {5, 6, 7, 8};

NOINLINE int weight_of(const int *table, int position) {
  return table[position]; // BUG
}

int main(void) { USE(weight_of(weights, HIDE(TWIN(-1, 0)))); }
